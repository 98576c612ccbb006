"""A call's keys from the shared generators, which it reserves beforehand.

Nearly every model with dropout draws from one generator. If compiled code updated that, they would all share its
lock, and take turns.
"""

import ctypes
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from levada.core.graph import Graph, Node
from levada.core.locks import JointLock
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor
from levada.core.variable import Stateful, Variable
from levada.ops.seeds import STEP, NextKey, is_shared, mixed

T = TypeVar("T")


class Reservation:
    """Advances a generator by so many draws at once."""

    def __init__(self, state: Variable, draws: int) -> None:
        self._state, self._distance, self._lock = state, draws * STEP % 2**64, JointLock([state.cell])
        self._word, self.stale = ctypes.c_uint64(), True

    def take(self) -> Tensor:
        """Gives the state before them."""
        return Tensor(self._state.type, np.array(self._lock.call(self._advance, self._distance), np.uint64))

    def cancel(self, start: Tensor) -> None:
        """Put the generator back, unless another thread has drawn from it since."""
        self._lock.call(self._rewind, start.values_for("A key").item())

    def _advance(self, distance: int) -> int:
        if self.stale:
            self._word = ctypes.c_uint64.from_address(self._state.cell.pin(self, writing=True).ctypes.data)
            self.stale = False
        start = self._word.value
        self._word.value = start + distance
        return start

    def _rewind(self, start: int) -> None:
        if self._advance(0) == (start + self._distance) % 2**64:
            self._word.value = start


def with_reserved_draws(
    graph: Graph, is_chosen: Callable[[Variable], bool] = is_shared
) -> tuple[Graph, list[Reservation]]:
    """The graph with an input, which a reservation gives, for each chosen generator that it only draws from."""
    ops = [node.primitive for node in graph.nodes if isinstance(node.primitive, Stateful)]
    otherwise_used = {op.variable for op in ops if not isinstance(op, NextKey)}
    draws = Counter(op.variable for op in ops if op.variable not in otherwise_used and is_chosen(op.variable))
    if not draws:
        return graph, []
    starts = {state: (Tensor(state.type), itertools.count()) for state in draws}

    def rule(node: Node) -> Tensor | None:
        if not isinstance(node.primitive, NextKey) or node.primitive.variable not in starts:
            return None
        start, numbers = starts[node.primitive.variable]
        return mixed(start + next(numbers) * STEP % 2**64)

    widened = Graph((*graph.inputs, *(start for start, _ in starts.values())), graph.nodes, graph.outputs)
    return rewrite(widened, rule).pruned(), list(itertools.starmap(Reservation, draws.items()))


def call_with_draws(
    call: Callable[[Sequence[Tensor]], T], reservations: Sequence[Reservation], inputs: Sequence[Tensor]
) -> T:
    """A call that fails has drawn nothing."""
    starts = [reservation.take() for reservation in reservations]
    try:
        return call([*inputs, *starts])
    except BaseException:
        for reservation, start in zip(reservations, starts, strict=True):
            reservation.cancel(start)
        raise
