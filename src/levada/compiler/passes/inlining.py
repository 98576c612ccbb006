"""Decomposition: inline composite ops' bodies, and drop the ops that only affect gradients."""

from collections.abc import Sequence

from levada.compiler.passes.subgraphs import in_subgraphs
from levada.core.composite import Composite
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias
from levada.core.rewriting import keep_shapes, replay, rewrite
from levada.core.tensor import Tensor
from levada.ops.differentiation import WithGradient


def inline(graph: Graph) -> Graph:
    return in_subgraphs(inline_outermost(graph), inline)


def inline_outermost(graph: Graph) -> Graph:
    """Inline at the top level only. Branches and loops keep their subgraphs, as the same objects."""
    bodies: dict[object, Graph] = {}

    def expand(node: Node) -> Sequence[Tensor] | None:
        primitive = node.primitive
        if isinstance(primitive, Alias | WithGradient):
            return node.inputs[: len(node.outputs)]
        types = [x.type for x in node.inputs]
        if not isinstance(primitive, Composite) or not all(type.is_static for type in types):
            return None
        if (key := (primitive, *types)) not in bodies:
            bodies[key] = inline(primitive.graph(types))
        keep_shapes(node.outputs, results := replay(bodies[key], node.inputs, located=False))
        return results

    return rewrite(graph, expand)
