"""Ops that create tensors: constants, ranges, identity matrices and one-hot codes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer, needs_rank
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import TensorType, normalize_axis
from levada.core.sizes import Extent, Size
from levada.core.tensor import Tensor
from levada.ops import sizes
from levada.ops.elementwise import INTEGRAL, REAL, Cast, cast, common_dtype, equal, maximum, quotient_dtype, where
from levada.ops.shaping import broadcast_to, expand_dims, reshape

_WIDE_FLOATS = dtypes.float32, dtypes.float64


@dataclass(frozen=True)
class Iota(Primitive):
    """0, 1, 2 and so on."""

    length: int
    dtype: DType

    def infer(self) -> TensorType:
        if self.length < 0:
            raise ShapeError(f"A length cannot be negative, as {self.length} is.")
        if self.dtype is dtypes.int32 and self.length > 2**31:
            raise ShapeError(f"{self.length} positions cannot be counted in int32.")
        return TensorType(self.dtype, (self.length,))

    def reference(self) -> np.ndarray:
        return np.arange(self.length).astype(self.dtype.numpy, copy=False)


def iota(length: Any, dtype: Any = dtypes.int32) -> Tensor:
    if (known := sizes.integer(length)) is None:
        return defer(iota, (length, dtype), TensorType(as_dtype(dtype), (None,)), deciders=length)
    return Iota(known, as_dtype(dtype))()


def _whole_number(x: Tensor) -> Extent:
    """Return the int or the symbolic size that a floating scalar is, if float32 computes with it exactly."""
    while x.node and x.dtype in _WIDE_FLOATS and isinstance(x.node.primitive, Alias | Cast):
        x = x.node.inputs[0]
    if x.type.shape != () or not x.is_known or (x.array is not None and not float(x).is_integer()):
        return None
    number = x.sizes.item() if x.sizes is not None else int(x)
    is_exported = isinstance(number, Size) and number.family.is_exported  # A guard would be a branch there.
    return number if is_exported or -(2**22) < number < 2**22 else None


def arange(start: Any, limit: Any, step: Any) -> Tensor:
    """From `start` up to but not including `limit`. The three have one element type."""
    bounds = start, limit, step = convert_together(start, limit, step)
    if start.dtype in _WIDE_FLOATS and any(bound.array is None for bound in bounds):
        whole = list(map(_whole_number, bounds))
        if None not in whole:
            return cast(arange(*whole), start.dtype)
    if not all(bound.is_known and (bound.array is not None or bound.dtype.is_integer) for bound in bounds):
        return defer(arange, bounds, TensorType(start.dtype, (None,)), deciders=bounds)
    common_dtype("range", REAL, *(bound.type for bound in bounds))
    if any(bound.rank for bound in bounds):
        raise ShapeError(f"range: the bounds must be scalars, but have shapes {[bound.dims for bound in bounds]}.")
    # Floats are divided in their own precision, which decides whether a last step still falls short of the limit.
    first, last, stride = (sizes.integer(bound) if bound.dtype.is_integer else bound.numpy() for bound in bounds)
    if (
        stride == 0
        or not (last >= first if stride > 0 else last <= first)
        or not (start.dtype.is_integer or math.isfinite((last - first) / stride))
    ):
        raise InvalidArgumentError(f"range: steps of {stride} do not lead from {first} to {last}.")
    count = -((first - last) // stride) if start.dtype.is_integer else math.ceil((last - first) / stride)
    return start + iota(count, start.dtype) * step


@needs_rank
def linspace(start: Any, stop: Any, count: Any) -> Tensor:
    """`count` evenly spaced values along a new first axis, with both ends exact. Integers give floats."""
    start, stop = (cast(x, quotient_dtype(x.dtype)) for x in convert_together(start, stop))
    span, last = stop - start, cast(maximum(count - 1, 1), start.dtype)
    steps = reshape(iota(count, start.dtype), [count, *[1] * span.rank])
    return where(equal(steps, 0), start, where(equal(steps, last), stop, start + steps * (span / last)))


def _filled(number: int, shape: Any, dtype: Any) -> Tensor:
    dtype = as_dtype(dtype)
    scalar = Tensor(TensorType(dtype, ()), np.array(b"" if dtype is dtypes.string else number, dtype.numpy))
    return scalar if type(shape) is tuple and not shape else broadcast_to(scalar, shape)


def zeros(shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    return _filled(0, shape, dtype)


def ones(shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    return _filled(1, shape, dtype)


def _shape_for(x: Tensor) -> Any:
    return x.dims if x.type.is_static else sizes.shape(x)


def zeros_like(x: Any, dtype: Any = None) -> Tensor:
    x = convert(x)
    return zeros(_shape_for(x), dtype or x.dtype)


def ones_like(x: Any, dtype: Any = None) -> Tensor:
    x = convert(x)
    return ones(_shape_for(x), dtype or x.dtype)


@needs_rank
def _matches(indices: Tensor, depth: Any, axis: int) -> Tensor:
    axis = normalize_axis("one_hot", axis, indices.dims, extra=1)
    positions = reshape(iota(depth, indices.dtype), [depth, *[1] * (indices.rank - axis)])
    return cast(equal(expand_dims(indices, axis), positions), indices.dtype)


def one_hot(indices: Any, depth: Any, on: Any = 1.0, off: Any = 0.0, axis: int = -1) -> Tensor:
    """`on` at each index along a new axis, and `off` elsewhere. An index out of range gives all `off`."""
    indices = convert(indices)
    if common_dtype("one_hot", INTEGRAL, indices.type).size < 4:
        indices = cast(indices, dtypes.int32)
    return where(equal(_matches(indices, depth, axis), 1), on, off)
