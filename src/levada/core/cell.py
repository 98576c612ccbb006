"""Mutable storage behind immutable tensors."""

import math
import os
import threading
import weakref
from typing import Protocol

import numpy as np

from levada.core.shapes import Dims

ALIGNMENT = 64
"""A vector that straddles two cache lines costs two loads, and NumPy aligns to 16 bytes only."""

state_lock = threading.RLock()
"""Held while a cell is read or replaced, and by compiled code for as long as it uses cells."""

if hasattr(os, "register_at_fork"):  # A child must not inherit the lock, or a cell, in the middle of a step.
    os.register_at_fork(
        before=state_lock.acquire, after_in_parent=state_lock.release, after_in_child=state_lock.release
    )


def aligned_empty(shape: Dims, dtype: np.dtype) -> np.ndarray:
    room = np.empty(math.prod(shape) * dtype.itemsize + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % ALIGNMENT)


class Holder(Protocol):
    """Compiled code that keeps a cell's address between calls."""

    stale: bool


class Cell:
    """An array that is updated in place, unless a tensor shares it.

    Reading lends the array without a copy. Whoever wants to write in place first asks for it with `pin`, which
    copies it only if some tensor from an earlier read is still alive.
    """

    __slots__ = ("_array", "_holders", "_loan", "_owned")

    def __init__(self, array: np.ndarray) -> None:
        self._array = array
        self._owned = False
        self._loan: weakref.ref[np.ndarray] | None = None
        self._holders: list[weakref.ref[Holder]] = []

    def read(self) -> np.ndarray:
        """The values, which no later update changes."""
        with state_lock:
            if not self._owned:
                return self._array
            loan = None if self._loan is None else self._loan()
            if loan is None:
                # Views of an array over a memoryview keep that array alive, so one weak reference tracks them.
                memory = self._array.reshape(-1).view(np.uint8).data.toreadonly()
                loan = np.frombuffer(memory, self._array.dtype)
                self._loan = weakref.ref(loan)
                self._warn_holders()
            return loan.reshape(self._array.shape)

    def replace(self, array: np.ndarray) -> None:
        """Hold `array`, which nobody will change."""
        with state_lock:
            self._array, self._owned, self._loan = array, False, None
            self._warn_holders()

    def pin(self, holder: Holder, writing: bool) -> np.ndarray:
        """The aligned array, for `holder` to use under the state lock until it is marked stale."""
        if not self._owned or (writing and self._loan is not None and self._loan() is not None):
            copy = aligned_empty(self._array.shape, self._array.dtype)
            copy[...] = self._array
            self.replace(copy)
            self._owned = True
        reference = weakref.ref(holder)
        if reference not in self._holders:
            self._holders = [*(other for other in self._holders if other() is not None), reference]
        return self._array

    def _warn_holders(self) -> None:
        for reference in self._holders:
            if (holder := reference()) is not None:
                holder.stale = True
        self._holders = []
