"""Element types."""

import builtins
import functools
from typing import Any

import numpy as np

from levada.core.errors import DTypeError

_BY_KEY: dict[Any, "DType"] = {}


class DType:
    """An element type. There is one instance of each, and it equals its name and its NumPy type."""

    def __init__(self, name: str, scalar: type | None, kind: str) -> None:
        self.name = name
        if scalar is not None:
            self.numpy = np.dtype(scalar)
            _BY_KEY.update({scalar: self, self.numpy: self})
        self.kind = kind
        """One of NumPy's letters: bool, int, unsigned, float, complex or String."""
        self.size: int = 2 if scalar is None else self.numpy.itemsize
        self.is_bool = kind == "b"
        self.is_integer = kind in "iu"
        self.is_unsigned = kind == "u"
        self.is_floating = kind == "f"
        self.is_complex = kind == "c"
        self.is_inexact = kind in "fc"
        self.is_numeric = kind in "iufc"
        _BY_KEY[name] = self

    @functools.cached_property
    def numpy(self) -> np.dtype:
        """NumPy has every type but bfloat16, whose package takes longer to import than all of Levada."""
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)

    @property
    def as_numpy_dtype(self) -> Any:
        return self.numpy.type

    @property
    def base_dtype(self) -> "DType":
        return self

    @property
    def real_dtype(self) -> "DType":
        return _BY_KEY[f"float{self.size * 4}"] if self.is_complex else self

    @property
    def epsilon(self) -> float:
        """The gap between 1 and the next float."""
        return float(self._limits().eps)

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    def _limits(self) -> Any:
        if self.kind not in "iuf":
            raise DTypeError(f"{self.name} has no smallest or largest value.")
        if self is bfloat16:
            import ml_dtypes

            return ml_dtypes.finfo(self.numpy)
        return np.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)

    def is_compatible_with(self, other: Any) -> builtins.bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return other is not None and self is as_dtype(other)
        except DTypeError:
            return False

    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"


bool_ = DType("bool", np.bool_, "b")
int8 = DType("int8", np.int8, "i")
int16 = DType("int16", np.int16, "i")
int32 = DType("int32", np.int32, "i")
int64 = DType("int64", np.int64, "i")
uint8 = DType("uint8", np.uint8, "u")
uint16 = DType("uint16", np.uint16, "u")
uint32 = DType("uint32", np.uint32, "u")
uint64 = DType("uint64", np.uint64, "u")
float16 = DType("float16", np.float16, "f")
bfloat16 = DType("bfloat16", None, "f")
float32 = DType("float32", np.float32, "f")
float64 = DType("float64", np.float64, "f")
complex64 = DType("complex64", np.complex64, "c")
complex128 = DType("complex128", np.complex128, "c")
string = DType("string", np.object_, "S")
"""Byte strings, held in arrays of Python objects."""

_BY_KEY.update({float: float32, "float": float32, "half": float16, "double": float64, bool: bool_})
_BY_KEY.update({str: string, bytes: string})


def as_dtype(value: Any) -> DType:
    """The element type that a name, a Python type or a NumPy type stands for."""
    if isinstance(value, DType):
        return value
    try:
        if value in _BY_KEY:
            return _BY_KEY[value]
        if isinstance(value, str | type | np.dtype):
            dtype = np.dtype(value)
            return string if dtype.kind in "SU" else _BY_KEY[dtype.name]
    except (TypeError, KeyError):
        pass
    raise DTypeError(f"{value!r} is not an element type.")
