"""The tutorials' reader of MNIST."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1

    base = mnist = v1.examples.tutorials.mnist.input_data

lazy.attach(__name__, "tf.contrib.learn.datasets")
