"""Augmentations that mix the samples of a batch, and those that are made of other layers."""

import functools
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.engine.serialization import serialize
from levada.keras.layers._arguments import count
from levada.keras.layers._base import BuiltinLayer
from levada.keras.layers.preprocessing import _colors, _images
from levada.keras.layers.preprocessing._images import Record, _Augmenting, span
from levada.keras.ops._control import switch
from levada.nn import augmentation


class _Mixing(_Augmenting):
    _moves_pixels = True

    def _shares(self, images: Tensor, alpha: Any) -> Tensor:
        return ops.random.sample(
            "beta", self._key(), augmentation.for_each_image(images), [alpha, alpha], "float32"
        )

    def _order(self, images: Tensor) -> Tensor:
        return ops.random.permutation(self._key(), ops.dims_of(images)[0])

    def _augmented(self, images: Tensor) -> Tensor:
        return self._augmented_record({"images": images})["images"]


def _blended(x: Tensor, shares: Tensor, order: Tensor) -> Tensor:
    x = x if x.dtype.is_floating else ops.cast(x, shares.dtype)
    shares = ops.reshape(ops.cast(shares, x.dtype), [-1, *[1] * max(x.rank - 1, 1)])
    return shares * x + (1 - shares) * ops.gather(x, order)


class MixUp(_Mixing):
    """Blends each image, and its one-hot label, with another of the batch."""

    def __init__(
        self, alpha: float = 0.2, data_format: str | None = None, seed: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.alpha = alpha

    def _augmented_record(self, record: Record) -> Record:
        shares, order = self._shares(record["images"], self.alpha), self._order(record["images"])
        return {name: _blended(x, shares, order) for name, x in record.items()}


class CutMix(_Mixing):
    """Pastes a rectangle of another image of the batch into each, and blends their labels by area."""

    def __init__(
        self, factor: Any = 1.0, seed: int | None = None, data_format: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.factor = span("factor", factor, 0, 1)

    def _augmented_record(self, record: Record) -> Record:
        images = record["images"]
        shares = self._shares(images, augmentation.between(self._key(), *self.factor) + 1e-6)
        side, order = ops.sqrt(1 - shares), self._order(images)
        is_pasted = augmentation.random_rectangle(self._key(), images, side, side)
        return {
            name: _blended(x, shares, order) if name == "labels" else ops.where(is_pasted, ops.gather(x, order), x)
            for name, x in record.items()
        }


class RandAugment(_Mixing):
    """Applies `num_ops` of eleven augmentations, which it draws for each batch."""

    def __init__(
        self,
        value_range: Any = (0, 255),
        num_ops: int = 2,
        factor: Any = 0.5,
        interpolation: str = "bilinear",
        seed: int | None = None,
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(seed, data_format, **kwargs)
        self.value_range, self.num_ops, self.interpolation = (
            value_range,
            count("num_ops", num_ops, 0),
            interpolation,
        )
        self.factor = factor = span("factor", factor, 0, 1)
        seeds = map(self._seed_of_part, range(1, 10))
        self._parts = [
            _images.RandomShear(factor, factor, interpolation, seed=next(seeds)),
            _images.RandomTranslation(factor, factor, interpolation=interpolation, seed=next(seeds)),
            _images.RandomRotation(factor, interpolation=interpolation, seed=next(seeds)),
            _images.RandomBrightness(factor, value_range, seed=next(seeds)),
            _colors.RandomColorDegeneration(factor, value_range, seed=next(seeds)),
            _images.RandomContrast(factor, value_range, seed=next(seeds)),
            _colors.RandomSharpness(factor, value_range, seed=next(seeds)),
            _colors.RandomPosterization(max(1, int(8 * factor[1])), value_range, seed=next(seeds)),
            _colors.Solarization(factor, factor, value_range, seed=next(seeds)),
            _colors.AutoContrast(value_range),
            _colors.Equalization(value_range),
        ]

    def _augmented_record(self, record: Record) -> Record:
        branches = [functools.partial(part._transform_record, training=True) for part in self._parts]
        for _ in range(self.num_ops):
            record = switch(ops.random.randint(self._key(), [], 0, len(branches)), branches, record)
        return record


class Pipeline(BuiltinLayer):
    """Runs layers one after another. Unlike a Sequential model, it fixes no shape."""

    _convert_input_args = False

    def __init__(self, layers: Any, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)
        if not isinstance(layers, list | tuple):
            raise ValueError(f"`layers` must be a list of layers, not {layers!r}.")
        self.layers = list(layers)

    def call(self, inputs: Any, training: Any = True, mask: Any = None) -> Any:
        for at, layer in enumerate(self.layers):
            inputs = layer(inputs, training=training, **{} if at or mask is None else {"mask": mask})
        return inputs

    def get_config(self) -> dict[str, Any]:
        return {"layers": serialize(list(self.layers)), "name": self.name}
