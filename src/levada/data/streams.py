"""The random numbers of a pipeline.

They depend only on seeds that are drawn when it is built and on how many times it has been started: never on what
other threads draw, or on how far an abandoned iterator had read ahead.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.variable import Variable


class _Enclosing(threading.local):
    seeds: Iterator[int] | None = None


_enclosing = _Enclosing()


class Stream:
    """One stage's randomness. Without a seed it takes one from a generator's `state`, or from the shared one."""

    def __init__(self, seed: int | None = None, state: Variable | None = None) -> None:
        if seed is None and _enclosing.seeds is not None:
            seed = next(_enclosing.seeds)
        elif seed is None:
            with eagerly():
                seed = int(ops.random.next_key() if state is None else ops.random.NextKey(state).rebuild(())[0])
        self.seed = int(seed) % 2**64
        self.starts = 0

    def generator(self, start: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, start])


@contextmanager
def seeded_from(seed: int) -> Iterator[None]:
    """Streams that the block makes, while an enclosing pipeline runs, follow from this seed."""
    before, _enclosing.seeds = _enclosing.seeds, iter(range(seed, 2**65))
    try:
        yield
    finally:
        _enclosing.seeds = before
