"""Recording ops as they are applied, to differentiate them afterwards."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from levada.core.dispatch import context, using
from levada.core.graph import Node
from levada.core.reverse import backpropagate
from levada.core.tensor import Operand, Tensor

if TYPE_CHECKING:
    from levada.core.variable import Variable


class Tape:
    """The nodes that depend on what is watched. It records while it is a context manager."""

    def __init__(self, watch_variables: bool = True) -> None:
        self.watch_variables = watch_variables
        """Whether reading a trainable variable is enough to watch it."""
        self.nodes: list[Node] = []
        self.tracked: set[Operand] = set()
        self.reads: dict[Any, list[Tensor]] = {}
        """For each watched variable, the tensors that reading it gave."""

    def __enter__(self) -> Tape:
        context.tapes = (*context.tapes, self)
        return self

    def __exit__(self, *exception: object) -> None:
        context.tapes = tuple(tape for tape in context.tapes if tape is not self)

    def watch(self, source: Operand) -> None:
        if isinstance(source, Tensor):
            self.tracked.add(source)
        else:
            self.reads.setdefault(source, [])

    def watches(self, variable: Variable) -> bool:
        return variable in self.reads or (self.watch_variables and variable.trainable)

    def record(self, node: Node) -> None:
        if not self.tracked.isdisjoint(node.inputs):
            self.nodes.append(node)
            self.tracked.update(node.outputs)

    def record_read(self, variable: Variable, value: Tensor) -> None:
        if self.watches(variable):
            self.reads.setdefault(variable, []).append(value)
            self.tracked.add(value)

    def gradients(
        self, seeds: Iterable[tuple[Tensor, Operand | None]], sources: Sequence[Operand]
    ) -> list[Operand | None]:
        """The gradient of each tensor or variable in `sources`; None where no recorded path leads to it."""
        groups = [self._tensors_of(source) for source in sources]
        found = iter(backpropagate(list(self.nodes), seeds, [x for group in groups for x in group]))
        results: list[Operand | None] = []
        for group in groups:
            parts = [part for _ in group if (part := next(found)) is not None]
            results.append(functools.reduce(operator.add, parts) if parts else None)
        return results

    def _tensors_of(self, source: Operand) -> list[Tensor]:
        if isinstance(source, Tensor):
            return [source] if source in self.tracked else []
        return list(self.reads.get(source, ()))

    def clear(self) -> None:
        self.nodes, self.tracked, self.reads = [], set(), {}


def gradients_through(
    function: Callable[[Sequence[Tensor]], Sequence[Tensor]],
    inputs: Sequence[Tensor],
    wanted: Sequence[bool],
    upstreams: Sequence[Operand | None],
) -> list[Operand | None]:
    """The gradients of a pure function's inputs, found by running it again. Compiling merges the two runs."""
    from levada.core.composite import Alias

    # One tensor may be passed twice, and each use needs a gradient of its own.
    inputs = [Alias()(x) if is_wanted else x for x, is_wanted in zip(inputs, wanted, strict=True)]
    tape = Tape(watch_variables=False)
    tape.tracked.update(x for x, is_wanted in zip(inputs, wanted, strict=True) if is_wanted)
    with using(tapes=(*context.tapes, tape)):
        results = function(inputs)
    found = tape.gradients(zip(results, upstreams, strict=True), inputs)
    return [gradient if is_wanted else None for gradient, is_wanted in zip(found, wanted, strict=True)]
