"""Changes to one image, which is a NumPy array."""

import math
from typing import Any

import numpy as np

from levada.core.conversion import convert
from levada.core.dispatch import eagerly
from levada.keras import dialects
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice
from levada.keras.utils.images import array_to_img, img_to_array
from levada.nn import resizing, warping
from levada.runtime import Function

_SCIPY_MODES = {"nearest": "nearest", "reflect": "reflect", "constant": "cutoff", "wrap": "overlap"}
_ORDERS = {0: "nearest", 1: "bilinear"}
_warp = Function(warping.warp)


@dialects.with_defaults
def apply_affine_transform(
    x: np.ndarray,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> np.ndarray:
    """Rotate, shift, shear and zoom. The angles are in degrees."""
    mode, method = (
        _SCIPY_MODES[choice("fill_mode", fill_mode, _SCIPY_MODES)],
        _ORDERS[choice("order", order, _ORDERS)],
    )
    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    rows_first, theta, shear = differences.TRANSFORMS_TAKE_ROWS_FIRST(), math.radians(theta), math.radians(shear)
    axes = [row_axis, col_axis, channel_axis]
    if rows_first:  # There the first two only say where the centre is.
        axes[:2] = (axis for axis in range(3) if axis != channel_axis % 3)
    turn = np.array([[math.cos(theta), -math.sin(theta)], [math.sin(theta), math.cos(theta)]])
    matrix = turn @ [[zx, -math.sin(shear) * zy], [0, math.cos(shear) * zy]]
    image = np.transpose(x, axes)
    # Keras takes the height for the first coordinate of the centre, even where that runs along the width.
    centre = (np.array([x.shape[row_axis], x.shape[col_axis]]) + (1 if rows_first else -1)) / 2
    transform = np.column_stack([matrix, centre - matrix @ centre + turn @ [tx, ty]]).astype(np.float32)
    if rows_first:
        transform = transform[::-1][:, [1, 0, 2]]
    with eagerly():
        warped = _warp(image[None], transform.reshape(1, 6), method, mode, cval)
    return np.transpose(warped.numpy()[0], np.argsort(axes))


def apply_channel_shift(x: np.ndarray, intensity: float, channel_axis: int = 0) -> np.ndarray:
    return np.clip(x + intensity, x.min(), x.max())


def apply_brightness_shift(x: np.ndarray, brightness: float, scale: bool = True) -> np.ndarray:
    """This works on 8 bits. Without `scale`, values that do not fit in them are stretched there and back."""
    from PIL.ImageEnhance import Brightness

    outside = x.min() < 0 or x.max() > 255
    result = img_to_array(Brightness(array_to_img(x, scale=scale or outside)).enhance(brightness))
    return result / 255 * np.ptp(x) + x.min() if outside and not scale else result


def smart_resize(x: Any, size: Any, interpolation: str = "bilinear") -> Any:
    resized = resizing.resize_to_fit(convert(x), size, interpolation, crop=True)
    return resized.numpy() if isinstance(x, np.ndarray) else resized


def _centring(row_axis: int, col_axis: int) -> tuple[int, int]:
    """Keras 2 takes the centre from the first two axes, even if one is the channels'."""
    return (0, 1) if differences.TRANSFORMS_TAKE_ROWS_FIRST() else (row_axis, col_axis)


def random_rotation(
    x: np.ndarray,
    rg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    theta = np.random.uniform(-rg, rg)
    return apply_affine_transform(
        x, theta, 0, 0, 0, 1, 1, *_centring(row_axis, col_axis), channel_axis, fill_mode, cval, interpolation_order
    )


def random_shift(
    x: np.ndarray,
    wrg: float,
    hrg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    tx, ty = np.random.uniform(-hrg, hrg) * x.shape[row_axis], np.random.uniform(-wrg, wrg) * x.shape[col_axis]
    return apply_affine_transform(
        x, 0, tx, ty, 0, 1, 1, *_centring(row_axis, col_axis), channel_axis, fill_mode, cval, interpolation_order
    )


def random_shear(
    x: np.ndarray,
    intensity: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    shear = np.random.uniform(-intensity, intensity)
    return apply_affine_transform(
        x, 0, 0, 0, shear, 1, 1, *_centring(row_axis, col_axis), channel_axis, fill_mode, cval, interpolation_order
    )


def random_zoom(
    x: np.ndarray,
    zoom_range: Any,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    low, high = zoom_range
    zx, zy = (1, 1) if low == high == 1 else np.random.uniform(low, high, 2)
    return apply_affine_transform(
        x, 0, 0, 0, 0, zx, zy, *_centring(row_axis, col_axis), channel_axis, fill_mode, cval, interpolation_order
    )


def random_channel_shift(x: np.ndarray, intensity_range: float, channel_axis: int = 0) -> np.ndarray:
    return apply_channel_shift(x, np.random.uniform(-intensity_range, intensity_range), channel_axis)


def random_brightness(x: np.ndarray, brightness_range: Any, scale: bool = True) -> np.ndarray:
    low, high = brightness_range
    return apply_brightness_shift(x, np.random.uniform(low, high), scale)
