"""Compute what depends on large constants, such as frozen weights."""

from levada.compiler.preparing import MOST_GROWTH
from levada.core.graph import Graph
from levada.core.rewriting import evaluate, rewrite
from levada.core.tensor import Tensor

SMALL = 4096
"""A frozen tensor may always have so many elements."""


def precompute(graph: Graph) -> Graph:
    """Compute now whatever depends on constants alone, but for results that would be much larger than those."""
    sources: dict[Tensor, set[Tensor]] = {x: {x} for x in graph.free_tensors() if x.array is not None}
    known = []
    for node in graph.nodes:
        is_pure = not node.primitive.effectful and all(y.type.is_static for y in node.outputs)
        if is_pure and all(x in sources for x in node.inputs):
            sources.update(dict.fromkeys(node.outputs, set().union(*(sources[x] for x in node.inputs))))
            known.append(node)
    # From the end: what the rest needs is either computed now, or stays a node and so needs its own inputs.
    needed, chosen, is_known = set(graph.outputs), [], set(known)
    for node in reversed(graph.nodes):
        wanted = [y for y in node.outputs if y in needed]
        if node in is_known and all(_is_modest(y, sources[y]) for y in wanted):
            chosen += wanted
        else:
            needed.update(node.inputs)
    values = dict(zip(chosen, evaluate(Graph((), tuple(known), tuple(chosen)).pruned(), ()), strict=True))
    rest = tuple(node for node in graph.nodes if values.keys().isdisjoint(node.outputs))
    return rewrite(Graph(graph.inputs, rest, graph.outputs), lambda node: None, values).pruned()


def _is_modest(y: Tensor, sources: set[Tensor]) -> bool:
    return y.type.size <= max(SMALL, MOST_GROWTH * sum(x.type.size for x in sources))
