"""The values of pixels. An integer image runs over its type's range, and a floating one from 0 to 1."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.tensor import Tensor
from levada.nn import colors
from levada.tf._conventions import op


@op
def convert_image_dtype(image: Any, dtype: Any, saturate: bool = False, name: str | None = None) -> Tensor:
    image, new = convert(image), as_dtype(dtype)
    old = image.dtype
    cast = ops.saturate_cast if saturate else ops.cast
    if old.is_integer and new.is_integer and old is not new:
        if old.max > new.max:
            return cast(image // ((int(old.max) + 1) // (int(new.max) + 1)), new)
        return cast(image, new) * ((int(new.max) + 1) // (int(old.max) + 1))
    if old.is_integer and new.is_floating:
        return ops.cast(image, new) * (1 / old.max)
    if old.is_floating and new.is_integer:
        return cast(image * (new.max + 0.5), new)
    return ops.cast(image, new)


def _as_floats(change: Callable[[Tensor], Tensor], image: Any) -> Tensor:
    image = convert(image)
    if image.dtype.is_floating:
        return change(image)
    return convert_image_dtype(change(convert_image_dtype(image, dtypes.float32)), image.dtype, saturate=True)


@op
def adjust_brightness(image: Any, delta: Any, name: str | None = None) -> Tensor:
    return _as_floats(lambda x: x + ops.cast(delta, x.dtype), image)


@op
def adjust_contrast(images: Any, contrast_factor: Any, name: str | None = None) -> Tensor:
    return _as_floats(lambda x: colors.adjust_contrast(x, ops.cast(contrast_factor, x.dtype)), images)


@op
def adjust_gamma(image: Any, gamma: Any = 1, gain: Any = 1, name: str | None = None) -> Tensor:
    return _as_floats(lambda x: x**gamma * gain, image)


@op
def adjust_hue(image: Any, delta: Any, name: str | None = None) -> Tensor:
    return _as_floats(lambda x: colors.adjust_hue(x, ops.cast(delta, x.dtype)), image)


@op
def adjust_saturation(image: Any, saturation_factor: Any, name: str | None = None) -> Tensor:
    return _as_floats(lambda x: colors.adjust_saturation(x, ops.cast(saturation_factor, x.dtype)), image)


@op
def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    return _as_floats(colors.rgb_to_grayscale, images)


@op
def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    return ops.stack([ops.squeeze(images, -1)] * 3, -1)


@op
def rgb_to_hsv(images: Any, name: str | None = None) -> Tensor:
    return colors.rgb_to_hsv(images)


@op
def hsv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    return colors.hsv_to_rgb(images)


@op
def rgb_to_yuv(images: Any, name: str | None = None) -> Tensor:
    return colors.rgb_to_yuv(images)


@op
def yuv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    return colors.yuv_to_rgb(images)


@op
def per_image_standardization(image: Any, name: str | None = None) -> Tensor:
    image = ops.cast(image, dtypes.float32)
    mean, variance = ops.moments(image, (-3, -2, -1), keepdims=True)
    count = ops.cast(ops.reduce_prod(ops.shape(image)[-3:]), dtypes.float32)
    return (image - mean) / ops.maximum(ops.sqrt(variance), ops.rsqrt(count))
