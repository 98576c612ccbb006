"""Devices and settings. Unlike TensorFlow's, they may be changed at any time."""

from typing import TYPE_CHECKING, Any, NamedTuple

from levada import runtime
from levada.core import lazy
from levada.core.places import Place
from levada.runtime import devices as _devices
from levada.tf._conventions import UnsupportedError

if TYPE_CHECKING:
    from levada.tf.config import experimental as experimental, optimizer as optimizer, threading as threading

lazy.attach(__name__)


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDeviceConfiguration(NamedTuple):
    memory_limit: float | None = None


def _physical(device_type: str | None, cards: Any) -> list[PhysicalDevice]:
    """`cards` is a function, since looking for them takes time."""
    listed = [("CPU", 0), *(("GPU", number) for number in (cards() if device_type in (None, "GPU") else ()))]
    return [
        PhysicalDevice(f"/physical_device:{kind}:{n}", kind) for kind, n in listed if device_type in (None, kind)
    ]


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """This machine's devices, or those of one type such as `GPU`."""
    return _physical(device_type, _devices.all_cards)


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    return _physical(device_type, _devices.cards)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """The CPU is always visible."""
    if device_type != "CPU":
        listed = [devices] if isinstance(devices, PhysicalDevice) else devices
        _devices.visible_cards = [Place.parse(x.name).number or 0 for x in listed if x.device_type == "GPU"]


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    return [LogicalDevice(str(place), str(place.kind)) for place in _devices.listed(device_type)]


def set_logical_device_configuration(device: PhysicalDevice, logical_devices: list[Any]) -> None:
    """The CPU's threads are divided among its logical devices."""
    if any(x.memory_limit is not None for x in logical_devices):
        raise UnsupportedError("Levada takes memory as it needs it, and lacks the argument `memory_limit`.")
    if device.device_type == "CPU":
        _devices.configure(cpus=len(logical_devices))
    elif len(logical_devices) != 1:
        raise UnsupportedError(f"Levada cannot split {device.name} into {len(logical_devices)} `logical_devices`.")


def get_logical_device_configuration(device: PhysicalDevice) -> list[LogicalDeviceConfiguration] | None:
    return (
        [LogicalDeviceConfiguration()] * _devices.cpus
        if device.device_type == "CPU" and _devices.cpus > 1
        else None
    )


def get_soft_device_placement() -> bool:
    return _devices.is_soft


def set_soft_device_placement(enabled: bool) -> None:
    _devices.is_soft = bool(enabled)


def run_functions_eagerly(run_eagerly: bool) -> None:
    runtime.Function.run_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    return runtime.Function.run_eagerly


experimental_run_functions_eagerly = run_functions_eagerly
experimental_functions_run_eagerly = functions_run_eagerly
