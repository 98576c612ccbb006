"""`tf.image`: TensorFlow 1 numbers its resizing methods, and aligns the first pixels rather than the centres."""

import functools
from collections.abc import Callable
from typing import Any

from levada import ops, tf
from levada.core.tensor import Tensor
from levada.nn import resizing
from levada.tf._conventions import op
from levada.tf.compat.v1._spelling import graph_op, namespace, respelled
from levada.tf.image._geometry import as_images

__getattr__ = namespace(
    __name__,
    {"levada.tf.image": "resize_image_with_crop_or_pad=resize_with_crop_or_pad transpose_image=transpose"},
    inherits="levada.tf.image",
)

crop_and_resize = respelled(
    tf.image.crop_and_resize, "image boxes box_ind=box_indices crop_size method extrapolation_value name"
)
extract_image_patches = respelled(tf.image.extract_patches, "images ksizes=sizes strides rates padding name")


@functools.wraps(tf.image.sample_distorted_bounding_box)
def _sampled_box(*, seed: int | None = None, seed2: int | None = None, **others: Any) -> Any:
    return tf.image.sample_distorted_bounding_box(seed=(seed or 0) + ((seed2 or 0) << 31), **others)


sample_distorted_bounding_box = respelled(
    _sampled_box,
    """
    image_size bounding_boxes seed seed2 min_object_covered aspect_ratio_range area_range max_attempts
    use_image_if_no_bounding_boxes name
    """,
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
    image: Any, target_height: Any, target_width: Any, method: int = 0, align_corners: bool = False
) -> Tensor:
    name, grid = _choices(method, align_corners)
    return resizing.shrunk_to_fit(as_images(image), (target_height, target_width), name, False, True, grid)


def _resized_batch(images: Any, size: Any, method: str, grid: str) -> Tensor:
    return resizing.resize(ops.ensure_shape(images, (None,) * 4), size, method, grid=grid)


def _resizing(method: int, kind: str) -> Callable[..., Any]:
    def resized(
        images: Any, size: Any, align_corners: bool = False, name: Any = None, half_pixel_centers: bool = False
    ) -> Any:
        if align_corners and half_pixel_centers:
            raise ValueError("Only one of `align_corners` and `half_pixel_centers` can be True.")
        chosen, grid = _choices(method, align_corners)
        grid = "centres" if half_pixel_centers else grid
        return graph_op(kind)(_resized_batch)(images, size, chosen, grid, name=name)

    return resized


resize_bilinear, resize_nearest_neighbor, resize_bicubic, resize_area = map(_resizing, range(4), _KINDS)
