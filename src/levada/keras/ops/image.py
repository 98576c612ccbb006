"""Operations on one image, or on a batch."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.layers._arguments import choice
from levada.keras.ops._promotion import floating
from levada.keras.ops.nn import _on_images
from levada.nn import colors, resizing, warping


def _each(function: Callable[..., Tensor], data_format: str | None, images: Any, *args: Any) -> Tensor:
    """`function`, which takes a batch with channels last."""
    images = convert(images)
    if images.rank not in (3, 4):
        raise ShapeError(f"An image has 3 axes and a batch of them 4, but the shape is {images.dims}.")
    result = _on_images(function, data_format, images if images.rank == 4 else images[None], *args)
    return result if images.rank == 4 else result[0]


def resize(
    images: Any,
    size: Any,
    interpolation: str = "bilinear",
    antialias: bool = False,
    crop_to_aspect_ratio: bool = False,
    pad_to_aspect_ratio: bool = False,
    fill_mode: str = "constant",
    fill_value: float = 0.0,
    data_format: str | None = None,
) -> Tensor:
    """The result has the images' type. Integers are rounded, and kept within it."""
    choice("fill_mode", fill_mode, ("constant",))
    images = convert(images)
    fitting = crop_to_aspect_ratio, pad_to_aspect_ratio, fill_value
    resized = _each(resizing.resize_to_fit, data_format, images, size, interpolation, antialias, *fitting)
    if images.dtype.is_integer and resized.dtype.is_floating:
        return ops.saturate_cast(ops.rint(resized), images.dtype)
    return ops.cast(resized, images.dtype)


def extract_patches(
    images: Any,
    size: Any,
    strides: Any = None,
    dilation_rate: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
) -> Tensor:
    def patches(batch: Tensor) -> Tensor:
        return ops.flatten(ops.patches(batch, size, strides or size, padding.lower(), dilation_rate), 3)

    return _each(patches, data_format, images)


def affine_transform(
    images: Any,
    transform: Any,
    interpolation: str = "bilinear",
    fill_mode: str = "constant",
    fill_value: float = 0,
    data_format: str | None = None,
) -> Tensor:
    return _each(
        warping.warp, data_format, images, ops.reshape(transform, [-1, 8]), interpolation, fill_mode, fill_value
    )


def rgb_to_grayscale(images: Any, data_format: str | None = None) -> Tensor:
    """An image of one channel is returned as it is."""

    def gray(batch: Tensor) -> Tensor:
        return batch if batch.dims[-1] == 1 else ops.cast(colors.rgb_to_grayscale(floating(batch)), batch.dtype)

    return _each(gray, data_format, images)


def rgb_to_hsv(images: Any, data_format: str | None = None) -> Tensor:
    return _each(colors.rgb_to_hsv, data_format, images)


def hsv_to_rgb(images: Any, data_format: str | None = None) -> Tensor:
    return _each(colors.hsv_to_rgb, data_format, images)
