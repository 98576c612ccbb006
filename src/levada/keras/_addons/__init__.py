"""What `tensorflow_addons` stands for. The real package needs TensorFlow's internals."""

from levada.core import lazy
from levada.keras._addons import layers as layers

lazy.attach(__name__, "tensorflow_addons")
