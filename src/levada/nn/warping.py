"""Reading a batch of images, of shape (batch, height, width, channels), between and beyond their pixels."""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.tensor import Tensor


def _reflected(position: Tensor, size: int) -> Tensor:
    turns = (position + 0.5) / (2 * size)
    return abs(turns - ops.floor(turns + 0.5)) * (2 * size) - 0.5


def _wrapped(position: Tensor, size: int) -> Tensor:
    laps = ops.floor(position / max(size - 1, 1))
    return ops.where(position > size - 1, position - size * laps, position - size * ops.minimum(laps, 0))


def _overlapped(position: Tensor, size: int) -> Tensor:
    period = max(size - 1, 1)
    return ops.where(_within(position, size), position, position - period * ops.floor(position / period))


# How each mode brings a position back into the image. "wrap" is TensorFlow's, and "overlap" is SciPy's wrap.
_FOLDS: dict[str, Callable[[Tensor, int], Tensor]] = {
    "nearest": lambda position, size: position,
    "reflect": _reflected,
    "wrap": _wrapped,
    "overlap": _overlapped,
}
# Both use the fill value outside the image. With "constant", the image fades into it over one pixel.
_FILLS = ("constant", "cutoff")


def _within(position: Tensor, size: int) -> Tensor:
    return (position >= 0) & (position <= size - 1)


def sample(
    images: Any,
    rows: Tensor,
    columns: Tensor,
    interpolation: str = "bilinear",
    fill_mode: str = "constant",
    fill_value: float = 0.0,
    owners: Any = None,
) -> Tensor:
    """The values at float32 positions of shape (n, height, width). `owners` says which image each reads."""
    images = convert(images)
    if interpolation not in ("bilinear", "nearest"):
        raise ValueError(f"interpolation must be 'bilinear' or 'nearest', not {interpolation!r}.")
    if fill_mode not in (*_FOLDS, *_FILLS):
        raise ValueError(f"fill_mode must be 'constant', 'nearest', 'reflect' or 'wrap', not {fill_mode!r}.")
    count, height, width, channels = images.dims
    if not images.type.is_static:
        later = images.type.with_shape((None, *(rows + columns).dims[1:], channels))
        return defer(sample, (images, rows, columns, interpolation, fill_mode, fill_value, owners), later)
    if fill_mode in _FOLDS:
        rows = ops.clip(_FOLDS[fill_mode](rows, height), 0, height - 1)
        columns = ops.clip(_FOLDS[fill_mode](columns, width), 0, width - 1)
    dtype = images.dtype if images.dtype.is_floating or interpolation == "nearest" else dtypes.float32
    table, fill = ops.reshape(images, [count * height * width, channels]), ops.cast(fill_value, dtype)
    first_rows = ops.reshape(ops.iota(count) if owners is None else owners, [-1, 1, 1]) * height

    def filled(values: Tensor, row: Tensor, column: Tensor) -> Tensor:
        return ops.where((_within(row, height) & _within(column, width))[..., None], values, fill)

    def pixel(row: Tensor, column: Tensor) -> Tensor:
        y, x = (ops.cast(ops.clip(at, 0, size - 1), dtypes.int32) for at, size in ((row, height), (column, width)))
        values = ops.cast(ops.gather(table, (first_rows + y) * width + x), dtype)
        return filled(values, row, column) if fill_mode == "constant" else values

    def blend(first: Tensor, second: Tensor, share: Tensor) -> Tensor:
        return first + (second - first) * ops.cast(share, dtype)[..., None]

    if interpolation == "nearest":
        result = pixel(*(ops.sign(at) * ops.floor(abs(at) + 0.5) for at in (rows, columns)))
    else:
        top, left = ops.floor(rows), ops.floor(columns)
        upper, lower = (blend(pixel(y, left), pixel(y, left + 1), columns - left) for y in (top, top + 1))
        result = blend(upper, lower, rows - top)
    return ops.cast(filled(result, rows, columns) if fill_mode == "cutoff" else result, images.dtype)


def warp(
    images: Any,
    transforms: Any,
    interpolation: str = "bilinear",
    fill_mode: str = "constant",
    fill_value: float = 0.0,
) -> Tensor:
    """Pixel (x, y) is read at ((a x + b y + c) / k, (d x + e y + f) / k), where k = g x + h y + 1.

    `transforms` has a row (a, b, c, d, e, f, g, h) for each image, or one for all. Without g and h, k is 1.
    """
    images, transforms = convert(images), ops.cast(transforms, dtypes.float32)
    _, height, width, _ = ops.dims_of(images)
    y, x = ops.iota(height, dtypes.float32)[:, None], ops.iota(width, dtypes.float32)
    a, b, c, d, e, f, *tilt = ops.unstack(ops.reshape(transforms, [-1, 1, 1, transforms.dims[-1]]), -1)
    rows, columns = d * x + e * y + f, a * x + b * y + c
    if tilt:
        depth = tilt[0] * x + tilt[1] * y + 1
        rows, columns = rows / depth, columns / depth
    result = sample(images, rows, columns, interpolation, fill_mode, fill_value)
    result.set_shape(images.shape)
    return result


def about_centre(images: Tensor, a: Any, b: Any, d: Any, e: Any) -> Tensor:
    """The transforms with the matrix [[a, b], [d, e]] that leave the middle of the images where it is."""
    y, x = ((ops.cast(size, dtypes.float32) - 1) / 2 for size in ops.dims_of(images)[1:3])
    return ops.stack([a, b, x - a * x - b * y, d, e, y - d * x - e * y], -1)


def homography(sources: Tensor, targets: Tensor) -> Tensor:
    """The transforms with which `warp` reads four target points (x, y) at their sources. Both are (n, 4, 2)."""
    (u, v), (x, y) = ops.unstack(sources, -1, 2), ops.unstack(targets, -1, 2)
    one, zero = ops.ones_like(x), ops.zeros_like(x)
    across = ops.stack([x, y, one, zero, zero, zero, -u * x, -u * y], -1)
    down = ops.stack([zero, zero, zero, x, y, one, -v * x, -v * y], -1)
    return ops.linalg.solve(ops.concat([across, down], 1), ops.concat([u, v], 1)[..., None])[..., 0]


def _mirrored(index: Tensor, size: Any) -> Tensor:
    period = ops.maximum(2 * (size - 1), 1)
    return ops.minimum(index % period, period - index % period)


_INDEX_FOLDS: dict[str, Callable[[Tensor, Any], Tensor]] = {
    "constant": lambda index, size: ops.clip(index, 0, size - 1),
    "nearest": lambda index, size: ops.clip(index, 0, size - 1),
    "wrap": operator.mod,
    "mirror": _mirrored,
    "reflect": lambda index, size: (_mirrored(2 * index + 1, 2 * size + 1) - 1) // 2,
}


def interpolate(x: Tensor, positions: Sequence[Tensor], is_linear: bool, fill_mode: str, fill_value: Any) -> Tensor:
    """A tensor at positions along each axis. Unlike `sample`, it folds each neighbour back on its own."""
    if fill_mode not in _INDEX_FOLDS:
        raise ValueError(f"fill_mode must be one of {list(_INDEX_FOLDS)}, not {fill_mode!r}.")
    sizes, terms = ops.dims_of(x), []
    for offsets in itertools.product(range(1 + is_linear), repeat=x.rank):
        places = [
            (ops.floor if is_linear else ops.rint)(at) + step for at, step in zip(positions, offsets, strict=True)
        ]
        indexes = [
            _INDEX_FOLDS[fill_mode](ops.cast(at, dtypes.int32), size)
            for at, size in zip(places, sizes, strict=True)
        ]
        values = ops.gather_nd(x, ops.stack(indexes, -1))
        if fill_mode == "constant":
            is_inside = functools.reduce(
                operator.and_,
                (ops.equal(ops.cast(a, dtypes.int32), b) for a, b in zip(places, indexes, strict=True)),
            )
            values = ops.where(is_inside, values, ops.cast(fill_value, x.dtype))
        shares = (ops.cast(1 - abs(at - place), x.dtype) for at, place in zip(positions, places, strict=True))
        terms.append(functools.reduce(operator.mul, shares, values) if is_linear else values)
    return ops.add_n(terms)
