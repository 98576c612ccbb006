"""Projections that an optimizer applies to a weight after each update."""

from collections.abc import Mapping
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.engine import serialization
from levada.keras.engine.serialization import Configurable, serialize as serialize
from levada.keras.engine.settings import settings


class Constraint(Configurable):
    """A subclass defines `__call__(w)`, which returns the weight's new value."""

    def __call__(self, w: Any) -> Tensor:
        return convert(w)


class NonNeg(Constraint):
    def __call__(self, w: Any) -> Tensor:
        return ops.relu(w)


class MinMaxNorm(Constraint):
    def __init__(self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def __call__(self, w: Any) -> Tensor:
        w = convert(w)
        norms = ops.sqrt(ops.reduce_sum(w * w, self.axis, keepdims=True))
        desired = self.rate * ops.clip(norms, self.min_value, self.max_value) + (1 - self.rate) * norms
        return w * (desired / (settings.epsilon + norms))


class MaxNorm(MinMaxNorm):
    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        super().__init__(0.0, max_value, axis=axis)


class UnitNorm(MinMaxNorm):
    def __init__(self, axis: Any = 0) -> None:
        super().__init__(1.0, 1.0, axis=axis)


non_neg = nonneg = NonNeg
min_max_norm = MinMaxNorm
max_norm = maxnorm = MaxNorm
unit_norm = unitnorm = UnitNorm


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "constraints")


def get(identifier: Any) -> Any:
    """A constraint, for a name, a config, a class or itself. None stays None."""
    return serialization.identify(identifier, "constraints")
