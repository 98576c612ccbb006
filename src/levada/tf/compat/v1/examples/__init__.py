"""The helpers of TensorFlow's tutorials."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.examples import tutorials as tutorials

lazy.attach(__name__, "tf.examples")
