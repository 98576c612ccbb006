"""Text and nests."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1 import compat as compat
    from levada.tf.compat.v1.python.util import nest as nest

lazy.attach(__name__, "tf.python.util")
