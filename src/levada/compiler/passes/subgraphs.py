"""Apply a pass to the subgraphs of branches and loops."""

from collections.abc import Callable, Sequence

from levada.core.dispatch import add_node
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor
from levada.ops.subgraphs import HigherOrder

Pass = Callable[[Graph], Graph]


def in_subgraphs(graph: Graph, transform: Pass) -> Graph:
    def replace(node: Node) -> Sequence[Tensor] | None:
        if not isinstance(node.primitive, HigherOrder):
            return None
        return add_node(node.primitive.mapped(transform), node.inputs, [y.type for y in node.outputs]).outputs

    return (
        rewrite(graph, replace) if any(isinstance(node.primitive, HigherOrder) for node in graph.nodes) else graph
    )
