"""Well-known networks."""

from levada.mx.gluon.model_zoo import model_store as model_store, vision as vision
from levada.mx.gluon.model_zoo.vision import get_model as get_model
