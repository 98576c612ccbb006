"""Python and NumPy values as tensors, by TensorFlow's rules."""

import functools
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.dispatch import context
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import DTypeError, ShapeError
from levada.core.primitive import SizeValues
from levada.core.shapes import TensorShape, TensorType
from levada.core.sizes import ObservedSize, Size, lift
from levada.core.tensor import Literal, Operand, Tensor

stack: Callable[[Sequence[Tensor]], Tensor] = NotImplemented
"""Joins the items of a list that holds tensors. levada.ops installs it."""

zeros_like: Callable[[Tensor], Tensor] = NotImplemented
"""It installs this too. Unlike an array of zeros, the result may have symbolic sizes."""

registered: list[tuple[int, Any, Callable[..., Any]]] = []
"""The program's own conversions, in order of priority: each has that, the types that it takes, and its function."""

_DEFAULTS = {"b": dtypes.bool_, "i": dtypes.int32, "u": dtypes.int32, "f": dtypes.float32, "c": dtypes.complex128}
# For each kind of element, the kinds that a Python value may become. NumPy values convert more freely.
_WIDER = {"b": "biufc", "i": "iufc", "u": "iufc", "f": "fc", "c": "c", "S": "S"}


class ConversionError(DTypeError, ValueError):
    """A value cannot be a tensor, or not one of the type that was asked for."""


def convert(value: Any, dtype: Any = None) -> Tensor:
    """`value` as a tensor. Python floats become float32 and ints int32; a tensor is never cast."""
    if dtype is None and type(value) is Tensor:
        return value
    if isinstance(value, Operand):
        if dtype is not None and value.type.dtype is not as_dtype(dtype):
            raise ConversionError(
                f"Expected a tensor of {as_dtype(dtype).name}, but got {value.type}.", remedy="Cast it first."
            )
        return value.as_tensor()
    if registered and (own := by_registered(value, dtype)) is not value:
        return convert(own, dtype)
    if isinstance(value, list | tuple) and (inner := _first_operand(value)) is not None:
        return stack([convert(item, inner.dtype if dtype is None else dtype) for item in value])
    if context.trace is not None and (sizes := _as_sizes(value, dtype)) is not None:
        return sizes
    return Tensor.of(as_array(value, None if dtype is None else as_dtype(dtype)))


def by_registered(value: Any, dtype: Any = None) -> Any:
    """What the program's own conversions make of a value, or of a list's items. Otherwise it is `value` itself."""
    for _, types, function in registered:
        if isinstance(value, types):
            result = function(value, dtype=dtype and as_dtype(dtype), name=None, as_ref=False)
            if result is not NotImplemented:
                return result
    if isinstance(value, list | tuple):
        items = [by_registered(item, dtype) for item in value]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    return value


def _as_sizes(value: Any, dtype: Any) -> Tensor | None:
    """A symbolic size, or a shape or lists of integers that hold one."""
    value = TensorShape(value).sizes if isinstance(value, TensorShape) else value
    items, shape = [value], []
    while items and all(isinstance(x, list | tuple) and len(x) == len(items[0]) for x in items):
        shape.append(len(items[0]))
        items = [item for x in items for item in x]
    kinds = set(map(type, items))
    if kinds.isdisjoint((Size, ObservedSize)) or not all(
        issubclass(kind, Size | int | np.integer) for kind in kinds
    ):
        return None
    values = list(map(lift, items))
    if dtype is None:
        dtype = dtypes.int32 if all(dtypes.int32.min <= x <= dtypes.int32.max for x in values) else dtypes.int64
    is_native = as_dtype(dtype).is_integer or as_dtype(dtype) in (dtypes.float32, dtypes.float64)
    return SizeValues.of(values, TensorType(as_dtype(dtype), tuple(shape))) if is_native else None


def convert_together(*values: Any) -> list[Tensor]:
    """Operands of one op: those that are not yet tensors take the element type of the first that is."""
    for value in values:
        if type(value) is not Tensor:
            break
    else:
        return list(values)
    dtype = None
    for value in values:
        if isinstance(value, Operand):
            dtype = value.type.dtype
            break
    tensors = []
    for value in values:
        if isinstance(value, Operand):
            tensors.append(value.as_tensor())
        elif dtype is not None and type(value) in (int, float):
            tensors.append(_literal(repr(value), dtype))
        else:
            tensors.append(convert(value, dtype))
            dtype = tensors[-1].dtype
    return tensors


@functools.lru_cache(maxsize=1024)
def _literal(text: str, dtype: DType) -> Tensor:
    """A Python number as a tensor. The cache is keyed by its text, since 0.0 equals -0.0."""
    return Literal(TensorType(dtype, ()), as_array(int(text) if text.lstrip("-").isdigit() else float(text), dtype))


def _first_operand(items: Sequence[Any]) -> Operand | None:
    if set(map(type, items)) <= {int, float}:
        return None
    for item in items:
        found = _first_operand(item) if isinstance(item, list | tuple) else item
        if isinstance(found, Operand):
            return found
    return None


def as_array(value: Any, dtype: DType | None = None) -> np.ndarray:
    """A new array that holds `value`."""
    is_typed = type(value) is np.ndarray and dtype is not None and value.dtype == dtype.numpy
    if is_typed and (dtype is not dtypes.string or set(map(type, value.flat)) <= {bytes}):
        return value.copy()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ShapeError(f"Cannot convert {reprlib.repr(value)} to a tensor: it is not rectangular.") from error
    if array.dtype.kind in "OSU":
        return _from_objects(value, dtype)
    found, typed = as_dtype(array.dtype), _has_own_type(value)
    if dtype is None:
        dtype = found if typed and not isinstance(value, list | tuple) else _inferred(_first_item(value), array)
    allowed = "biufc" if typed and not found.is_complex else _WIDER[found.kind]
    if array.size and dtype.kind not in allowed:
        raise ConversionError(f"Cannot convert {reprlib.repr(value)} to a tensor of {dtype.name}.")
    with np.errstate(all="ignore"):
        return array.astype(dtype.numpy, order="C")


def _has_own_type(value: Any) -> bool:
    """Whether the elements are NumPy's, whose type is kept, rather than Python's."""
    first = _first_item(value)
    return hasattr(first, "__array__") or hasattr(first, "__array_interface__")


def _inferred(first: Any, array: np.ndarray) -> DType:
    """The type of a Python number, or of a list whose first item is `first`.

    NumPy's integers and float32 count as Python's numbers there; its other types are kept if they come first. In a
    graph it is otherwise: only a list of 64-bit scalars is narrowed.
    """
    if not _has_own_type(first):
        return _default_for(array)
    found = as_dtype(array.dtype)
    if not context.is_eager:
        is_narrowed = isinstance(first, np.generic) and (found is dtypes.int64 or found is dtypes.float64)
        return _default_for(array) if is_narrowed else found
    own = as_dtype(np.asarray(first).dtype)
    return _default_for(array) if own.kind in "biu" or own is dtypes.float32 else own


def _first_item(value: Any) -> Any:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return value


def _default_for(array: np.ndarray) -> DType:
    if array.dtype.kind in "iu" and not np.array_equal(array, array.astype(np.int32)):
        return dtypes.uint64 if array.max() > dtypes.int64.max else dtypes.int64
    return _DEFAULTS[array.dtype.kind]


def _from_objects(value: Any, dtype: DType | None) -> np.ndarray:
    objects = np.array(value, dtype=object)
    items = objects.ravel().tolist()
    if dtype in (None, dtypes.string) and all(isinstance(item, str | bytes) for item in items):
        encoded = [item.encode() if isinstance(item, str) else bytes(item) for item in items]
        return np.array(encoded, dtype=object).reshape(objects.shape)
    if dtype is not None and dtype.is_floating and all(isinstance(item, int | float) for item in items):
        return objects.astype(np.float64).astype(dtype.numpy)  # Integers past 64 bits.
    if (numbers := np.asarray(items)).dtype.kind in "biufc" and numbers.size == objects.size:
        return as_array(items, dtype).reshape(objects.shape)
    target = "a tensor" if dtype is None else f"a tensor of {dtype.name}"
    raise ConversionError(f"Cannot convert {reprlib.repr(value)} to {target}.")
