"""Constant folding for large constants, such as the weights of a frozen graph."""

from levada.compiler.weights import weight_work
from levada.core.graph import Graph, Node
from levada.core.rewriting import evaluate, rewrite

SMALL = 4096
"""A folded tensor may always have this many elements, however small its sources are."""


def precompute(graph: Graph) -> Graph:
    """Evaluate all that depends only on constants, except results that would be much larger than their sources."""
    work = weight_work(graph, (x for x in graph.free_tensors() if x.array is not None), _can_run_now)
    # Walk backwards: a needed tensor is either folded, or its node stays and its inputs are needed in turn.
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
