"""Compute what depends on large constants, such as frozen weights."""

from levada.compiler.weights import weight_work
from levada.core.graph import Graph, Node
from levada.core.rewriting import evaluate, rewrite

SMALL = 4096
"""A frozen tensor may always have so many elements."""


def precompute(graph: Graph) -> Graph:
    """Compute now whatever depends on constants alone, but for results that would be much larger than those."""
    work = weight_work(graph, (x for x in graph.free_tensors() if x.array is not None), _can_run_now)
    # From the end: what the rest needs is either computed now, or stays a node and so needs its own inputs.
    needed, chosen, is_known = set(graph.outputs), [], set(work.nodes)
    for node in reversed(graph.nodes):
        wanted = [y for y in node.outputs if y in needed]
        if node in is_known and all(y.type.size <= SMALL or work.is_worth_keeping(y) for y in wanted):
            chosen += wanted
        else:
            needed.update(node.inputs)
    values = dict(zip(chosen, evaluate(Graph((), tuple(work.nodes), tuple(chosen)).pruned(), ()), strict=True))
    rest = tuple(node for node in graph.nodes if values.keys().isdisjoint(node.outputs))
    return rewrite(Graph(graph.inputs, rest, graph.outputs), lambda node: None, values).pruned()


def _can_run_now(node: Node) -> bool:
    return not node.primitive.effectful and all(y.type.is_static for y in node.outputs)
