"""`tf.image`: TensorFlow 1 numbers its resizing methods, and aligns the first pixels rather than the centres."""

from typing import TYPE_CHECKING, Any

from levada import ops, tf
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.nn import resizing
from levada.tf._conventions import graph_op, op
from levada.tf.compat.v1._old_keywords import required
from levada.tf.image._geometry import as_images

if TYPE_CHECKING:
    from levada.tf.image._shared_names import *  # noqa: F403

    resize_image_with_crop_or_pad = tf.image.resize_with_crop_or_pad
    transpose_image = tf.image.transpose

lazy.attach(__name__, "tf.image")


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_ind: Any = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: Any = 0.0,
    name: str | None = None,
    box_indices: Any = None,
) -> Tensor:
    box_indices, crop_size = required(box_ind=box_ind, box_indices=box_indices), required(crop_size=crop_size)
    return tf.image.crop_and_resize(image, boxes, box_indices, crop_size, method, extrapolation_value, name)


def extract_image_patches(
    images: Any,
    ksizes: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    sizes: Any = None,
) -> Tensor:
    window = required(ksizes=ksizes, sizes=sizes), required(strides=strides), required(rates=rates)
    return tf.image.extract_patches(images, *window, required(padding=padding), name)


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: Any = None,
    seed2: Any = None,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: Any = None,
    use_image_if_no_bounding_boxes: Any = None,
    name: str | None = None,
) -> Any:
    return tf.image.sample_distorted_bounding_box(
        image_size,
        bounding_boxes,
        (seed or 0) + ((seed2 or 0) << 31),
        min_object_covered,
        aspect_ratio_range,
        area_range,
        max_attempts,
        use_image_if_no_bounding_boxes,
        name,
    )


_METHODS = "bilinear", "nearest", "bicubic", "area"
_KINDS = "ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea"


class ResizeMethod:
    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


def _choices(method: int, align_corners: bool) -> tuple[str, str]:
    if method not in range(4):
        raise ValueError(f"The resizing method must be one of `tf.image.ResizeMethod`, not {method!r}.")
    return _METHODS[method], "corners" if align_corners else "origin"


def resize(
    images: Any,
    size: Any,
    method: int = 0,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Images that are known to have the size already keep their type."""
    _choices(method, align_corners)
    with tf.name_scope(name or "resize"):
        return graph_op(_KINDS[method])(_resized)(images, size, method, align_corners, preserve_aspect_ratio)


def _resized(images: Any, size: Any, method: int, align_corners: bool, preserve_aspect_ratio: bool) -> Tensor:
    images, (name, grid) = as_images(images), _choices(method, align_corners)
    if preserve_aspect_ratio:
        return resizing.shrunk_to_fit(images, size, name, False, False, grid)
    if None not in images.dims[-3:-1] and ops.integers(size) == images.dims[-3:-1]:
        return images
    return resizing.resize(images, size, name, grid=grid)


resize_images = resize


@op
def resize_image_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: int = 0,
    align_corners: bool = False,
    name: str | None = None,
) -> Tensor:
    name, grid = _choices(method, align_corners)
    return resizing.shrunk_to_fit(as_images(image), (target_height, target_width), name, False, True, grid)


def _resized_batch(images: Any, size: Any, method: str, grid: str) -> Tensor:
    return resizing.resize(ops.ensure_shape(images, (None,) * 4), size, method, grid=grid)


def _resize_batch(method: int, images: Any, size: Any, align_corners: bool, name: Any, half_pixels: bool) -> Tensor:
    if align_corners and half_pixels:
        raise ValueError("Only one of `align_corners` and `half_pixel_centers` can be True.")
    chosen, grid = _choices(method, align_corners)
    return graph_op(_KINDS[method])(_resized_batch)(
        images, size, chosen, "centres" if half_pixels else grid, name=name
    )


def resize_bilinear(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    return _resize_batch(ResizeMethod.BILINEAR, images, size, align_corners, name, half_pixel_centers)


def resize_nearest_neighbor(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    return _resize_batch(ResizeMethod.NEAREST_NEIGHBOR, images, size, align_corners, name, half_pixel_centers)


def resize_bicubic(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    return _resize_batch(ResizeMethod.BICUBIC, images, size, align_corners, name, half_pixel_centers)


def resize_area(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    return _resize_batch(ResizeMethod.AREA, images, size, align_corners, name, half_pixel_centers)
