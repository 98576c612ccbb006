"""Layers that add randomness in training, and do nothing otherwise."""

from typing import Any

from levada.core.tensor import Tensor
from levada.keras.engine.input_spec import InputSpec
from levada.keras.layers._arguments import fraction
from levada.keras.layers._declared import Seeded
from levada.nn import dropout


class _Dropping(Seeded):
    rate: Any

    supports_masking = True

    def _prepare(self) -> None:
        super()._prepare()
        fraction("rate", self.rate)

    def _may_draw(self) -> bool:
        return not isinstance(self.rate, int | float) or bool(self.rate)

    def _noisy(self, inputs: Tensor) -> Tensor:
        raise NotImplementedError

    def call(self, inputs: Tensor, training: Any = False) -> Tensor:
        return self._noisy(inputs) if training and self._may_draw() else inputs


class Dropout(_Dropping):
    """In training, zeroes a share `rate` of the values and scales the rest up to make up for it."""

    rate: Any
    noise_shape: Any = None

    def _prepare(self) -> None:
        super()._prepare()
        if isinstance(self.noise_shape, list):
            self.noise_shape = tuple(self.noise_shape)

    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.dropout(self._key(), inputs, self.rate, self.noise_shape)


class AlphaDropout(Dropout):
    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.alpha_dropout(self._key(), inputs, self.rate, self.noise_shape)


class GaussianDropout(_Dropping):
    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.gaussian_dropout(self._key(), inputs, self.rate)


class GaussianNoise(Seeded):
    stddev: float

    supports_masking = True

    def call(self, inputs: Tensor, training: Any = False) -> Tensor:
        return dropout.gaussian_noise(self._key(), inputs, self.stddev) if training else inputs


class SpatialDropout1D(Dropout):
    """Drops whole channels."""

    rank = 1
    data_format = "channels_last"
    _derived = _unused = ("noise_shape",)

    def _prepare(self) -> None:
        super()._prepare()
        self.input_spec, spatial = InputSpec(ndim=self.rank + 2), [1] * self.rank
        self.noise_shape = (None, *spatial, None) if self.data_format == "channels_last" else (None, None, *spatial)

    def get_config(self) -> dict[str, Any]:
        """Keras 3 refuses `trainable` for these layers."""
        return {key: value for key, value in super().get_config().items() if key != "trainable"}


class SpatialDropout2D(SpatialDropout1D):
    rate: Any
    data_format: Any = None
    rank = 2


class SpatialDropout3D(SpatialDropout2D):
    rank = 3
