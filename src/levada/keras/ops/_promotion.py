"""Keras's rules for element types. Operands are promoted to one type, on which Python's numbers have least say."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.core.dtypes import DType, as_dtype
from levada.core.tensor import Operand, Tensor
from levada.data import RaggedTensor, SparseTensor
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings

_LEVELS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3, "S": 4}


def _level(dtype: DType) -> int:
    return _LEVELS[dtype.kind]


def _is_number(x: Any) -> bool:
    return type(x) in (bool, int, float)


def _joined(first: DType, second: DType) -> DType:
    if _level(first) != _level(second) or first is second:
        return max(first, second, key=_level)
    if first.is_integer:
        joined = as_dtype(np.promote_types(first.numpy, second.numpy))
        return dtypes.int32 if joined.size > 4 >= max(first.size, second.size) else joined
    return dtypes.float32 if first.size == second.size else max(first, second, key=lambda dtype: dtype.size)


def common_type(*kinds: Any) -> DType:
    """Of element types and Python's number types. The latter count only if they are of a higher kind."""
    defaults = {bool: "bool", int: "int32", float: settings.floatx, complex: "complex64"}
    strong = [as_dtype(kind or settings.floatx) for kind in kinds if kind not in defaults]
    weak = [as_dtype(defaults[kind]) for kind in kinds if kind in defaults]
    return max(functools.reduce(_joined, strong, dtypes.bool_), *weak, dtypes.bool_, key=_level)


def convert_to_tensor(x: Any, dtype: Any = None, sparse: Any = None, ragged: Any = None) -> Tensor:
    """An array, a list or a number as a tensor."""
    if sparse or ragged:
        raise NotImplementedError(f"Levada lacks `{'sparse' if sparse else 'ragged'}` tensors.")
    if dtype is None and isinstance(x, Operand):
        return x.as_tensor()
    if dtype is None:
        return cast(x, settings.floatx) if type(x) is float else convert(x)
    return cast(x, dtype)


def cast(x: Any, dtype: Any) -> Tensor:
    """Python's numbers go straight to a float type, and so keep all the digits that it can hold."""
    dtype = as_dtype(dtype)
    if dtype.is_floating and isinstance(x, list | tuple) and all(map(_is_number, nest.flatten(x))):
        return convert(x, dtype)
    return ops.cast(np.asarray(x) if type(x) is float else x, dtype)


def promoted(*values: Any, at_least: Any = bool, weak: bool = True) -> list[Tensor]:
    """The values as tensors of their common type. Unless `weak`, Python's numbers have as much say as tensors."""
    values = tuple(x if _is_number(x) else convert(x) for x in values)
    dtype = common_type(*(type(x) if weak and _is_number(x) else convert_to_tensor(x).dtype for x in values))
    if at_least is float and dtype.is_integer and dtype.size == 8 and differences.WIDE_INTEGERS_GIVE_FLOAT64():
        dtype = dtypes.float64
    dtype = common_type(dtype, at_least)
    return [cast(x, dtype) for x in values]


def floating(x: Any) -> Tensor:
    return x if isinstance(x, Tensor) and x.dtype.is_floating else promoted(x, at_least=float)[0]


def in_float32(function: Callable[[Tensor], Tensor], x: Any) -> Tensor:
    """`function` of `x` with at least float32's digits, as a tensor of the type of `x`."""
    x = convert(x)
    return ops.cast(function(ops.cast(x, common_type(x.dtype, dtypes.float32))), x.dtype)


def saturate_cast(x: Any, dtype: Any) -> Tensor:
    return ops.saturate_cast(x, dtype)


def convert_to_numpy(x: Any) -> np.ndarray:
    """A tensor's value as a NumPy array."""
    return np.array(x)


def dtype(x: Any) -> str:
    return as_dtype(x.dtype).name


def is_tensor(x: Any) -> bool:
    return isinstance(x, Operand | RaggedTensor | SparseTensor)
