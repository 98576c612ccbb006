"""Functions in shared libraries, and how they are called. `include/levada_op.h` says the same in C."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from levada.core import dtypes
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError
from levada.core.shapes import TensorType
from levada.ops.checks import Check

DTYPE_CODES = {
    dtypes.float32: 1,
    dtypes.uint8: 2,
    dtypes.int8: 3,
    dtypes.uint16: 4,
    dtypes.int16: 5,
    dtypes.int32: 6,
    dtypes.int64: 7,
    dtypes.bool_: 9,
    dtypes.float16: 10,
    dtypes.float64: 11,
    dtypes.uint32: 12,
    dtypes.uint64: 13,
    dtypes.complex64: 14,
    dtypes.complex128: 15,
    dtypes.bfloat16: 16,
}

REPORT = TensorType(dtypes.int32, (64,))
"""What a call leaves besides its results: its status, and then the bytes of its message, which end with a 0."""


@dataclass(frozen=True)
class Library:
    """Code that is loaded in this process, and what another program must link to have it too."""

    digest: str
    """Differs between any two libraries."""
    files: tuple[str, ...]
    """The absolute paths of its C and C++ sources, or of one ready shared library."""
    is_ready: bool
    flags: tuple[str, ...]
    """For compiling each source. They find the header, and make the symbols' names unique."""
    link_flags: tuple[str, ...]
    handle: ctypes.CDLL = field(compare=False, repr=False)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("sizes", ctypes.POINTER(ctypes.c_int64)),
        ("rank", ctypes.c_int32),
        ("dtype", ctypes.c_int32),
    )


class _Call(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.POINTER(_Tensor)) for name in ("inputs", "outputs", "attributes")),
        ("message", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("input_count", "output_count", "attribute_count")),
    )


class Symbol(NamedTuple):
    """A function of a library, by the name that the linker knows."""

    library: Library
    name: str

    @property
    def address(self) -> int:
        return ctypes.cast(getattr(self.library.handle, self.name), ctypes.c_void_p).value or 0

    def call(
        self, inputs: Sequence[np.ndarray], outputs: Sequence[np.ndarray], attributes: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Fill `outputs`, and give the report."""
        groups = [np.require(x, requirements=["C", "A"]) for x in inputs], outputs, attributes
        report = np.zeros(REPORT.dims, REPORT.dtype.numpy)
        call = _Call(*map(_described, groups), report[1:].ctypes.data, *map(len, groups))
        report[0] = getattr(self.library.handle, self.name)(ctypes.byref(call))
        return report


def _described(arrays: Sequence[np.ndarray]) -> ctypes.Array[_Tensor]:
    return (_Tensor * len(arrays))(
        *(
            _Tensor(x.ctypes.data, (ctypes.c_int64 * x.ndim)(*x.shape), x.ndim, DTYPE_CODES[as_dtype(x.dtype)])
            for x in arrays
        )
    )


def attribute_array(value: Any) -> np.ndarray:
    if isinstance(value, str):
        return np.frombuffer(value.encode() + b"\0", np.uint8)
    return np.array(value, np.int64 if value == () else None)


@dataclass(frozen=True)
class Succeeded(Check):
    """Checks the status in a native call's report, and raises with its message."""

    def reference(self, x: np.ndarray) -> np.ndarray:
        if x[0]:
            message = x[1:].tobytes().partition(b"\0")[0].decode(errors="replace")
            raise InvalidArgumentError(f"{self.op}: {message or f'it failed with status {x[0]}'}")
        return x
