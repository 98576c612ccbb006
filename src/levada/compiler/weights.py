"""Find the part of a graph that depends only on its weights, and so has the same values in every call."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from levada.core.graph import Graph, Node
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.core.variable import Read, assigned_variables

MOST_GROWTH = 2
"""How much larger than its weights a tensor may be, if it is to be kept between calls."""


class WeightWork(NamedTuple):
    nodes: list[Node]
    sources: dict[Tensor, set[Tensor]]
    """For each given weight and each result of `nodes`, the given weights that it is computed from."""

    def covers(self, x: Tensor) -> bool:
        return x.array is not None or x in self.sources

    def is_worth_keeping(self, y: Tensor) -> bool:
        return y.type.size <= MOST_GROWTH * sum(x.type.size for x in self.sources[y])


def weight_work(
    graph: Graph, weights: Iterable[Tensor] = (), admits: Callable[[Node], bool] = lambda node: True
) -> WeightWork:
    """Find the nodes that `admits` accepts and that need only `weights`, constants and read-only variables."""
    work, assigned = WeightWork([], {x: {x} for x in weights}), assigned_variables(graph)
    for node in graph.nodes:
        op = node.primitive
        is_pure = op.variable not in assigned if isinstance(op, Read) else not op.effectful
        if is_pure and all(map(work.covers, node.inputs)) and admits(node) and not sizes_in(op):
            sources = set[Tensor]().union(*(work.sources.get(x, ()) for x in node.inputs))
            work.sources.update(dict.fromkeys(node.outputs, sources))
            work.nodes.append(node)
    return work
