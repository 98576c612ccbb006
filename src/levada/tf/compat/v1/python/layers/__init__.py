"""The private modules of `tf.layers`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1.python.layers import utils as utils

    base = convolutional = core = normalization = pooling = v1.layers

lazy.attach(__name__, "tf.python.layers")
