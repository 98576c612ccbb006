"""`mx.nd.image`: ops on an image, or a batch of them. Channels are last before `to_tensor`, and first after."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.dtypes import DType
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx._arrays import converted
from levada.mx._operators import operator, sizes
from levada.mx.base import choose
from levada.nn import augmentation, colors, opencv

LUMA = [0.299, 0.587, 0.114]
PRINCIPAL_COLORS = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])
PRINCIPAL_SIZES = np.array([55.46, 4.794, 1.148])
"""ImageNet's colours vary by this much along those directions."""


def _check_rank(op: str, data: Tensor) -> None:
    if data.rank not in (3, 4):
        raise ShapeError(f"{op} takes an image with channels, or a batch of those, not shape {data.dims}.")


@operator("_image_to_tensor")
def to_tensor(data: Tensor) -> Tensor:
    _check_rank("ToTensor", data)
    return ops.move_axis(ops.cast(data, "float32") / 255, -1, -3)


@operator("_image_normalize")
def normalize(data: Tensor, mean: Any = 0.0, std: Any = 1.0) -> Tensor:
    _check_rank("Normalize", data)
    mean, std = (np.array(value, np.float32).reshape(-1, 1, 1) for value in (mean, std))
    return converted((ops.cast(data, data.dtype if data.dtype.is_floating else "float32") - mean) / std, data.dtype)


@operator("_image_resize")
def resize(data: Tensor, size: Any, keep_ratio: bool = False, interp: int = 1) -> Tensor:
    """`size` is a width and a height, or one number, which with `keep_ratio` is for the shorter side."""
    _check_rank("Resize", data)
    if len(given := sizes(size)) > 2 or min(given) < 1:
        raise ShapeError(f"Resize: `size` must be one or two positive numbers, not {size}.")
    old = data.dims[-3:-1]
    height, width = (
        [given[0] * side // min(old) for side in old] if keep_ratio and len(given) == 1 else (given * 2)[1::-1]
    )
    return opencv.resize(data, height, width, choose("interp", interp, dict(enumerate(opencv.METHODS))))


@operator("_image_crop")
def crop(data: Tensor, x: int, y: int, width: int, height: int) -> Tensor:
    _check_rank("crop", data)
    if min(x, y, width - 1, height - 1) < 0 or y + height > data.dims[-3] or x + width > data.dims[-2]:
        raise ShapeError(f"A crop of {width}x{height} at ({x}, {y}) does not lie in an image of shape {data.dims}.")
    return data[..., y : y + height, x : x + width, :]


@operator("_image_flip_left_right")
def flip_left_right(data: Tensor) -> Tensor:
    return ops.reverse(data, [-2])


@operator("_image_flip_top_bottom")
def flip_top_bottom(data: Tensor) -> Tensor:
    return ops.reverse(data, [-3])


@operator("_image_random_flip_left_right")
def random_flip_left_right(data: Tensor) -> Tensor:
    return augmentation.random_flip(ops.random.next_key(), data, -2)


@operator("_image_random_flip_top_bottom")
def random_flip_top_bottom(data: Tensor) -> Tensor:
    return augmentation.random_flip(ops.random.next_key(), data, -3)


def _saturated(x: Tensor, dtype: DType) -> Tensor:
    """Floats as pixels of another type. Fractions are cut off."""
    return ops.cast(ops.clip(x, 0, 255) if dtype is dtypes.uint8 else x, dtype)


def _contrasted(x: Tensor, factor: Tensor) -> Tensor:
    return x * factor + (1 - factor) * ops.reduce_mean(ops.reduce_sum(x * LUMA, -1) if x.dims[-1] == 3 else x)


_JITTERS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "brightness": ops.multiply,
    "contrast": _contrasted,
    # MXNet's grey here is only the blue channel's share of it.
    "saturation": lambda x, factor: x * factor + (1 - factor) * x[..., 2:] * LUMA[2] if x.dims[-1] == 3 else x,
    "hue": lambda x, factor: colors.adjust_hue(x, factor - 1) if x.dims[-1] == 3 else x,
}


def _jittered(x: Tensor, name: str, low: float, high: float) -> Tensor:
    factor = augmentation.between(ops.random.next_key(), low, high)
    return _saturated(_JITTERS[name](ops.cast(x, "float32"), factor), x.dtype)


@operator("_image_random_brightness")
def random_brightness(data: Tensor, min_factor: float, max_factor: float) -> Tensor:
    return _jittered(data, "brightness", min_factor, max_factor)


@operator("_image_random_contrast")
def random_contrast(data: Tensor, min_factor: float, max_factor: float) -> Tensor:
    return _jittered(data, "contrast", min_factor, max_factor)


@operator("_image_random_saturation")
def random_saturation(data: Tensor, min_factor: float, max_factor: float) -> Tensor:
    return _jittered(data, "saturation", min_factor, max_factor)


@operator("_image_random_hue")
def random_hue(data: Tensor, min_factor: float, max_factor: float) -> Tensor:
    return _jittered(data, "hue", min_factor, max_factor)


@operator("_image_random_color_jitter")
def random_color_jitter(
    data: Tensor, brightness: float = 0, contrast: float = 0, saturation: float = 0, hue: float = 0
) -> Tensor:
    """Each change is by a factor from within its amount of 1, and they are made in a random order."""
    amounts = [pair for pair in zip(_JITTERS, (brightness, contrast, saturation, hue), strict=True) if pair[1]]
    for name, amount in random.sample(amounts, len(amounts)):
        data = _jittered(data, name, 1 - amount, 1 + amount)
    return data


@operator("_image_adjust_lighting")
def adjust_lighting(data: Tensor, alpha: Any) -> Tensor:
    """Moves the colours along their principal components."""
    shift = ops.reduce_sum(ops.cast(alpha, "float32") * (PRINCIPAL_COLORS * PRINCIPAL_SIZES).astype("f4"), -1)
    return _saturated(ops.cast(data, "float32") + shift, data.dtype)


@operator("_image_random_lighting")
def random_lighting(data: Tensor, alpha_std: float = 0.05) -> Tensor:
    return adjust_lighting.on_tensors(data, ops.random.normal(ops.random.next_key(), (3,)) * alpha_std)


lazy.attach(__name__)
