"""Keras's weights in a graph. Each holds its own value, and is named, listed and initialized as the graph's are."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from levada import keras
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly, using
from levada.core.tensor import Operand
from levada.core.variable import Variable
from levada.keras.dialects import Difference
from levada.keras.engine.settings import call_state
from levada.keras.engine.weights import Variable as Weight
from levada.keras.saving.origin import name_in_keras_3
from levada.tf.compat.v1 import _state
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph, Operation

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph

_LISTS_STATISTICS = Difference("whether `tf.trainable_variables` has all weights", True, False, False, False)


def _builds_graph() -> bool:
    """Whether the program is adding ops to a graph, rather than Keras computing."""
    return context.graph is not None and context.trace is None and not call_state.depth and not context.tapes


def _assigning(method: str) -> Callable[..., Any]:
    """With a value from the graph it gives an op. Keras itself assigns arrays, and that happens at once."""

    def assign(self: GraphWeight, value: Any, *, name: str | None = None) -> Any:
        if _builds_graph() and isinstance(value, InGraph | GraphWeight):
            return getattr(_state, method)(self, value, name=name)
        with using(graph=None):
            return getattr(Weight, method)(self, value)

    return assign


def _operator(method: str, kind: str) -> Callable[..., Any]:
    function = getattr(Operand, method)

    def operator(*operands: Any) -> Any:
        return get_default_graph().apply(kind, function, operands) if _builds_graph() else function(*operands)

    return operator


class GraphWeight(Weight):
    """Outside a layer, arithmetic on it is an op of the graph, which follows the weight and has its gradient."""

    assign, assign_add, assign_sub = map(_assigning, ("assign", "assign_add", "assign_sub"))

    @property
    def op(self) -> Operation:
        """It only has the weight's name, by which programs look variables up, and computes nothing."""
        return Operation(get_default_graph(), self.name.removesuffix(":0"), "VariableV2")

    @property
    def initializer(self) -> Any:
        graph = get_default_graph()
        if (key := (GraphWeight, self.ref())) not in graph.stash:
            with graph.outermost(), graph.name_scope(None):
                made = graph.stash[key] = graph.apply("NoOp", lambda: None, name=f"{self.name[:-2]}/Assign")
            made.redraws = self
        return graph.stash[key]


for _name in "add sub mul truediv pow matmul".split():
    for _method in f"__{_name}__", f"__r{_name}__":
        setattr(GraphWeight, _method, _operator(_method, f"__{_name}__"))
for _method in "__neg__", "__abs__", "__getitem__":
    setattr(GraphWeight, _method, _operator(_method, _method))


def enlist_weight(graph: Graph, weight: Any, path: str, is_trainable: bool) -> None:
    if weight.ref() in graph.stash:
        return
    with graph.name_scope(None):
        weight.name = graph.stash[weight.ref()] = f"{graph.unique_name(path)}:0"
    if type(weight) is Weight:
        weight.__class__ = GraphWeight
    for key in ["variables", *["trainable_variables"] * is_trainable]:
        graph.get_collection_ref(key).append(weight)


def enlist_layer(graph: Graph, layer: Any, scope: str) -> None:
    """List the weights of a layer and of those in it, under the layer's `scope`. A frozen layer's are trainable."""
    for weight, learns in layer._added_weights.items():
        is_trainable = learns or _LISTS_STATISTICS(layer._dialect)
        own_name = weight.path.rpartition("/")[2]
        weight.first_key = f"{name_in_keras_3(layer)}/{own_name}"
        enlist_weight(graph, weight, f"{scope}/{own_name}", is_trainable)
    for inner in layer._sublayers():
        has_no_scope = hasattr(inner, "state_size") or isinstance(layer, keras.layers.TimeDistributed)
        enlist_layer(graph, inner, scope if has_no_scope else f"{scope}/{inner.name}")


def enlist_on_use(graph: Graph, variable: Variable) -> None:
    """For a weight that no call of a layer has listed."""
    if hasattr(variable, "path"):
        outer = graph.get_name_scope().rpartition("/")[0]
        enlist_weight(graph, variable, f"{outer}/{variable.path}".removeprefix("/"), variable.trainable)


class Borrowing:
    """The weights that a session has initialized while Keras used it in place of its own."""

    def __init__(self) -> None:
        self._values: dict[Any, tuple[Any, np.ndarray, np.ndarray]] = {}

    def note(self, weight: Any, before: np.ndarray) -> None:
        first = self._values.get(weight.ref(), (weight, before))[1]
        self._values[weight.ref()] = weight, first, weight.cell.read()

    def close(self) -> None:
        """They get their earlier values back, unless the session has trained them."""
        for weight, before, drawn in self._values.values():
            if np.array_equal(weight.cell.read(), drawn):
                weight.cell.replace(before)


def redraw(weights: Iterable[Any], borrowing: Borrowing | None) -> None:
    with eagerly():
        for weight in weights:
            if weight.draw is not None:
                before = weight.cell.read()
                weight.assign(convert(weight.draw(), weight.dtype))
                if borrowing is not None:
                    borrowing.note(weight, before)
