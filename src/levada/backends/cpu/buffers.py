"""A caching allocator. Fresh memory costs a page fault for every 4 KB, which is more than most kernels take."""

import functools
import math
import operator
import weakref

import numpy as np

from levada.core.cell import aligned_empty
from levada.core.sizes import round_up

LARGE = 32 * 1024
"""A result of at least this many bytes is aligned, and its memory is pooled for reuse."""

MOST_IDLE = 256 * 2**20
MOST_SIZES = 64
"""The most bytes that the pool of results keeps, and the most size classes."""

_BYTE = np.dtype(np.uint8)

# Both are used from several threads and from finalizers, so each change is one atomic operation.
_idle: dict[int, list[memoryview]] = {}
_loans: dict[int, tuple[weakref.ref[np.ndarray], memoryview]] = {}

arenas: list[np.ndarray] = []
"""The pool of idle arenas. All programs share it, so memory use follows the largest program and not their sum."""


@functools.lru_cache(maxsize=1024)
def _rounded(size: int) -> int:
    """Round a size up to its size class, by at most an eighth, so that calls of varying sizes can reuse memory."""
    return round_up(size, 1 << max(size.bit_length() - 4, 0))


def take_arena(size: int) -> np.ndarray:
    try:
        if len(arena := arenas.pop()) >= size:
            return arena
        del arena
    except IndexError:
        pass
    return aligned_empty((_rounded(size),), _BYTE)


def large_result(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Allocate an array whose memory returns to the pool when it and all views of it are gone."""
    size = _rounded((count := math.prod(shape)) * dtype.itemsize)
    try:
        memory = _idle[size].pop()
    except LookupError:
        if len(_idle) > MOST_SIZES or size + idle_bytes() > MOST_IDLE:
            _idle.clear()  # The workload has changed, so the pooled sizes are no longer wanted.
        memory = aligned_empty((size,), _BYTE).data

    # Views of an array over a memoryview keep that array alive, so one weak reference tracks them.
    loan = np.frombuffer(memory, dtype, count)
    reference = weakref.ref(loan, _give_back)
    _loans[id(reference)] = reference, memory
    return loan.reshape(shape)


def _give_back(reference: weakref.ref[np.ndarray]) -> None:
    _, memory = _loans.pop(id(reference))
    if len(memory) + idle_bytes() <= MOST_IDLE:
        _idle.setdefault(len(memory), []).append(memory)


def idle_bytes() -> int:
    idle = _idle.copy()
    return sum(map(operator.mul, idle, map(len, idle.values())))
