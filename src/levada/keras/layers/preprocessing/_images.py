"""Layers that resize images, and layers that change them at random in training."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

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

Record = dict[str, Tensor]
"""A batch of "images" with channels last, and perhaps its "segmentation_masks" and "labels"."""

_MASKS = "segmentation_masks"


def span(name: str, factor: Any, least: float, most: float) -> tuple[float, float]:
    """Keras 3's range of a factor: a pair, or one number for as much either way as the limits allow."""
    ends = listed(factor)
    if len(ends) not in (1, 2) or not all(
        isinstance(end, int | float | np.number) and least <= end <= most for end in ends
    ):
        raise ValueError(f"`{name}` must be a number or a pair of them, from {least} to {most}, not {factor!r}.")
    return (min(ends), max(ends)) if len(ends) == 2 else (max(-abs(ends[0]), least), abs(ends[0]))


def checked_range(value_range: Any) -> Any:
    if not isinstance(value_range, list | tuple) or len(value_range) != 2:
        raise ValueError(f"`value_range` must be a pair of numbers, not {value_range!r}.")
    return value_range


def _bounds(name: str, factor: Any, limit: float = 1.0) -> tuple[float, float]:
    """A pair, or one number for as much either way."""
    bounds = listed(factor)
    bounds = sorted([-bounds[0], bounds[0]] if len(bounds) == 1 else bounds)
    if len(bounds) != 2 or max(map(abs, bounds)) > limit:
        raise ValueError(f"`{name}` must be a number or a pair of them, within {limit} of 0, not {factor!r}.")
    return bounds[0], bounds[1]


class _OnImages(BuiltinLayer):
    """A layer on one image or a batch of them, or on a dict that has those under "images"."""

    bounding_box_format: str | None = None
    _moves_pixels = False

    def __init__(self, data_format: str | None, bounding_box_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.bounding_box_format = bounding_box_format
        self.data_format = data_format_of(data_format)

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        """The layer's computation, on a batch with channels last."""
        raise NotImplementedError

    def _can_keep_integers(self, training: Any) -> bool:
        """Whether Keras 3 leaves integer images in their type, as it does only outside graphs."""
        return False

    def _transform_record(self, record: Record, training: Any) -> Record:
        if self._moves_pixels and _MASKS in record:
            raise NotImplementedError(f"Levada lacks `{_MASKS}` for {type(self).__name__}.")
        return record | {"images": self._transform(record["images"], training)}

    def _call_on_dict(self, data: dict[str, Any], training: Any) -> dict[str, Any]:
        if self._moves_pixels and "bounding_boxes" in data:
            raise NotImplementedError(f"Levada lacks `bounding_boxes` for {type(self).__name__}.")
        record = {name: convert(data[name]) for name in ("images", _MASKS, "labels") if name in data}
        record["images"] = ops.cast(record["images"], self.compute_dtype)
        is_single, axis = record["images"].rank == 3, 1 if self.data_format == "channels_first" else -1

        def moved(record: Record, source: int, target: int) -> Record:
            return {name: x if name == "labels" else ops.move_axis(x, source, target) for name, x in record.items()}

        record = {name: x[None] if is_single else x for name, x in record.items()}
        record = moved(self._transform_record(moved(record, axis, -1), training), -1, axis)
        return data | {name: x[0] if is_single else x for name, x in record.items()}

    def call(self, inputs: Any, training: Any = True) -> Any:
        if isinstance(inputs, dict):
            return self._call_on_dict(inputs, training)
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


def _together(select: Callable[[Tensor], Tensor], record: Record) -> Record:
    """`select`, which only picks pixels, of the images and their masks as one tensor."""
    images = record["images"]
    if _MASKS not in record:
        return record | {"images": select(images)}
    both, channels = select(ops.concat([images, ops.cast(record[_MASKS], images.dtype)], -1)), images.dims[-1]
    return record | {"images": both[..., :channels], _MASKS: ops.cast(both[..., channels:], record[_MASKS].dtype)}


class Resizing(_OnImages):
    """Resizes images to one height and width."""

    _moves_pixels = True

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

    def _transform_record(self, record: Record, training: Any) -> Record:
        result = record | {"images": self._transform(record["images"], training)}
        if _MASKS in record:
            fitting = self.crop_to_aspect_ratio, self.pad_to_aspect_ratio, self.fill_value
            masks = resizing.resize_to_fit(record[_MASKS], (self.height, self.width), "nearest", False, *fitting)
            result[_MASKS] = ops.cast(masks, record[_MASKS].dtype)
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


class _Cropping(_OnImages):
    height: int
    width: int
    _moves_pixels = True

    def _transform_record(self, record: Record, training: Any) -> Record:
        _, height, width, _ = record["images"].dims
        if _MASKS in record and ((height or 0) < self.height or (width or 0) < self.width):
            raise NotImplementedError(
                f"Levada lacks `{_MASKS}` that may be smaller than the crop of '{self.name}'."
            )
        return _together(lambda x: self._transform(x, training), record)


class CenterCrop(_Cropping):
    def __init__(self, height: int, width: int, *, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.height, self.width = height, width

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        return _cropped(images, (self.height, self.width), None)


class RandomCrop(_Cropping, Seeded):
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

    def _augmented_record(self, record: Record) -> Record:
        return super()._transform_record(record, True)

    def _transform_record(self, record: Record, training: Any) -> Record:
        return self._augmented_record(record) if training else record

    def _seed_of_part(self, number: int) -> int | None:
        return None if self.seed is None else self.seed + number


class RandomFlip(_Augmenting):
    """In training, mirrors each image at random."""

    _moves_pixels = True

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

    def _augmented_record(self, record: Record) -> Record:
        return _together(self._augmented, record)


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
        self.factor, self.value_range = factor, checked_range(value_range)
        span("factor", factor, -1, 1)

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
    _moves_pixels = True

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
        return self._augmented_record({"images": images})["images"]

    def _augmented_record(self, record: Record) -> Record:
        transforms = self._transforms(record["images"])
        return record | {
            name: warping.warp(record[name], transforms, interpolation, self.fill_mode, self.fill_value)
            for name, interpolation in (("images", self.interpolation), (_MASKS, "nearest"))
            if name in record
        }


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


class RandomShear(_Warping):
    def __init__(
        self,
        x_factor: Any = 0.0,
        y_factor: Any = 0.0,
        interpolation: str = "bilinear",
        fill_mode: str = "reflect",
        fill_value: float = 0.0,
        data_format: str | None = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(fill_mode, interpolation, seed, fill_value, data_format, **kwargs)
        self.x_factor, self.y_factor = span("x_factor", x_factor, -1, 1), span("y_factor", y_factor, -1, 1)

    def _transforms(self, images: Tensor) -> Tensor:
        sign = ops.where(self._draw(images, 0, 1) < 0.5, 1.0, -1.0)
        across, down, zero = (
            sign * self._draw(images, *self.x_factor),
            sign * self._draw(images, *self.y_factor),
            0 * sign,
        )
        return ops.stack([zero + 1, across, zero, down, zero + 1, zero], -1)


class _Stretching(_Augmenting):
    """In training, resizes one axis of a whole batch by 1 plus a draw from `factor`."""

    _moves_pixels = True
    _axis: int

    def __init__(
        self, factor: Any, interpolation: str = "bilinear", seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(seed, "channels_last", **kwargs)
        self.factor, self.interpolation = factor, choice("interpolation", interpolation, resizing.METHODS)
        span("factor", factor, -1, math.inf)

    def _augmented(self, images: Tensor) -> Tensor:
        size = list(ops.dims_of(images)[1:3])
        scale = 1 + augmentation.between(self._key(), *span("factor", self.factor, -1, math.inf))
        size[self._axis] = ops.cast(scale * ops.cast(size[self._axis], "float32"), "int32")
        return resizing.resize(images, size, self.interpolation)


class RandomHeight(_Stretching):
    _axis = 0


class RandomWidth(_Stretching):
    _axis = 1
