"""Older spellings, and the settings of accelerators."""

from levada.core import lazy
from levada.tf._conventions import UnsupportedError
from levada.tf.config import (
    LogicalDeviceConfiguration,
    PhysicalDevice,
    get_visible_devices as get_visible_devices,
    list_logical_devices as list_logical_devices,
    list_physical_devices as list_physical_devices,
    set_logical_device_configuration,
    set_visible_devices as set_visible_devices,
)

lazy.attach(__name__)

VirtualDeviceConfiguration = LogicalDeviceConfiguration
set_virtual_device_configuration = set_logical_device_configuration


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """Levada always takes memory as it needs it."""
    get_memory_growth(device)


def get_memory_growth(device: PhysicalDevice) -> bool:
    if device.device_type != "GPU":
        raise ValueError(f"Memory growth is a setting of GPUs, and {device} is not one.")
    return True


def enable_op_determinism() -> None:
    """On a CPU they always are."""
    if get_visible_devices("GPU"):
        raise UnsupportedError("On a GPU, Levada's scattered sums and cuDNN's gradients have no fixed order.")


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """It allows a GPU to round more coarsely, which Levada never does."""
