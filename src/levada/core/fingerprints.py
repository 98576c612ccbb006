"""Keys that are equal for graphs that compute alike."""

from collections.abc import Hashable
from typing import Any

from levada.core.deferred import Deferred
from levada.core.dispatch import FOLDED_ELEMENTS
from levada.core.graph import Graph
from levada.core.primitive import Primitive
from levada.core.tensor import Tensor
from levada.core.variable import Stateful


def fingerprint(graph: Graph, *, located: bool = False) -> Hashable:
    """Equal for graphs that take the same steps from inputs of the same types.

    If `located`, the nodes must also have the same lines and places.
    """
    numbers = numbered(graph)

    def name(x: Tensor) -> Hashable:
        return numbers[x] if x in numbers else value_key(x) or x.ref()

    steps = tuple(
        (
            _op_key(node.primitive),
            (node.location, node.place) if located else None,
            *map(name, node.inputs),
            *(y.type for y in node.outputs),
        )
        for node in graph.nodes
    )
    return tuple(x.type for x in graph.inputs), steps, tuple(map(name, graph.outputs))


def numbered(graph: Graph) -> dict[Tensor, int]:
    """The tensors that a graph defines, in order."""
    tensors = (*graph.inputs, *(y for node in graph.nodes for y in node.outputs))
    return {tensor: number for number, tensor in enumerate(tensors)}


def value_key(x: Tensor) -> Hashable:
    """A small numeric constant counts by its value. For any other tensor this is None."""
    if x.array is not None and x.array.size <= FOLDED_ELEMENTS and x.dtype.kind != "S":
        return x.type, x.array.tobytes()
    return None


def _op_key(op: Primitive) -> Any:
    if isinstance(op, Stateful):
        return type(op), op.variable.ref()
    if isinstance(op, Deferred) and all(isinstance(leaf, Hashable) for leaf in op.leaves):
        return op.function, op.outline, op.leaves, tuple(map(type, op.leaves))
    return op
