"""Layers that change the colours of images, and move no pixel. They leave labels, masks and boxes as they are."""

from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import count, fraction, per_axis
from levada.keras.layers.preprocessing._images import (
    RandomBrightness,
    RandomContrast,
    _Augmenting,
    _OnImages,
    checked_range,
    span,
)
from levada.nn import augmentation, colors, filters

_BYTES = (0, 255)


def _rescaled(images: Tensor, old: Any, new: Any) -> Tensor:
    return (
        images if tuple(old) == tuple(new) else (images - old[0]) / (old[1] - old[0]) * (new[1] - new[0]) + new[0]
    )


class _ByFactor(_Augmenting):
    _limits: tuple[float, float] = (0, 1)

    def __init__(
        self,
        factor: Any,
        value_range: Any = _BYTES,
        data_format: str | None = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.factor, self.value_range = span("factor", factor, *self._limits), checked_range(value_range)

    def _factors(self, images: Tensor) -> Tensor:
        return ops.cast(self._draw(images, *self.factor), images.dtype)

    def _is_chosen(self, images: Tensor) -> Tensor:
        """For a layer whose factor is a probability."""
        return self._draw(images, 0, 1) < self._draw(images, *self.factor)


class RandomHue(_ByFactor):
    """A factor of 1 is half a turn, either way."""

    def _augmented(self, images: Tensor) -> Tensor:
        turn = ops.where(self._draw(images, 0, 1) < 0.5, self._factors(images), -self._factors(images)) / 2
        turned = colors.adjust_hue(_rescaled(images, self.value_range, (0, 1)), turn)
        return _rescaled(ops.clip(turned, 0, 1), (0, 1), self.value_range)


class RandomSaturation(_ByFactor):
    """A factor of 0 gives gray, and 0.5 changes nothing. As in Keras, `value_range` bounds the saturation."""

    _limits = (-1, 1)

    def _augmented(self, images: Tensor) -> Tensor:
        factor, (hue, saturation, value) = self._factors(images), ops.split(colors.rgb_to_hsv(images), 3, -1)
        saturation = ops.clip(saturation * factor / (1 - factor + settings.epsilon), *self.value_range)
        return colors.hsv_to_rgb(ops.concat([hue, saturation, value], -1))


class RandomColorDegeneration(_ByFactor):
    _limits = (-1, 1)

    def _augmented(self, images: Tensor) -> Tensor:
        gray = images if images.dims[-1] == 1 else colors.rgb_to_grayscale(images)
        return ops.clip(images + self._factors(images) * (gray - images), *self.value_range)


class RandomSharpness(_ByFactor):
    """A factor of 0 blurs, 0.5 changes nothing, and 1 sharpens."""

    def _augmented(self, images: Tensor) -> Tensor:
        smooth = filters.filtered(images, np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]]) / 13)
        return ops.clip(images + (1 - 2 * self._factors(images)) * (smooth - images), *self.value_range)


class RandomPosterization(_ByFactor):
    """The factor is the number of bits that are kept."""

    _limits = (1, 8)

    def _augmented(self, images: Tensor) -> Tensor:
        step = 2.0 ** (8 - ops.floor(self._factors(images)))
        kept = ops.floor(ops.clip(_rescaled(images, self.value_range, _BYTES), *_BYTES) / step) * step
        return _rescaled(kept, _BYTES, self.value_range)


class RandomInvert(_ByFactor):
    def __init__(
        self,
        factor: Any = 1.0,
        value_range: Any = _BYTES,
        seed: int | None = None,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(factor, value_range, data_format, seed, **kwargs)

    def _augmented(self, images: Tensor) -> Tensor:
        return ops.where(self._is_chosen(images), self.value_range[1] - images, images)


class RandomGaussianBlur(_ByFactor):
    def __init__(
        self,
        factor: Any = 1.0,
        kernel_size: Any = 3,
        sigma: Any = 1.0,
        value_range: Any = _BYTES,
        data_format: str | None = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(factor, value_range, data_format, seed, **kwargs)
        self.kernel_size, self.sigma = per_axis("kernel_size", kernel_size, 2), span("sigma", sigma, 0, np.inf)
        if not all(size % 2 for size in self.kernel_size):
            raise ValueError(f"`kernel_size` must be odd, not {kernel_size!r}.")

    def _augmented(self, images: Tensor) -> Tensor:
        sigma = augmentation.between(self._key(), *self.sigma, [2]) + 1e-6
        blurred = filters.gaussian_blur(images, self.kernel_size, sigma)
        return ops.clip(ops.where(self._is_chosen(images), blurred, images), *self.value_range)


class RandomErasing(_ByFactor):
    """Fills a rectangle with `fill_value`, or with noise."""

    def __init__(
        self,
        factor: Any = 1.0,
        scale: Any = (0.02, 0.33),
        fill_value: Any = None,
        value_range: Any = _BYTES,
        seed: int | None = None,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(factor, value_range, data_format, seed, **kwargs)
        self.scale, self.fill_value = span("scale", scale, 0, 1), fill_value

    def _augmented(self, images: Tensor) -> Tensor:
        sides = [ops.sqrt(self._draw(images, *self.scale)) for _ in range(2)]
        is_erased = augmentation.random_rectangle(self._key(), images, *sides) & self._is_chosen(images)
        fill = self.fill_value
        if fill is None:
            fill = ops.random.normal(self._key(), ops.dims_of(images)) * self.value_range[1]
        return ops.where(is_erased, ops.clip(ops.cast(fill, images.dtype), *self.value_range), images)


class RandomGrayscale(_Augmenting):
    def __init__(
        self, factor: float = 0.5, data_format: str | None = None, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.factor = fraction("factor", factor)

    def _augmented(self, images: Tensor) -> Tensor:
        gray = images if images.dims[-1] == 1 else colors.rgb_to_grayscale(images)
        return ops.where(self._draw(images, 0, 1) < self.factor, gray, images)


class Solarization(_Augmenting):
    """Adds to each image, and inverts its values from a threshold up. As in Keras, lower bounds count in 255ths."""

    def __init__(
        self,
        addition_factor: Any = 0.0,
        threshold_factor: Any = 0.0,
        value_range: Any = _BYTES,
        seed: int | None = None,
        *,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.addition_factor = span("addition_factor", addition_factor, 0, 1)
        self.threshold_factor = span("threshold_factor", threshold_factor, 0, 1)
        self.value_range = checked_range(value_range)

    def _augmented(self, images: Tensor) -> Tensor:
        addition, threshold = (
            ops.cast(self._draw(images, low, high * 255), images.dtype)
            for low, high in (self.addition_factor, self.threshold_factor)
        )
        x = ops.clip(_rescaled(images, self.value_range, _BYTES) + addition, *_BYTES)
        return _rescaled(ops.where(x < threshold, x, 255 - x), _BYTES, self.value_range)


class AutoContrast(_OnImages):
    """Stretches each channel of each image over the whole range, in inference too."""

    def __init__(self, value_range: Any = _BYTES, *, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.value_range = checked_range(value_range)

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        low, high = (reduce(images, (1, 2), keepdims=True) for reduce in (ops.reduce_min, ops.reduce_max))
        stretched = _rescaled(ops.divide_no_nan(images - low, high - low), (0, 1), self.value_range)
        return ops.where(high > low, stretched, images)


class Equalization(_OnImages):
    """In training, flattens the histogram that each channel has over the whole batch."""

    def __init__(
        self, value_range: Any = _BYTES, bins: int = 256, data_format: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(data_format, **kwargs)
        self.value_range, self.bins = checked_range(value_range), count("bins", bins)

    def _transform(self, images: Tensor, training: Any) -> Tensor:
        if not training:
            return images
        channels = ops.unstack(_rescaled(images, self.value_range, _BYTES), -1)
        return _rescaled(
            ops.stack([colors.equalized(x, self.bins) for x in channels], -1), _BYTES, self.value_range
        )


class RandomColorJitter(_Augmenting):
    """Changes the brightness, the contrast, the saturation and the hue, in that order."""

    def __init__(
        self,
        value_range: Any = _BYTES,
        brightness_factor: Any = None,
        contrast_factor: Any = None,
        saturation_factor: Any = None,
        hue_factor: Any = None,
        seed: int | None = None,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.value_range, self.brightness_factor, self.contrast_factor = (
            value_range,
            brightness_factor,
            contrast_factor,
        )
        self.saturation_factor, self.hue_factor = saturation_factor, hue_factor
        kinds = RandomBrightness, RandomContrast, RandomSaturation, RandomHue
        factors = brightness_factor, contrast_factor, saturation_factor, hue_factor
        used = [(kind, factor) for kind, factor in zip(kinds, factors, strict=True) if factor is not None]
        self._parts = [kind(x, value_range, seed=self._seed_of_part(at)) for at, (kind, x) in enumerate(used)]

    def _augmented(self, images: Tensor) -> Tensor:
        for part in self._parts:
            images = part._augmented(images)
        return images
