"""Take out of a graph the work that depends only on its weights, which need not be done until they change."""

from collections.abc import Sequence

from levada.compiler.materialization import materialized_tensors
from levada.compiler.primitives import INLINED, Copy
from levada.compiler.weights import weight_work
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor

LEAST_BYTES = 256 * 1024
"""Less than this is packed in about the time that a second call takes."""


def split_preparation(graph: Graph, read_only: Sequence[Tensor]) -> tuple[Graph, Graph] | None:
    """A graph of some of the `read_only` inputs, and the rest, which takes that graph's results as further inputs.

    `graph` is optimized. Only what it would store anyway is prepared: packed, transposed or scaled weights.
    """
    work = weight_work(graph, read_only, lambda node: isinstance(node.primitive, (*INLINED, Copy)))
    made = [node.outputs[0] for node in work.nodes]
    if sum(y.type.nbytes for y in made) < LEAST_BYTES:
        return None
    stored = materialized_tensors(graph)
    symbols = {y: Tensor(y.type) for y in made if y in stored and y.type.size and work.is_worth_keeping(y)}
    originals = iter(graph.nodes)

    def substitute(node: Node) -> Tensor | None:
        return next((symbols[y] for y in next(originals).outputs if y in symbols), None)

    rest = rewrite(graph, substitute).pruned()
    used = set(rest.free_tensors())
    prepared = tuple(y for y, symbol in symbols.items() if symbol in used)
    if sum(y.type.nbytes for y in prepared) < LEAST_BYTES:
        return None
    inputs = (*rest.inputs, *(symbols[y] for y in prepared))
    return alone(Graph((), tuple(work.nodes), ()), *prepared), Graph(inputs, rest.nodes, rest.outputs)


def alone(graph: Graph, *outputs: Tensor) -> Graph:
    """The part of a graph that makes these tensors, with only the inputs that it reads."""
    part = Graph((), graph.nodes, outputs).pruned()
    return Graph(tuple(x for x in part.free_tensors() if x.array is None), part.nodes, outputs)
