"""Constants, shapes, and ops that only move elements."""

import math
from typing import Any, Literal

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.errors import ShapeError
from levada.core.shapes import broadcast, normalize_axis
from levada.core.sizes import maximum
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.registry import Floats, Ints, converts
from levada.deploy.onnx.reading.values import decided


@converts("Constant")
def constant(
    *,
    value: Tensor | None = None,
    sparse_value: Tensor | None = None,
    value_float: float | None = None,
    value_floats: Floats | None = None,
    value_int: int | None = None,
    value_ints: Ints | None = None,
    value_string: str | None = None,
    value_strings: tuple[str, ...] | None = None,
) -> Tensor:
    forms: list[tuple[Any, DType | None]] = [
        *((form, None) for form in (value, sparse_value, value_string, value_strings)),
        *((form, dtypes.float32) for form in (value_float, value_floats)),
        *((form, dtypes.int64) for form in (value_int, value_ints)),
    ]
    (given,) = (convert(form, dtype) for form, dtype in forms if form is not None)
    return given


@converts("ConstantOfShape")
def constant_of_shape(shape: Ints, *, value: Tensor | None = None) -> Tensor:
    return ops.zeros(shape) if value is None else ops.broadcast_to(ops.reshape(value, ()), shape)


@converts("EyeLike")
def eye_like(x: Tensor, *, dtype: DType | None = None, k: int = 0) -> Tensor:
    return ops.eye(x.dims[0], x.dims[1], dtype or x.dtype, k)


@converts("Range")
def arange(start: Tensor, limit: Tensor, delta: Tensor, *, stash_type: DType = dtypes.float32) -> Tensor:
    is_half = start.dtype.is_floating and start.dtype.size == 2
    first, last, step = (decided(x, float if x.dtype.is_floating else int) for x in (start, limit, delta))
    count = maximum(math.ceil((last - first) / step) if start.dtype.is_floating else -((first - last) // step), 0)
    return ops.cast(first + ops.iota(count, stash_type if is_half else start.dtype) * step, start.dtype)


@converts("Identity")
def identity(x: Any) -> Any:
    return x


@converts("Shape")
def shape_of(x: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    return convert(x.dims[start:end], dtypes.int64)


@converts("Size")
def size(x: Tensor) -> Tensor:
    return convert(x.type.size, dtypes.int64)


@converts("Reshape")
def reshape(x: Tensor, shape: Ints, *, allowzero: int = 0) -> Tensor:
    """Unless `allowzero`, a size of 0 keeps that of `x`."""
    return ops.reshape(x, [size if size or allowzero else x.dims[axis] for axis, size in enumerate(shape)])


@converts("Flatten")
def flatten(x: Tensor, *, axis: int = 1) -> Tensor:
    axis = axis if axis == x.rank else normalize_axis("Flatten", axis, x.dims)
    return ops.reshape(x, [math.prod(x.dims[:axis]), math.prod(x.dims[axis:])])


@converts("Squeeze")
def squeeze(x: Tensor, axes: Ints | None = None) -> Tensor:
    return ops.squeeze(x, axes or None)


@converts("Unsqueeze")
def unsqueeze(x: Tensor, axes: Ints) -> Tensor:
    sizes = list(x.dims)
    for axis in sorted(normalize_axis("Unsqueeze", axis, x.dims, extra=len(axes)) for axis in axes):
        sizes.insert(axis, 1)
    return ops.reshape(x, sizes)


@converts("Transpose")
def transpose(x: Tensor, *, perm: Ints | None = None) -> Tensor:
    return ops.transpose(x, perm)


@converts("Expand")
def expand(x: Tensor, shape: Ints) -> Tensor:
    return ops.broadcast_to(x, broadcast("Expand", x.dims, shape))


@converts("Tile")
def tile_one_axis(x: Tensor, tiles: int, axis: int) -> Tensor:
    return ops.concat([x] * tiles, axis)


@converts("Tile", since=6)
def tile(x: Tensor, repeats: Ints) -> Tensor:
    return ops.tile(x, repeats)


@converts("Concat")
def concat(*parts: Tensor, axis: int = 1) -> Tensor:
    return parts[0] if len(parts) == 1 else ops.concat(parts, axis)


@converts("Split")
def split(
    x: Tensor, split: Ints | None = None, *, axis: int = 0, num_outputs: int | None = None, outputs: int
) -> tuple[Tensor, ...]:
    """Without sizes, the parts are equal but for the last ones, which get what remains."""
    if not split:
        count, length = num_outputs or outputs, x.dims[axis]
        edges = np.minimum(np.arange(count + 1) * math.ceil(length / count), length)
        split = tuple(np.diff(edges).tolist())
    return tuple(ops.split(x, list(split), axis))


@converts("Slice", "DynamicSlice")
def slice_(x: Tensor, starts: Ints, ends: Ints, axes: Ints | None = None, steps: Ints | None = None) -> Tensor:
    for axis, start, end, step in zip(
        axes or range(len(starts)), starts, ends, steps or [1] * len(starts), strict=True
    ):
        length = x.dims[normalize_axis("Slice", axis, x.dims)]
        # Python would take nothing when it walks backwards from before the first element.
        x = ops.slice_axis(x, axis, max(start, -length), end, max(-length - 1, min(step, length + 1)))
    return x


@converts("Pad")
def pad_by_paddings(
    x: Tensor, *, paddings: Ints, mode: Literal["constant", "reflect", "edge"] = "constant", value: float = 0.0
) -> Tensor:
    return pad(x, paddings, value, mode=mode)


@converts("Pad", since=2)
def pad(
    x: Tensor,
    pads: Ints,
    value: Any = None,
    axes: Ints | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
) -> Tensor:
    """A negative width cuts."""
    axes = tuple(range(x.rank)) if axes is None else axes
    widths = [(0, 0)] * x.rank
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        if (length := x.dims[axis]) + min(before, after) < 0:  # It cuts into the other side's padding too.
            before, after = -length, before + after + length
        if min(before, after) < 0:
            x = ops.slice_axis(x, axis, max(-before, 0), after if after < 0 else None)
        widths[axis] = max(before, 0), max(after, 0)
    if mode == "constant":
        return ops.pad(x, widths, None if value is None else ops.reshape(ops.cast(value, x.dtype), ()))
    if mode == "reflect" and all(max(pair) < size for pair, size in zip(widths, x.dims, strict=True)):
        return ops.pad(x, widths, mode=mode)
    for axis, pair in enumerate(widths):
        x = ops.gather(x, np.pad(np.arange(x.dims[axis]), pair, mode), axis) if any(pair) else x
    return x


_Blocks = Literal["DCR", "CRD"]
"""Whether the place in a block, or the channel, varies more slowly along the depth."""


@converts("DepthToSpace")
def depth_to_space(x: Tensor, *, blocksize: int, mode: _Blocks = "DCR") -> Tensor:
    x = ops.move_axis(x, 1, -1)
    return ops.move_axis(ops.depth_to_space(x if mode == "DCR" else _dealt(x, blocksize**2), blocksize), -1, 1)


@converts("SpaceToDepth")
def space_to_depth(x: Tensor, *, blocksize: int, mode: _Blocks = "DCR") -> Tensor:
    y = ops.space_to_depth(ops.move_axis(x, 1, -1), blocksize)
    return ops.move_axis(y if mode == "DCR" else _dealt(y, x.dims[1]), -1, 1)


def _dealt(x: Tensor, hands: int) -> Tensor:
    """The last axis dealt out in turn to so many hands, which then follow each other."""
    if x.dims[-1] % hands:
        raise ShapeError(f"{x.dims[-1]} channels do not divide by {hands}.")
    return ops.reshape(ops.move_axis(ops.reshape(x, [*x.dims[:-1], x.dims[-1] // hands, hands]), -1, -2), x.dims)


@converts("Trilu")
def trilu(x: Tensor, k: Any = 0, *, upper: int = 1) -> Tensor:
    rows, columns = (ops.iota(size, dtypes.int64) for size in x.dims[-2:])
    diagonals = columns - rows[:, None]
    return ops.where(diagonals >= k if upper else diagonals <= k, x, ops.zeros((), x.dtype))


@converts("ReverseSequence")
def reverse_sequence(
    x: Tensor, lengths: Tensor, *, batch_axis: Literal[0, 1] = 1, time_axis: Literal[0, 1] = 0
) -> Tensor:
    return ops.reverse_sequence(x, lengths, time_axis, batch_axis)
