"""Functions, gradients and the learning phase of the symbolic tensors that describe a model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import keras, ops
from levada.core import nest
from levada.core.dispatch import context
from levada.core.tape import Tape
from levada.core.tensor import Operand, Tensor
from levada.keras.engine.graph_mode import graph_mode_of
from levada.keras.engine.input_layer import Input
from levada.keras.engine.layer import Layer
from levada.keras.engine.settings import auto_name, call_state
from levada.keras.engine.state import StateUpdate
from levada.keras.engine.symbolic import is_symbolic
from levada.runtime import Function


def placeholder(
    shape: Any = None, ndim: int | None = None, dtype: Any = None, sparse: bool = False, name: str | None = None
) -> Tensor:
    if shape is None and ndim is None:
        raise ValueError("A placeholder needs a `shape` or an `ndim`.")
    return Input(
        batch_shape=(None,) * (ndim or 0) if shape is None else shape, dtype=dtype, sparse=sparse, name=name
    )


def function(inputs: Any, outputs: Any, updates: Any = None, name: str | None = None) -> Callable[[Any], Any]:
    """A compiled function from arrays for `inputs` to arrays for `outputs`.

    `learning_phase()` among the inputs is fed 0 or 1. `updates` are pairs of a variable and its next value, or
    a layer's `updates`. Nothing else changes, not even the statistics of a batch norm in training.
    """
    declared, updates = nest.flatten(inputs), list(updates or ())
    if (graph := graph_mode_of([inputs, outputs, updates] if updates else outputs)) is not None:
        return graph.function(declared, outputs, updates)
    moving = {update.variable for update in updates if isinstance(update, StateUpdate)}
    updates = [update for update in updates if not isinstance(update, StateUpdate)]
    wanted = [*nest.flatten(outputs), *(value for _, value in updates)]
    model = keras.Model([x for x in declared if is_symbolic(x)], [y for y in wanted if is_symbolic(y)], name=name)

    @Function
    def compiled(values: list[Tensor], training: bool) -> list[Any]:
        statistics = [
            (weight, weight.value) for weight in model.non_trainable_weights if training and weight not in moving
        ]
        computed = iter(nest.flatten(model(values, training=training)))
        for weight, before in statistics:
            weight.assign(before)
        results = [next(computed) if is_symbolic(y) else ops.identity(y) for y in wanted]
        for (variable, _), value in zip(updates, results[len(wanted) - len(updates) :], strict=True):
            variable.assign(value)
        return results

    def call(values: Any) -> Any:
        fed = list(zip(declared, values if nest.is_nested(values) else [values], strict=True))
        training = next((value for x, value in fed if not is_symbolic(x)), call_state.training)
        arrays = [ops.cast(np.asarray(value), x.dtype) for x, value in fed if is_symbolic(x)]
        results = compiled(arrays, bool(training))
        return nest.pack_like(outputs, [y.numpy() for y in results])

    return call


class _InPhase(Layer):
    def call(self, inputs: list[Any], training: Any = None) -> Any:
        x, alt = inputs
        return in_train_phase(x, alt, training or False)


def in_train_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """`x` in training, and else `alt`. Either may be a function that gives the value."""
    training = call_state.training if training is None else training
    if (graph := graph_mode_of([x, alt, training])) is not None and context.trace is None:
        return graph.in_train_phase(x, alt, training)
    if training is None and (is_symbolic(x) or is_symbolic(alt)):
        return _InPhase(name=auto_name("in_phase"), autocast=False)([x, alt])
    if isinstance(training, Operand):
        return keras.backend.switch(training, x, alt)
    chosen = x if training else alt
    return chosen() if callable(chosen) else chosen


def in_test_phase(x: Any, alt: Any, training: Any = None) -> Any:
    return in_train_phase(alt, x, training)


class _Gradients(Layer):
    """Runs the part of a model that leads to a loss under a tape."""

    def __init__(self, sources: list[Tensor], loss: Tensor, targets: list[Any]) -> None:
        super().__init__(name=auto_name("gradients"), autocast=False)
        self.model = keras.Model(sources, [loss, *filter(is_symbolic, targets)])
        self.targets = tuple(None if is_symbolic(x) else x for x in targets)

    def call(self, inputs: list[Tensor]) -> list[Any]:
        with Tape() as tape:
            for x in *inputs, *(x for x in self.targets if x is not None):
                tape.watch(x)
            loss, *computed = nest.flatten(self.model(inputs))
        targets = [computed.pop(0) if x is None else x for x in self.targets]
        return tape.gradients([(loss, ops.ones_like(loss))], targets)


def gradients(loss: Any, variables: Any) -> list[Any]:
    """Of the sum of `loss`, by weights or by symbolic tensors that lead to it."""
    if (graph := graph_mode_of([loss, variables])) is not None:
        return graph.gradients(loss, variables)
    if not is_symbolic(loss):
        raise TypeError("`gradients` takes a tensor that was computed from a keras.Input. Use a GradientTape here.")
    sources = nest.flatten(keras.utils.get_source_inputs(loss))
    return list(_Gradients(sources, loss, nest.flatten(variables))(sources))
