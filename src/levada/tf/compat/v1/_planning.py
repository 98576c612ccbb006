"""The part of a graph that one run needs, as a graph of the engine's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from levada.core import graph as engine
from levada.core.dispatch import context
from levada.core.errors import InvalidArgumentError
from levada.core.graph import Node
from levada.core.locks import holding
from levada.core.primitive import Alias
from levada.core.rewriting import execute, replay, specialize, trace
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Assign, Read, Stateful, Variable
from levada.distribute.replicas import AllSum
from levada.ops.subgraphs import HigherOrder
from levada.tf.compat.v1._elements import Operation
from levada.tf.compat.v1._placing import resolved
from levada.tf.compat.v1._recording import Recording
from levada.tf.compat.v1._store import Store

FEW_NODES = 8
"""A run of no more nodes than this is not worth compiling. Programs often make such a one for a single use."""

Source = Tensor | Variable
"""What can be fed and fetched."""


def needed(
    recording: Recording,
    wanted: Iterable[Source | Operation],
    fed: Iterable[Source],
    stand_ins: Mapping[Node, Tensor] | None = None,
) -> set[Any]:
    """The operations, nodes and tensors that `wanted` needs. A node with a stand-in needs that as well."""

    def whole(item: Any) -> Sequence[Any]:
        return (item, *(y.tensor for y in item.outputs)) if isinstance(item, Operation) else (item,)

    def prerequisites(item: Any) -> Iterator[Any]:
        if isinstance(item, Operation):
            yield from item.effects
            yield from (part for control in item.control_inputs for part in whole(control))
        elif isinstance(item, Node):
            yield from (*item.inputs, recording.places[item][1])
            if stand_ins and item in stand_ins:
                yield stand_ins[item]
        elif isinstance(item, Tensor):
            if (node := item.node or recording.folded.get(item)) is not None:
                yield node
            if item in recording.symbols:
                yield recording.symbols[item].op

    seen: set[Any] = set(fed)
    waiting = [part for item in wanted for part in whole(item)]
    while waiting:
        if (item := waiting.pop()) not in seen:
            seen.add(item)
            waiting += prerequisites(item)
    return seen


def _in_order(recording: Recording, items: Iterable[Any]) -> list[Node]:
    return sorted((item for item in items if isinstance(item, Node)), key=lambda node: recording.places[node][0])


def needed_nodes(recording: Recording, wanted: Iterable[Source | Operation], fed: Iterable[Source]) -> list[Node]:
    """The nodes that `wanted` needs, each once, in the order in which they were made."""
    return _in_order(recording, needed(recording, wanted, fed))


def initial_values(
    recording: Recording, running: set[Any], fed: Sequence[Source], store: Store
) -> dict[Node, Tensor]:
    """The initial value for each read that takes one, if neither the session nor this run gives it another."""
    found: dict[Node, Tensor] = {}
    wanted: list[Any] = [x for x in running if isinstance(x, Operation) and x.takes_initial_values]
    while wanted:
        reads = [x for x in needed_nodes(recording, wanted, fed) if isinstance(x.primitive, Read)]
        wanted = []
        for node in reads:
            variable: Any = node.primitive.variable  # type: ignore[attr-defined]
            if getattr(variable, "initial_value", None) is None or node in found or variable in running:
                continue
            # `init_from_checkpoint` gives a variable a later initializer, which earlier reads know nothing of.
            is_later = any(recording.places[x][0] > recording.places[node][0] for x in variable.initializer.nodes)
            value = variable.first_initial_value if is_later else variable.initial_value
            is_given = variable.initializer in running and not is_later
            if value is not None and not is_given and not store.is_initialized(variable):
                found[node] = value.tensor
                wanted.append(value.tensor)
    return found


def subgraph(
    recording: Recording,
    outputs: Sequence[Source],
    targets: Sequence[Operation],
    fed: Sequence[Source],
    stand_ins: Mapping[Node, Tensor] | None = None,
) -> engine.Graph:
    """A graph from `fed` to `outputs`, with the effects of `targets`. A placeholder that is not fed stays free.

    A read that waits for no assignment or initializer comes first, so a loss is the loss before the update. A
    variable that is fetched is read last.
    """
    inputs = {x: x if isinstance(x, Tensor) else Tensor(x.type) for x in fed}
    nodes = _in_order(recording, needed(recording, [*outputs, *targets], fed, stand_ins))
    running = {recording.places[node][1] for node in nodes}

    def is_early(node: Node) -> bool:
        if not isinstance(node.primitive, Read) or recording.places[node][1].is_late or node in (stand_ins or ()):
            return False
        return getattr(node.primitive.variable, "initializer", None) not in running

    def cut(node: Node) -> Node:
        if stand_ins and node in stand_ins:
            node = Node(Alias(), (stand_ins[node],), node.outputs, node.location)
        if isinstance(node.primitive, Read) and node.primitive.variable in inputs:
            return Node(Alias(), (inputs[node.primitive.variable],), node.outputs, node.location)
        if inputs.keys().isdisjoint(node.outputs):
            return node
        unused = tuple(Tensor(y.type) if y in inputs else y for y in node.outputs)
        return Node(node.primitive, node.inputs, unused, node.location, node.place)

    last = {y: Node(Read(y), (), (Tensor(y.type),), None) for y in outputs if isinstance(y, Variable)}
    ordered = (*sorted(nodes, key=lambda node: not is_early(node)), *last.values())
    results = tuple(last[y].outputs[0] if isinstance(y, Variable) else y for y in outputs)
    return engine.Graph(tuple(inputs.values()), tuple(map(cut, ordered)), results)


def check_fed(recording: Recording, graph: engine.Graph) -> None:
    for x in graph.free_tensors():
        if x.array is None:
            if x not in recording.symbols:
                raise ValueError(f"{x} was made in a branch or a loop body, and cannot be fetched. Return it.")
            symbol = recording.symbols[x]
            user = next((node for node in graph.nodes if any(x is y for y in node.inputs)), None)
            raise InvalidArgumentError(
                f"You must feed a value for placeholder tensor '{symbol.op.name}' "
                f"with dtype {x.dtype.name} and shape {symbol.shape}.",
                location=None if user is None else user.location,
            )


def _replicated(graph: engine.Graph) -> engine.Graph:
    """A graph that was built as a replica's runs on all of its team, and gives the first local results."""
    team = next((node.primitive.team for node in graph.nodes if isinstance(node.primitive, AllSum)), None)
    if team is None:
        return graph

    def on_all(*inputs: Tensor) -> Any:
        return team.replicate(lambda *xs: replay(graph, xs), [inputs] * len(team.places), synchronizes=False)[0]

    return trace(on_all, [x.type for x in graph.inputs])


class Plan:
    """A subgraph that is bound to a session's values. `known` has each input's type, or its constant value."""

    def __init__(
        self, graph: engine.Graph, known: Sequence[TensorType | Tensor], store: Store, is_soft: bool
    ) -> None:
        states = [node.primitive for node in graph.nodes if isinstance(node.primitive, Stateful)]
        first = {op.variable: op for op in reversed(states)}
        self._store = store
        self._needed = [variable for variable, op in reversed(first.items()) if isinstance(op, Read)]
        self._assigned = {op.variable for op in states if isinstance(op, Assign)}
        self._has_run = False
        bound = engine.Graph(graph.inputs, tuple(map(store.bound, graph.nodes)), graph.outputs)
        self._graph = _replicated(specialize(resolved(bound, lambda place: store.choose(place, is_soft)), known))
        ops = [node.primitive for node in self._graph.nodes]
        places = {node.place for node in self._graph.nodes} | {
            op.variable.place for op in ops if isinstance(op, Stateful)
        }
        is_spread = bool(places - {None, context.device.place})
        is_initializer = bool(self._assigned) and not self._needed and not graph.outputs
        self._is_compiled = any(isinstance(op, HigherOrder) for op in ops) or not (
            is_initializer or (len(ops) <= FEW_NODES and not is_spread)
        )
        self._cells = [op.variable.cell for op in ops if isinstance(op, Stateful)]
        # A host call may wait for another thread, which may need the variables.
        self._is_atomic = bool(self._assigned) and all(isinstance(op, Stateful) for op in ops if op.effectful)

    def __call__(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        if not self._has_run:
            self._store.check_initialized(self._needed)
        if self._is_compiled:
            results = execute(self._graph, inputs)
        elif self._is_atomic:
            with holding(self._cells):
                results = replay(self._graph, inputs)
        else:
            results = replay(self._graph, inputs)
        if not self._has_run:
            self._store.mark(self._assigned)
            self._has_run = True
        return results
