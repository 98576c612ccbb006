"""Branches and loop bodies, of which only what their results need is run."""

from collections.abc import Iterable, Iterator
from typing import Any

from levada.core.graph import Node, Trace
from levada.core.tensor import Tensor
from levada.core.variable import Assign, Read, Variable
from levada.ops.random import NextKey
from levada.tf.compat.v1._elements import Operation


def has_effect(node: Node) -> bool:
    return node.primitive.effectful and not isinstance(node.primitive, Read | NextKey)


def assigned_by(nodes: Iterable[Node]) -> set[Variable]:
    return {node.primitive.variable for node in nodes if isinstance(node.primitive, Assign)}


class Body:
    """The operations that a function of the program's makes while it is traced."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.operations: set[Operation] = set()
        self.results: list[Operation | Tensor] = []
        """What is needed in any case."""
        self._makers: dict[Node, Operation] = {}

    def add(self, operation: Operation) -> None:
        """An operation that calls the program back ends after those made by the way, which keep their nodes."""
        self.operations.add(operation)
        for node in operation.nodes:
            self._makers.setdefault(node, operation)

    def _prerequisites(self, item: Any) -> Iterator[Any]:
        if item in self.operations:
            yield from (*item.control_inputs, *(x.op for x in item.inputs))
            yield from (node for node in item.nodes if self._makers[node] is item)
        elif isinstance(item, Node):
            yield from (*item.inputs, self._makers.get(item))
        elif isinstance(item, Tensor) and item.trace is self.trace:
            yield item.node

    def needed(self, others: Iterable[Operation] = ()) -> set[Any]:
        """The nodes and operations that the results and `others` need. Some may be those of an enclosing body."""
        loose = [node for node in self.trace.nodes if node not in self._makers and has_effect(node)]
        waiting, seen = [*self.results, *others, *loose], set()
        while waiting:
            if (item := waiting.pop()) not in seen:
                seen.add(item)
                waiting += self._prerequisites(item)
        return seen

    def keep(self, needed: set[Any]) -> None:
        """Drop all other effects, and what is computed from them."""
        dropped: set[Tensor] = set()
        kept = []
        for node in self.trace.nodes:
            if node not in needed and (has_effect(node) or not dropped.isdisjoint(node.inputs)):
                dropped.update(node.outputs)
            else:
                kept.append(node)
        if len(kept) < len(self.trace.nodes):
            self.trace.nodes[:] = kept
            for operation in self.operations - needed:
                operation.is_dropped = True
