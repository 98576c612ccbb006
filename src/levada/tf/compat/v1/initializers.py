"""Starting values for variables. Each is called with a shape, and adds its ops to the graph."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from levada import ops, tf
from levada.core import dtypes, lazy
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.nn import initializers
from levada.tf._conventions import graph_op
from levada.tf.compat.v1 import _arrays
from levada.tf.compat.v1._shapes import TensorShape

if TYPE_CHECKING:
    from levada.tf.compat.v1 import _variables
    from levada.tf.compat.v1._variables import tables_initializer as tables_initializer

    global_variables = _variables.global_variables_initializer
    local_variables = _variables.local_variables_initializer
    variables = _variables.variables_initializer

lazy.attach(__name__, "tf.initializers")


class Initializer:
    dtype: Any

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Any:
        values = graph_op("Initializer")(
            lambda: self._values(tuple(TensorShape(shape).as_list()), dtype or self.dtype)
        )
        return values()

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no `__call__` method.")

    def get_config(self) -> dict[str, Any]:
        return vars(self) | {"dtype": dtypes.as_dtype(self.dtype).name}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Initializer":
        return cls(**config)


@dataclasses.dataclass(eq=False)
class zeros(Initializer):
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.zeros(shape, dtype)


class ones(zeros):
    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return ops.ones(shape, dtype)


@dataclasses.dataclass(eq=False)
class constant(Initializer):
    """Fills weights with a value."""

    value: Any = 0
    dtype: Any = dtypes.float32
    verify_shape: bool = False

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return _arrays.constant(np.asarray(self.value), dtype, shape, verify_shape=self.verify_shape)


@dataclasses.dataclass(eq=False)
class identity(Initializer):
    gain: float = 1.0
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        rows, columns = shape
        return ops.eye(rows, columns, dtype) * self.gain


@dataclasses.dataclass(eq=False)
class random_uniform(Initializer):
    minval: Any = 0
    maxval: Any = None
    seed: int | None = None
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return tf.random.uniform(shape, self.minval, self.maxval, dtype, self.seed)


@dataclasses.dataclass(eq=False)
class random_normal(Initializer):
    """Draws weights from a normal distribution."""

    mean: Any = 0.0
    stddev: Any = 1.0
    seed: int | None = None
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return tf.random.normal(shape, self.mean, self.stddev, dtype, self.seed)


class truncated_normal(random_normal):
    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return tf.random.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@dataclasses.dataclass(eq=False)
class orthogonal(Initializer):
    gain: float = 1.0
    seed: int | None = None
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        return initializers.orthogonal(ops.random.next_key(self.seed), shape, dtype) * self.gain


@dataclasses.dataclass(eq=False)
class uniform_unit_scaling(Initializer):
    factor: float = 1.0
    seed: int | None = None
    dtype: Any = dtypes.float32

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        variance = self.factor**2 / max(math.prod(shape[:-1]), 1)
        return initializers.with_variance(ops.random.next_key(self.seed), shape, dtype, variance, "uniform")


_DISTRIBUTIONS = {"normal": "truncated_normal", "untruncated_normal": "normal"} | {
    name: name for name in ("truncated_normal", "uniform")
}


@dataclasses.dataclass(eq=False)
class variance_scaling(Initializer):
    scale: float = 1.0
    mode: str = "fan_in"
    distribution: str = "truncated_normal"
    seed: int | None = None
    dtype: Any = dtypes.float32

    def __post_init__(self) -> None:
        if self.scale <= 0 or self.mode not in ("fan_in", "fan_out", "fan_avg"):
            raise ValueError(
                f"`scale` must be positive and `mode` 'fan_in', 'fan_out' or 'fan_avg', unlike {self}."
            )
        if self.distribution.lower() not in _DISTRIBUTIONS:
            raise ValueError(f"`distribution` must be one of {list(_DISTRIBUTIONS)}, not {self.distribution!r}.")

    def _values(self, shape: Dims, dtype: Any) -> Tensor:
        inputs, outputs = initializers.fans(shape)
        fan = {"fan_in": inputs, "fan_out": outputs, "fan_avg": (inputs + outputs) / 2}[self.mode]
        key, distribution = ops.random.next_key(self.seed), _DISTRIBUTIONS[self.distribution.lower()]
        return initializers.with_variance(key, shape, dtype, self.scale / max(fan, 1), distribution)


class _Preset(variance_scaling):
    """A subclass sets `scale`, `mode` and `distribution`."""

    def __init__(self, seed: int | None = None, dtype: Any = dtypes.float32) -> None:
        super().__init__(self.scale, self.mode, self.distribution, seed, dtype)

    def get_config(self) -> dict[str, Any]:
        return {key: value for key, value in super().get_config().items() if key in ("seed", "dtype")}


class glorot_uniform(_Preset):
    scale, mode, distribution = 1.0, "fan_avg", "uniform"


class glorot_normal(_Preset):
    scale, mode, distribution = 1.0, "fan_avg", "normal"


class he_uniform(_Preset):
    scale, mode, distribution = 2.0, "fan_in", "uniform"


class he_normal(_Preset):
    scale, mode, distribution = 2.0, "fan_in", "normal"


class lecun_uniform(_Preset):
    scale, mode, distribution = 1.0, "fan_in", "uniform"


class lecun_normal(_Preset):
    scale, mode, distribution = 1.0, "fan_in", "normal"
