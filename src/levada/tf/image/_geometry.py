"""Moving pixels."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import needs_rank
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn import resizing
from levada.tf._conventions import op


class ResizeMethod:
    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


def as_images(image: Any) -> Tensor:
    """An image or a batch. One of unknown rank, which is what decode_image gives, is taken to be one image."""
    image = convert(image)
    if image.type.shape is None:
        return ops.ensure_shape(image, (None, None, None))
    if image.rank not in (3, 4):
        raise ShapeError(f"An image has 3 axes and a batch of them 4, but this has shape {image.dims}.")
    return image


@op
def resize(
    images: Any,
    size: Any,
    method: str = "bilinear",
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Images at another height and width."""
    if preserve_aspect_ratio:
        return resizing.shrunk_to_fit(as_images(images), size, method, antialias, border=False)
    return resizing.resize(as_images(images), size, method, antialias)


@op
def resize_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: str = "bilinear",
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    return resizing.shrunk_to_fit(as_images(image), (target_height, target_width), method, antialias, border=True)


@op
def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any, name: str | None = None) -> Tensor:
    return resizing.crop_or_pad(as_images(image), (target_height, target_width))


@op
def crop_to_bounding_box(
    image: Any,
    offset_height: Any,
    offset_width: Any,
    target_height: Any,
    target_width: Any,
    name: str | None = None,
) -> Tensor:
    image = as_images(image)
    batch = image.rank - 3
    starts, sizes = [*[0] * batch, offset_height, offset_width, 0], [*[-1] * batch, target_height, target_width, -1]
    return ops.slice_from(image, starts, sizes)


@op
def pad_to_bounding_box(
    image: Any,
    offset_height: Any,
    offset_width: Any,
    target_height: Any,
    target_width: Any,
    name: str | None = None,
) -> Tensor:
    image = as_images(image)
    *batch, height, width, _ = ops.dims_of(image)
    margins = [
        (offset_height, target_height - offset_height - height),
        (offset_width, target_width - offset_width - width),
    ]
    ops.require(convert(margins) >= 0, "pad_to_bounding_box: the image, at its offset, does not fit in the target.")
    padded = ops.pad(image, [*[(0, 0)] * len(batch), *margins, (0, 0)])
    padded.set_shape([*image.dims[:-3], ops.integer(target_height), ops.integer(target_width), image.dims[-1]])
    return padded


@op
def central_crop(image: Any, central_fraction: float, name: str | None = None) -> Tensor:
    image = as_images(image)
    if not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction must be in (0, 1], but is {central_fraction}.")

    def kept(size: Any) -> slice:
        exact = size if isinstance(size, int) else ops.cast(size, dtypes.float64)
        margin = (exact - exact * central_fraction) / 2
        margin = int(margin) if isinstance(size, int) else ops.cast(margin, dtypes.int32)
        return slice(margin, size - margin)

    return image[..., *map(kept, ops.dims_of(image)[-3:-1]), :]


@op
@needs_rank
def flip_left_right(image: Any, name: str | None = None) -> Tensor:
    return ops.reverse(as_images(image), -2)


@op
@needs_rank
def flip_up_down(image: Any, name: str | None = None) -> Tensor:
    return ops.reverse(as_images(image), -3)


@op
def transpose(image: Any, name: str | None = None) -> Tensor:
    return ops.move_axis(as_images(image), -2, -3)


@op
def rot90(image: Any, k: Any = 1, name: str | None = None) -> Tensor:
    """Anticlockwise."""
    image, k = as_images(image), convert(k) % 4
    half = ops.cond(k >= 2, lambda: ops.reverse(image, (-3, -2)), lambda: image)
    return ops.cond(k % 2 == 1, lambda: transpose(flip_left_right(half)), lambda: half)


@op
def extract_patches(
    images: Any, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None
) -> Tensor:
    return ops.flatten(ops.patches(images, sizes[1:3], strides[1:3], padding.lower(), rates[1:3]), 3)
