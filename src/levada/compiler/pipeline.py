"""The pass pipeline: which passes run, and in what order."""

from collections.abc import Container
from functools import partial

from levada.compiler import debugging
from levada.compiler.machine import Machine
from levada.compiler.passes.common_subexpressions import eliminate_common_subexpressions, merge_scans
from levada.compiler.passes.constant_folding import fold_constants
from levada.compiler.passes.layout import simplify_layout
from levada.compiler.passes.lowering import lower
from levada.compiler.passes.scans import hoist_invariants, prune_scans, sink_products, sink_scatters
from levada.compiler.passes.subgraphs import Pass, in_subgraphs
from levada.core.graph import Graph
from levada.core.tensor import Tensor


def _run(graph: Graph, *passes: Pass) -> Graph:
    for transform in passes:
        graph = transform(graph)
        debugging.write_graph(getattr(transform, "func", transform).__name__, graph)
        for observe in debugging.observers:
            observe(graph)
    return graph


def _simplify(graph: Graph) -> Graph:
    # Scans are merged before their bodies are simplified, while those are still identical.
    graph = _run(graph, Graph.pruned, fold_constants, eliminate_common_subexpressions, merge_scans, prune_scans)
    inner = partial(in_subgraphs, transform=_simplify)
    return _run(
        graph, inner, sink_products, sink_scatters, prune_scans, simplify_layout, eliminate_common_subexpressions
    )


def _lower(graph: Graph, machine: Machine, repeated: bool = False, read_only: Container[Tensor] = ()) -> Graph:
    inner = partial(in_subgraphs, transform=partial(_lower, machine=machine, repeated=True))
    outer = partial(lower, machine=machine, repeated=repeated, read_only=read_only)
    lowered = _run(graph, outer, inner, hoist_invariants, prune_scans)
    return _run(lowered, simplify_layout, eliminate_common_subexpressions)


def optimize(graph: Graph, machine: Machine, read_only: Container[Tensor] = ()) -> Graph:
    """Simplify and lower a static, stateless graph of native nodes to the form that kernels are made from.

    Work on the `read_only` inputs and on constants counts as cheap, since the caller will hoist it out of the
    result.
    """
    return _lower(_simplify(graph), machine, read_only=read_only)
