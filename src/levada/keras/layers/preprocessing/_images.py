"""Layers that resize images, and layers that change them at random in training."""

import math
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dispatch import context
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice, data_format_of, listed
from levada.keras.layers._base import BuiltinLayer, Seeded
from levada.nn import augmentation, colors, resizing, warping
from levada.nn.convolution import in_layout
from levada.ops.seeds import is_in_function_body


def _bounds(name: str, factor: Any, limit: float = 1.0) -> tuple[float, float]:
    """A pair, or one number for as much either way."""
    bounds = listed(factor)
    bounds = sorted([-bounds[0], bounds[0]] if len(bounds) == 1 else bounds)
    if len(bounds) != 2 or max(map(abs, bounds)) > limit:
        raise ValueError(f"`{name}` must be a number or a pair of them, within {limit} of 0, not {factor!r}.")
    return bounds[0], bounds[1]


class _OnImages(BuiltinLayer):
    """A layer on one image or a batch of them."""

    def __init__(self, data_format: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = data_format_of(data_format)

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        """The layer's computation, on a batch with channels last."""
        raise NotImplementedError

    def _can_keep_integers(self, training: Any) -> bool:
        """Whether Keras 3 leaves integer images in their type, as it does only outside graphs."""
        return False

    def call(self, inputs: Tensor, training: Any = True) -> Tensor:
        images = convert(inputs)
        if images.rank == 3:
            return _OnImages.call(self, images[None], training)[0]
        if images.rank != 4:
            raise ShapeError(f"'{self.name}' takes an image or a batch of them, not shape {images.dims}.")
        may_stay = images.dtype.is_integer and context.trace is None and not is_in_function_body()
        if not (may_stay and self._can_keep_integers(training) and differences.IMAGES_STAY_INTEGERS(self._dialect)):
            images = ops.cast(images, self.compute_dtype)
        result = in_layout(self.data_format == "channels_first", lambda x: self._transform(x, training), images)
        return ops.cast(result, images.dtype)


class Resizing(_OnImages):
    """Resizes images to one height and width."""

    def __init__(
        self,
        height: int,
        width: int,
        interpolation: str = "bilinear",
        crop_to_aspect_ratio: bool = False,
        pad_to_aspect_ratio: bool = False,
        fill_mode: str = "constant",
        fill_value: float = 0.0,
        antialias: bool = False,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(data_format, **kwargs)
        self.height, self.width, self.antialias = height, width, antialias
        self.interpolation = choice("interpolation", interpolation, resizing.METHODS)
        self.crop_to_aspect_ratio, self.pad_to_aspect_ratio = crop_to_aspect_ratio, pad_to_aspect_ratio
        self.fill_mode, self.fill_value = choice("fill_mode", fill_mode, ["constant"]), fill_value

    def _can_keep_integers(self, training: Any) -> bool:
        return True

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        fitting = self.crop_to_aspect_ratio, self.pad_to_aspect_ratio, self.fill_value
        size = self.height, self.width
        result = resizing.resize_to_fit(images, size, self.interpolation, self.antialias, *fitting)
        if result.dtype.is_floating and images.dtype.is_integer and differences.IMAGES_STAY_INTEGERS(self._dialect):
            return ops.saturate_cast(ops.rint(result), images.dtype)
        return result


def _cropped(images: Tensor, size: tuple[int, int], key: Tensor | None) -> Tensor:
    """At a random place if there is a key, and else in the middle. Images that are too small are enlarged."""
    batch, height, width, channels = images.dims
    if not images.type.is_static:
        return defer(_cropped, (images, size, key), images.type.with_shape((batch, *size, channels)))
    if height < size[0] or width < size[1]:
        return resizing.resize_to_fit(images, size, crop=True)
    if key is None:
        return resizing.crop_or_pad(images, size)
    return augmentation.random_crop(key, images, (batch, *size, channels))


def _random_block(images: Tensor, size: tuple[int, int], key: Tensor | None) -> Tensor:
    """Keras 3's crop. Unless it can move both ways, it starts where the largest block of its aspect ratio would."""
    batch, height, width, channels = images.dims
    if not images.type.is_static:
        return defer(_random_block, (images, size, key), images.type.with_shape((batch, *size, channels)))
    if key is not None and height > size[0] and width > size[1]:
        return _cropped(images, size, key)
    frame = resizing.largest_frame((height, width), size)
    top, left = (height - frame[0]) // 2, (width - frame[1]) // 2
    return resizing.resize(images[:, top : top + size[0], left : left + size[1]], size)


class CenterCrop(_OnImages):
    def __init__(self, height: int, width: int, *, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.height, self.width = height, width

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        return _cropped(images, (self.height, self.width), None)


class RandomCrop(_OnImages, Seeded):
    """In training, crops a batch at one random place. Otherwise Keras 3 leaves it, and `tf.keras` resizes it."""

    def __init__(
        self, height: int, width: int, seed: int | None = None, *, data_format: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(data_format, **kwargs)
        self.height, self.width = height, width
        self._set_seed(seed)

    def _can_keep_integers(self, training: Any) -> bool:
        return not training and differences.RANDOM_CROP_ONLY_TRAINS(self._dialect)

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        size = self.height, self.width
        if not training and differences.RANDOM_CROP_ONLY_TRAINS(self._dialect):
            return images
        if differences.RANDOM_CROP_FALLS_BACK_ON_A_BLOCK(self._dialect):
            return _random_block(images, size, self._key() if training else None)
        return _cropped(images, size, self._key()) if training else resizing.resize_to_fit(images, size, crop=True)


class _Augmenting(_OnImages, Seeded):
    def __init__(self, seed: int | None, data_format: str | None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self._set_seed(seed)

    def _augmented(self, images: Tensor) -> Tensor:
        raise NotImplementedError

    def _draw(self, images: Tensor, low: float, high: float) -> Tensor:
        return augmentation.between(self._key(), low, high, augmentation.for_each_image(images))

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        return self._augmented(images) if training else images


class RandomFlip(_Augmenting):
    """In training, mirrors each image at random."""

    def __init__(
        self,
        mode: str = "horizontal_and_vertical",
        seed: int | None = None,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.mode = choice("mode", mode, ("horizontal", "vertical", "horizontal_and_vertical"))

    def _augmented(self, images: Tensor) -> Tensor:
        if self.mode == "horizontal_and_vertical" and differences.FLIPS_GO_TOGETHER(self._dialect):
            return augmentation.random_flip(self._key(), images, (1, 2))
        for direction, axis in ("horizontal", 2), ("vertical", 1):
            if direction in self.mode:
                images = augmentation.random_flip(self._key(), images, axis)
        return images


class RandomBrightness(_Augmenting):
    def __init__(
        self,
        factor: Any,
        value_range: Any = (0, 255),
        seed: int | None = None,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.factor, self.value_range = factor, value_range

    def _can_keep_integers(self, training: Any) -> bool:
        return True

    def _augmented(self, images: Tensor) -> Tensor:
        low, high = sorted(self.value_range)
        shift = self._draw(images, *_bounds("factor", self.factor)) * (high - low)
        return ops.clip(images + ops.cast(shift, images.dtype), low, high)


class RandomContrast(_Augmenting):
    """A pair of factors says how far below 1 and how far above it the contrast is scaled.

    One factor says both in `tf.keras`. Keras 3 takes it for the pair (0, factor), and sorts a pair.
    """

    def __init__(
        self,
        factor: Any,
        value_range: Any = (0, 255),
        seed: int | None = None,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.factor, self.value_range = factor, value_range

    def _can_keep_integers(self, training: Any) -> bool:
        return not training

    def _augmented(self, images: Tensor) -> Tensor:
        limits = listed(self.factor)
        if differences.CONTRAST_ONLY_RISES(self._dialect):
            limits = sorted([0, *limits][-2:])
        each = differences.EACH_IMAGE_HAS_ITS_CONTRAST(self._dialect)
        shape = augmentation.for_each_image(images) if each else ()
        factor = augmentation.between(self._key(), 1 - limits[0], 1 + limits[-1], shape)
        return ops.clip(colors.adjust_contrast(images, ops.cast(factor, images.dtype)), *self.value_range)


class _Warping(_Augmenting):
    def __init__(
        self,
        fill_mode: str,
        interpolation: str,
        seed: int | None,
        fill_value: float,
        data_format: str | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.fill_mode = choice("fill_mode", fill_mode, ("constant", "nearest", "reflect", "wrap"))
        self.interpolation = choice("interpolation", interpolation, ("bilinear", "nearest"))
        self.fill_value = fill_value

    def _transforms(self, images: Tensor) -> Tensor:
        raise NotImplementedError

    def _augmented(self, images: Tensor) -> Tensor:
        return warping.warp(images, self._transforms(images), self.interpolation, self.fill_mode, self.fill_value)


class RandomRotation(_Warping):
    """The factor is a share of a whole turn."""

    def __init__(
        self,
        factor: Any,
        fill_mode: str = "reflect",
        interpolation: str = "bilinear",
        seed: int | None = None,
        fill_value: float = 0.0,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(fill_mode, interpolation, seed, fill_value, data_format, **kwargs)
        self.factor = factor

    def _transforms(self, images: Tensor) -> Tensor:
        angle = self._draw(images, *_bounds("factor", self.factor, math.inf)) * (2 * math.pi)
        cos, sin = ops.cos(angle), ops.sin(angle)
        return warping.about_centre(images, cos, -sin, sin, cos)


class RandomZoom(_Warping):
    """A positive factor zooms out. Without a `width_factor`, the aspect ratio is kept."""

    def __init__(
        self,
        height_factor: Any,
        width_factor: Any = None,
        fill_mode: str = "reflect",
        interpolation: str = "bilinear",
        seed: int | None = None,
        fill_value: float = 0.0,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(fill_mode, interpolation, seed, fill_value, data_format, **kwargs)
        self.height_factor, self.width_factor = height_factor, width_factor

    def _transforms(self, images: Tensor) -> Tensor:
        down = across = 1 + self._draw(images, *_bounds("height_factor", self.height_factor))
        if self.width_factor is not None:
            across = 1 + self._draw(images, *_bounds("width_factor", self.width_factor))
        return warping.about_centre(images, across, 0 * down, 0 * down, down)


class RandomTranslation(_Warping):
    def __init__(
        self,
        height_factor: Any,
        width_factor: Any,
        fill_mode: str = "reflect",
        interpolation: str = "bilinear",
        seed: int | None = None,
        fill_value: float = 0.0,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(fill_mode, interpolation, seed, fill_value, data_format, **kwargs)
        self.height_factor, self.width_factor = height_factor, width_factor

    def _transforms(self, images: Tensor) -> Tensor:
        height, width = (ops.cast(size, "float32") for size in ops.dims_of(images)[1:3])
        down = self._draw(images, *_bounds("height_factor", self.height_factor)) * height
        across = self._draw(images, *_bounds("width_factor", self.width_factor)) * width
        zero = ops.zeros_like(down)
        return ops.stack([zero + 1, zero, -across, zero, zero + 1, -down], -1)
