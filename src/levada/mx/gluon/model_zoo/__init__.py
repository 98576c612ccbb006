"""Well-known networks."""

from levada.mx.gluon.model_zoo import vision as vision
