"""Graph transformations: tracing, replaying, specializing, rewriting and closure conversion."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from levada.core.device import Device
from levada.core.dispatch import add_node, context, eagerly, tracing, using
from levada.core.errors import LevadaError
from levada.core.graph import Closure, Graph, Node
from levada.core.primitive import SizeValues
from levada.core.shapes import TensorType
from levada.core.substitution import bound_to
from levada.core.tensor import Literal, Tensor

Rule = Callable[[Node], Tensor | Sequence[Tensor] | None]
"""A rewrite rule. It returns the tensors that replace a node's outputs, or None to keep the node."""


def trace(function: Callable[..., Iterable[Tensor]], types: Iterable[TensorType]) -> Graph:
    """Trace `function`, on symbolic tensors of these types, into a graph."""
    with tracing() as built:
        return built.graph(function(*[built.input(type) for type in types]))


def replay(graph: Graph, inputs: Sequence[Tensor], *, located: bool = True, shaped: bool = True) -> list[Tensor]:
    """Apply the graph's nodes to `inputs`, as if the code that built it ran again.

    They keep their own lines if `located`, and are charged to the current one otherwise. Unless `shaped`
    is false, every tensor must fit the shape that it has in the graph.
    """
    graph = bound_to(graph, inputs)
    values = dict(zip(graph.inputs, inputs, strict=True))
    if shaped:
        keep_shapes(graph.inputs, inputs)
    last_uses = _last_uses(graph)
    with using(location=context.location, place=(outer := context.place)):
        for node in graph.nodes:
            if located:
                context.location = node.location
            context.place = outer if node.place is None else node.place.within(outer)
            try:
                results = node.primitive.rebuild(list(map(values.get, node.inputs, node.inputs)))
                if shaped:
                    keep_shapes(node.outputs, results)
            except LevadaError as error:
                error.locate(context.location)
                raise
            values.update(zip(node.outputs, results, strict=True))
            for tensor in last_uses.get(node, ()):
                values.pop(tensor, None)
    return [values.get(y, y) for y in graph.outputs]


def keep_shapes(declared: Sequence[Tensor], actual: Sequence[Tensor]) -> None:
    """Give replayed tensors the shapes that `set_shape` promised, or raise, since later nodes rely on them."""
    for old, new in zip(declared, actual, strict=True):
        if new.type != old.type:
            new.set_shape(old.type.shape)


def _last_uses(graph: Graph) -> dict[Node, list[Tensor]]:
    """Liveness: map each node to the tensors that it uses last, so that an eager replay can free them."""
    if _last_uses not in graph.derived:
        last = {x: node for node in graph.nodes for x in node.inputs}
        for output in graph.outputs:
            last.pop(output, None)
        uses = graph.derived[_last_uses] = {}
        for tensor, node in last.items():
            uses.setdefault(node, []).append(tensor)
    found: dict[Node, list[Tensor]] = graph.derived[_last_uses]
    return found


def evaluate(graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
    """Interpret the graph, op by op."""
    with eagerly():
        return replay(graph, inputs)


def execute(graph: Graph, inputs: Sequence[Tensor], device: Device | None = None) -> Sequence[Tensor]:
    """Run the graph on a device, by default the current one: compiled if it compiles, and otherwise op by op."""
    program = (device or context.device).program(graph)
    return evaluate(graph, inputs) if program is None else program(inputs)


def specialize(
    graph: Graph, inputs: Sequence[TensorType | Tensor | SizeValues], fold_floats: bool = False
) -> Graph:
    """Specialize the graph to more exact input types. An input given as a tensor or as sizes becomes that constant.

    Shapes are folded, and the ops that were deferred until they were known are built.
    """
    with tracing(fold_floats) as built:
        arguments = []
        for known in inputs:
            symbol = built.input(known if isinstance(known, TensorType) else known.type)
            value = known.rebuild(())[0] if isinstance(known, SizeValues) else known
            arguments.append(symbol if isinstance(value, TensorType) else value)
        return built.graph(replay(graph, arguments)).pruned()


def rewrite(graph: Graph, rule: Rule, replaced: Mapping[Tensor, Tensor] | None = None) -> Graph:
    """Apply a rewrite rule to each node in topological order, with the node's inputs already rewritten.

    `replaced` gives tensors to substitute from the start. New nodes inherit the line and the place of the node
    that they replace, and nodes that nothing touches are shared with the old graph.
    """
    values = dict(replaced or {})
    with tracing(fold_floats=False) as built, using(location=context.location):
        for original in graph.nodes:
            context.location, context.place = original.location, original.place
            node = original
            if not values.keys().isdisjoint(node.inputs):
                inputs = [values.get(x, x) for x in node.inputs]
                node = add_node(node.primitive, inputs, [y.type for y in node.outputs])
                built.nodes.pop()
            results = rule(node)
            if results is None:
                built.nodes.append(node)
                results = node.outputs
            if results is not original.outputs:
                results = (results,) if isinstance(results, Tensor) else results
                values.update(zip(original.outputs, results, strict=True))
    inputs = [values.get(x, x) for x in graph.inputs]
    return Graph(tuple(inputs), tuple(built.nodes), tuple(values.get(y, y) for y in graph.outputs))


def capturable(graph: Graph) -> list[Tensor]:
    """The tensors that a subgraph must capture: symbolic ones, and constants that a tape might watch."""
    return [
        x for x in graph.free_tensors() if x.array is None or (x.dtype.is_inexact and not isinstance(x, Literal))
    ]


def close(graph: Graph, captured: Sequence[Tensor] | None = None) -> Closure:
    """Closure conversion: turn the tensors that a graph captures, or those given, into extra inputs."""
    captured = capturable(graph) if captured is None else captured
    symbols = {x: Tensor(x.type) for x in captured}
    body = rewrite(graph, lambda node: None, symbols)
    return Closure(Graph((*body.inputs, *symbols.values()), body.nodes, body.outputs), tuple(captured))
