"""The tutorials on handwritten digits."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.examples.tutorials.mnist import input_data as input_data

lazy.attach(__name__, "tf.examples.tutorials.mnist")
