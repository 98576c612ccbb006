"""Sessions and devices."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1.python.client import device_lib as device_lib

    session = v1

lazy.attach(__name__, "tf.python.client")
