"""Weight prepacking: split off the work that depends only on weights, so that it runs only when they change."""

from collections.abc import Sequence

from levada.compiler.materialization import materialized_tensors
from levada.compiler.primitives import INLINED, Copy
from levada.compiler.weights import weight_work
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor

LEAST_BYTES = 256 * 1024
"""The fewest bytes that are worth prepacking. Fewer are packed in about the time that a second call takes."""


def split_preparation(graph: Graph, read_only: Sequence[Tensor]) -> tuple[Graph, Graph] | None:
    """Split an optimized graph into a preparation and the rest, or return None if that would not pay.

    The preparation takes some of the `read_only` inputs, and the rest takes its results as extra inputs. Only
    tensors that would be materialized anyway are prepared: packed, transposed or scaled weights.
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
    """Extract the subgraph that computes `outputs`, with only the inputs that it reads."""
    part = Graph((), graph.nodes, outputs).pruned()
    return Graph(tuple(x for x in part.free_tensors() if x.array is None), part.nodes, outputs)
