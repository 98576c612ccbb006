"""One replica's graph, as it is replayed beside the others'."""

from collections.abc import Mapping, Sequence

import numpy as np

from levada import ops
from levada.core.graph import Graph, Node
from levada.core.places import Place
from levada.core.rewriting import replay
from levada.core.tensor import Tensor
from levada.core.variable import Read, Stateful, Variable, lift_state
from levada.distribute.replicas import AllSum, Replica
from levada.ops.subgraphs import HigherOrder
from levada.runtime import placement


def sums_in(graph: Graph) -> list[Node]:
    """The nodes at which replicas meet. One in a branch or a loop raises."""
    for held in (
        x for node in graph.nodes if isinstance(node.primitive, HigherOrder) for x in node.primitive.graphs
    ):
        for node in sums_in(held):
            node.primitive.reference()
    return [node for node in graph.nodes if isinstance(node.primitive, AllSum)]


def readings(graph: Graph) -> dict[int, Graph]:
    """The outputs that only read the last values of summed variables, as a metric's does, and their graphs."""
    last = {
        node.primitive.variable: node
        for node in graph.nodes
        if isinstance(node.primitive, Stateful) and not node.outputs
    }
    position, found = {node: number for number, node in enumerate(graph.nodes)}, {}
    for number, y in enumerate(graph.outputs):
        part = Graph((), graph.nodes, (y,)).pruned(effects=False)
        effects = [node for node in part.nodes if node.primitive.effectful]
        reads = [(node, node.primitive.variable) for node in effects if isinstance(node.primitive, Read)]
        is_reading = len(reads) == len(effects) and all(x.array is not None for x in part.free_tensors())
        is_last = all(position[last.get(variable, node)] <= position[node] for node, variable in reads)
        if is_reading and is_last and any(variable.aggregation == "sum" for _, variable in reads):
            found[number] = part
    return found


class Copy:
    """It has values of its own for the variables, so replicas do not see each other's assignments."""

    def __init__(self, graph: Graph, replica: Replica, place: Place | None) -> None:
        self.replica, self._place = replica, place
        self._graph, self.used, self.assigned = lift_state(graph)
        self._given, self._count = len(graph.inputs), len(graph.outputs)
        self._values: dict[Tensor, Tensor] = {}
        self._position = 0
        self._offset = np.uint64(ops.random.stream_offset(replica.number))
        self.varying = self._varying()
        """The variables to which another replica may give another value."""

    def _varying(self) -> set[Variable]:
        state = zip(self.used, self._graph.inputs[self._given :], strict=True)
        alike = {x for variable, x in state if variable.aggregation != "stream"}
        for node in self._graph.nodes:
            is_alike = all(x.array is not None or x in alike for x in node.inputs)
            if isinstance(node.primitive, AllSum) or (is_alike and not node.primitive.effectful):
                alike.update(node.outputs)
        finals = zip(self.assigned, self._graph.outputs[self._count :], strict=True)
        return {variable for variable, y in finals if y.array is None and y not in alike}

    def start(self, inputs: Sequence[Tensor], before: Mapping[Variable, Tensor]) -> None:
        """Each replica draws random numbers from a stream of its own."""
        state = [before[x] + self._offset if x.aggregation == "stream" else before[x] for x in self.used]
        sizes = [ops.cast(ops.shape(x)[0], "float32") for x in inputs if x.type.shape]
        self.weight = ops.cast(self.replica.share, "float32") * (
            ops.sign(ops.reduce_min(ops.stack(sizes))) if sizes else 1
        )
        """Its share, or 0 if it was given an empty batch, whose means are not numbers."""
        self._values = dict(zip(self._graph.inputs, [*inputs, *state], strict=True))

    def advance(self) -> list[Tensor] | None:
        """Go on to the next sum, and give its addends; or to the end."""
        rest = self._graph.nodes[self._position :]
        count = next((n for n, node in enumerate(rest) if isinstance(node.primitive, AllSum)), len(rest))
        made = tuple(y for node in rest[:count] for y in node.outputs)
        with placement.on(self._place):
            results = replay(Graph(tuple(self._values), rest[:count], made), list(self._values.values()))
        self._values.update(zip(made, results, strict=True))
        self._position += count
        return self._known(rest[count].inputs) if count < len(rest) else None

    def receive(self, totals: Sequence[Tensor]) -> None:
        self._values.update(zip(self._graph.nodes[self._position].outputs, totals, strict=True))
        self._position += 1

    def _known(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        return [self._values.get(x, x) for x in tensors]

    def results(self) -> list[Tensor]:
        return self._known(self._graph.outputs[: self._count])

    def finals(self) -> dict[Variable, Tensor]:
        pairs = zip(self.assigned, self._known(self._graph.outputs[self._count :]), strict=True)
        return {x: value - self._offset if x.aggregation == "stream" else value for x, value in pairs}
