"""Estimate a graph's memory use and list its host ops, by planning it without generating any code."""

from typing import NamedTuple

from levada.backends.cpu import target
from levada.compiler.compilation import compile_graph
from levada.compiler.passes.inlining import inline
from levada.compiler.primitives import is_native, is_native_type
from levada.core.graph import Graph, Node
from levada.ops.subgraphs import HigherOrder
from levada.runtime.stages import split


class Footprint(NamedTuple):
    arena: int
    """The bytes of temporaries in the largest compiled segment, on this processor."""
    packed: int
    """The bytes of prepacked weights."""
    is_whole: bool
    """False if a segment was left out because it has data-dependent shapes."""
    on_host: list[Node]


def footprint(graph: Graph) -> Footprint:
    """Measure a graph whose inputs have static types."""
    graph = rest = inline(graph).pruned()
    arena = packed = 0
    while rest.nodes:
        native, host, following, _ = split(rest)
        if not native.nodes and not host.nodes:
            break
        if native.nodes:
            own, copies = _planned(native)
            arena, packed = max(arena, own), packed + copies
        rest = following
    return Footprint(arena, packed, not rest.nodes, _on_host(graph))


def _planned(graph: Graph) -> tuple[int, int]:
    machine = target.chosen_target().machine._replace(threads=min(target.chosen_threads(), target.MOST_THREADS))
    _, plan, preparation = compile_graph(graph, machine)
    return plan.arena_size, sum(y.type.nbytes for y in preparation.graph.outputs) if preparation else 0


def _on_host(graph: Graph) -> list[Node]:
    """List the nodes that run on the host. A deferred op counts only if its dtypes rule out native code."""
    found = []
    for node in graph.nodes:
        types = [x.type for x in (*node.inputs, *node.outputs)]
        if all(type.is_static for type in types):
            is_hosted = not is_native(node)
        else:
            has_shapes = all(x.type.is_static for x in node.inputs)
            is_hosted = has_shapes or not all(is_native_type(type.with_shape(())) for type in types)
        if is_hosted:
            inner = node.primitive.graphs if isinstance(node.primitive, HigherOrder) else ()
            found += [x for body in inner for x in _on_host(body)] or [node]
    return found
