"""One package for each tutorial."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.examples.tutorials import mnist as mnist

lazy.attach(__name__, "tf.examples.tutorials")
