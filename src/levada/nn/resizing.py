"""Resizing images of shape (..., height, width, channels), with pixel centres at half-integers."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dispatch import context, eagerly
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.sizes import Extent, maximum, minimum
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.runtime import Function


def cubic_coefficients(b: float, c: float) -> tuple[list[float], list[float]]:
    """Six times the polynomials of Mitchell and Netravali's filters, for distances below 1 and from 1 to 2."""
    inner = [12 - 9 * b - 6 * c, 12 * b + 6 * c - 18, 0, 6 - 2 * b]
    outer = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return inner, outer


def cubic(b: float, c: float, x: Any) -> Any:
    """The weight at each distance, of a tensor or an array."""
    inner, outer = (functools.reduce(lambda y, term: y * x + term, terms) for terms in cubic_coefficients(b, c))
    return (np if isinstance(x, np.ndarray) else ops).where(x < 1, inner, outer) / 6


def _lanczos(radius: int, x: Tensor) -> Tensor:
    near, far = (ops.where(x > 0, ops.sin(angle) / angle, 1) for angle in (math.pi * x, math.pi * (x / radius)))
    return near * far


# The radius of each filter, and its weight at a distance within that.
_FILTERS: dict[str, tuple[float, Callable[[Tensor], Tensor]]] = {
    "bilinear": (1, lambda x: 1 - x),
    "bicubic": (2, functools.partial(cubic, 0, 1 / 2)),
    "mitchellcubic": (2, functools.partial(cubic, 1 / 3, 1 / 3)),
    "lanczos3": (3, functools.partial(_lanczos, 3)),
    "lanczos5": (5, functools.partial(_lanczos, 5)),
    "gaussian": (1.5, lambda x: ops.exp(-2 * x * x)),
}
METHODS = ("nearest", "area", *_FILTERS)
LARGE = 1 << 15
"""From how many elements one image is worth a compiled program."""


def _taps(old: Extent, new: Extent, method: str, antialias: bool, grid: str, run: Extent) -> tuple[Tensor, Tensor]:
    """The elements that make each new one, and their weights, as (taps, new * run). A pixel has `run`."""
    spans = (old - 1, new - 1) if grid == "corners" and new > 1 else (old, new)
    scale, half = ops.cast(spans[0], "float32") / ops.cast(spans[1], "float32"), 0.5 if grid == "centres" else 0.0
    centres = (ops.iota(new, "float32") + half) * scale

    def from_first(pixels: Tensor, taps: int) -> Tensor:
        return pixels + ops.iota(taps, "float64")[:, None]

    if method == "nearest" or not spans[0]:
        pixels = ops.floor(centres + (0.5 if grid == "corners" else 0))[None]
        weights = ops.ones((1, new), "float64")
    elif method == "bicubic" and grid != "centres":  # A sharper filter, which repeats the border.
        positions = ops.rint(ops.cast(centres, "float64") * 1024) / 1024
        pixels = from_first(ops.floor(positions) - 1, 4)
        weights = cubic(0, 3 / 4, abs(pixels - positions))
    elif method == "area":
        edges = ops.iota(new + 1, "float64") * spans[0] / spans[1]
        pixels = from_first(ops.floor(edges[:-1]), math.ceil(float(scale)) + 1)
        weights = ops.maximum(ops.minimum(pixels + 1, edges[1:]) - ops.maximum(pixels, edges[:-1]), 0)
    else:
        (radius, weight), stretch = _FILTERS[method], max(float(scale), 1) if antialias else 1
        positions = ops.cast(centres, "float64") - half
        if method == "bicubic" and not antialias:  # TensorFlow looks these weights up in a table.
            positions = ops.rint(positions * 1024) / 1024
        pixels = from_first(ops.floor(positions - radius * stretch) + 1, math.ceil(2 * radius * stretch))
        distances = abs(pixels - positions) / stretch
        weights = ops.where((distances < radius) & (pixels >= 0) & (pixels < old), weight(distances), 0)
    elements = ops.minimum(ops.maximum(ops.cast(pixels, "int32"), 0), old - 1)[..., None] * run + ops.iota(run)
    shares = ops.cast(weights / functools.reduce(operator.add, ops.unstack(weights)), "float32")
    return ops.reshape(elements, [pixels.dims[0], new * run]), ops.repeat_each(shares, run, 1)


@functools.lru_cache(maxsize=1024)
def _constant_taps(*arguments: Any) -> tuple[Tensor, Tensor]:
    with eagerly():
        return _taps(*arguments)


def _axis_taps(
    old: Extent, new: Extent, method: str, antialias: bool, grid: str, run: Extent
) -> tuple[Tensor, Tensor]:
    """Compute the taps in the graph for symbolic sizes, unless their number varies or NumPy rounds otherwise."""
    is_exact = method == "nearest" or (method in ("bilinear", "bicubic", "mitchellcubic") and not antialias)
    if is_exact and sizes_in((old, new, run)):
        return _taps(old, new, method, antialias, grid, run)
    return _constant_taps(int(old), int(new), method, antialias, grid, int(run))


def _resampled(x: Tensor, down: Tensor, down_weights: Tensor, across: Tensor, across_weights: Tensor) -> Tensor:
    """The last two axes. With few taps, all are picked first, so that no arithmetic is of the old size."""
    if down.dims[0] == across.dims[0] == 1:
        return ops.gather(ops.gather(x, down[0], -2), across[0], -1)
    if down.dims[0] == across.dims[0] == 2:  # This form keeps a flat region exactly flat.
        lines = ops.gather(x, down, -2)
        left, right = (ops.cast(ops.gather(lines, tap, -1), dtypes.float32) for tap in across)
        upper, lower = ops.unstack(left + (right - left) * across_weights[1], -3)
        return upper + (lower - upper) * down_weights[1][:, None]
    x = ops.reduce_sum(ops.cast(ops.gather(x, down, -2), dtypes.float32) * down_weights[..., None], -3)
    return ops.reduce_sum(ops.gather(x, across, -1) * across_weights, -2)


_compiled = Function(_resampled)


def roomy(array: np.ndarray) -> Tensor:
    """In the corner of a matrix whose sizes are powers of two, so that all photographs share a few programs."""
    room = np.empty([1 << (size - 1).bit_length() for size in array.shape], array.dtype)
    room[: array.shape[0], : array.shape[1]] = array
    return Tensor.of(room)


def resize(
    images: Any, size: Any, method: str = "bilinear", antialias: bool = False, grid: str = "centres"
) -> Tensor:
    """The result is float32, unless the method is "nearest". With `antialias`, shrinking widens the filter.

    On TensorFlow 1's grids, the first pixels coincide ("origin"), or the last ones too ("corners").
    """
    images, sizes = convert(images), ops.integers(size) or (None, None)
    if method not in METHODS:
        raise ValueError(f"The resizing method must be one of {', '.join(METHODS)}, not {method!r}.")
    dtype = images.dtype if method == "nearest" else dtypes.float32
    if images.type.shape is None:
        raise ShapeError(
            "resize: the image has no known shape.",
            remedy="Decode it with expand_animations=False, or give it a shape with set_shape.",
        )
    if images.rank < 3 or len(sizes) != 2 or any(n is not None and n < 1 for n in (*sizes, *images.dims[-3:-1])):
        raise ShapeError(f"resize: cannot give images of shape {images.dims} the height and width {sizes}.")
    height, width, channels = images.dims[-3:]
    if None in (*sizes, height, width, channels):
        result = TensorType(dtype, (*images.dims[:-3], *sizes, channels))
        return defer(resize, (images, size, method, antialias, grid), result, deciders=size)
    if sizes == (height, width) and method not in ("gaussian", "mitchellcubic"):
        return ops.cast(images, dtype)
    # With the channels folded into the rows, every loop is a long one.
    batch = ops.dims_of(images)[:-3]
    x = ops.reshape(images, [*batch, height, width * channels])
    rows, columns = (
        _axis_taps(height, sizes[0], method, antialias, grid, 1),
        _axis_taps(width, sizes[1], method, antialias, grid, channels),
    )
    if x.array is not None and x.rank == 2 and x.array.size >= LARGE and not (context.tapes or context.trace):
        x = _compiled(roomy(x.array), *rows, *columns)
    else:
        x = _resampled(x, *rows, *columns)
    return ops.reshape(x, [*batch, *sizes, channels])


def crop_or_pad(images: Any, size: Any, fill_value: Any = None) -> Tensor:
    """The middle of the images, with a border wherever they are too small. An odd pixel goes to the far side."""
    images, sizes = convert(images), ops.integers(size) or (None, None)
    if None in (*sizes, *images.dims[-3:-1]):
        result = images.type.with_shape((*images.dims[:-3], *sizes, images.dims[-1]))
        return defer(crop_or_pad, (images, size, fill_value), result, deciders=size)
    widths = [(0, 0)] * images.rank
    for axis, new in zip((-3, -2), sizes, strict=True):
        start, lack = maximum(images.dims[axis] - new, 0) // 2, maximum(new - images.dims[axis], 0)
        images, widths[axis] = ops.slice_axis(images, axis, start, start + new), (lack // 2, lack - lack // 2)
    return ops.pad(images, widths, fill_value)


def largest_frame(old: Sequence[int], new: Sequence[int]) -> list[int]:
    """The greatest height and width within `old` that have the aspect ratio of `new`."""
    return [maximum(1, minimum(old[a], old[b] * new[a] // new[b])) for a, b in ((0, 1), (1, 0))]


def resize_to_fit(
    images: Any,
    size: Any,
    method: str = "bilinear",
    antialias: bool = False,
    crop: bool = False,
    pad: bool = False,
    fill_value: float = 0.0,
) -> Tensor:
    """Resize after cropping or padding the images to the new aspect ratio, if either is asked for."""
    images, (new_height, new_width) = convert(images), size
    if crop and pad:
        raise ValueError("Only one of crop_to_aspect_ratio and pad_to_aspect_ratio can be True.")
    if crop or pad:
        height, width = images.dims[-3:-1]
        if None in (height, width):
            arguments = (images, size, method, antialias, crop, pad, fill_value)
            return defer(resize_to_fit, arguments, resize(images, size, method).type)
        if crop:
            frame = largest_frame((height, width), size)
        else:
            fitting = width * new_height // new_width, height * new_width // new_height
            frame = [
                old + maximum(0, new - old) // 2 * 2 for old, new in zip((height, width), fitting, strict=True)
            ]
        images = crop_or_pad(images, frame, ops.cast(fill_value, images.dtype))
    return resize(images, size, method, antialias)


def shrunk_to_fit(
    images: Any, size: Any, method: str, antialias: bool, border: bool, grid: str = "centres"
) -> Tensor:
    """As large as fits within `size` without distortion; with `border`, in the middle of that many zeros."""
    images, sizes = convert(images), ops.integers(size) or (None, None)
    if None in (*sizes, *images.dims[-3:-1]):
        result = resize(images, size, method).type
        result = result if border else result.with_shape((*images.dims[:-3], None, None, images.dims[-1]))
        return defer(shrunk_to_fit, (images, size, method, antialias, border, grid), result, deciders=size)
    old, new = np.array(images.dims[-3:-1], np.float32), np.array(sizes, np.float32)
    if not border:
        return resize(images, np.rint(old * min(new / old)).astype(int), method, antialias, grid)
    exact = old / max(old / new)
    inner, before = exact.astype(int), ((new - exact) / 2).clip(0).astype(int)
    widths = [*[(0, 0)] * (images.rank - 3), *zip(before, sizes - inner - before, strict=True), (0, 0)]
    return ops.pad(resize(images, inner, method, antialias, grid), widths)
