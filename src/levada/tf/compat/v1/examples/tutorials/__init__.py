"""One package for each tutorial."""

from levada.tf.compat.v1._spelling import namespace

__getattr__ = namespace(__name__, {})
