"""Gather and scatter: reading and writing at the indices in a tensor."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer, needs_rank
from levada.core.dispatch import context, using
from levada.core.errors import ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import Dims, TensorType, broadcast, compatible, contiguous_strides, normalize_axis
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable, exclusively
from levada.ops.checks import InRange
from levada.ops.complexes import conj
from levada.ops.creation import iota, ones_like, zeros, zeros_like
from levada.ops.elementwise import ANY, INTEGRAL, NUMERIC, add, cast, common_dtype, equal, maximum, where
from levada.ops.reduction import COMBINERS, index_dtype, size
from levada.ops.shaping import broadcast_to, move_axis, reshape, transpose
from levada.ops.sizes import dims_of
from levada.ops.slicing import concat, unstack


@dataclass(frozen=True)
class Gather(Primitive):
    """`np.take` along `axis`. The indices have already been checked."""

    axis: int

    def infer(self, x: TensorType, indices: TensorType) -> TensorType:
        return x.with_shape((*x.dims[: self.axis], *indices.dims, *x.dims[self.axis + 1 :]))

    def reference(self, x: np.ndarray, indices: np.ndarray) -> Any:
        return x.take(indices.astype(np.intp, copy=False), self.axis)

    def on_sizes(self, x: np.ndarray, indices: np.ndarray) -> Any:
        return self.reference(x, indices) if all(isinstance(index, int) for index in indices.flat) else None

    @property
    def gradient_needs_shapes(self) -> bool:  # type: ignore[override]
        """Deferring the gradient of some rows would make it dense."""
        return self.axis != 0

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor, indices: Tensor) -> Operand:
        before, after = x.dims[: self.axis], dims_of(x)[self.axis + 1 :]
        count = indices.type.size if indices.type.is_static else size(indices)
        values = move_axis(reshape(upstream, (*before, count, *after)), self.axis, 0)
        rows = Rows(values, reshape(indices, [count]), x.dims[self.axis])
        return rows if self.axis == 0 else move_axis(rows, 0, self.axis)


@dataclass(frozen=True)
class Scatter(Primitive):
    """Row i of the updates goes into row indices[i] of the target, in order. The indices have been checked.

    `kind` is "set", or says how rows combine as it does for Reduce.
    """

    kind: str

    def infer(self, target: TensorType, indices: TensorType, updates: TensorType) -> TensorType:
        common_dtype("scatter", ANY if self.kind == "set" else NUMERIC + "b", target, updates)
        return target

    def reference(self, target: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> np.ndarray:
        result = target.copy()
        if self.kind == "set":
            result[indices] = updates
        else:
            COMBINERS[self.kind].at(result, indices, updates)
        return result

    def gradient(
        self, which: int, upstream: Tensor, result: Tensor, target: Tensor, indices: Tensor, updates: Tensor
    ) -> Tensor:
        if self.kind == "sum":
            return Gather(0)(upstream, indices) if which else upstream
        if self.kind == "set":
            # As in TensorFlow, an update has its row's gradient even if a later one hides it.
            return Gather(0)(upstream, indices) if which else self(upstream, indices, zeros_like(updates))
        if self.kind == "prod":
            target, updates = conj(target), conj(updates)
            if which == 0:
                return self(upstream, indices, updates)
            # Zeros are counted, not divided by: an update has a gradient only if no other one of its row is zero.
            is_zero = cast(equal(updates, 0), updates.dtype)
            factors = updates + is_zero
            other_zeros = Gather(0)(Scatter("sum")(zeros_like(target), indices, is_zero), indices) - is_zero
            return where(
                other_zeros != 0, 0, Gather(0)(upstream * self(target, indices, factors), indices) / factors
            )
        # As in Reduce, those that tie for an extreme share its gradient.
        kept = cast(equal(target, result), target.dtype)
        won = cast(equal(updates, Gather(0)(result, indices)), target.dtype)
        share = upstream / maximum(Scatter("sum")(kept, indices, won), ones_like(kept))
        return Gather(0)(share, indices) * won if which else share * kept


class Rows(Operand):
    """A tensor of `length` rows that is the sum of `values` at `indices`: the gradient of a gather.

    It is TensorFlow's `IndexedSlices`. Ops make it dense, and optimizers read its indices and values instead.
    """

    __slots__ = ("indices", "length", "values")

    def __init__(self, values: Tensor, indices: Tensor, length: int) -> None:
        self.values, self.indices, self.length = values, indices, length
        self.type = values.type.with_shape((length, *values.dims[1:]))

    @property
    def dense_shape(self) -> Tensor | None:
        if self.length is None:
            return None
        return convert([self.length, *dims_of(self.values)[1:]], index_dtype(self.length))

    def as_tensor(self) -> Tensor:
        if self.length is None:
            raise ShapeError("These IndexedSlices have no dense_shape, and so cannot be made a tensor.")
        return scatter(zeros(self.dense_shape, self.dtype), self.indices, self.values, "sum")

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Rows):
            return add(self, other)
        indices = concat([self.indices, cast(other.indices, self.indices.dtype)], 0)
        return Rows(concat([self.values, other.values], 0), indices, self.length)

    def __repr__(self) -> str:
        return f"IndexedSlices(indices={self.indices}, values={self.values}, dense_shape={self.dense_shape})"


def _flat_positions(op: str, coordinates: list[Tensor], sizes: Dims) -> Tensor:
    """Checked coordinates, which broadcast together, as positions in the flattened axes."""
    total = cast(0, dtypes.int64)
    for coordinate, extent, stride in zip(coordinates, sizes, contiguous_strides(sizes), strict=True):
        total = total + cast(InRange(op, extent)(coordinate), dtypes.int64) * stride
    return total


def _grid(sizes: Dims, rank: int) -> list[Tensor]:
    """The coordinates along each of the first axes of a tensor of this rank."""
    counters = [iota(extent, index_dtype(extent)) for extent in sizes]
    return [reshape(counter, [*counter.dims, *[1] * (rank - axis - 1)]) for axis, counter in enumerate(counters)]


def _as_rows(x: Tensor, axes: int) -> Tensor:
    return x if axes == 1 else reshape(x, (math.prod(x.dims[:axes]), *x.dims[axes:]))


def _indices(op: str, indices: Any) -> Tensor:
    tensor = convert(indices)
    if tensor.type.is_static and tensor.type.size == 0:
        return cast(tensor, dtypes.int32)
    common_dtype(op, INTEGRAL, tensor.type)
    return tensor


def _same_batch(op: str, x: Tensor, indices: Tensor, batch_dims: int) -> None:
    if not 0 <= batch_dims <= indices.rank or not compatible(x.dims[:batch_dims], indices.dims[:batch_dims]):
        raise ShapeError(f"{op}: shapes {x.dims} and {indices.dims} must share {batch_dims} batch axes.")


def _picking(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`needs_rank` gives a result the type of the first tensor, so values that are a list must become one first."""
    ranked = needs_rank(function)
    return functools.wraps(function)(lambda x, *args, **kwargs: ranked(convert(x), *args, **kwargs))


@_picking
def gather(x: Tensor, indices: Any, axis: Any = None, batch_dims: int = 0) -> Tensor:
    """The slices of `x` at `indices` along `axis`, which defaults to `batch_dims`, the number of shared axes."""
    indices = _indices("gather", indices)
    batch_dims += indices.rank if batch_dims < 0 else 0
    axis = normalize_axis("gather", batch_dims if axis is None else axis, x.dims)
    _same_batch("gather", x, indices, batch_dims)
    if axis < batch_dims:
        raise ShapeError(f"gather: axis {axis} must not be one of the {batch_dims} batch axes.")
    if x.dims[axis] is None or (batch_dims and None in x.dims + indices.dims):
        shape = (*x.dims[:axis], *indices.dims[batch_dims:], *x.dims[axis + 1 :])
        return defer(gather, (x, indices, axis, batch_dims), x.type.with_shape(shape))
    if not batch_dims:
        return Gather(axis)(x, InRange("gather", x.dims[axis])(indices))
    x = move_axis(x, axis, batch_dims)
    coordinates = [*_grid(x.dims[:batch_dims], indices.rank), indices]
    positions = _flat_positions("gather", coordinates, x.dims[: batch_dims + 1])
    result = Gather(0)(_as_rows(x, batch_dims + 1), positions)
    skipped = range(indices.rank, indices.rank + axis - batch_dims)
    order = [*range(batch_dims), *skipped, *range(batch_dims, indices.rank), *range(skipped.stop, result.rank)]
    return transpose(result, order) if skipped else result


def _nd_positions(op: str, x: Tensor, indices: Tensor, batch_dims: int = 0) -> tuple[Tensor, int]:
    """The flat positions that rows of coordinates name, and how many axes they cover."""
    if not indices.rank or batch_dims + indices.dims[-1] > x.rank:
        raise ShapeError(f"{op}: indices of shape {indices.dims} do not fit shape {x.dims}.")
    covered = batch_dims + indices.dims[-1]
    coordinates = [*_grid(x.dims[:batch_dims], indices.rank - 1), *unstack(indices, -1)]
    return broadcast_to(_flat_positions(op, coordinates, x.dims[:covered]), indices.dims[:-1]), covered


@_picking
def gather_nd(x: Tensor, indices: Any, batch_dims: int = 0) -> Tensor:
    """The last axis of `indices` holds coordinates along the axes of `x` that follow the batch axes."""
    indices = _indices("gather_nd", indices)
    _same_batch("gather_nd", x, indices, batch_dims)
    if not (x.type.is_static and indices.type.is_static):
        depth = indices.shape[-1]
        shape = None if depth is None else (*indices.dims[:-1], *x.dims[batch_dims + depth :])
        return defer(gather_nd, (x, indices, batch_dims), x.type.with_shape(shape))
    positions, covered = _nd_positions("gather_nd", x, indices, batch_dims)
    return Gather(0)(_as_rows(x, covered), positions)


def _along_axis(op: str, x: Tensor, indices: Tensor, axis: int) -> Tensor:
    if indices.rank != x.rank:
        raise ShapeError(f"{op}: shapes {x.dims} and {indices.dims} must have one rank.")
    coordinates = _grid(x.dims, x.rank)
    coordinates[axis] = indices
    return _flat_positions(op, coordinates, x.dims)


@_picking
def take_along_axis(x: Tensor, indices: Any, axis: int) -> Tensor:
    indices = _indices("take_along_axis", indices)
    axis = normalize_axis("take_along_axis", axis, x.dims)
    if not (x.type.is_static and indices.type.is_static):
        shape = broadcast("take_along_axis", (*x.dims[:axis], 1, *x.dims[axis + 1 :]), indices.dims)
        return defer(take_along_axis, (x, indices, axis), x.type.with_shape(shape))
    return Gather(0)(reshape(x, [x.type.size]), _along_axis("take_along_axis", x, indices, axis))


def _row_positions(op: str, x: Tensor, indices: Tensor) -> tuple[Tensor, int]:
    """As `_nd_positions`, for indices of the first axis."""
    return InRange(op, x.dims[normalize_axis(op, 0, x.dims)])(indices), 1


def _update_rows(op: str, row: Dims, positions: Tensor, updates: Tensor) -> Tensor:
    """The updates as one row of this shape for each position."""
    expected = (*positions.dims, *row)
    if updates.rank and not compatible(updates.dims, expected):
        raise ShapeError(f"{op}: the updates must have shape {expected}, but have shape {updates.dims}.")
    return reshape(broadcast_to(updates, expected), (positions.type.size, *row))


def _scatter_rows(op: str, target: Tensor, covered: int, positions: Tensor, updates: Tensor, kind: str) -> Tensor:
    rows = _update_rows(op, target.dims[covered:], positions, updates)
    return reshape(Scatter(kind)(_as_rows(target, covered), reshape(positions, rows.dims[:1]), rows), target.dims)


def _scatter_operands(op: str, target: Any, indices: Any, updates: Any) -> tuple[list[Tensor], bool]:
    target, updates = convert_together(target, updates)
    operands = [target, _indices(op, indices), updates]
    return operands, all(x.type.is_static for x in operands)


def scatter(target: Any, indices: Any, updates: Any, kind: str = "set") -> Tensor:
    """`target` with the rows at `indices` set to, or combined by sum, prod, max or min with, `updates`."""
    (target, indices, updates), static = _scatter_operands("scatter", target, indices, updates)
    if not static:
        return defer(scatter, (target, indices, updates, kind), target.type)
    positions, covered = _row_positions("scatter", target, indices)
    return _scatter_rows("scatter", target, covered, positions, updates, kind)


def scatter_nd(target: Any, indices: Any, updates: Any, kind: str = "set") -> Tensor:
    """As `scatter`, at the places that `gather_nd` would read."""
    (target, indices, updates), static = _scatter_operands("scatter_nd", target, indices, updates)
    if not static:
        return defer(scatter_nd, (target, indices, updates, kind), target.type)
    positions, covered = _nd_positions("scatter_nd", target, indices)
    return _scatter_rows("scatter_nd", target, covered, positions, updates, kind)


def scatter_along_axis(target: Any, indices: Any, updates: Any, axis: int, kind: str = "set") -> Tensor:
    """As `scatter`, at the places that `take_along_axis` would read."""
    (target, indices, updates), static = _scatter_operands("scatter_along_axis", target, indices, updates)
    if not static:
        return defer(scatter_along_axis, (target, indices, updates, axis, kind), target.type)
    axis = normalize_axis("scatter_along_axis", axis, target.dims)
    positions = _along_axis("scatter_along_axis", target, indices, axis)
    return _scatter_rows("scatter_along_axis", target, target.rank, positions, updates, kind)


def scatter_into(variable: Variable, indices: Any, updates: Any, kind: str = "set", nd: bool = False) -> None:
    """Update a variable atomically by `scatter` or `scatter_nd`.

    Eagerly, only the rows that are named are read and written.
    """
    function, locate = (scatter_nd, _nd_positions) if nd else (scatter, _row_positions)
    if not context.is_eager or variable.dtype is dtypes.string:
        variable.modify(lambda old: function(old, indices, updates, kind))
        return
    op = function.__name__
    with exclusively(variable), using(tapes=()):
        (target, indices, updates), _ = _scatter_operands(op, variable, indices, updates)
        (named, covered), shape = locate(op, target, indices), target.dims
        rows, positions = _update_rows(op, shape[covered:], named, updates), named.values_for(op).ravel()
        old = Tensor.of(_as_rows(target, covered).values_for(op)[positions])
        del target  # While a tensor shares the variable's memory, a write would have to copy it.
        # All updates of one row are combined in the place of the first.
        touched, first, which = np.unique(positions, return_index=True, return_inverse=True)
        new = Scatter(kind)(old, Tensor.of(first[which]), rows).values_for(op)[first]
        if len(touched):
            variable.cell.write(np.unravel_index(touched, shape[:covered]) if covered else ..., new)


def wrap_negative(indices: Tensor, length: Any) -> Tensor:
    """Indices that count from the end, as ones that count from the start."""
    return where(indices < 0, indices + cast(length, indices.dtype), indices)
