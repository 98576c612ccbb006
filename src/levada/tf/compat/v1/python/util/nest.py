"""`tf.nest`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.nest import *  # noqa: F403
    from levada.tf.nest import is_nested as is_nested

    is_sequence = is_nested

lazy.attach(__name__, "tf.python.util.nest")
