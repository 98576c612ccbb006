"""Resizing as OpenCV does it, which is how MXNet and Caffe do. Images are (..., height, width, channels)."""

import functools
import math

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.dispatch import context
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn.resizing import LARGE, cubic, roomy
from levada.runtime import Function

METHODS = ("nearest", "linear", "cubic", "area", "lanczos4")
"""In the order of OpenCV's numbers for them."""

_BITS = 11
"""Bytes are resized in fixed point, by weights with this many bits after the point."""


def _two_taps(first: np.ndarray, fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.stack([first, first + 1]), np.stack([1 - fractions, fractions])


def _filter(old: int, new: int, method: str) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that make each new one and their weights, as (taps, new). Some lie outside the image."""
    places, scale = np.arange(new), 1 / (new / old)
    if method == "nearest":
        return np.floor(places * scale)[None], np.ones((1, new))
    if method == "area":
        pixels = np.floor(places * scale) + np.arange(math.ceil(scale) + 1)[:, None]
        return pixels, (np.minimum(pixels + 1, (places + 1) * scale) - np.maximum(pixels, places * scale)).clip(
            0
        ) / scale
    if method == "linear area":
        first = np.floor(places * scale)
        return _two_taps(first, np.float32(places + 1 - (first + 1) * (new / old)).clip(0) % 1)
    positions = ((places + 0.5) * scale - 0.5).astype(np.float32)
    if method == "linear":
        return _two_taps(np.floor(positions), positions - np.floor(positions))
    radius = 2 if method == "cubic" else 4
    pixels = np.floor(positions) + np.arange(1 - radius, 1 + radius)[:, None]
    distances = abs(pixels - positions)
    weights = cubic(0, 3 / 4, distances) if method == "cubic" else np.sinc(distances) * np.sinc(distances / 4)
    return pixels, weights / weights.sum(0)


@functools.lru_cache(maxsize=1024)
def _taps(old: int, new: int, method: str, is_fixed_point: bool, run: int) -> tuple[Tensor, Tensor]:
    """The same for the elements of a row in which a pixel has `run` of them. The border repeats."""
    pixels, weights = _filter(old, new, method)
    elements = pixels.clip(0, old - 1).astype(np.int32)[..., None] * run + np.arange(run, dtype=np.int32)
    shares = np.rint(weights * 2**_BITS).astype(np.int32) if is_fixed_point else weights.astype(np.float32)
    return Tensor.of(elements.reshape(len(pixels), -1)), Tensor.of(shares.repeat(run, 1))


def _resampled(
    halves_up: bool, x: Tensor, down: Tensor, down_weights: Tensor, across: Tensor, across_weights: Tensor
) -> Tensor:
    """The last two axes. The rows are picked first, so that no arithmetic is of the old size."""
    if len(down) == len(across) == 1:
        return ops.gather(ops.gather(x, down[0], -2), across[0], -1)
    lines, dtype = ops.gather(x, down, -2), dtypes.float64 if x.dtype is dtypes.float64 else down_weights.dtype
    rows = ops.add_n(
        ops.cast(ops.gather(lines, tap, -1), dtype) * ops.cast(weights, dtype)
        for tap, weights in zip(across, across_weights, strict=True)
    )
    weights = ops.cast(down_weights[..., None], dtype)
    if dtype.is_floating:
        y = ops.reduce_sum(rows * weights, -3)
        if x.dtype.is_floating:
            return ops.cast(y, x.dtype)
        y = ops.floor(y + 0.5) if halves_up else ops.rint(y)
    elif len(down) == 2:  # OpenCV drops the low bits in three steps, which darkens some pixels by one level.
        y = ops.right_shift(ops.reduce_sum(ops.right_shift(ops.right_shift(rows, 4) * weights, 16), -3) + 2, 2)
    else:
        y = ops.right_shift(ops.reduce_sum(rows * weights, -3) + 2 ** (2 * _BITS - 1), 2 * _BITS)
    return ops.cast(ops.clip(y, x.dtype.min, x.dtype.max), x.dtype)


_compiled = Function(_resampled)


def resize(images: Tensor, height: int, width: int, method: str = "linear") -> Tensor:
    """The result has the images' element type."""
    if images.rank < 3 or min(height, width, *images.dims[-3:-1]) < 1:
        raise ShapeError(f"resize: cannot give images of shape {images.dims} the height and width {height, width}.")
    *batch, old_height, old_width, channels = images.dims
    if (old_height, old_width) == (height, width):
        return ops.identity(images)
    if method == "area" and (height > old_height or width > old_width):
        method = "linear area"
    is_fixed_point = images.dtype is dtypes.uint8 and method != "area"
    taps = (
        *_taps(old_height, height, method, is_fixed_point, 1),
        *_taps(old_width, width, method, is_fixed_point, channels),
    )
    halves_up = (old_height, old_width) == (2 * height, 2 * width)
    x = ops.reshape(images, [*batch, old_height, old_width * channels])  # This makes every loop a long one.
    if x.array is not None and x.rank == 2 and x.array.size >= LARGE and not (context.tapes or context.trace):
        x = _compiled(halves_up, roomy(x.array), *taps)
    else:
        x = _resampled(halves_up, x, *taps)
    return ops.reshape(x, [*batch, height, width, channels])
