"""What a solver's settings mean for one update: the rate, the clipping, the decay and the rule."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.caffe.blob import Blob, Buffer
from levada.caffe.passes import Finish
from levada.caffe.wiring import Weight
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.formats.caffe.errors import DefinitionError
from levada.nn import schedules, updates

# Each takes the settings, the iteration and how many of `stepvalue` have passed, and gives a factor of `base_lr`.
_POLICIES: dict[str, Callable[[Any, Tensor, Tensor], Any]] = {
    "fixed": lambda p, step, passed: 1.0,
    "step": lambda p, step, passed: schedules.exponential(step, 1.0, p.stepsize, p.gamma, True),
    "exp": lambda p, step, passed: schedules.exponential(step, 1.0, 1, p.gamma, False),
    "inv": lambda p, step, passed: schedules.inverse_time(step, 1.0, 1, p.gamma, power=p.power),
    "multistep": lambda p, step, passed: schedules.exponential(passed, 1.0, 1, p.gamma, False),
    "poly": lambda p, step, passed: schedules.polynomial(step, 1.0, p.max_iter, 0, p.power, False),
    "sigmoid": lambda p, step, passed: schedules.logistic(step, 1.0, p.stepsize, p.gamma),
}


class _Method(NamedTuple):
    rule: Callable[[Any], updates.Rule]
    states: int = 1
    sign: int = 1
    """Caffe's history is this times the rule's state."""
    has_momentum: bool = True


_METHODS = {
    "SGD": _Method(lambda p: updates.Momentum(p.momentum), sign=-1),
    "Nesterov": _Method(lambda p: updates.Momentum(p.momentum, nesterov=True), sign=-1),
    "AdaGrad": _Method(lambda p: updates.Adagrad(p.delta, epsilon_outside=True), has_momentum=False),
    "RMSProp": _Method(lambda p: updates.RMSprop(p.rms_decay, p.delta, epsilon_outside=True), has_momentum=False),
    "AdaDelta": _Method(lambda p: updates.Adadelta(p.momentum, p.delta), states=2),
    "Adam": _Method(lambda p: updates.Adam(p.momentum, p.momentum2, p.delta), states=2),
}

_DECAYS: dict[str, Callable[[Tensor], Tensor]] = {"L2": lambda weight: weight, "L1": ops.sign}

_compiled_settings = operator.attrgetter(
    *"lr_policy gamma power stepsize max_iter iter_size clip_gradients weight_decay regularization_type".split(),
    *"momentum momentum2 delta rms_decay".split(),
)


def check(param: Any) -> None:
    for field, known in ("type", _METHODS), ("lr_policy", _POLICIES), ("regularization_type", _DECAYS):
        if (name := getattr(param, field)) not in known:
            raise DefinitionError(f'The solver\'s {field} is "{name}", but must be one of {", ".join(known)}.')
    if param.momentum and not _METHODS[param.type].has_momentum:
        raise DefinitionError(f"The solver has a momentum, which {param.type} cannot use.")
    divisor = {"step": ["stepsize"], "poly": ["max_iter"]}.get(param.lr_policy, [])
    for field in "iter_size", "average_loss", *divisor:
        if getattr(param, field) < 1:
            raise DefinitionError(f"The solver's {field} must be at least 1.")


def rate(param: Any, clock: Tensor) -> Tensor:
    """`clock` is what changes between steps: the iteration, how many of `stepvalue` have passed, and `base_lr`."""
    return ops.cast(clock[2] * _POLICIES[param.lr_policy](param, clock[0], clock[1]), "float32")


class Updater:
    """The history of a net's weights, and how it and they change in a step."""

    def __init__(self, param: Any, weights: Sequence[Weight], combine: Callable[[Any], Any]) -> None:
        """`combine` gives, for this solver's gradients, those of all that train together."""
        self._combine = combine
        self._param, self._weights, self._method = param, weights, _METHODS[param.type]
        self._states = [Buffer(weight.blob.shape) for _ in range(self._method.states) for weight in weights]
        self._updates: dict[tuple[Any, ...], Finish] = {}

    def finish(self, shows: bool) -> Finish:
        """`update`, as the same object for as long as the settings that are compiled into it stay the same."""
        key = (shows, *_compiled_settings(self._param))
        if key not in self._updates:
            check(self._param)
            self._updates[key] = functools.partial(self.update, shows=shows)
        return self._updates[key]

    def history(self) -> list[np.ndarray]:
        return [self._method.sign * state.array() for state in self._states]

    def check_history(self, history: Sequence[np.ndarray], source: object) -> None:
        if len(history) != len(self._states):
            raise ShapeError(
                f"{source} has {len(history)} arrays of history, but {self._param.type} on this net has "
                f"{len(self._states)}.",
                remedy="To go on with another net or solver, start from the weights rather than from the state.",
            )
        for weight, array in zip([*self._weights] * self._method.states, history, strict=True):
            if array.size != weight.blob.count:
                with weight.owner.blamed():
                    raise ShapeError(f"a weight has the shape {weight.blob.shape}, but {array.shape} in {source}.")

    def set_history(self, history: Sequence[np.ndarray]) -> None:
        for state, array in zip(self._states, history, strict=True):
            state.put(self._method.sign * array.reshape(state.shape))

    def update(self, gradients: Mapping[Blob, Tensor], clock: Tensor, shows: bool) -> None:
        """If it `shows`, each weight's diff becomes what was subtracted from it, as in Caffe."""
        param, gradients = self._param, self._combine(gradients)
        if param.clip_gradients >= 0 and gradients:
            clipped = updates.clip_by_global_norm(list(gradients.values()), param.clip_gradients)
            gradients = dict(zip(gradients, clipped, strict=True))
        rule, base_rate = self._method.rule(param), rate(param, clock)
        for number, weight in enumerate(self._weights):
            blob, spec = weight.blob, weight.spec
            change = zeros = ops.zeros(blob.shape)
            if spec.lr_mult:
                with weight.owner.blamed():
                    value, states = blob._data.tensor(), self._states[number :: len(self._weights)]
                    gradient = gradients.get(blob, zeros) / param.iter_size
                    if decay := param.weight_decay * spec.decay_mult:
                        gradient += decay * _DECAYS[param.regularization_type](value)
                    before = [state.tensor() for state in states]
                    change, after = rule(zeros, gradient, before, base_rate * spec.lr_mult, clock[0] + 1)
                    for buffer, following in zip([blob._data, *states], [value + change, *after], strict=True):
                        buffer.variable.assign(following)
            if shows:
                blob._diff.variable.assign(-change)
