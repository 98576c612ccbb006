"""Where ops are computed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.shapes import TensorType

if TYPE_CHECKING:
    from levada.core.graph import Graph
    from levada.core.primitive import Primitive
    from levada.core.tensor import Tensor

Kernel = Callable[..., Any]
"""Takes one array for each input, and returns an array or a tuple of them."""

Program = Callable[[Sequence["Tensor"]], Sequence["Tensor"]]
"""Runs a graph on eager tensors."""


class Device:
    """Computes with the NumPy references. Other devices override what they do faster."""

    remembers_lines = False
    """Whether tapes note the user's line of each eager op, for errors in the backward pass. It costs time."""

    def __init__(self) -> None:
        self.dispatch_cache: dict[Any, Any] = {}

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        """How to compute one eager op on inputs of these types."""
        # Overflow and division by zero have IEEE results, as in generated code, and are not worth a warning.
        return np.errstate(all="ignore")(primitive.reference)

    def compile(self, graph: Graph) -> Program:
        """How to run a graph, whose shapes may be partly unknown."""
        from levada.core.rewriting import evaluate

        return lambda inputs: evaluate(graph, inputs)

    def program(self, graph: Graph) -> Program:
        """The graph's program on this device, made once."""
        if self not in graph.derived:
            graph.derived[self] = self.compile(graph)
        program: Program = graph.derived[self]
        return program
