"""The most steps that a loop can take, found by running its counters and flags without its data."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada.core.errors import OpError
from levada.core.graph import Graph, Node
from levada.core.sizes import bounds
from levada.core.substitution import sizes_in
from levada.core.tensor import Tensor
from levada.ops.branches import Cond
from levada.ops.buffers import Reserve
from levada.ops.repetition import While

MOST_STATES = 2**14
"""How many steps are tried, on all paths together, before a loop counts as having no bound."""

Known = dict[Tensor, Any]
"""The Python numbers of those integers and booleans of one element that are known."""


class Limits(NamedTuple):
    steps: int
    rows: int | None
    """The most that any step asks of a buffer. None if that depends on the data."""


def limits_of(loop: While, inputs: Sequence[Tensor]) -> Limits | None:
    """None if only the data would stop the loop. A free size counts as its greatest value."""
    explorer, values = _Explorer(), [_value(x, {}) for x in inputs]
    states, constants, tried = {tuple(values[: loop.carries])}, values[loop.carries :], 0
    for steps in itertools.count():
        if not (states := {state for state in states if state[0] is not False}):
            return Limits(steps, explorer.rows)
        if (tried := tried + len(states)) > MOST_STATES:
            break
        states = {
            after for state in states for after in explorer.results(loop.body, [True, *state[1:], *constants])
        }
    return None


def _is_followed(x: Tensor) -> bool:
    return x.dtype.kind in "biu" and x.type.is_fixed and x.type.size == 1


def _value(x: Tensor, known: Known) -> Any:
    if x in known or not _is_followed(x):
        return known.get(x)
    return x.array.item() if x.array is not None else None if x.sizes is None else bounds(x.sizes.item())[1]


class _Explorer:
    """Where a boolean depends on the data, it follows both values."""

    def __init__(self) -> None:
        self.rows: int | None = 0
        self._nodes: dict[Graph, list[Node]] = {}

    def results(self, graph: Graph, inputs: Sequence[Any]) -> set[tuple[Any, ...]]:
        """The outputs on each path through the graph, with None for what is not known."""
        if graph not in self._nodes:
            self._nodes[graph] = [
                node
                for node in graph.nodes
                if isinstance(node.primitive, Cond | Reserve) or any(map(_is_followed, node.outputs))
            ]
        paths = [dict(zip(graph.inputs, inputs, strict=True))]
        for node in self._nodes[graph]:
            outcomes = ((known, values) for known in paths for values in self._outcomes(node, known))
            paths = [known | dict(zip(node.outputs, values, strict=True)) for known, values in outcomes]
        return {tuple(_value(y, known) for y in graph.outputs) for known in paths}

    def _outcomes(self, node: Node, known: Known) -> Iterator[Sequence[Any]]:
        op, values = node.primitive, [_value(x, known) for x in node.inputs]
        if isinstance(op, Reserve):
            self.rows = None if self.rows is None or values[1] is None else max(self.rows, values[1])
        if isinstance(op, Cond):
            for graph in op.graphs if values[0] is None else [op.if_true if values[0] else op.if_false]:
                yield from self.results(graph, values[1:])
        elif op.sizes is not None:
            yield [_value(node.outputs[0], {})]
        elif None not in values and op.cacheable and len(node.outputs) == 1 and not sizes_in(op):
            arrays = [np.full(x.dims, value, x.dtype.numpy) for x, value in zip(node.inputs, values, strict=True)]
            try:
                yield [np.asarray(op.reference(*arrays)).item()]
            except OpError:  # The call fails there, and takes no further step.
                return
        elif len(node.outputs) == 1 and node.outputs[0].dtype.is_bool:
            yield from ([False], [True])
        else:
            yield [None] * len(node.outputs)
