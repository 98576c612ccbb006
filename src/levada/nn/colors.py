"""The colours of floating-point images, whose last axis is their channels."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor

_YUV = np.array(
    [[0.299, -0.14714119, 0.61497538], [0.587, -0.28886916, -0.51496512], [0.114, 0.43601035, -0.10001026]]
)


def rgb_to_grayscale(images: Any) -> Tensor:
    return ops.reduce_sum(convert(images) * [0.2989, 0.5870, 0.1140], -1, keepdims=True)


def rgb_to_yuv(images: Any) -> Tensor:
    return ops.tensordot(convert(images), _YUV, 1)


def yuv_to_rgb(images: Any) -> Tensor:
    return ops.tensordot(convert(images), np.linalg.inv(_YUV), 1)


def rgb_to_hsv(images: Any) -> Tensor:
    """The hue is in [0, 1)."""
    red, green, blue = ops.unstack(images, -1, 3)
    value = ops.reduce_max(images, -1)
    chroma = value - ops.reduce_min(images, -1)
    offset = ops.where(red == value, green - blue, ops.where(green == value, blue - red, red - green))
    base = ops.where(red == value, ops.zeros_like(red), ops.where(green == value, 2 * chroma, 4 * chroma))
    hue = ops.divide_no_nan(base + offset, 6 * chroma)
    saturation = ops.where(value > 0, ops.divide_no_nan(chroma, value), 0)
    return ops.stack([ops.where(hue < 0, hue + 1, hue), saturation, value], -1)


def _pure_colour(hue: Tensor) -> Tensor:
    return ops.clip(abs(6 * hue - [3.0, 2.0, 4.0]) * [1.0, -1.0, -1.0] + [-1.0, 2.0, 2.0], 0, 1)


def hsv_to_rgb(images: Any) -> Tensor:
    hue, saturation, value = ops.split(images, 3, -1)
    return (1 + saturation * (_pure_colour(hue) - 1)) * value


def adjust_hue(images: Any, delta: Any) -> Tensor:
    """Each pixel keeps exactly its least and its greatest value, also below 0."""
    turned = rgb_to_hsv(images)[..., :1] + delta
    pure = _pure_colour(turned - ops.floor(turned))
    least, greatest = (reduce(images, -1, keepdims=True) for reduce in (ops.reduce_min, ops.reduce_max))
    return ops.where(pure == 1, greatest, least + pure * (greatest - least))


def adjust_saturation(images: Any, factor: Any) -> Tensor:
    hue, saturation, value = ops.unstack(rgb_to_hsv(images), -1)
    return hsv_to_rgb(ops.stack([hue, ops.clip(saturation * factor, 0, 1), value], -1))


def adjust_contrast(images: Any, factor: Any) -> Tensor:
    """Scale each pixel's distance from its channel's mean."""
    mean = ops.reduce_mean(images, (-3, -2), keepdims=True)
    return (images - mean) * factor + mean


def equalized(values: Tensor, bins: int) -> Tensor:
    """Values from 0 to 255, moved so that their histogram is flat. Those that all share one bin stay."""
    numbers = ops.clip(ops.cast(values * (bins - 1) / 255, "int32"), 0, bins - 1)
    totals = ops.cast(ops.cumulative("sum", ops.bincount(ops.flatten(numbers), bins), 0), "float64")
    first = ops.reduce_min(ops.where(totals > 0, totals, totals[-1]))
    table = ops.clip(ops.rint(ops.divide_no_nan((totals - first) * 255, totals[-1] - first)), 0, 255)
    return ops.where(totals[-1] > first, ops.gather(ops.cast(table, values.dtype), numbers), values)
