"""TensorFlow's private paths that programs import all the same."""

from levada import keras
from levada.tf._conventions import lacking
from levada.tf.python import ops

__getattr__ = lacking(__name__)
