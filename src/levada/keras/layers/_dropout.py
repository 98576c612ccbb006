"""Layers that add randomness in training, and do nothing otherwise."""

from typing import Any

from levada.core.tensor import Tensor
from levada.keras.engine.input_spec import InputSpec
from levada.keras.layers._arguments import count, data_format_of, fraction
from levada.keras.layers._base import Seeded
from levada.nn import dropout


class _Dropping(Seeded):
    supports_masking = True

    def __init__(self, rate: Any, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = fraction("rate", rate)
        self._set_seed(seed)

    def _may_draw(self) -> bool:
        return not isinstance(self.rate, int | float) or bool(self.rate)

    def _noisy(self, inputs: Tensor) -> Tensor:
        raise NotImplementedError

    def call(self, inputs: Tensor, training: Any = False) -> Tensor:
        return self._noisy(inputs) if training and self._may_draw() else inputs


class Dropout(_Dropping):
    """In training, zeroes a share `rate` of the values and scales the rest up to make up for it."""

    def __init__(self, rate: Any, noise_shape: Any = None, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(rate, seed, **kwargs)
        self.noise_shape = tuple(noise_shape) if isinstance(noise_shape, list) else noise_shape
        for size in noise_shape if isinstance(noise_shape, list | tuple | str) else ():
            if isinstance(size, int | float | str):
                count("noise_shape", size)

    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.dropout(self._key(), inputs, self.rate, self.noise_shape)


class AlphaDropout(Dropout):
    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.alpha_dropout(self._key(), inputs, self.rate, self.noise_shape)


class GaussianDropout(_Dropping):
    def _noisy(self, inputs: Tensor) -> Tensor:
        return dropout.gaussian_dropout(self._key(), inputs, self.rate)


class GaussianNoise(Seeded):
    supports_masking = True

    def __init__(self, stddev: float, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stddev = stddev
        self._set_seed(seed)

    def call(self, inputs: Tensor, training: Any = False) -> Tensor:
        return dropout.gaussian_noise(self._key(), inputs, self.stddev) if training else inputs


class SpatialDropout1D(Dropout):
    """Drops whole channels."""

    rank = 1
    data_format = "channels_last"
    _unused = ("noise_shape",)

    def __init__(self, rate: Any, seed: int | None = None, **kwargs: Any) -> None:
        spatial = [1] * self.rank
        noise_shape = (None, *spatial, None) if self.data_format == "channels_last" else (None, None, *spatial)
        super().__init__(rate, noise_shape, seed, **kwargs)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def get_config(self) -> dict[str, Any]:
        """Keras 3 refuses `trainable` for these layers."""
        return {key: value for key, value in super().get_config().items() if key != "trainable"}


class SpatialDropout2D(SpatialDropout1D):
    rank = 2

    def __init__(self, rate: Any, data_format: str | None = None, seed: int | None = None, **kwargs: Any) -> None:
        self.data_format = data_format_of(data_format)
        super().__init__(rate, seed, **kwargs)


class SpatialDropout3D(SpatialDropout2D):
    rank = 3
