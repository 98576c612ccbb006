"""The IR verifier, which checks that a graph is well formed. Tests run it after every pass."""

from levada.core import shapes
from levada.core.dispatch import result_types
from levada.core.graph import Graph
from levada.ops.subgraphs import HigherOrder


class MalformedGraphError(AssertionError):
    """A pass has a bug."""


def verify(graph: Graph) -> None:
    """Check SSA form and types: each tensor is defined once, before its uses, with the type that its op infers."""
    defined = set(graph.inputs)
    if len(defined) < len(graph.inputs) or any(x.node is not None for x in graph.inputs):
        raise MalformedGraphError(f"The inputs must be distinct, and made by no node:\n{graph}")
    for node in graph.nodes:
        name = node.primitive.name
        if any(x.array is None and x not in defined for x in node.inputs):
            raise MalformedGraphError(f"{name} uses a tensor that is not defined before it:\n{graph}")
        for y, type in zip(node.outputs, result_types(node.primitive, node.inputs), strict=True):
            if y in defined or y.node is not node:
                raise MalformedGraphError(f"A result of {name} is defined elsewhere too:\n{graph}")
            if y.dtype is not type.dtype or not shapes.compatible(y.type.shape, type.shape):
                raise MalformedGraphError(f"{name} gives {type}, but its result is {y.type}:\n{graph}")
        defined.update(node.outputs)
        for held in node.primitive.graphs if isinstance(node.primitive, HigherOrder) else ():
            verify(held)
    if any(y.array is None and y not in defined for y in graph.outputs):
        raise MalformedGraphError(f"An output is not defined:\n{graph}")
