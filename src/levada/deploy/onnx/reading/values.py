"""The values of tensors that decide shapes, while a graph is being built."""

import typing
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.core.graph import Graph, Node
from levada.core.rewriting import evaluate
from levada.core.sizes import lift
from levada.core.tensor import Tensor


class UndecidedError(Exception):
    """The graph cannot be built further until part of it has run. `tensor` is what is lacking, if one is."""

    def __init__(self, tensor: Tensor | None = None) -> None:
        super().__init__()
        self.tensor = tensor


def constant_value(x: Tensor) -> np.ndarray | None:
    """The value, if it follows from constants alone. That covers the floats and the long vectors that the engine
    does not fold as it goes."""
    if x.array is not None:
        return x.array
    nodes: dict[Node, None] = {}
    waiting = [x]
    while waiting:
        node = waiting[-1].node
        if node is None or node.primitive.effectful:
            return None
        if lacking := [source for source in node.inputs if source.array is None and source.node not in nodes]:
            waiting += lacking
        else:
            nodes[node] = None
            waiting.pop()
    return evaluate(Graph((), tuple(nodes), (x,)), ())[0].array


def decided(x: Tensor, kind: Any) -> Any:
    """The value as a Python number or a flat tuple of them, such as `int` or `tuple[float, ...]`."""
    items = typing.get_args(kind)
    number = items[0] if items else kind
    is_symbolic = number is int and x.dtype.is_integer and x.sizes is not None
    array, number = (x.sizes, lift) if is_symbolic else (constant_value(x), number)
    if array is None:
        raise UndecidedError(x)
    if items:
        return tuple(map(number, array.ravel().tolist()))
    if array.size != 1:
        raise ShapeError(f"an input must be one number, but has shape {array.shape}.")
    return number(array.item())
