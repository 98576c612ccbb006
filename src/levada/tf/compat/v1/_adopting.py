"""Keras in a graph: a model's tensors, layers and weights join it when an op or a session first meets them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from levada import ops
from levada.core import nest
from levada.core.graph import Node
from levada.core.rewriting import trace
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.ops.subgraphs import tensors_of
from levada.tf.compat.v1._defaults import get_default_session
from levada.tf.compat.v1._gradients import gradients, leading_to
from levada.tf.compat.v1._placeholders import placeholder, placeholder_with_default
from levada.tf.compat.v1._recording import is_floating
from levada.tf.compat.v1._session import Session
from levada.tf.compat.v1._state import assign

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph


def adopt_variable(graph: Graph, variable: Variable) -> None:
    """A weight keeps its own value, which all sessions share, and is listed and saved as the graph's are."""
    if hasattr(variable, "path") and variable.ref() not in graph.stash:
        with graph.name_scope(f"{graph.get_name_scope().rpartition('/')[0]}/".removeprefix("/")):
            variable.name = graph.stash[variable.ref()] = f"{graph.unique_name(variable.path)}:0"
        for key in ["variables", *["trainable_variables"] * variable.trainable]:
            graph.get_collection_ref(key).append(variable)


def adopt(graph: Graph, x: Tensor) -> Tensor:
    """The graph's tensor for one that describes a model, whose inputs become placeholders."""
    adopted = graph.recording.adopted
    if x not in adopted:
        with graph.outermost():
            nodes = [node for node in leading_to([x], adopted) if node.inputs and is_floating(node.outputs[0])]
            for y in (*(source for node in nodes for source in node.inputs), x):
                if is_floating(y) and y not in adopted and not (y.node and y.node.inputs):
                    name = getattr(y.node and getattr(y.node.primitive, "layer", None), "name", None)
                    adopted[y] = placeholder(y.dtype, y.type.shape, name).as_tensor()
            for node in nodes:
                results = _rebuilt(graph, node, [adopted.get(source, source) for source in node.inputs])
                adopted.update(zip(node.outputs, tensors_of(results), strict=True))
    return adopted[x]


def _rebuilt(graph: Graph, node: Node, inputs: Sequence[Tensor]) -> Any:
    if (layer := getattr(node.primitive, "layer", None)) is None:
        return graph.apply(node.primitive.name, lambda: node.primitive.rebuild(inputs))
    return call_layer(graph, layer, lambda *xs: node.primitive.rebuild(xs), inputs)


def learning_phase(graph: Graph) -> Any:
    """The placeholder that tells layers whether they are being trained."""
    if learning_phase not in graph.stash:
        with graph.outermost(), graph.name_scope(None):
            graph.stash[learning_phase] = placeholder_with_default(False, (), "keras_learning_phase")
    return graph.stash[learning_phase]


def call_layer(graph: Graph, layer: Any, call: Callable[..., Any], args: Sequence[Any]) -> Any:
    """One operation. A layer that works otherwise in training, and is not told, follows the learning phase."""
    from levada.keras import backend
    from levada.keras.engine.state import call_state

    def either(*args: Any) -> Any:
        def in_phase(training: int) -> Any:
            with backend.learning_phase_scope(training):
                return call(*args)

        branches = [functools.partial(in_phase, training) for training in (1, 0)]
        sizes = {len(trace(lambda branch=branch: tensors_of(branch()), []).nodes) for branch in branches}
        if call_state.training is not None or len(sizes) == 1:
            return call(*args)
        return ops.cond(learning_phase(graph), *branches)

    return graph.recording.record(type(layer).__name__, either, args, {}, layer.name)


class KerasInGraph:
    """What Keras, which knows no TensorFlow, asks of a graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.session: Session | None = None

    def get_session(self) -> Session:
        if (default := get_default_session()) is not None:
            return default
        self.session = self.session or Session(graph=self._graph)
        return self.session

    def learning_phase(self) -> Any:
        return learning_phase(self._graph)

    def call(self, layer: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        def call(args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
            return layer(
                *nest.map_structure(lambda x: x.as_tensor() if isinstance(x, Variable) else x, args), **kwargs
            )

        return call_layer(self._graph, layer, call, (args, kwargs))

    def stand_for(self, described: Tensor, symbol: Any) -> None:
        """Let a model's input be a tensor of the graph."""
        self._graph.recording.adopted[described] = symbol.as_tensor()

    def penalty(self, weight: Any) -> Any:
        """A weight's regularization loss, as part of the graph if the weight is."""
        if weight.ref() not in self._graph.stash:
            return weight.regularizer(weight)
        return self._graph.apply("Regularizer", lambda: weight.regularizer(weight))

    def function(self, inputs: Sequence[Any], outputs: Any, updates: Sequence[Any]) -> Callable[[Any], Any]:
        targets = [assign(*update) if isinstance(update, tuple) else update for update in updates]
        return lambda values: self.get_session().run([outputs, targets], dict(zip(inputs, values, strict=True)))[0]

    gradients = staticmethod(gradients)
