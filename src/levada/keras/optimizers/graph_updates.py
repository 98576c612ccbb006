"""`get_updates`, by which Keras 2's optimizers describe a step, and which its users' own optimizers define."""

from collections.abc import Sequence
from typing import Any

from levada import keras, ops
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly, using
from levada.core.rewriting import replay, trace
from levada.core.tensor import Operand, Tensor
from levada.keras.engine.settings import call_state
from levada.keras.engine.stateless import call_with_values
from levada.keras.optimizers.clipping import clipped


class StepCount(Operand):
    """The count of steps so far. `get_updates` adds one first and reads it later, and means the value before."""

    def __init__(self, counter: Any) -> None:
        self._before, self.type = counter.as_tensor(), counter.type
        self.assign, self.assign_add = counter.assign, counter.assign_add

    def as_tensor(self) -> Tensor:
        return self._before


def gradients_of(optimizer: Any, loss: Any, params: Sequence[Any]) -> list[Any]:
    given = optimizer._given_gradients
    gradients = keras.backend.gradients(loss, params) if given is None else [given.get(x) for x in params]
    if missing := [x.name for x, gradient in zip(params, gradients, strict=True) if gradient is None]:
        raise ValueError(f"The loss has no gradient for {missing}.")
    return list(clipped(optimizer, gradients))


def updates_of(optimizer: Any, loss: Any, params: Sequence[Any]) -> list[Any]:
    """One step of a built-in optimizer, as pairs of a variable and its next value.

    In a training step they go through `backend.update`, which those who extend an optimizer replace.
    """
    gradients = optimizer.get_gradients(loss, params)
    with eagerly(), using(graph=None):
        optimizer.build(params)
    state = [*params, *(x for x in optimizer.variables if x is not optimizer._learning_rate)]

    def next_values(*gradients: Any) -> Any:
        return call_with_values(lambda: optimizer._update(params, *gradients), state, state)[1]

    if context.trace is None:
        step = keras.layers.Lambda(lambda gradients: next_values(*gradients))
        return list(zip(state, step(gradients), strict=True))
    return [keras.backend.update(x, new) for x, new in zip(state, next_values(*gradients), strict=True)]


def apply_own_updates(optimizer: Any, loss: Tensor, gradients: Sequence[Any], weights: Sequence[Any]) -> None:
    """Take the step that a subclass's `get_updates` describes. That makes its state, so it runs only once."""
    given = {x: convert(gradient) for x, gradient in zip(weights, gradients, strict=True) if gradient is not None}

    def step(loss: Tensor, *gradients: Tensor) -> list[Tensor]:
        count = StepCount(optimizer._iterations)
        vars(optimizer).update(_given_gradients=dict(zip(given, gradients, strict=True)), _count=count)
        call_state.makes_state = True
        try:
            updates = optimizer.get_updates(loss=loss, params=list(given))
        finally:
            call_state.makes_state = False
            vars(optimizer).update(_given_gradients=None, _count=None)
        pairs = [update for update in updates if isinstance(update, tuple | list)]
        for variable, value in [(x, ops.cast(convert(value), x.dtype)) for x, value in pairs]:
            variable.assign(value)
        return []

    traced = vars(optimizer).setdefault("_traced_updates", {})
    if (key := tuple(map(id, given))) not in traced:
        with using(tapes=()):
            traced[key] = trace(step, [loss.type, *(x.type for x in given)])
    replay(traced[key], [loss, *given.values()])
