"""Options for devices, threads and tracing. Levada chooses these itself, and none changes a result."""

from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any

from levada.tf import _devices


class _Options:
    """Stands for a message of TensorFlow's, whose fields can be set at any depth."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, {} if name == "device_count" else _Options())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class ConfigProto(_Options):
    pass


class GPUOptions(_Options):
    pass


class GraphOptions(_Options):
    pass


class OptimizerOptions(_Options):
    DEFAULT, L1, L0, OFF, ON_1, ON_2 = 0, 0, -1, -1, 1, 2


class RunOptions(_Options):
    NO_TRACE, SOFTWARE_TRACE, HARDWARE_TRACE, FULL_TRACE = range(4)


class RunMetadata(_Options):
    pass


def device(device_name_or_function: Any) -> AbstractContextManager[None]:
    """A function chooses among devices, and there is one. A name that gives only a job or a task means its CPU."""
    name = device_name_or_function
    is_any = callable(name) or (isinstance(name, str) and all(x.startswith(_PLACES) for x in name.split("/") if x))
    return nullcontext() if is_any else _devices.device(name)


_PLACES = ("job:", "replica:", "task:")


def colocate_with(op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
    return nullcontext()


def list_local_devices(session_config: Any = None) -> list[Any]:
    return [SimpleNamespace(name="/device:CPU:0", device_type="CPU")]


def enable_resource_variables() -> None:
    """There is one kind of variable."""


disable_resource_variables = enable_resource_variables
