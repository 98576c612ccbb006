"""Reshapes, transposes and broadcasts."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.core import shapes
from levada.core.conversion import convert
from levada.core.deferred import defer, needs_rank
from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import Dims, TensorType, normalize_axis
from levada.core.tensor import Tensor
from levada.ops.sizes import are_known, dims_of, integer, integers, some_integers


@dataclass(frozen=True)
class Reshape(Primitive):
    shape: tuple[int, ...]

    rearranges = True

    def infer(self, x: TensorType) -> TensorType:
        if any(size < 0 for size in self.shape) or math.prod(self.shape) != x.size:
            raise ShapeError(f"reshape: the {x.size} values of shape {x.shape} do not fit shape {self.shape}.")
        return x.with_shape(self.shape)

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x.reshape(self.shape)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return Reshape(x.dims)(upstream)


def _reshaped(x: Tensor, sizes: Dims, function: Callable[..., Tensor], argument: Any) -> Tensor:
    """`x` with these sizes, or a call of `function` for when they are known."""
    if x.type.is_static and None not in sizes:
        return Reshape(sizes)(x)
    return defer(function, (x, argument), x.type.with_shape(sizes), deciders=argument)


def reshape(x: Any, shape: Any) -> Tensor:
    """`x` in a new shape. One size may be -1, and is then inferred from the others."""
    x, sizes = convert(x), integers(shape)
    if sizes is None:
        return defer(reshape, (x, shape), x.type.with_shape(None), deciders=shape)
    if sizes.count(-1) > 1:
        raise ShapeError(f"reshape: only one size may be -1, but the shape is {sizes}.")
    if -1 in sizes:
        free = None
        if x.type.is_static and None not in sizes:
            fixed = -math.prod(sizes)
            if fixed:
                free, left_over = divmod(x.type.size, fixed)
            else:  # With an empty axis on both sides, the other axes decide.
                free, left_over = math.prod(filter(None, x.dims)) // -math.prod(filter(None, sizes)), x.type.size
            if left_over:
                raise ShapeError(f"reshape: the {x.type.size} values of shape {x.dims} do not fit shape {sizes}.")
        sizes = tuple(free if size == -1 else size for size in sizes)
    return _reshaped(x, sizes, reshape, shape)


@needs_rank
def expand_dims(x: Any, axis: Any) -> Tensor:
    x = convert(x)
    if (position := integer(axis)) is None:
        return _reshaped(x, (None,) * (x.rank + 1), expand_dims, axis)
    position = normalize_axis("expand_dims", position, x.dims, extra=1)
    return _reshaped(x, (*x.dims[:position], 1, *x.dims[position:]), expand_dims, position)


@needs_rank
def squeeze(x: Any, axis: Any = None) -> Tensor:
    x = convert(x)
    if axis is None:
        if not x.type.is_static:
            return defer(squeeze, (x,), x.type.with_shape(None))
        axis = [axis for axis, size in enumerate(x.dims) if size == 1]
    axes = [normalize_axis("squeeze", axis, x.dims) for axis in integers(axis) or ()]
    if any(x.dims[axis] not in (1, None) for axis in axes):
        raise ShapeError(f"squeeze: axes {axes} of shape {x.dims} must have size 1.")
    return _reshaped(x, tuple(size for axis, size in enumerate(x.dims) if axis not in axes), squeeze, axes)


@needs_rank
def flatten(x: Any, start: int = 0) -> Tensor:
    """Join the axes from `start` on into one."""
    x = convert(x)
    joined = x.dims[start:]
    return _reshaped(x, (*x.dims[:start], None if None in joined else math.prod(joined)), flatten, start)


@dataclass(frozen=True)
class Transpose(Primitive):
    """Output axis i is input axis order[i]."""

    order: tuple[int, ...]

    gradient_needs_shapes = False
    rearranges = True

    def infer(self, x: TensorType) -> TensorType:
        if sorted(self.order) != list(range(x.rank)):
            raise ShapeError(
                f"transpose: order {self.order} does not fit shape {x.shape}.",
                remedy="List every axis exactly once.",
            )
        return x.with_shape(x.dims[axis] for axis in self.order)

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x.transpose(self.order)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return transpose(upstream, [self.order.index(axis) for axis in range(x.rank)])


@needs_rank
def transpose(x: Any, order: Any = None) -> Tensor:
    """Permute the axes. Without an order, they are reversed."""
    x = convert(x)
    axes = tuple(reversed(range(x.rank))) if order is None else integers(order)
    if axes is None or None in axes:
        return defer(transpose, (x, order), x.type.with_shape((None,) * x.rank), deciders=order)
    return Transpose(tuple(normalize_axis("transpose", axis, x.dims) for axis in axes))(x)


@needs_rank
def move_axis(x: Any, source: int, destination: int) -> Tensor:
    x = convert(x)
    order = list(range(x.rank))
    moved = order.pop(normalize_axis("move_axis", source, x.dims))
    order.insert(normalize_axis("move_axis", destination, x.dims), moved)
    return x if order == sorted(order) else transpose(x, order)


@dataclass(frozen=True)
class BroadcastTo(Primitive):
    shape: tuple[int, ...]

    rearranges = True

    def infer(self, x: TensorType) -> TensorType:
        if any(size < 0 for size in self.shape):
            raise ShapeError(f"Sizes cannot be negative, as in {self.shape}.")
        if shapes.broadcast("broadcast_to", x.shape, self.shape) != self.shape:
            raise ShapeError(f"broadcast_to: cannot stretch shape {x.shape} to {self.shape}.")
        return x.with_shape(self.shape)

    def reference(self, x: np.ndarray) -> np.ndarray:
        # A copy, so that a tensor which cannot fit is refused where it is made.
        if math.prod(self.shape) * x.itemsize > sys.maxsize:
            raise MemoryError
        result = np.empty(self.shape, x.dtype)
        result[...] = x
        return result

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return ops.sum_to(upstream, x.dims)


def broadcast_to(x: Any, shape: Any) -> Tensor:
    x, sizes = convert(x), integers(shape)
    if sizes is None or None in sizes or not x.type.is_static:
        return defer(broadcast_to, (x, shape), x.type.with_shape(sizes), deciders=shape)
    return x if x.rank == len(sizes) and x.dims == sizes else BroadcastTo(sizes)(x)


@needs_rank
def tile(x: Any, multiples: Any) -> Tensor:
    x = convert(x)
    counts = some_integers(multiples, x.rank)
    if len(counts) != x.rank:
        raise ShapeError(f"tile: {len(counts)} multiples were given for shape {x.dims}.")
    pairs = list(zip(counts, x.dims, strict=True))
    sizes = tuple(None if None in pair else math.prod(pair) for pair in pairs)
    if not are_known(sizes):
        return defer(tile, (x, multiples), x.type.with_shape(sizes), deciders=multiples)
    spaced = reshape(x, [(1, size) for size in x.dims])
    return reshape(broadcast_to(spaced, pairs), sizes)


@needs_rank
def repeat_each(x: Any, count: Any, axis: int) -> Tensor:
    """Each element `count` times in a row, along an axis."""
    x = convert(x)
    axis, sizes = normalize_axis("repeat", axis, x.dims), dims_of(x)
    stretched = broadcast_to(expand_dims(x, axis + 1), [*sizes[: axis + 1], count, *sizes[axis + 1 :]])
    return reshape(stretched, [*sizes[:axis], sizes[axis] * count, *sizes[axis + 1 :]])


def ensure_shape(x: Any, shape: Dims | None) -> Tensor:
    """`x`, known from here on to have this shape. If it has another, that is an error as soon as it shows."""
    x = convert(x)
    if not shapes.compatible(x.type.shape, shape):
        raise ShapeError(f"ensure_shape: shape {x.shape} is not compatible with {shape}.")
    merged = shapes.merge(x.type.shape, shape)
    return x if merged == x.type.shape else defer(ensure_shape, (x, shape), x.type.with_shape(merged))
