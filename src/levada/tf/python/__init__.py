"""TensorFlow's private paths that programs import all the same."""

from levada import keras as keras
from levada.core import lazy
from levada.tf.python import ops as ops

lazy.attach(__name__)
