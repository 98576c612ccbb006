"""Keras in a graph: a model's tensors, layers and weights join it when an op or a session first meets them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from levada import keras, ops
from levada.core import graph as engine, nest
from levada.core.dispatch import context
from levada.core.graph import Node
from levada.core.rewriting import replay, trace
from levada.core.tensor import Tensor
from levada.core.variable import Read, Variable, variables_of
from levada.keras.engine import symbolic
from levada.keras.engine.graph_mode import GraphMode
from levada.keras.engine.network import is_key_of
from levada.keras.engine.settings import call_state
from levada.ops.subgraphs import tensors_of
from levada.tf.compat.v1._bodies import detach
from levada.tf.compat.v1._control import cond
from levada.tf.compat.v1._defaults import get_default_session, is_global, reset_default_graph
from levada.tf.compat.v1._elements import InGraph, Symbol
from levada.tf.compat.v1._gradients import gradients, leading_to
from levada.tf.compat.v1._keras_weights import Borrowing, enlist_layer, redraw
from levada.tf.compat.v1._overrides import unreachable
from levada.tf.compat.v1._placeholders import placeholder, placeholder_with_default
from levada.tf.compat.v1._recording import Recording, is_floating
from levada.tf.compat.v1._session import Session
from levada.tf.compat.v1._state import assign
from levada.tf.compat.v1._store import Stored

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph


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


def _with_fresh_keys(node: Node, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
    """The key that a random op drew when it was described becomes the seed of its stream."""
    return [ops.random.next_key(int(x)) if is_key_of(node, x) else x for x in inputs]


def _rebuilt(graph: Graph, node: Node, inputs: Sequence[Tensor]) -> Any:
    if (layer := getattr(node.primitive, "layer", None)) is None:
        return graph.apply(node.primitive.name, lambda: node.primitive.rebuild(_with_fresh_keys(node, inputs)))
    return call_layer(graph, layer, lambda *xs: node.primitive.rebuild(xs), inputs)


def learning_phase(graph: Graph) -> Any:
    """The placeholder that tells layers whether they are being trained."""
    if learning_phase not in graph.stash:
        with graph.outermost(), graph.name_scope(None):
            graph.stash[learning_phase] = placeholder_with_default(False, (), "keras_learning_phase")
    return graph.stash[learning_phase]


def _outline(function: Callable[[], Any]) -> list[Any]:
    """Enough of what a function computes to tell a layer's training from its inference."""
    return [
        (node.primitive.name, *(x.array.tobytes() for x in node.inputs if x.array is not None and not x.rank))
        for node in trace(lambda: tensors_of(function()), []).pruned().nodes
    ]


def _last_op(layer: Any) -> str | None:
    """The op of TensorFlow's that ends a simple layer, by whose name programs fetch the result."""
    if isinstance(layer, keras.layers.Flatten | keras.layers.Reshape):
        return "reshape"
    if not hasattr(layer, "activation") or layer._sublayers():
        return None
    activation = getattr(layer.activation, "__name__", "linear")
    return activation if activation != "linear" else "bias_add" if getattr(layer, "use_bias", False) else None


def _refuse_overrides(graph: Graph, layer: Any) -> None:
    if graph.scopes.overrides:
        raise unreachable(f"the ops inside the Keras layer {layer.name!r}")


def call_layer(
    graph: Graph, layer: Any, call: Callable[..., Any], args: Sequence[Any], training: Any = None
) -> Any:
    """One operation. A layer that works otherwise in training follows `training`, or else the learning phase."""
    outer, earlier = graph.get_name_scope(), {x: _in_graph(x._call_losses) for x in layer._flatten_layers()}

    def either(training: Any, *args: Any) -> Any:
        def results() -> Any:
            """Masks and losses must leave a branch as its outputs do."""
            outputs = call(*args)
            masks = [symbolic.mask_of(y) for y in nest.flatten(outputs)]
            return outputs, masks, [list(x._call_losses) for x in layer._flatten_layers()]

        def in_phase(phase: int) -> Any:
            with keras.backend.learning_phase_scope(phase):
                return results()

        branches = [functools.partial(in_phase, phase) for phase in (1, 0)]
        differs = _outline(branches[0]) != _outline(branches[1])
        enlist_layer(graph, layer, f"{outer}/{layer.name}".removeprefix("/"))
        if not differs or (training is None and call_state.training is not None):
            return results()
        return ops.cond(learning_phase(graph) if training is None else training, *branches)

    with graph.name_scope(layer.name) as scope:
        kind, name = (last, None) if (last := _last_op(layer)) else (type(layer).__name__, scope)
        outputs, masks, losses = graph.recording.record(kind, either, (training, *args), {}, name)
    for y, mask in zip(nest.flatten(outputs), masks, strict=True):
        if mask is not None:
            symbolic.masks.attach(y.as_tensor(), mask.as_tensor())
    for inner, added in zip(layer._flatten_layers(), losses, strict=True):
        inner._call_losses[:] = [*earlier.get(inner, ()), *tensors_of(added)]
    if (operation := getattr(nest.flatten(outputs)[0], "op", None)) is not None and operation.holder is None:
        for inner in layer._flatten_layers():
            if updates := detach(operation, set(inner._running_state())):
                graph.keras.update_ops.setdefault(inner, []).extend(updates.values())
    return outputs


def _in_graph(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [x for x in tensors if isinstance(x.trace, Recording)]


class KerasInGraph(GraphMode):
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.session: Session | None = None
        self.update_ops: dict[Any, list[Any]] = {}
        """Those of each layer, from all of its calls."""

    def get_session(self) -> Session:
        if (default := get_default_session()) is not None:
            return default
        self.session = self.session or Session(graph=self._graph)
        return self.session

    def set_session(self, session: Session) -> None:
        self.session = session

    def learning_phase(self) -> Any:
        return learning_phase(self._graph)

    def clear(self) -> None:
        self.session = None
        if is_global(self._graph):
            reset_default_graph()

    def enlist(self, layer: Any) -> None:
        _refuse_overrides(self._graph, layer)
        enlist_layer(self._graph, layer, f"{self._graph.get_name_scope()}/{layer.name}".removeprefix("/"))

    def initialize(self, weights: Sequence[Any], session: Session) -> None:
        """Weights have the values of the session that Keras uses, so only that one's initializer changes them."""
        if session is self.session and get_default_session() in (None, session):
            redraw(weights, None)
        elif session is get_default_session():
            redraw(weights, session.store.resource(Borrowing, Borrowing))

    def updates(self, layer: Any, inputs: Any = None) -> list[Any]:
        own = self._graph.recording.own
        for x in nest.flatten([getattr(layer, "outputs", None), *(x.output_tensors for x in layer._inbound_nodes)]):
            if is_floating(x):
                own(x)
        found = [
            x
            for inner in layer._flatten_layers()
            if inner.trainable or getattr(inner, "stateful", False)
            for x in self.update_ops.get(inner, ())
        ]
        if inputs is None:
            return found
        sources = {own(x.as_tensor()) for x in nest.flatten(inputs)}
        return [x for x in found if any(not sources.isdisjoint(node.inputs) for node in leading_to([x.tensor]))]

    def in_train_phase(self, x: Any, alt: Any, training: Any) -> Any:
        first, second = (y if callable(y) else lambda y=y: y for y in (x, alt))
        return cond(self.learning_phase() if training is None else training, first, second)

    def call(self, layer: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        def call(args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
            return layer(
                *nest.map_structure(lambda x: x.as_tensor() if isinstance(x, Variable) else x, args), **kwargs
            )

        _refuse_overrides(self._graph, layer)
        training = kwargs.pop("training") if isinstance(kwargs.get("training"), InGraph) else None
        return call_layer(self._graph, layer, call, (args, kwargs), training)

    def stand_for(self, described: Tensor, symbol: Any) -> None:
        self._graph.recording.adopted[described] = symbol.as_tensor()

    def penalty(self, weight: Any) -> Any:
        if weight.ref() not in self._graph.stash:
            return weight.regularizer(weight.as_tensor())
        return self._graph.apply("Regularizer", lambda: weight.regularizer(weight))

    def lasting(self, loss: Any) -> Any:
        if (
            context.trace is not None
            or not isinstance(loss, Symbol | Tensor)
            or (x := loss.as_tensor()).array is not None
        ):
            return loss
        formula = engine.Graph((), tuple(leading_to([x])), (x,))
        is_closed = all(y.array is not None for y in formula.free_tensors()) and all(
            node.inputs or isinstance(node.primitive, Read) for node in formula.nodes
        )
        if not is_closed or not (weights := variables_of(formula)) or any(isinstance(y, Stored) for y in weights):
            return loss
        return lambda: replay(formula, ())[0]

    def function(self, inputs: Sequence[Any], outputs: Any, updates: Sequence[Any]) -> Callable[[Any], Any]:
        targets = [assign(*update) if isinstance(update, tuple) else update for update in updates]
        return lambda values: self.get_session().run([outputs, targets], dict(zip(inputs, values, strict=True)))[0]

    gradients = staticmethod(gradients)
