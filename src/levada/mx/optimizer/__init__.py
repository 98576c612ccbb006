"""MXNet's optimizers: its names and defaults for the engine's rules, and where it applies weight decay."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx.base import as_list
from levada.mx.optimizer._base import (
    Compiled as Compiled,
    Optimizer as Optimizer,
    Updater as Updater,
    create as create,
    get_updater as get_updater,
    register as register,
)
from levada.nn import updates
from levada.nn.updates import Rule, Update


class _Decoupled(Compiled):
    """The decay shrinks the weight itself, and the rule never sees it."""

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        moved, following = self._rule(given)(weight, self._clipped(gradient, given), state, given.lr, given.t)
        return moved - given.lr * given.wd * weight, following


@register
class SGD(Compiled):
    _tunable: tuple[str, ...] = ("momentum",)
    _master_order = -1

    def __init__(self, momentum: float = 0.0, lazy_update: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.momentum, self.lazy_update = momentum, lazy_update

    def create_state(self, index: Any, weight: Any) -> Any:
        """Whether there is momentum at all is settled at the first step."""
        self._slots = int(bool(self.momentum))
        return super().create_state(index, weight)

    def _rule(self, given: Any) -> Rule:
        return updates.Momentum(given.momentum, isinstance(self, NAG)) if self._slots else updates.Descent()


@register
class NAG(SGD):
    def __init__(self, momentum: float = 0.0, **kwargs: Any) -> None:
        super().__init__(momentum, False, **kwargs)

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        """The decay that MXNet keeps in the velocity is that of the weight after the step."""
        moved, velocities = super()._step(weight, gradient, state, given)
        return moved, [velocity - given.lr * given.wd * (moved - weight) for velocity in velocities]


@register
class LARS(SGD):
    """A weight's rate goes by its norm over its gradient's. A Module's biases and scales keep theirs."""

    _tunable, _decaying = ("momentum", "eta", "eps"), ("_weight",)

    def __init__(
        self,
        momentum: float = 0.0,
        lazy_update: bool = True,
        eta: float = 0.001,
        eps: float = 0,
        momentum_correction: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(momentum, lazy_update, **kwargs)
        self.eta, self.eps, self.momentum_correction = eta, eps, momentum_correction
        self._last_rates: dict[Any, float] = {}

    def _numbers(self, index: Any, rate: float) -> dict[str, float]:
        last, self._last_rates[index] = self._last_rates.get(index), rate
        momentum = self.momentum * (rate / last if last and self.momentum_correction else 1)
        adapts = not self.idx2name.get(index, "").endswith(("gamma", "beta", "bias"))
        return super()._numbers(index, rate) | {"adapts": adapts, "momentum": momentum}

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        size, length = ops.norm(weight), ops.norm(gradient)
        trust = given.eta * size / (length + given.wd * size + given.eps)
        given.lr *= ops.where((given.adapts > 0) & (size > 0) & (length > 0), trust, 1)
        return super()._step(weight, gradient, state, given)


@register
class SGLD(Compiled):
    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        moved = updates.Descent()(weight, self._clipped(gradient, given) + given.wd * weight, (), given.lr / 2, 0)[
            0
        ]
        return moved + ops.sqrt(given.lr) * ops.random.normal(ops.random.next_key(), weight.dims, weight.dtype), ()


@register
class DCASGD(Compiled):
    _tunable = ("momentum", "lamda")

    def __init__(self, momentum: float = 0.0, lamda: float = 0.04, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.momentum, self.lamda = momentum, lamda

    def create_state(self, index: Any, weight: Any) -> Any:
        return weight * 0, weight.copy()

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        gradient = self._clipped(gradient, given)
        compensated = gradient + given.wd * weight + given.lamda * gradient * gradient * (weight - state[1])
        moved, velocity = updates.Momentum(given.momentum)(weight, compensated, state[:1], given.lr, given.t)
        return moved, [*velocity, weight]


@register
class Signum(Compiled):
    _tunable = ("momentum", "wd_lh")

    def __init__(
        self, learning_rate: float = 0.01, momentum: float = 0.9, wd_lh: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.momentum, self.wd_lh, self._slots = momentum, wd_lh, int(bool(momentum))

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        if not state:
            return updates.Descent()(weight, ops.sign(gradient) + given.wd * weight, (), given.lr, 0)
        rule, gradient = updates.Lion(given.momentum, given.momentum), self._clipped(gradient, given)
        return rule(weight * (1 - given.lr * given.wd_lh), gradient + given.wd * weight, state, given.lr, 0)


class _Moments(Compiled):
    _slots = 2
    _tunable: tuple[str, ...] = ("beta1", "beta2", "epsilon")
    _decays_before_clipping = True

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.beta1, self.beta2, self.epsilon = beta1, beta2, epsilon


@register
class Adam(_Moments):
    def __init__(self, *args: Any, lazy_update: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lazy_update = lazy_update

    def _rule(self, given: Any) -> Rule:
        return updates.Adam(given.beta1, given.beta2, given.epsilon)


@register
class Adamax(_Moments):
    def __init__(
        self, learning_rate: float = 0.002, beta1: float = 0.9, beta2: float = 0.999, **kwargs: Any
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, float(np.finfo("f4").tiny), **kwargs)

    def _rule(self, given: Any) -> Rule:
        return updates.Adamax(given.beta1, given.beta2, given.epsilon)


@register
class Nadam(_Moments):
    _tunable = (*_Moments._tunable, "schedule_decay", "m_schedule")

    def __init__(self, *args: Any, schedule_decay: float = 0.004, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.schedule_decay, self.m_schedule = schedule_decay, 1.0

    def _numbers(self, index: Any, rate: float) -> dict[str, float]:
        """MXNet has one product for all weights, and each weight's update advances it."""
        step = Tensor.of(np.array(self._index_update_count[index], np.float64))
        self.m_schedule *= float(self._rule(self).momentum_at(step))
        return super()._numbers(index, rate)

    def _rule(self, given: Any) -> updates.Nadam:
        return updates.Nadam(given.beta1, given.beta2, given.epsilon, given.m_schedule, given.schedule_decay)


@register
class FTML(_Moments):
    _slots = 3

    def __init__(self, beta1: float = 0.6, beta2: float = 0.999, epsilon: float = 1e-8, **kwargs: Any) -> None:
        super().__init__(kwargs.pop("learning_rate", None), beta1, beta2, epsilon, **kwargs)

    def _rule(self, given: Any) -> Rule:
        return updates.Ftml(given.beta1, given.beta2, given.epsilon)


@register
class LAMB(_Moments):
    _fixed = ("lower_bound", "upper_bound", "bias_correction")

    def __init__(
        self,
        learning_rate: float = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-6,
        lower_bound: float | None = None,
        upper_bound: float | None = None,
        bias_correction: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, beta1, beta2, epsilon, **kwargs)
        self.lower_bound, self.upper_bound, self.bias_correction = lower_bound, upper_bound, bias_correction

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        bounds = self.lower_bound or 0.0, self.upper_bound or np.inf
        rule = updates.Lamb(given.beta1, given.beta2, given.epsilon, given.wd, bounds)
        return rule(
            weight, self._clipped(gradient, given), state, given.lr, given.t if self.bias_correction else np.inf
        )


@register
class AdaGrad(_Decoupled):
    _slots, _tunable, lazy_update = 1, ("float_stable_eps",), True

    def __init__(self, eps: float = 1e-7, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.float_stable_eps = eps

    def _rule(self, given: Any) -> Rule:
        return updates.Adagrad(given.float_stable_eps)


@register
class AdaDelta(_Decoupled):
    _slots, _tunable = 2, ("rho", "epsilon")

    def __init__(self, rho: float = 0.9, epsilon: float = 1e-5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rho, self.epsilon = rho, epsilon

    def _numbers(self, index: Any, rate: float) -> dict[str, float]:
        """MXNet's has no learning rate."""
        return super()._numbers(index, rate) | {"lr": 1.0}

    def _rule(self, given: Any) -> Rule:
        return updates.Adadelta(given.rho, given.epsilon)


@register
class RMSProp(Compiled):
    _tunable, _fixed = ("gamma1", "gamma2", "epsilon"), ("clip_weights",)
    _decays_before_clipping = True

    def __init__(
        self,
        learning_rate: float = 0.001,
        gamma1: float = 0.9,
        gamma2: float = 0.9,
        epsilon: float = 1e-8,
        centered: bool = False,
        clip_weights: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.gamma1, self.gamma2, self.epsilon, self.clip_weights = gamma1, gamma2, epsilon, clip_weights
        self.centered, self._slots = centered, 3 if centered else 1

    def create_state(self, index: Any, weight: Any) -> Any:
        return tuple(as_list(super().create_state(index, weight)))

    def _rule(self, given: Any) -> Rule:
        return updates.RMSprop(given.gamma1, given.epsilon, given.gamma2 if self.centered else None, self.centered)

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        moved, following = super()._step(weight, gradient, state, given)
        return ops.clip(moved, -self.clip_weights, self.clip_weights) if self.clip_weights else moved, following


@register
class Ftrl(Compiled):
    _slots, _tunable = 2, ("lamda1", "beta")

    def __init__(self, lamda1: float = 0.01, learning_rate: float = 0.1, beta: float = 1, **kwargs: Any) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.lamda1, self.beta = lamda1, beta

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        rule = updates.Ftrl(-0.5, given.lamda1, given.wd / 2, 0, given.beta)
        return rule(weight, self._clipped(gradient, given), state, given.lr, given.t)
