"""Devices and settings. Levada has one device, the CPU, and says so."""

from typing import Any, NamedTuple

from levada import runtime
from levada.tf._conventions import UnsupportedError, lacking


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDeviceConfiguration(NamedTuple):
    memory_limit: float | None = None


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    return [PhysicalDevice("/physical_device:CPU:0", "CPU")] if device_type in (None, "CPU") else []


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    return [LogicalDevice("/device:CPU:0", "CPU") for _ in list_physical_devices(device_type)]


get_visible_devices = list_physical_devices


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Hiding the accelerators, which is what programs use this for, leaves things as they are."""


def set_logical_device_configuration(device: PhysicalDevice, logical_devices: list[Any]) -> None:
    if len(logical_devices) != 1:
        raise UnsupportedError(f"Levada cannot split {device.name} into {len(logical_devices)} `logical_devices`.")


def get_soft_device_placement() -> bool:
    return True


def set_soft_device_placement(enabled: bool) -> None:
    if not enabled:
        raise UnsupportedError("Levada places every op on the CPU, so `enabled` must be true.")


def run_functions_eagerly(run_eagerly: bool) -> None:
    runtime.Function.run_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    return runtime.Function.run_eagerly


experimental_run_functions_eagerly, experimental_functions_run_eagerly = (
    run_functions_eagerly,
    functions_run_eagerly,
)

__getattr__ = lacking(__name__)

from levada.tf.config import experimental, optimizer, threading  # noqa: E402
