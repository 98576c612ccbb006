"""What autograd records.

Each op's nodes are a step, which its results hold and which holds the steps before it. So a history lives as long
as an array that can be differentiated, however many `record` blocks it spans.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core.dispatch import using
from levada.core.graph import Node
from levada.core.primitive import Alias
from levada.core.reverse import backpropagate
from levada.core.tape import Tape
from levada.core.tensor import Tensor
from levada.mx._stores import Store
from levada.mx.base import StateError

_numbers = itertools.count()

backward_trains = Store(Tensor.of(np.array(True))).variable()
"""The `train_mode` of the backward pass. It is a variable so that compiled gradients can read it."""


class Leaf:
    """Where the gradient of an array goes. `request` is "write" or "add"."""

    __slots__ = ("is_fresh", "request", "store")

    def __init__(self, store: Store, request: str) -> None:
        self.store, self.request = store, request
        self.is_fresh = False

    def receive(self, gradient: Tensor) -> None:
        self.store.write(self.store.read() + gradient if self.request == "add" else gradient)
        self.is_fresh = True


class Origin(NamedTuple):
    """The step that made an array, and the tensor that stands for the array in it."""

    step: RecordedOp
    tensor: Tensor


class RecordedOp(Tape):
    def __init__(self, ctx: Any = None) -> None:
        super().__init__(watch_variables=False)
        self.ctx, self.number = ctx, next(_numbers)
        self.parents: list[RecordedOp] = []
        self.sources: list[tuple[Leaf, Tensor]] = []
        self.is_freed = False

    def take(self, value: Tensor, origin: Origin | Leaf | None) -> Tensor:
        """An input. Without a history it gets an identity of its own, since a detached array shares values."""
        own = Tensor(value.type, value.array)
        if isinstance(origin, Leaf):
            self.sources.append((origin, own))
        elif origin is None or origin.step.is_freed:
            return own
        else:
            self.parents.append(origin.step)
            if origin.tensor.array is value.array:
                own = origin.tensor
            else:  # It was written to while nothing was recording.
                self.nodes.append(Node(Alias(), (origin.tensor,), (own,), None))
        self.tracked.add(own)
        return own

    def record_read(self, variable: Any, value: Tensor) -> None:
        if (leaf := getattr(variable, "leaf", None)) is not None:
            self.sources.append((leaf, value))
            self.tracked.add(value)

    @property
    def is_needed(self) -> bool:
        return bool(self.parents or self.sources)

    def ancestry(self) -> list[RecordedOp]:
        """This step and all before it, oldest first."""
        found, waiting = {self}, [self]
        while waiting:
            for parent in waiting.pop().parents:
                if parent.is_freed:
                    raise freed()
                if parent not in found:
                    found.add(parent)
                    waiting.append(parent)
        return sorted(found, key=operator.attrgetter("number"))

    def free(self) -> None:
        self.clear()
        self.parents, self.sources, self.is_freed = [], [], True


def freed() -> StateError:
    return StateError(
        "backward: an earlier call has freed the record that this one needs.",
        remedy="Pass retain_graph=True to the earlier call, or sum the losses and call backward once.",
    )


@contextmanager
def _predicting() -> Iterator[None]:
    backward_trains.assign(False)
    try:
        yield
    finally:
        backward_trains.assign(True)


def differentiate(
    last: RecordedOp,
    seeds: Sequence[tuple[Tensor, Tensor]],
    leaves: Sequence[Leaf] | None,
    retain: bool,
    record: bool,
    training: bool,
) -> dict[Leaf, Tensor]:
    """The gradients of `leaves`, or of all in the history. If `record`, `last` records how they were computed."""
    steps = last.ancestry()
    nodes = [node for step in steps for node in step.nodes]
    sources = [pair for step in steps for pair in step.sources if leaves is None or pair[0] in leaves]
    if record:
        last.tracked.update(*(step.tracked for step in steps))
    mode = nullcontext() if training else _predicting()
    with using(tapes=(last,) if record else (), integer_gradients=True), mode, last.ctx.computing():
        totals: dict[Leaf, Any] = {}
        for (leaf, _), part in zip(sources, backpropagate(nodes, seeds, [x for _, x in sources]), strict=True):
            earlier = totals.get(leaf)
            totals[leaf] = earlier if part is None else part if earlier is None else earlier + part
        gradients = {
            leaf: ops.zeros_like(leaf.store.read()) if total is None else total.as_tensor()
            for leaf, total in totals.items()
        }
    if not retain:
        for step in steps:
            step.free()
    return gradients


def accumulate(last: RecordedOp, seeds: Sequence[tuple[Tensor, Tensor]], retain: bool, training: bool) -> None:
    """Give every leaf in the history its gradient."""
    for leaf, gradient in differentiate(last, seeds, None, retain, False, training).items():
        leaf.receive(gradient)
