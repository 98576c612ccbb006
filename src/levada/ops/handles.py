"""Python objects, such as iterators, as values in a graph. A handle is an int64 scalar that numbers one."""

import itertools
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.dispatch import apply_all, eagerly
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.host import HostCall

HANDLE = TensorType(dtypes.int64, ())

SPAN = 2**28
"""A handle with less than this added still names its object, and so can be a place in a list."""

_objects: dict[int, Any] = {}
_numbers = itertools.count(SPAN, SPAN)


def handle_of(target: Any) -> np.ndarray:
    """The object lives as long as this very array does, which a graph keeps until its last use."""
    handle = np.array(number := next(_numbers), np.int64)
    _objects[number] = target
    weakref.finalize(handle, _objects.pop, number).atexit = False
    return handle


def object_of(handle: np.ndarray) -> Any:
    return _objects[int(handle) - offset_of(handle)]


def offset_of(handle: np.ndarray) -> int:
    return int(handle) % SPAN


@dataclass(frozen=True, eq=False)
class Acquire(HostCall):
    """Gives a handle of what its function returns."""

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        with eagerly():
            return (handle_of(self.function(*arrays)),)


def acquire(function: Callable[..., Any], inputs: Sequence[Tensor]) -> Tensor:
    return apply_all(Acquire(function, (HANDLE,), pure=False), inputs)[0]
