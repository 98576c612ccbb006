"""Augmentation."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.tensor import Tensor
from levada.nn import augmentation
from levada.tf._conventions import op
from levada.tf.image import _colors
from levada.tf.image._geometry import as_images


def key_for(seed: Any, dtype: DType = dtypes.float32) -> Tensor:
    """That of `tf.random.uniform` for this type. A pair of integers is a stateless seed."""
    if seed is None or isinstance(seed, int | np.integer):
        return ops.random.op_key(seed, "uniform", dtype)
    return ops.random.key_from(seed)


def _factor(lower: float, upper: float, seed: Any) -> Tensor:
    if not 0 <= lower < upper:
        raise ValueError(f"The bounds must satisfy 0 <= lower < upper, but are {lower} and {upper}.")
    return augmentation.between(key_for(seed), lower, upper)


def _shift(max_delta: float, seed: Any) -> Tensor:
    if max_delta < 0:
        raise ValueError(f"max_delta cannot be negative, but is {max_delta}.")
    return augmentation.between(key_for(seed), -max_delta, max_delta)


@op
def random_flip_left_right(image: Any, seed: Any = None, name: str | None = None) -> Tensor:
    """Mirror each image, with a chance of one half."""
    return augmentation.random_flip(key_for(seed), as_images(image), -2)


@op
def random_flip_up_down(image: Any, seed: Any = None, name: str | None = None) -> Tensor:
    return augmentation.random_flip(key_for(seed), as_images(image), -3)


@op
def random_crop(value: Any, size: Any, seed: Any = None, name: str | None = None) -> Tensor:
    """A part of this size, from a random place."""
    return augmentation.random_crop(key_for(seed, dtypes.int32), value, size)


@op
def random_brightness(image: Any, max_delta: float, seed: Any = None, name: str | None = None) -> Tensor:
    return _colors.adjust_brightness(image, _shift(max_delta, seed))


@op
def random_hue(image: Any, max_delta: float, seed: Any = None, name: str | None = None) -> Tensor:
    return _colors.adjust_hue(image, _shift(max_delta, seed))


@op
def random_contrast(image: Any, lower: float, upper: float, seed: Any = None, name: str | None = None) -> Tensor:
    return _colors.adjust_contrast(image, _factor(lower, upper, seed))


@op
def random_saturation(image: Any, lower: float, upper: float, seed: Any = None, name: str | None = None) -> Tensor:
    return _colors.adjust_saturation(image, _factor(lower, upper, seed))
