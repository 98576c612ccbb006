"""The random numbers of a pipeline.

They depend only on seeds, and on the passes that came before: never on what other threads draw, or on how far an
abandoned iterator had read ahead.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from levada.core.dispatch import eagerly
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.ops import seeds


class _Enclosing(threading.local):
    seeds: Iterator[int] | None = None


_enclosing = _Enclosing()


class Stream:
    """One stage's randomness: the states of a generator that starts at `seed`, or else at a random one."""

    _leap = 1
    """How many draws a run that is not read to its end counts as."""

    def __init__(self, seed: int | None = None) -> None:
        if seed is None and _enclosing.seeds is not None:
            seed = next(_enclosing.seeds)
        elif seed is None:
            with eagerly():
                seed = int(seeds.next_key())
        self.seed = seed
        self.starts = 0
        """The number of the draw at which the next run starts."""

    def state(self, draw: int) -> int:
        return (self.seed + draw * seeds.STEP) % 2**64

    def begin(self) -> int:
        """The number of a new run's first draw."""
        first = self.starts
        self.starts = (first + self._leap) % 2**64
        return first

    def end(self, first: int, following: int) -> None:
        """The run that began at `first` was read to its end. Unless another has begun, the next goes on from it."""
        if self.starts == (first + self._leap) % 2**64:
            self.starts = following % 2**64


class OpStream(Stream):
    """That of a dataset op that takes a `seed`, to which the global seed contributes as it does to any op."""

    def __init__(self, seed: int | None, reshuffles: bool = False) -> None:
        own = seeds.op_seeds(seed)
        super().__init__(seeds.first_state(*own) if own else None)
        self.reshuffles = reshuffles
        """Whether it gives the elements another order in each pass."""


class Restarting(Stream):
    """That of a seeded op in a mapped function, which starts again with each iterator."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._first = seeds.earlier_calls() * seeds.LEAP  # The datasets that a flat_map makes do not repeat it.

    def begin(self) -> int:
        return self._first


class Borrowed(Stream):
    """That of a generator which the program holds, such as a seeded layer's. Runs move its state on."""

    _leap = seeds.LEAP

    def __init__(self, variable: Variable) -> None:
        self._variable = variable
        self.seed = int(variable.cell.read())

    @property
    def starts(self) -> int:
        return seeds.draws_between(self.seed, int(self._variable.cell.read()))

    @starts.setter
    def starts(self, draw: int) -> None:
        with eagerly():
            self._variable.assign(np.uint64(self.state(draw)))


class Argument(Stream):
    """A tensor of the graph being traced, which a dataset is made from.

    It draws nothing. It travels from stage to stage with the streams, since it too is what a run must be given.
    """

    def __init__(self, tensor: Tensor, is_handle: bool = False) -> None:
        super().__init__(0)
        self.tensor, self.is_handle = tensor, is_handle


def stream_for(state: Variable) -> Stream:
    """What stands in for a generator's state in a mapped function."""
    if isinstance(state, seeds.OpState):
        return Restarting(state.first)
    return Stream() if state is seeds.generator().state else Borrowed(state)


@contextmanager
def seeded_from(seed: int) -> Iterator[None]:
    """Streams that the block makes without a seed follow from this one."""

    def following() -> Iterator[int]:
        yield from iter(np.random.PCG64(seed).random_raw, None)

    before, _enclosing.seeds = _enclosing.seeds, following()
    try:
        yield
    finally:
        _enclosing.seeds = before
