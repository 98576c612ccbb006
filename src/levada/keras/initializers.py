"""Starting values for weights."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from levada import ops
from levada.core.shapes import Dims, TensorShape
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, speaking
from levada.keras.engine import serialization
from levada.keras.engine.seeds import key_of, unseeded_key
from levada.keras.engine.serialization import Configurable, serialize as serialize
from levada.keras.engine.settings import settings
from levada.nn import initializers


class Initializer(Configurable):
    """A subclass defines `__call__(shape, dtype=None)`."""

    def __call__(self, shape: Any, dtype: Any = None) -> Tensor:
        return self._values(tuple(TensorShape(shape)), dtype or settings.floatx)

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no `__call__` method.")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """The `dtype` that TensorFlow 1 writes gives way to the weight's own."""
        return super().from_config({name: value for name, value in config.items() if name != "dtype"})

    def clone(self) -> "Initializer":
        """Without a seed, the clone draws other values."""
        with speaking(self._dialect):
            return self.from_config(self.get_config())


class Zeros(Initializer):
    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.zeros(shape, dtype)


class Ones(Initializer):
    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.ones(shape, dtype)


class Constant(Initializer):
    def __init__(self, value: Any = 0.0) -> None:
        self.value = value

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        values, size = np.asarray(self.value), math.prod(shape)
        if 1 < values.size < size and differences.SHORT_CONSTANT_REPEATS_ITS_LAST(self._dialect):
            values = np.pad(values.ravel(), (0, size - values.size), "edge")
        return (ops.reshape if values.size == size else ops.broadcast_to)(ops.cast(values, dtype), shape)


class Identity(Initializer):
    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        if len(shape) != 2:
            raise ValueError(f"The identity initializer makes matrices, not shape {shape}.")
        return ops.cast(self.gain * np.eye(*shape), dtype)


class _Random(Initializer):
    """In Keras 3 every call gives the same values, unless `seed` is a SeedGenerator. Others may draw anew."""

    seed: Any
    _last_key: Tensor | None = None

    def _key(self) -> Tensor:
        if (seed := self.seed) is None:
            if self._last_key is not None and differences.UNSEEDED_INITIALIZER_REPEATS(self._dialect):
                return self._last_key
            key = unseeded_key(self._dialect)
            self._last_key = None if key.array is None else key
            return key
        if isinstance(seed, int | np.integer) and differences.SEEDED_INITIALIZER_MOVES_ON(self._dialect):
            self.seed = seed + 1
        return key_of(seed)

    def __getstate__(self) -> dict[str, Any]:
        """A copy draws its own values, as a clone does."""
        return vars(self) | {"_last_key": None}


class RandomNormal(_Random):
    """Draws weights from a normal distribution."""

    def __init__(self, mean: float = 0.0, stddev: float = 0.05, seed: Any = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.random.normal(self._key(), shape, dtype) * self.stddev + self.mean


class TruncatedNormal(RandomNormal):
    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.random.truncated_normal(self._key(), shape, dtype) * self.stddev + self.mean


class RandomUniform(_Random):
    def __init__(self, minval: float = -0.05, maxval: float = 0.05, seed: Any = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.random.uniform(self._key(), shape, dtype) * (self.maxval - self.minval) + self.minval


class Orthogonal(_Random):
    def __init__(self, gain: float = 1.0, seed: Any = None) -> None:
        self.gain, self.seed = gain, seed

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return initializers.orthogonal(self._key(), shape, dtype) * self.gain


class VarianceScaling(_Random):
    _DISTRIBUTIONS = ("uniform", "truncated_normal", "untruncated_normal")

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: Any = None,
        input_axes: Any = None,
        output_axes: Any = None,
    ) -> None:
        mode, distribution = mode.lower(), distribution.lower()
        distribution = "truncated_normal" if distribution == "normal" else distribution
        if scale <= 0:
            raise ValueError(f"`scale` must be positive, not {scale}.")
        if mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(f"`mode` must be 'fan_in', 'fan_out' or 'fan_avg', not {mode!r}.")
        if distribution not in self._DISTRIBUTIONS:
            raise ValueError(f"`distribution` must be one of {self._DISTRIBUTIONS}, not {distribution!r}.")
        self.scale, self.mode, self.distribution, self.seed = scale, mode, distribution, seed
        self.input_axes, self.output_axes = input_axes, output_axes

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        variance = self.scale / max(self._fan(shape), 1)
        if self.distribution == "truncated_normal" and not differences.TRUNCATION_IS_MADE_UP_FOR(self._dialect):
            variance *= initializers.TRUNCATED_DEVIATION**2
        distribution = self.distribution.removeprefix("untruncated_")
        return initializers.with_variance(self._key(), shape, dtype, variance, distribution)

    def _fan(self, shape: Dims) -> float:
        if len(shape) not in (0, 2, 3, 4, 5) and differences.FANS_OF_OTHER_RANKS_ARE_ROOTS(self._dialect):
            return math.sqrt(math.prod(shape))
        inputs, outputs = initializers.fans(shape, self.input_axes, self.output_axes)
        return {"fan_in": inputs, "fan_out": outputs, "fan_avg": (inputs + outputs) / 2}[self.mode]

    def get_config(self) -> dict[str, Any]:
        """Most releases of Keras do not take the axes."""
        return {key: x for key, x in super().get_config().items() if x is not None or not key.endswith("_axes")}


class _Preset(VarianceScaling):
    _choice: tuple[float, str, str]

    def __init__(self, seed: Any = None, input_axes: Any = None, output_axes: Any = None) -> None:
        super().__init__(*self._choice, seed, input_axes, output_axes)


class GlorotUniform(_Preset):
    _choice = 1.0, "fan_avg", "uniform"


class GlorotNormal(_Preset):
    _choice = 1.0, "fan_avg", "truncated_normal"


class HeUniform(_Preset):
    _choice = 2.0, "fan_in", "uniform"


class HeNormal(_Preset):
    _choice = 2.0, "fan_in", "truncated_normal"


class LecunUniform(_Preset):
    _choice = 1.0, "fan_in", "uniform"


class LecunNormal(_Preset):
    _choice = 1.0, "fan_in", "truncated_normal"


zeros = zero = Zeros
ones = one = Ones
constant = Constant
identity = IdentityInitializer = Identity
random_normal = normal = RandomNormal
truncated_normal = TruncatedNormal
random_uniform = uniform = RandomUniform
orthogonal = OrthogonalInitializer = Orthogonal
variance_scaling = VarianceScaling
glorot_uniform = GlorotUniform
glorot_normal = GlorotNormal
he_uniform = HeUniform
he_normal = HeNormal
lecun_uniform = LecunUniform
lecun_normal = LecunNormal


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "initializers")


def get(identifier: Any) -> Any:
    """An initializer, for a name, a config, a class or itself. None stays None."""
    return serialization.identify(identifier, "initializers")
