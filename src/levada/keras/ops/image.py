"""Operations on one image, or on a batch."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.layers._arguments import choice, data_format_of, per_axis
from levada.keras.ops._promotion import cast, floating
from levada.keras.ops.nn import _on_images
from levada.nn import colors, filters, resizing, similarity, warping


def _each(
    function: Callable[..., Tensor], data_format: str | None, images: Any, *args: Any, rank: int = 2
) -> Tensor:
    """`function`, which takes a batch with channels last."""
    images = convert(images)
    if images.rank not in (rank + 1, rank + 2):
        raise ShapeError(
            f"An image has {rank + 1} axes and a batch of them {rank + 2}, but the shape is {images.dims}."
        )
    if images.rank == rank + 2:
        return _on_images(function, data_format, images, *args)
    return _on_images(function, data_format, images[None], *args)[0]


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
    """Of images or, with three sizes, of volumes."""
    rank = 2 if isinstance(size, int) else len(size)

    def patches(batch: Tensor) -> Tensor:
        return ops.flatten(ops.patches(batch, size, strides or size, padding.lower(), dilation_rate), rank + 1)

    return _each(patches, data_format, images, rank=rank)


def extract_patches_3d(
    volumes: Any,
    size: Any,
    strides: Any = None,
    dilation_rate: Any = 1,
    padding: str = "valid",
    data_format: Any = None,
) -> Tensor:
    return extract_patches(volumes, per_axis("size", size, 3), strides, dilation_rate, padding, data_format)


def _margins(size: Any, before: Any, after: Any, target: Any, sign: int) -> tuple[Any, Any]:
    """Two of the last three arguments say the third. `sign` is 1 for padding, and -1 for cropping."""
    if [before, after, target].count(None) != 1:
        raise ValueError(
            "Give exactly two of the target size and the two margins, for the height and for the width."
        )
    before = sign * (target - size) - after if before is None else before
    after = sign * (target - size) - before if after is None else after
    if any(isinstance(x, int) and x < 0 for x in (before, after, size + sign * (before + after))):
        raise ValueError(f"Margins of {before} and {after} do not fit a size of {size}.")
    return before, after


def pad_images(
    images: Any,
    top_padding: int | None = None,
    left_padding: int | None = None,
    bottom_padding: int | None = None,
    right_padding: int | None = None,
    target_height: int | None = None,
    target_width: int | None = None,
    data_format: str | None = None,
) -> Tensor:
    def padded(batch: Tensor) -> Tensor:
        _, height, width, _ = ops.dims_of(batch)
        rows = _margins(height, top_padding, bottom_padding, target_height, 1)
        columns = _margins(width, left_padding, right_padding, target_width, 1)
        result = ops.pad(batch, [(0, 0), rows, columns, (0, 0)])
        return ops.ensure_shape(result, (batch.dims[0], target_height, target_width, batch.dims[3]))

    return _each(padded, data_format, images)


def crop_images(
    images: Any,
    top_cropping: int | None = None,
    left_cropping: int | None = None,
    bottom_cropping: int | None = None,
    right_cropping: int | None = None,
    target_height: int | None = None,
    target_width: int | None = None,
    data_format: str | None = None,
) -> Tensor:
    def cropped(batch: Tensor) -> Tensor:
        _, height, width, _ = ops.dims_of(batch)
        top, bottom = _margins(height, top_cropping, bottom_cropping, target_height, -1)
        left, right = _margins(width, left_cropping, right_cropping, target_width, -1)
        result = batch[:, top : height - bottom, left : width - right]
        return ops.ensure_shape(result, (batch.dims[0], target_height, target_width, batch.dims[3]))

    return _each(cropped, data_format, images)


def gaussian_blur(
    images: Any, kernel_size: Any = (3, 3), sigma: Any = (1.0, 1.0), data_format: str | None = None
) -> Tensor:
    return _each(filters.gaussian_blur, data_format, floating(images), kernel_size, sigma)


def sobel_edges(images: Any, data_format: str | None = None) -> Tensor:
    if data_format_of(data_format) == "channels_last":
        return filters.sobel_edges(floating(images))
    return ops.move_axis(filters.sobel_edges(ops.move_axis(floating(images), 1, -1)), 3, 1)


def ssim(
    image1: Any,
    image2: Any,
    max_val: float = 1.0,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    data_format: str | None = None,
) -> Tensor:
    axis = -3 if data_format_of(data_format) == "channels_first" else -1
    x, y = (ops.move_axis(floating(images), axis, -1) for images in (image1, image2))
    return ops.reduce_mean(similarity.ssim(x, y, max_val, filter_size, filter_sigma, k1, k2), (-3, -2, -1))


def perspective_transform(
    images: Any,
    start_points: Any,
    end_points: Any,
    interpolation: str = "bilinear",
    fill_value: float = 0,
    data_format: str | None = None,
) -> Tensor:
    """Move four points (x, y) of each image to four others."""
    points = [cast(x, "float32") for x in (start_points, end_points)]
    if any(x.rank > 3 or x.dims[-2:] != (4, 2) for x in points):
        raise ShapeError(
            f"The points must have shape (4, 2) or (n, 4, 2), not {points[0].dims} and {points[1].dims}."
        )
    transforms = warping.homography(*(ops.reshape(x, [-1, 4, 2]) for x in points))
    return affine_transform(images, transforms, interpolation, "constant", fill_value, data_format)


def map_coordinates(
    inputs: Any, coordinates: Any, order: int, fill_mode: str = "constant", fill_value: float = 0
) -> Tensor:
    """The values at positions between the elements. `coordinates` has one array for each axis of `inputs`."""
    x, coordinates = convert(inputs), floating(coordinates)
    choice("order", order, (0, 1))
    if coordinates.rank < 2 or coordinates.dims[0] != x.rank:
        raise ShapeError(f"Coordinates of shape {coordinates.dims} do not fit inputs of shape {x.dims}.")
    result = warping.interpolate(floating(x), ops.unstack(coordinates), order == 1, fill_mode, fill_value)
    return cast(result if x.dtype.is_floating else ops.rint(result), x.dtype)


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
