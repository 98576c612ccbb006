"""The private modules of `tf.train`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1.python.training import moving_averages as moving_averages

    optimizer = saver = training = training_util = v1.train

lazy.attach(__name__, "tf.python.training")
