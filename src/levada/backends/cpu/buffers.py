"""Memory for calls. Fresh memory costs a page fault for every 4 KB, which is more than most kernels take."""

import math
import weakref

import numpy as np

from levada.core.cell import aligned_empty
from levada.core.sizes import round_up

LARGE = 32 * 1024
"""From this many bytes on, a result is aligned and its memory is used again."""

MOST_IDLE = 256 * 2**20
MOST_SIZES = 64
"""The most bytes that are kept for results to come, and in how many sizes."""

_BYTE = np.dtype(np.uint8)

# Both are used from several threads and from finalizers, so each change is one atomic operation.
_idle: dict[int, list[np.ndarray]] = {}
_loans: dict[int, weakref.ref[np.ndarray]] = {}

arenas: list[np.ndarray] = []
"""Those that no call is using. All programs share them, so memory follows the largest and not the sum."""


def _rounded(size: int) -> int:
    """Up by at most an eighth, so that memory can serve the next call of sizes that vary."""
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
    """An array whose memory comes back here when it and all views of it are gone."""
    size = _rounded((count := math.prod(shape)) * dtype.itemsize)
    try:
        memory = _idle[size].pop()
    except LookupError:
        if len(_idle) > MOST_SIZES or size + idle_bytes() > MOST_IDLE:
            _idle.clear()  # The work has changed, and what was kept for the old is in the way.
        memory = aligned_empty((size,), _BYTE)

    def give_back(_: object) -> None:
        del _loans[id(memory)]
        if size + idle_bytes() <= MOST_IDLE:
            _idle.setdefault(size, []).append(memory)

    # Views of an array over a memoryview keep that array alive, so one weak reference tracks them.
    loan = np.frombuffer(memory.data, dtype, count)
    _loans[id(memory)] = weakref.ref(loan, give_back)
    return loan.reshape(shape)


def idle_bytes() -> int:
    return sum([size * len(kept) for size, kept in list(_idle.items())])
