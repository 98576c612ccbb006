"""Learning rates that depend on the optimizer's step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.keras.engine import serialization
from levada.keras.engine.serialization import Configurable, serialize as serialize
from levada.keras.engine.settings import settings
from levada.nn import schedules


class LearningRateSchedule(Configurable):
    """A subclass defines `__call__(step)`."""

    def __call__(self, step: Any) -> Tensor:
        return self._at(ops.cast(step, settings.floatx))

    def _at(self, step: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no `__call__` method.")


class _Formula(LearningRateSchedule):
    """A dataclass, whose fields are its config."""

    def _constructor_arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # type: ignore[attr-defined]

    def __post_init__(self) -> None:
        for name in ("decay_steps", "first_decay_steps"):
            if getattr(self, name, 1) <= 0:
                raise ValueError(f"`{name}` must be positive, not {getattr(self, name)}.")


@dataclass(eq=False)
class _Decay(_Formula):
    initial_learning_rate: Any
    decay_steps: Any
    decay_rate: Any
    staircase: bool = False
    name: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.name = self.name or type(self).__name__

    def _by(self, formula: Callable[..., Tensor], step: Tensor) -> Tensor:
        return formula(step, self.initial_learning_rate, self.decay_steps, self.decay_rate, self.staircase)


class ExponentialDecay(_Decay):
    """A rate that is multiplied by `decay_rate` over every `decay_steps` steps."""

    def _at(self, step: Tensor) -> Tensor:
        return self._by(schedules.exponential, step)


class InverseTimeDecay(_Decay):
    def _at(self, step: Tensor) -> Tensor:
        return self._by(schedules.inverse_time, step)


@dataclass(eq=False)
class PiecewiseConstantDecay(_Formula):
    boundaries: Sequence[Any]
    values: Sequence[Any]
    name: str | None = "PiecewiseConstant"

    def __post_init__(self) -> None:
        if len(self.values) != len(self.boundaries) + 1:
            raise ValueError(f"{len(self.boundaries)} boundaries need one value more, not {len(self.values)}.")

    def _at(self, step: Tensor) -> Tensor:
        return schedules.piecewise(step, self.boundaries, self.values)


@dataclass(eq=False)
class PolynomialDecay(_Formula):
    initial_learning_rate: Any
    decay_steps: Any
    end_learning_rate: Any = 0.0001
    power: Any = 1.0
    cycle: bool = False
    name: str | None = "PolynomialDecay"

    def _at(self, step: Tensor) -> Tensor:
        start, end = self.initial_learning_rate, self.end_learning_rate
        return schedules.polynomial(step, start, self.decay_steps, end, self.power, self.cycle)


@dataclass(eq=False)
class CosineDecay(_Formula):
    initial_learning_rate: Any
    decay_steps: Any
    alpha: Any = 0.0
    name: str | None = "CosineDecay"
    warmup_target: Any = None
    warmup_steps: Any = 0

    def _at(self, step: Tensor) -> Tensor:
        start, peak, warmup = self.initial_learning_rate, self.warmup_target, self.warmup_steps
        if peak is None:
            return schedules.cosine(step / self.decay_steps, start, self.alpha)
        falling = schedules.cosine((step - warmup) / self.decay_steps, peak, self.alpha)
        return ops.where(step < warmup, start + (peak - start) * ops.divide_no_nan(step, warmup), falling)


@dataclass(eq=False)
class CosineDecayRestarts(_Formula):
    initial_learning_rate: Any
    first_decay_steps: Any
    t_mul: float = 2.0
    m_mul: Any = 1.0
    alpha: Any = 0.0
    name: str | None = "SGDRDecay"

    def _at(self, step: Tensor) -> Tensor:
        start, length = self.initial_learning_rate, self.first_decay_steps
        return schedules.cosine_restarts(step, start, length, self.t_mul, self.m_mul, self.alpha)


def deserialize(config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
    return serialization.deserialize(config, custom_objects, "optimizers.schedules")
