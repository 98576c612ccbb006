"""The helpers of TensorFlow's tutorials."""

from levada.tf.compat.v1._spelling import namespace

__getattr__ = namespace(__name__, {})
