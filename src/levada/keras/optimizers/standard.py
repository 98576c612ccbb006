"""The standard optimizers. Each names its state, in Keras's order, and chooses a rule of `levada.nn.updates`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from levada import ops
from levada.core.tensor import Operand, Tensor
from levada.keras import initializers
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.engine.weights import Variable
from levada.keras.optimizers.base import Optimizer
from levada.nn import updates

_TUNABLE = ("beta_1", "beta_2", "decay", "momentum", "rho")
"""The settings that a legacy optimizer keeps in variables, so that a callback can change them as it trains."""


class _ByRule(Optimizer):
    _untracked = (*Optimizer._untracked, *_TUNABLE)

    def __setattr__(self, name: str, value: Any) -> None:
        is_tunable = name in _TUNABLE and not isinstance(value, Operand)
        if is_tunable and isinstance(held := vars(self).get(name), Variable):
            held.assign(value)
        elif is_tunable and differences.LEGACY_OPTIMIZERS.value_in(self._dialect):
            super().__setattr__(name, Variable(float(value), dtype=settings.floatx, trainable=False, name=name))
        else:
            super().__setattr__(name, value)

    def _slot_groups(self) -> list[str]:
        """The names of the rule's state. Those in one group are made together, for one weight after another."""
        raise NotImplementedError

    def _rule(self) -> updates.Rule:
        raise NotImplementedError

    def _can_be_lazy(self) -> bool:
        """Whether TensorFlow's sparse kernel skips the rows without a gradient, which the rule would change."""
        return False

    def _tells_rows_apart(self) -> bool:
        return self._is_lazy() or self._squares_apart() or super()._tells_rows_apart()

    def _is_lazy(self) -> bool:
        return self._can_be_lazy() and differences.SPARSE_UPDATES_ARE_LAZY(self._dialect)

    def _squares_apart(self) -> bool:
        return not isinstance(self, SGD | Lion) and differences.REPEATED_ROWS_ARE_SQUARED_APART(self._dialect)

    def _moved(self, rule: updates.Rule, weight: Tensor, gradient: Any, *rest: Any) -> updates.Update:
        if isinstance(gradient, ops.Rows) and self._is_lazy():
            return self._moved_lazily(rule, weight, gradient, *rest)
        if isinstance(gradient, ops.Rows) and self._squares_apart():
            gradient = updates.SeparateRows(
                ops.cast(gradient.values, weight.dtype), gradient.indices, gradient.length
            )
        return rule(weight, gradient, *rest)

    _moved_lazily = staticmethod(updates.on_rows)

    def _create_slots(self, weights: Sequence[Any]) -> None:
        start = initializers.Constant(getattr(self, "initial_accumulator_value", 0))
        for group in self._slot_groups():
            for weight in weights:
                for name in group.split():
                    self.add_slot(weight, name, start if name == "accumulator" else "zeros")

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        slots = [self.get_slot(variable, name) for name in " ".join(self._slot_groups()).split()]
        state, rule = [slot.as_tensor() for slot in slots], self._rule()
        held = {name: ops.cast(x, variable.dtype) for name, x in vars(rule).items() if isinstance(x, Operand)}
        rule = replace(rule, **held)  # type: ignore[type-var]
        step = self.iterations + 1
        weight, following = self._moved(rule, variable.as_tensor(), gradient, state, learning_rate, step)
        for target, value in zip([variable, *slots], [weight, *following], strict=True):
            target.assign(value)


def _is_used(momentum: Any) -> bool:
    if isinstance(momentum, Operand):
        return True
    if not 0 <= momentum <= 1:
        raise ValueError(f"`momentum` must be between 0 and 1, not {momentum}.")
    return momentum > 0


def _epsilon(value: float | None) -> float:
    return settings.epsilon if value is None else value


class SGD(_ByRule):
    """Gradient descent, with optional momentum."""

    def __init__(
        self, learning_rate: Any = 0.01, momentum: Any = 0.0, nesterov: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.momentum, self.nesterov = momentum, nesterov
        self._has_momentum = _is_used(momentum) or differences.SGD_ALWAYS_HAS_MOMENTUM.value_in(self._dialect)

    def _can_be_lazy(self) -> bool:
        return self._has_momentum

    def _slot_groups(self) -> list[str]:
        return ["momentum"] * self._has_momentum

    def _rule(self) -> updates.Rule:
        return updates.Momentum(self.momentum, self.nesterov) if self._has_momentum else updates.Descent()


class _WithMoments(_ByRule):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: float | None = 1e-7,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.beta_1, self.beta_2, self.epsilon = beta_1, beta_2, _epsilon(epsilon)

    def _slot_groups(self) -> list[str]:
        return ["momentum velocity"]


class Adam(_WithMoments):
    """Steps by a running mean of the gradient, over the root of a running mean of its square."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: float | None = 1e-7,
        amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, beta_1, beta_2, epsilon, **kwargs)
        self.amsgrad = amsgrad

    def _slot_groups(self) -> list[str]:
        return super()._slot_groups() + ["velocity_hat"] * self.amsgrad

    def _rule(self) -> updates.Rule:
        return updates.Adam(self.beta_1, self.beta_2, self.epsilon)


class AdamW(Adam):
    """Adam, with weight decay that is applied apart from the gradient."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        weight_decay: Any = 0.004,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: float | None = 1e-7,
        amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"beta_1": beta_1, "beta_2": beta_2, "epsilon": epsilon, "amsgrad": amsgrad}
        super().__init__(learning_rate, weight_decay=weight_decay, **kwargs)


class Adamax(_WithMoments):
    def _can_be_lazy(self) -> bool:
        return True

    def _slot_groups(self) -> list[str]:
        return ["momentum norm"]

    def _rule(self) -> updates.Rule:
        return updates.Adamax(self.beta_1, self.beta_2, self.epsilon)


class Lamb(_WithMoments):
    def _rule(self) -> updates.Rule:
        return updates.Lamb(self.beta_1, self.beta_2, self.epsilon)


class Nadam(_WithMoments):
    """Adam with Nesterov's momentum. `schedule_decay` is how fast that rises to `beta_1`."""

    schedule_decay: float = 1.0

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: float | None = 1e-7,
        **kwargs: Any,
    ) -> None:
        if differences.LEGACY_OPTIMIZERS.value_in(
            self._dialect
        ):  # Its `decay` is `schedule_decay` by another name.
            kwargs.pop("decay", None)
        pace = kwargs.pop("schedule_decay", None)
        super().__init__(learning_rate, beta_1, beta_2, epsilon, **kwargs)
        self.schedule_decay = differences.NADAM_SCHEDULE_DECAY(self._dialect) if pace is None else pace

    def _can_be_lazy(self) -> bool:
        return True

    @staticmethod
    def _moved_lazily(rule: updates.Rule, weight: Tensor, gradient: ops.Rows, *rest: Any) -> updates.Update:
        """The moments of all rows decay, but only those with a gradient move."""
        moved, following = rule(weight, gradient, *rest)
        return ops.scatter(weight, gradient.indices, ops.gather(moved, gradient.indices)), following

    def _create_slots(self, weights: Sequence[Any]) -> None:
        super()._create_slots(weights)
        if not self.built:
            self._u_product = self.add_variable((), "ones", name="momentum_product")

    def _rule(self) -> updates.Nadam:
        return updates.Nadam(self.beta_1, self.beta_2, self.epsilon, self._u_product, self.schedule_decay)

    def _descend(self, gradients: Sequence[Any], weights: Sequence[Any]) -> None:
        step = ops.cast(self.iterations + 1, self._u_product.dtype)
        self._u_product.assign(self._u_product * self._rule().momentum_at(step))
        super()._descend(gradients, weights)


class Lion(_ByRule):
    def __init__(self, learning_rate: Any = 0.001, beta_1: Any = 0.9, beta_2: Any = 0.99, **kwargs: Any) -> None:
        super().__init__(learning_rate, **kwargs)
        self.beta_1, self.beta_2 = beta_1, beta_2
        if isinstance(beta_1, int | float) and not 0 < beta_1 <= 1:
            raise ValueError(f"`beta_1` must be above 0 and at most 1, not {beta_1}.")

    def _slot_groups(self) -> list[str]:
        return ["momentum"]

    def _rule(self) -> updates.Rule:
        return updates.Lion(self.beta_1, self.beta_2)


class RMSprop(_ByRule):
    """Divides the gradient by the root of a running mean of its square."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: float | None = 1e-7,
        centered: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.rho, self.momentum, self.epsilon, self.centered = rho, momentum, _epsilon(epsilon), centered
        self._has_momentum = _is_used(momentum)

    def _slot_groups(self) -> list[str]:
        return ["velocity"] + ["momentum"] * self._has_momentum + ["average_gradient"] * self.centered

    def _rule(self) -> updates.Rule:
        if self._has_momentum:
            return updates.RMSprop(self.rho, self.epsilon, self.momentum, self.centered)
        is_outside = differences.EPSILON_IS_OUTSIDE_THE_ROOT(self._dialect)
        return updates.RMSprop(self.rho, self.epsilon, None, self.centered, is_outside)

    def _can_be_lazy(self) -> bool:
        return self._has_momentum


class Adagrad(_ByRule):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float | None = 1e-7,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.initial_accumulator_value, self.epsilon = initial_accumulator_value, _epsilon(epsilon)

    def _slot_groups(self) -> list[str]:
        return ["accumulator"]

    def _rule(self) -> updates.Rule:
        return updates.Adagrad(self.epsilon, differences.EPSILON_IS_OUTSIDE_THE_ROOT(self._dialect))


class Adadelta(_ByRule):
    def __init__(
        self, learning_rate: Any = 0.001, rho: Any = 0.95, epsilon: float | None = 1e-7, **kwargs: Any
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.rho, self.epsilon = rho, _epsilon(epsilon)

    def _can_be_lazy(self) -> bool:
        return True

    def _slot_groups(self) -> list[str]:
        return ["accumulated_grad accumulated_delta_var"]

    def _rule(self) -> updates.Rule:
        return updates.Adadelta(self.rho, self.epsilon)


class Ftrl(_ByRule):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.learning_rate_power, self.initial_accumulator_value = learning_rate_power, initial_accumulator_value
        self.l1_regularization_strength = l1_regularization_strength
        self.l2_regularization_strength = l2_regularization_strength
        self.l2_shrinkage_regularization_strength, self.beta = l2_shrinkage_regularization_strength, beta
        strengths = l1_regularization_strength, l2_regularization_strength, l2_shrinkage_regularization_strength
        if min(initial_accumulator_value, -learning_rate_power, *strengths) < 0:
            raise ValueError(
                "Ftrl's `learning_rate_power` cannot be positive, nor a strength or the first accumulator negative."
            )

    def _can_be_lazy(self) -> bool:
        return True

    def _slot_groups(self) -> list[str]:
        return ["accumulator linear"]

    def _rule(self) -> updates.Rule:
        l1, l2 = self.l1_regularization_strength, self.l2_regularization_strength
        return updates.Ftrl(self.learning_rate_power, l1, l2, self.l2_shrinkage_regularization_strength, self.beta)


class Adafactor(_ByRule):
    """The rate is capped at 1 / sqrt(step) with or without `relative_step`, as it is in Keras."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_2_decay: float = -0.8,
        epsilon_1: float = 1e-30,
        epsilon_2: float = 0.001,
        clip_threshold: float = 1.0,
        relative_step: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, **kwargs)
        self.beta_2_decay, self.epsilon_1, self.epsilon_2 = beta_2_decay, epsilon_1, epsilon_2
        self.clip_threshold, self.relative_step = clip_threshold, relative_step

    def _slot_groups(self) -> list[str]:
        return ["rows columns velocity"]

    def _create_slots(self, weights: Sequence[Any]) -> None:
        for weight in weights:
            dims = weight.dims
            for name, shape in {"rows": dims[:-1], "columns": dims[:-2] + dims[-1:]}.items():
                slot = self.add_variable(shape if len(dims) > 1 else (), dtype=weight.dtype, name=name)
                self._slots.setdefault(name, {})[weight] = slot
            self.add_slot(weight, "velocity")

    def _rule(self) -> updates.Rule:
        return updates.Adafactor(self.beta_2_decay, self.epsilon_1, self.epsilon_2, self.clip_threshold)
