"""Shapes as tensors, and integer arguments that may be tensors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import DTypeError, ShapeError
from levada.core.primitive import Primitive, SizeValues
from levada.core.shapes import Dims, TensorShape, TensorType
from levada.core.sizes import Size, lift
from levada.core.tensor import Operand, Tensor

# The primitives through which known sizes are followed. Their references carry NaN, for "unknown", along.
_TRANSPARENT = {"slice", "reshape", "concat", "add", "subtract", "multiply", "floor_divide", "reduce_prod"}
_LONGEST = 64


@dataclass(frozen=True)
class ShapeOf(Primitive):
    """The shape of its input. It is a node only while some size is unknown."""

    dtype: DType

    def infer(self, x: TensorType) -> TensorType:
        return TensorType(self.dtype, (None if x.shape is None else x.rank,))

    def reference(self, x: np.ndarray) -> np.ndarray:
        return np.array(x.shape, self.dtype.numpy)

    def differentiable(self, which: int) -> bool:
        return False

    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return [shape(inputs[0], self.dtype)]


def shape(x: Any, dtype: Any = dtypes.int32) -> Tensor:
    x, dtype = convert(x), as_dtype(dtype)
    if x.type.is_fixed:
        return Tensor.of(np.array(x.dims, dtype.numpy))
    return SizeValues.of(x.dims, TensorType(dtype, (x.rank,))) if x.type.is_static else ShapeOf(dtype)(x)


def dims_of(x: Tensor) -> list[Any]:
    """Each size as an int if it is known, and as a scalar tensor otherwise."""
    return [shape(x)[axis] if size is None else size for axis, size in enumerate(x.dims)]


def integer(value: Any) -> Any:
    """An int, or an integer tensor of one element, as an int or a Size; None if its value is not known yet."""
    if (values := integers(value)) is not None and len(values) != 1:
        raise ShapeError(f"Expected one integer, but got {len(values)}.")
    return None if values is None else values[0]


def integers(values: Any) -> Dims | None:
    """Integers in any form as a flat tuple, with None for each that is not known yet.

    The result is None if even their number is unknown.
    """
    if type(values) is int:
        return (values,)
    if type(values) in (tuple, list) and set(map(type, values)) <= {int}:
        return tuple(values)
    if isinstance(values, Operand):
        if not values.dtype.is_integer and values.type.shape != (0,):
            raise DTypeError(f"Expected integers, but got {values.type}.")
        tensor = values.as_tensor()
        if tensor.array is not None:
            return tuple(tensor.array.ravel().tolist())
        if tensor.sizes is not None:
            return tuple(tensor.sizes.flat)
        if not tensor.type.is_static:
            return None
        return tuple(None if math.isnan(value) else int(value) for value in _partly_known(tensor).ravel())
    if isinstance(values, int | np.integer | Size):
        return (lift(values),)
    if isinstance(values, TensorShape) and values.is_fully_defined():
        return TensorShape(values).sizes
    if isinstance(values, np.ndarray):
        return integers(values.tolist())
    if isinstance(values, str | bytes) or not np.iterable(values):
        raise DTypeError(f"Expected integers, but got {values!r}.")
    result: list[int | None] = []
    for value in values:
        if (part := integers(value)) is None:
            return None
        result.extend(part)
    return tuple(result)


def some_integers(values: Any, count: int) -> Dims:
    """`integers`, taking their number to be `count` while it is unknown."""
    known = integers(values)
    return (None,) * count if known is None else known


def are_known(values: Dims | None) -> bool:
    return values is not None and None not in values


def _partly_known(x: Tensor) -> np.ndarray:
    if x.array is not None:
        return x.array.astype(np.float64)
    if (node := x.node) is not None and x.type.size <= _LONGEST:
        primitive = node.primitive
        if isinstance(primitive, ShapeOf):
            return np.array(
                [size if isinstance(size, int) else math.nan for size in node.inputs[0].dims], np.float64
            )
        if all(source.dtype.is_integer and source.type.is_fixed for source in node.inputs):
            if primitive.name == "cast":
                return _partly_known(node.inputs[0])
            if primitive.name in _TRANSPARENT and primitive.cacheable:
                with np.errstate(all="ignore"):
                    return np.asarray(primitive.reference(*map(_partly_known, node.inputs)))
    return np.full(x.dims, math.nan)
