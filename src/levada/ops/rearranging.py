"""Ops that move elements about, written in reshapes, transposes and gathers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import needs_rank
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType, normalize_axis
from levada.core.tensor import Tensor
from levada.ops.creation import iota
from levada.ops.elementwise import cast, maximum, where
from levada.ops.gathering import gather
from levada.ops.host import Routine
from levada.ops.indexing import index
from levada.ops.shaping import broadcast_to, expand_dims, move_axis, repeat_each, reshape, transpose
from levada.ops.sizes import dims_of, integers
from levada.ops.slicing import pad
from levada.ops.windows import check_spatial


def _sources(counts: np.ndarray) -> np.ndarray:
    if (counts < 0).any():
        raise InvalidArgumentError(f"repeat: a count cannot be negative, as {counts.min()} is.")
    return np.arange(len(counts), dtype=np.int32).repeat(counts)


_repeated = Routine("repeat", _sources, lambda counts: TensorType(dtypes.int32, (None,)))


@needs_rank
def repeat(x: Any, counts: Any, axis: int) -> Tensor:
    """Each element along an axis as many times in a row as its count says. One count serves for all."""
    x, counts = convert(x), cast(counts, dtypes.int32)
    if counts.dims in ((), (1,)):
        return repeat_each(x, reshape(counts, ()), axis)
    length = dims_of(x)[normalize_axis("repeat", axis, x.dims)]
    if counts.rank > 1 or len({x.dims[axis], counts.dims[0]} - {None}) > 1:
        raise ShapeError(f"repeat: counts of shape {counts.dims} do not fit axis {axis} of shape {x.dims}.")
    sources = _repeated(broadcast_to(counts, [length])) if counts.array is None else _sources(counts.array)
    return gather(x, sources, axis)


@needs_rank
def roll(x: Any, shifts: Any, axes: Any) -> Tensor:
    """Move the elements forwards along each axis by its shift; those that pass the end wrap around."""
    x, axes = convert(x), integers(axes) or ()
    for shift, axis in zip(broadcast_to(cast(shifts, dtypes.int32), [len(axes)]), axes, strict=True):
        length = dims_of(x)[normalize_axis("roll", axis, x.dims)]
        x = gather(x, (iota(length) - shift) % maximum(length, 1), axis)
    return x


@needs_rank
def reverse_sequence(x: Any, lengths: Any, time_axis: int = 1, batch_axis: int = 0) -> Tensor:
    """Reverse the first `lengths[i]` steps of sample i, and leave the others."""
    x = convert(x)
    leading = [normalize_axis("reverse_sequence", axis, x.dims) for axis in (batch_axis, time_axis)]
    order = [*leading, *(axis for axis in range(x.rank) if axis not in leading)]
    steps, ends = iota(dims_of(x)[time_axis]), expand_dims(cast(lengths, dtypes.int32), -1)
    turned = gather(transpose(x, order), where(steps < ends, ends - 1 - steps, steps), 1, batch_dims=1)
    return transpose(turned, [order.index(axis) for axis in range(x.rank)])


def meshgrid(vectors: Sequence[Any], cartesian: bool = False) -> list[Tensor]:
    """Each vector along its own axis of one grid. If `cartesian`, the first two axes change places."""
    vectors = [reshape(vector, [-1]) for vector in vectors]
    sizes = [dims_of(vector)[0] for vector in vectors]
    grids = [broadcast_to(reshape(v, [-1, *[1] * (len(sizes) - 1 - i)]), sizes) for i, v in enumerate(vectors)]
    return [move_axis(grid, 0, 1) for grid in grids] if cartesian and len(grids) > 1 else grids


def _check_blocks(op: str, x: Tensor, sizes: Sequence[Any], block: int) -> None:
    check_spatial(op, x)
    if x.rank != 4 or block < 1 or any(size is not None and size % block for size in sizes):
        raise ShapeError(f"{op}: images of shape {x.dims} do not divide into blocks of {block}.")


@needs_rank
def space_to_depth(x: Any, block: int) -> Tensor:
    """Each square of pixels becomes the channels of one pixel."""
    x = convert(x)
    _check_blocks("space_to_depth", x, x.dims[1:3], block)
    batch, height, width, channels = dims_of(x)
    blocks = reshape(x, [batch, height // block, block, width // block, block * channels])
    return reshape(move_axis(blocks, 2, 3), [batch, height // block, width // block, block * block * channels])


@needs_rank
def depth_to_space(x: Any, block: int) -> Tensor:
    x = convert(x)
    _check_blocks("depth_to_space", x, x.dims[3:], block * block)
    batch, height, width, channels = dims_of(x)
    blocks = reshape(x, [batch, height, width, block, channels // block])
    return reshape(move_axis(blocks, 3, 2), [batch, height * block, width * block, channels // (block * block)])


def _blocks(op: str, block: Any) -> tuple[int, ...]:
    if (sizes := integers(block)) is None or min(sizes, default=0) < 1:
        raise ShapeError(f"{op}: the block's sizes must be positive constants, not {block}.")
    return sizes


def space_to_batch(x: Any, block: Any, widths: Any) -> Tensor:
    """Pad the axes after the batch, and move the position within each block into the batch axis."""
    x, sizes = convert(x), _blocks("space_to_batch", block)
    count = len(sizes)
    x = pad(x, [(0, 0), *((pair[0], pair[1]) for pair in widths), *[(0, 0)] * (x.rank - 1 - count)])
    batch, *dims = dims_of(x)
    outer, rest = [extent // size for extent, size in zip(dims, sizes, strict=False)], dims[count:]
    cut = reshape(x, [batch, *(n for pair in zip(outer, sizes, strict=True) for n in pair), *rest])
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), *range(2 * count + 1, cut.rank)]
    return reshape(transpose(cut, order), [batch * math.prod(sizes), *outer, *rest])


def batch_to_space(x: Any, block: Any, crops: Any) -> Tensor:
    """The inverse of `space_to_batch`."""
    x, sizes = convert(x), _blocks("batch_to_space", block)
    count, (dealt, *dims) = len(sizes), dims_of(x)
    batch, extents = dealt // math.prod(sizes), [extent * size for extent, size in zip(dims, sizes, strict=False)]
    cut = reshape(x, [*sizes, batch, *dims])
    paired = (n for axis in range(count) for n in (count + 1 + axis, axis))
    order = [count, *paired, *range(2 * count + 1, cut.rank)]
    x = reshape(transpose(cut, order), [batch, *extents, *dims[count:]])
    return index(x, (slice(None), *(slice(pair[0], n - pair[1]) for pair, n in zip(crops, extents, strict=True))))
