"""Recording ops as they are applied, to differentiate them afterwards."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from levada.core.dispatch import context
from levada.core.reverse import Recorder, backpropagate
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable


class Tape(Recorder):
    """The nodes that depend on what is watched. It records while it is a context manager."""

    def __init__(self, watch_variables: bool = True) -> None:
        super().__init__()
        self.watch_variables = watch_variables
        """Whether reading a trainable variable is enough to watch it."""
        self.reads: dict[Any, list[Tensor]] = {}
        """For each watched variable, the tensors that reading it gave."""

    def __enter__(self) -> Tape:
        context.tapes = (*context.tapes, self)
        return self

    def __exit__(self, *exception: object) -> None:
        context.tapes = tuple([tape for tape in context.tapes if tape is not self])

    def watch(self, source: Operand) -> None:
        if isinstance(source, Tensor):
            self.tracked.add(source)
        else:
            self.reads.setdefault(source, [])

    def watches(self, variable: Variable) -> bool:
        return variable in self.reads or (self.watch_variables and variable.trainable)

    def record_read(self, variable: Variable, value: Tensor) -> None:
        if self.watches(variable):
            self.reads.setdefault(variable, []).append(value)
            self.tracked.add(value)

    def gradients(
        self, seeds: Iterable[tuple[Tensor, Operand | None]], sources: Sequence[Operand]
    ) -> list[Operand | None]:
        """The gradient of each tensor or variable in `sources`; None where no recorded path leads to it."""
        owners, tensors = [], []
        for number, source in enumerate(sources):
            for tensor in self._tensors_of(source):
                owners.append(number)
                tensors.append(tensor)
        totals: list[Any] = [None] * len(sources)
        for number, part in zip(owners, backpropagate(list(self.nodes), seeds, tensors), strict=True):
            if part is not None:
                totals[number] = part if totals[number] is None else totals[number] + part
        return totals

    def _tensors_of(self, source: Operand) -> Sequence[Tensor]:
        if isinstance(source, Tensor):
            return [source] if source in self.tracked else []
        return self.reads.get(source, ())

    def clear(self) -> None:
        self.nodes, self.tracked, self.reads = [], set(), {}
