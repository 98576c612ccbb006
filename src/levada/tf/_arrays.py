"""Reshaping, joining, cutting, picking from and writing into tensors."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import dtypes, nest
from levada.core.conversion import convert, convert_together
from levada.core.errors import ShapeError
from levada.core.shapes import normalize_axis
from levada.core.tensor import Operand, Tensor
from levada.ops.checks import InRange
from levada.tf._conventions import op


@op
def identity(input: Any, name: str | None = None) -> Tensor:
    return ops.identity(input)


@op
def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    return [ops.identity(x) for x in input]


@op
def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """The same elements in another shape, in which one size may be -1."""
    return ops.reshape(tensor, shape)


@op
def expand_dims(input: Any, axis: Any, name: str | None = None) -> Tensor:
    """The tensor with a new axis of size 1."""
    return ops.expand_dims(input, axis)


@op
def squeeze(input: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """The tensor without these axes of size 1, or without all such axes."""
    return ops.squeeze(input, None if isinstance(axis, list | tuple) and not axis else axis)


@op
def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """The tensor stretched to a shape."""
    return ops.broadcast_to(input, shape)


@op
def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """The whole tensor repeated along each axis."""
    return ops.tile(input, multiples)


@op
def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    return ops.reverse(tensor, axis)


@op
def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    return ops.roll(input, shift, axis)


@op
def unstack(value: Any, num: Any = None, axis: Any = 0, name: str | None = None) -> list[Tensor]:
    """A list of the slices along `axis`."""
    return ops.unstack(value, axis, num)


@op
def gather_nd(params: Any, indices: Any, batch_dims: Any = 0, name: str | None = None) -> Tensor:
    """The slices that the rows of `indices` name, each row indexing the leading axes."""
    return ops.gather_nd(params, indices, batch_dims)


@op
def boolean_mask(tensor: Any, mask: Any, axis: Any = None, name: str | None = None) -> Tensor:
    return ops.boolean_mask(tensor, mask, 0 if axis is None else axis)


@op
def realdiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.divide(x, y)


@op
def transpose(a: Any, perm: Any = None, conjugate: bool = False, name: str | None = None) -> Tensor:
    """The tensor with its axes in the order `perm`, or in reverse."""
    return ops.transpose(ops.conj(a) if conjugate else a, perm)


@op
def concat(values: Any, axis: Any, name: str | None = None) -> Tensor:
    """A tensor in place of the list is a list of one."""
    parts = values if isinstance(values, list | tuple) else [values]
    return _concat_ragged(parts, axis) if parts and hasattr(parts[0], "row_splits") else ops.concat(parts, axis)


def _concat_ragged(parts: Sequence[Any], axis: int) -> Any:
    from levada.data import ragged

    if (axis := normalize_axis("concat", axis, parts[0].shape.sizes)) == 0:
        return ragged.concat(parts)
    return ragged.stack([concat(rows, axis - 1) for rows in zip(*parts, strict=True)])


@op
def stack(values: Any, axis: int = 0, name: str | None = None) -> Tensor:
    """Join tensors of one shape along a new axis."""
    if isinstance(values, Operand) or hasattr(values, "__array__") or not values:
        return ops.move_axis(values, 0, axis)
    if axis == 0 and not any(isinstance(x, Operand) for x in nest.flatten(values)):
        return convert(values)  # Its element type is then that of one value, not that of its first part.
    return ops.stack(list(values), axis)


@op
def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str | None = None
) -> list[Tensor]:
    """Cut a tensor along `axis` into so many equal parts, or into parts of these sizes."""
    sections = (
        num_or_size_splits
        if num is None or isinstance(num_or_size_splits, int)
        else reshape(num_or_size_splits, [num])
    )
    return ops.split(value, sections, axis)


@op
def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Each element repeated in place."""
    x = convert(input)
    return ops.repeat(ops.reshape(x, [-1]) if axis is None or x.ndim == 0 else x, repeats, axis or 0)


@op
def reverse_sequence(
    input: Any, seq_lengths: Any, seq_axis: int, batch_axis: int | None = None, name: str | None = None
) -> Tensor:
    return ops.reverse_sequence(input, seq_lengths, seq_axis, batch_axis or 0)


@op
def pad(
    tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0, name: str | None = None
) -> Tensor:
    is_default = type(constant_values) is int and constant_values == 0
    filling = ops.stop_gradient(constant_values) if isinstance(constant_values, Operand) else constant_values
    return ops.pad(tensor, paddings, None if is_default else filling, mode.lower())


@op
def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    return ops.slice_from(input_, begin, size)


@op
def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    name: str | None = None,
) -> Tensor:
    key: list[Any] = []
    for position, (start, stop) in enumerate(zip(begin, end, strict=True)):
        bit = 1 << position
        if (ellipsis_mask | new_axis_mask | shrink_axis_mask) & bit:
            key.append(... if ellipsis_mask & bit else None if new_axis_mask & bit else start)
        else:
            step = None if strides is None else strides[position]
            key.append(builtins.slice(None if begin_mask & bit else start, None if end_mask & bit else stop, step))
    return ops.index(input_, key)


@op
def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Tensor:
    """The slices along `axis` that the indices name."""
    return ops.gather(params, indices, axis, batch_dims)


@op
def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """`x` where the condition holds and `y` elsewhere; or without them, the positions where it holds."""
    if (x is None) != (y is None):
        raise ValueError("where: give both `x` and `y`, or neither.")
    return ops.nonzero(condition) if x is None else ops.where(condition, x, y)


@op
def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> Tensor:
    updates = convert(updates)
    return ops.scatter_nd(ops.zeros(shape, updates.dtype), indices, updates, "sum")


@op
def tensor_scatter_nd_update(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    return ops.scatter_nd(tensor, indices, updates, "set")


@op
def tensor_scatter_nd_add(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    return ops.scatter_nd(tensor, indices, updates, "sum")


@op
def tensor_scatter_nd_max(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    return ops.scatter_nd(tensor, indices, updates, "max")


@op
def tensor_scatter_nd_min(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    return ops.scatter_nd(tensor, indices, updates, "min")


@op
def tensor_scatter_nd_sub(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
    tensor, updates = convert_together(tensor, updates)
    return ops.scatter_nd(tensor, indices, -updates, "sum")


@op
def dynamic_partition(data: Any, partitions: Any, num_partitions: int, name: str | None = None) -> list[Tensor]:
    partitions = InRange("dynamic_partition", num_partitions, "partition")(convert(partitions))
    return [ops.boolean_mask(data, ops.equal(partitions, part)) for part in range(num_partitions)]


@op
def dynamic_stitch(indices: Sequence[Any], data: Sequence[Any], name: str | None = None) -> Tensor:
    indices, data = [ops.cast(x, dtypes.int32) for x in indices], convert_together(*data)
    item = ops.dims_of(data[0])[indices[0].rank :]
    positions = ops.concat([ops.reshape(x, [-1]) for x in indices], 0)
    rows = ops.concat([ops.reshape(x, [-1, *item]) for x in data], 0)
    # Each position takes the last row that names it, which alone gets its gradient. Row 0 is for those without any.
    numbers = ops.iota(ops.size(positions)) + 1
    sources = ops.scatter(ops.zeros([ops.reduce_max(positions) + 1], dtypes.int32), positions, numbers)
    return ops.gather(ops.concat([ops.zeros([1, *item], rows.dtype), rows], 0), sources)


def _descending(direction: str) -> bool:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"`direction` must be 'ASCENDING' or 'DESCENDING', not {direction!r}.")
    return direction == "DESCENDING"


@op
def sort(values: Any, axis: int = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    return ops.sort(values, axis, _descending(direction))


@op
def argsort(
    values: Any, axis: int = -1, direction: str = "ASCENDING", stable: bool = False, name: str | None = None
) -> Tensor:
    """The order is always stable."""
    return ops.argsort(values, axis, _descending(direction))


@op
def searchsorted(
    sorted_sequence: Any, values: Any, side: str = "left", out_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: `side` must be 'left' or 'right', not {side!r}.")
    return ops.cast(ops.searchsorted(sorted_sequence, values, side == "right"), out_type)


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


class UniqueWithCounts(NamedTuple):
    y: Tensor
    idx: Tensor
    count: Tensor  # type: ignore[assignment]


@op
def unique_with_counts(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> UniqueWithCounts:
    values, groups, counts = ops.unique(x)
    return UniqueWithCounts(values, ops.cast(groups, out_idx), ops.cast(counts, out_idx))


@op
def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    return Unique(*unique_with_counts(x, out_idx)[:2])


@op
def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    indices, dims = convert_together(indices, dims)
    if dims.rank != 1:
        raise ShapeError(f"unravel_index: `dims` must be a vector, but has shape {dims.dims}.")
    ops.require((indices >= 0) & (indices < ops.reduce_prod(dims)), "unravel_index: an index is out of range.")
    strides = ops.cumulative("prod", dims, exclusive=True, reverse=True)
    return ops.move_axis(indices[..., None] // strides % dims, -1, 0)


@op
def histogram_fixed_width_bins(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    values, ends = convert_together(values, value_range)
    fraction = (values - ends[0]) / (ends[1] - ends[0])
    count = ops.cast(nbins, fraction.dtype)
    return ops.cast(ops.clip(ops.floor(fraction * count), 0, count - 1), dtype)


@op
def histogram_fixed_width(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """The width of a bin is in float64, so a value on an edge may fall otherwise than in the function above."""
    values, ends = convert_together(values, value_range)
    ops.require(ends[0] < ends[1], "histogram_fixed_width: `value_range` must be increasing.")
    offsets, span, count = (
        ops.cast(x, dtypes.float64) for x in (ops.maximum(values, ends[0]) - ends[0], ends[1] - ends[0], nbins)
    )
    return ops.cast(ops.bincount(ops.minimum(offsets / (span / count), count - 1), nbins), dtype)


@op
def truncatediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.truncate_divide(x, y)


@op
def truncatemod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The remainder that has the dividend's sign."""
    return ops.truncate_mod(x, y)


def _on_values(x: Any, function: Callable[[Any], Tensor]) -> Any:
    """A sparse gradient stays sparse, and a missing one stays missing."""
    if isinstance(x, ops.Rows):
        return ops.Rows(function(x.values), x.indices, x.length)
    return None if x is None else function(convert(x))


@op
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    """Each element brought within two bounds."""
    return _on_values(
        t if isinstance(t, ops.Rows) else convert(t), lambda x: ops.clip(x, clip_value_min, clip_value_max)
    )


@op
def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Tensor:
    return ops.clip_by_norm(t, clip_norm, axes)


@op
def clip_by_global_norm(
    t_list: Sequence[Any], clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    """If the norm is not finite, every result is NaN."""
    norm = ops.global_norm(t_list) if use_norm is None else convert(use_norm)
    limit = ops.cast(clip_norm, norm.dtype) if isinstance(clip_norm, Operand) else convert(clip_norm, norm.dtype)
    scale = ops.where(norm < limit, 1, limit / ops.where(norm < limit, 1, norm)) + (norm - norm)
    return [_on_values(x, lambda values: values * ops.cast(scale, values.dtype)) for x in t_list], norm
