"""The optimizers of `tf.train`: their settings, and their slots as checkpoints name them."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Operand
from levada.nn import updates
from levada.tf._conventions import active_graph
from levada.tf.compat.v1._state import changed
from levada.tf.compat.v1._variables import Variable
from levada.tf.compat.v1.train._optimizer import Optimizer, called


def _settings(*values: Any) -> list[Any]:
    return [convert(x) if isinstance(x, Operand) else x for x in map(called, values)]


def _positive(name: str, value: float) -> float:
    if value <= 0:
        raise ValueError(f"{name} must be positive, not {value}.")
    return value


class GradientDescentOptimizer(Optimizer):
    """Steps against the gradient, by the learning rate."""

    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate

    def _rule(self) -> updates.Rule:
        return updates.Descent()


class MomentumOptimizer(Optimizer):
    """Gradient descent with momentum."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate, self._momentum, self._use_nesterov = learning_rate, momentum, use_nesterov
        self._slots = {"momentum": 0}

    def _rule(self) -> updates.Rule:
        return updates.Accumulation(*_settings(self._momentum, self._use_nesterov))


class AdamOptimizer(Optimizer):
    """Steps by a running mean of the gradient, over the root of a running mean of its square."""

    _updates_rows = False

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate = self._lr = learning_rate
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon
        self._slots = {"m": 0, "v": 0}

    def _create_slots(self, weights: Sequence[Any]) -> None:
        if active_graph() not in self._made:
            betas = {"beta1_power": self._beta1, "beta2_power": self._beta2}
            self._made[active_graph()] = {x: Variable(called(at), False, name=x) for x, at in betas.items()}
        super()._create_slots(weights)

    def _get_beta_accumulators(self) -> tuple[Any, Any]:
        first, second = self._made[active_graph()].values()
        return first, second

    def _rule(self) -> updates.Rule:
        beta1, beta2, epsilon, *powers = _settings(
            self._beta1, self._beta2, self._epsilon, *self._get_beta_accumulators()
        )
        return updates.AdamByPowers(beta1, beta2, epsilon, (powers[0], powers[1]))

    def _finish(self) -> None:
        for power, beta in zip(self._get_beta_accumulators(), _settings(self._beta1, self._beta2), strict=True):
            changed(power, ops.multiply, beta)


class RMSPropOptimizer(Optimizer):
    """Divides the gradient by the root of a running mean of its square."""

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate, self._choices = learning_rate, (decay, epsilon, momentum, centered)
        self._slots = {"rms": 1, **({"mg": 0} if centered else {}), "momentum": 0}

    def _state(self, weight: Any) -> list[Any]:
        square, *mean, velocity = super()._state(weight)
        return [square, velocity, *mean]

    def _rule(self) -> updates.Rule:
        return updates.RMSprop(*_settings(*self._choices))


class AdagradOptimizer(Optimizer):
    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._slots = {"accumulator": _positive("initial_accumulator_value", initial_accumulator_value)}

    def _rule(self) -> updates.Rule:
        return updates.Adagrad(0)


class AdadeltaOptimizer(Optimizer):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate, self._choices = learning_rate, (rho, epsilon)
        self._slots = {"accum": 0, "accum_update": 0}

    def _rule(self) -> updates.Rule:
        return updates.Adadelta(*_settings(*self._choices))


class FtrlOptimizer(Optimizer):
    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
    ) -> None:
        super().__init__(use_locking, name)
        strengths = l1_regularization_strength, l2_regularization_strength, l2_shrinkage_regularization_strength
        if min(*strengths, initial_accumulator_value, -learning_rate_power) < 0:
            raise ValueError("The strengths and the initial value must not be negative, nor the power positive.")
        self._learning_rate, self._choices = learning_rate, (learning_rate_power, *strengths, 0)
        self._slots = {"accum": initial_accumulator_value, "linear": 0}
        self._slot_names = {"accum": accum_name, "linear": linear_name}

    def _rule(self) -> updates.Rule:
        return updates.Ftrl(*self._choices)


class ProximalGradientDescentOptimizer(Optimizer):
    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate, self._choices = learning_rate, (l1_regularization_strength, l2_regularization_strength)

    def _rule(self) -> updates.Rule:
        return updates.Proximal(*_settings(*self._choices))


class ProximalAdagradOptimizer(ProximalGradientDescentOptimizer):
    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        super().__init__(learning_rate, l1_regularization_strength, l2_regularization_strength, use_locking, name)
        self._slots = {"accumulator": _positive("initial_accumulator_value", initial_accumulator_value)}
