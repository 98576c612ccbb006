"""This process's devices."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1._placing import list_local_devices as list_local_devices

lazy.attach(__name__, "tf.python.client.device_lib")
