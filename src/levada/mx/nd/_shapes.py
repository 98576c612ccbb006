"""Ops that move elements, or pick some."""

import builtins
import itertools
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import Dims, normalize_axis
from levada.core.tensor import Tensor
from levada.mx._keys import as_indices
from levada.mx._operators import clipped_positions, element_type, like, operator, sizes
from levada.mx.base import as_list, choose, refuse
from levada.nn.normalization import with_rank


def _decoded(old: Dims, codes: Dims) -> list[int]:
    """0 keeps a size, -1 is inferred, -2 keeps the rest, -3 joins two, and -4 splits one into the next two."""
    remaining, wanted, new = iter(old), iter(codes), []
    for code in wanted:
        if code == 0:
            new.append(next(remaining))
        elif code == -2:
            new += remaining
        elif code == -3:
            new.append(next(remaining) * next(remaining))
        elif code == -4:
            whole, first, second = next(remaining), next(wanted), next(wanted)
            new += [whole // second if first == -1 else first, whole // first if second == -1 else second]
        else:
            new.append(code)
            next(remaining, None)
    return new


@operator("Reshape")
def reshape(
    data: Tensor, shape: Any = (), reverse: bool = False, target_shape: Any = (), keep_highest: bool = False
) -> Tensor:
    """The same elements in another shape. A size of 0 is kept, and one of -1 is worked out."""
    if target_shape and not shape:  # The oldest files, in which it is 0 that is worked out.
        shape = [0 if keep_highest and not axis else size or -1 for axis, size in enumerate(target_shape)]
    way = -1 if reverse else 1
    try:
        return ops.reshape(data, _decoded(data.dims[::way], sizes(shape)[::way])[::way])
    except StopIteration:
        raise ShapeError(f"reshape: the codes {shape} need more axes than shape {data.dims} has.") from None


@operator()
def reshape_like(
    lhs: Tensor,
    rhs: Tensor,
    lhs_begin: int | None = None,
    lhs_end: int | None = None,
    rhs_begin: int | None = None,
    rhs_end: int | None = None,
) -> Tensor:
    """A range of the sizes of `lhs` is replaced by a range of those of `rhs`."""
    shape = list(lhs.dims)
    shape[lhs_begin:lhs_end] = rhs.dims[rhs_begin:rhs_end]
    return ops.reshape(lhs, shape)


@operator("Flatten")
def flatten(data: Tensor) -> Tensor:
    return data if data.rank == 2 else ops.reshape(data, (data.dims[0], -1))


@operator()
def transpose(data: Tensor, axes: Any = None) -> Tensor:
    """The array with its axes in this order, or in reverse."""
    return ops.transpose(data, axes or None)


@operator("SwapAxis")
def swapaxes(data: Tensor, dim1: int = 0, dim2: int = 0) -> Tensor:
    first, second = (normalize_axis("swapaxes", axis, data.dims) for axis in (dim1, dim2))
    return ops.transpose(data, [{first: second, second: first}.get(axis, axis) for axis in range(data.rank)])


@operator()
def moveaxis(tensor: Tensor, source: Any, destination: Any) -> Tensor:
    old, new = ([normalize_axis("moveaxis", axis, tensor.dims) for axis in sizes(x)] for x in (source, destination))
    moved, others = dict(zip(new, old, strict=True)), (axis for axis in range(tensor.rank) if axis not in old)
    if not len(old) == len(set(old)) == len(moved):
        raise ShapeError(f"moveaxis: an axis comes twice in {source} or in {destination}.")
    return ops.transpose(tensor, [moved[axis] if axis in moved else next(others) for axis in range(tensor.rank)])


@operator()
def expand_dims(data: Tensor, axis: int) -> Tensor:
    return ops.expand_dims(data, axis)


@operator()
def squeeze(data: Tensor, axis: Any = None) -> Tensor:
    return ops.squeeze(data, axis)


@operator()
def broadcast_to(data: Tensor, shape: Any) -> Tensor:
    old = (1,) * (len(shape) - data.rank) + data.dims
    return ops.broadcast_to(data, [size or kept for size, kept in zip(shape, old, strict=False)])


@operator()
def broadcast_like(lhs: Tensor, rhs: Tensor, lhs_axes: Any = None, rhs_axes: Any = None) -> Tensor:
    if lhs_axes is None and rhs_axes is None:
        return ops.broadcast_to(lhs, rhs.dims)
    if not lhs_axes or not rhs_axes:
        raise ShapeError(f"broadcast_like: the axes {lhs_axes} and {rhs_axes} must both name some.")
    return broadcast_axis.on_tensors(lhs, lhs_axes, [rhs.dims[axis] for axis in sizes(rhs_axes)])


@operator()
def broadcast_axis(data: Tensor, axis: Any = (), size: Any = ()) -> Tensor:
    changed = {place % data.rank: length for place, length in zip(sizes(axis), sizes(size), strict=True)}
    return ops.broadcast_to(data, [changed.get(place, old) for place, old in enumerate(data.dims)])


@operator()
def tile(data: Tensor, reps: Any) -> Tensor:
    rank = max(data.rank, len(sizes(reps)))
    padded, counts = ((1,) * (rank - len(shape)) + shape for shape in (data.dims, sizes(reps)))
    return ops.tile(ops.reshape(data, padded), counts)


@operator()
def repeat(data: Tensor, repeats: int, axis: int | None = None) -> Tensor:
    return ops.repeat_each(ops.reshape(data, [-1]) if axis is None else data, repeats, axis or 0)


@operator()
def reverse(data: Tensor, axis: Any) -> Tensor:
    return ops.reverse(data, sizes(axis))


@operator("Pad")
def pad(data: Tensor, mode: str, pad_width: Any, constant_value: float = 0) -> Tensor:
    widths = list(zip(pad_width[::2], pad_width[1::2], strict=True))
    if choose("mode", mode, ("constant", "edge", "reflect")) != "edge":
        return ops.pad(data, widths, like(constant_value, data) if mode == "constant" else None, mode)
    for axis, (before, after) in enumerate(widths):
        if before or after:
            positions = ops.iota(data.dims[axis] + before + after) - before
            data = ops.gather(data, clipped_positions(positions, data.dims[axis]), axis)
    return data


@operator("Concat")
def concat(*data: Tensor, dim: int = 1, num_args: int | None = None) -> Tensor:
    """Join arrays along the axis `dim`."""
    return ops.concat(data, dim)


@operator()
def concatenate(arrays: Any, axis: int = 0, always_copy: bool = True) -> Tensor:
    return ops.concat(arrays, axis)


@operator()
def stack(*data: Tensor, axis: int = 0, num_args: int | None = None) -> Tensor:
    return ops.stack(data, axis)


@operator("SliceChannel", outputs=lambda num_outputs, **_: int(num_outputs))
def split(data: Tensor, num_outputs: int, axis: int = 1, squeeze_axis: bool = False) -> Any:
    parts = [ops.squeeze(part, axis) if squeeze_axis else part for part in ops.split(data, num_outputs, axis)]
    return parts if num_outputs > 1 else parts[0]


@operator()
def slice(data: Tensor, begin: Any, end: Any, step: Any = ()) -> Tensor:
    return data[
        tuple(builtins.slice(*bounds) for bounds in itertools.zip_longest(*map(as_list, (begin, end, step))))
    ]


@operator()
def slice_axis(data: Tensor, axis: int, begin: int, end: int | None) -> Tensor:
    return ops.slice_axis(data, axis, begin, end)


@operator()
def slice_like(data: Tensor, shape_like: Tensor, axes: Any = ()) -> Tensor:
    for axis in sizes(axes) or range(data.rank):
        data = ops.slice_axis(data, axis, 0, shape_like.dims[axis])
    return data


@operator()
def take(a: Tensor, indices: Tensor, axis: int = 0, mode: str = "clip") -> Tensor:
    mode = choose("mode", mode, ("clip", "wrap", "raise"))
    return ops.gather(a, clipped_positions(indices, a.dims[axis], mode), axis)


@operator()
def pick(data: Tensor, index: Tensor, axis: int = -1, keepdims: bool = False, mode: str = "clip") -> Tensor:
    axis = normalize_axis("pick", axis, data.dims)
    positions = clipped_positions(index, data.dims[axis], choose("mode", mode, ("clip", "wrap")))
    picked = ops.take_along_axis(data, ops.reshape(positions, (*data.dims[:axis], 1, *data.dims[axis + 1 :])), axis)
    return picked if keepdims else ops.squeeze(picked, axis)


@operator()
def gather_nd(data: Tensor, indices: Tensor) -> Tensor:
    places = ops.move_axis(as_indices(indices), 0, -1)
    return ops.gather_nd(data, ops.where(places < 0, places + list(data.dims[: len(indices)]), places))


@operator()
def scatter_nd(data: Tensor, indices: Tensor, shape: Any) -> Tensor:
    return ops.scatter_nd(ops.zeros(sizes(shape), data.dtype), ops.move_axis(as_indices(indices), 0, -1), data)


@operator()
def one_hot(indices: Tensor, depth: int, on_value: float = 1, off_value: float = 0, dtype: Any = None) -> Tensor:
    """Each index as a row of `depth` values, which is on at that index only."""
    on, off = (ops.cast(value, element_type(dtype)) for value in (on_value, off_value))
    return ops.one_hot(as_indices(indices), depth, on, off)


@operator()
def diag(data: Tensor, k: int = 0) -> Tensor:
    refuse("diag", data=data.rank > 2)
    return ops.diag(data, k) if data.rank == 1 else ops.diagonal(data, k)


@operator()
def shape_array(data: Tensor) -> Tensor:
    return ops.shape(data, "int64")


@operator()
def size_array(data: Tensor) -> Tensor:
    return ops.reshape(ops.size(data, "int64"), [1])


def valid_steps(lengths: Tensor, steps: int) -> Tensor:
    """As (time, batch)."""
    return ops.expand_dims(ops.iota(steps), 1) < as_indices(lengths)


@operator()
def SequenceMask(
    data: Tensor,
    sequence_length: Tensor | None = None,
    use_sequence_length: bool = False,
    value: float = 0,
    axis: int = 0,
) -> Tensor:
    if not use_sequence_length or sequence_length is None:
        return data
    valid = valid_steps(sequence_length, data.dims[choose("axis", axis, (0, 1))])
    return ops.where(with_rank(ops.transpose(valid) if axis else valid, data.rank), data, like(value, data))


@operator()
def SequenceLast(
    data: Tensor, sequence_length: Tensor | None = None, use_sequence_length: bool = False, axis: int = 0
) -> Tensor:
    by_sample = ops.move_axis(data, choose("axis", axis, (0, 1)), 1)
    if not use_sequence_length or sequence_length is None:
        return by_sample[:, -1]
    return ops.gather(by_sample, as_indices(sequence_length) - 1, 1, batch_dims=1)


@operator()
def SequenceReverse(
    data: Tensor, sequence_length: Tensor | None = None, use_sequence_length: bool = False, axis: int = 0
) -> Tensor:
    if not use_sequence_length or sequence_length is None:
        return ops.reverse(data, [axis])
    return ops.reverse_sequence(data, as_indices(sequence_length), axis, 1 - axis)
