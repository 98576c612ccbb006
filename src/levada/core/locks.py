"""The locks on variables' cells. Cells that compiled code uses together share one, so other models can run.

A cell starts with `state_lock` as its lock, and its lock changes only under `state_lock`. One rule prevents
deadlock: only the thread that has `state_lock` may wait for a lock while it holds a cell's. So code that may touch
any variable, as Python code may, runs under `holding`. Compiled code touches only its own cells, and
holds only their lock.
"""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol, TypeVar

from levada.core.forking import held_during_fork

Argument = TypeVar("Argument")
Result = TypeVar("Result")

state_lock: Any = threading.RLock()


class Lockable(Protocol):
    lock: Any


_members: weakref.WeakKeyDictionary[Any, weakref.WeakSet[Lockable]] = weakref.WeakKeyDictionary()
"""The cells that share each lock, other than `state_lock`."""


@contextmanager
def holding(cells: Iterable[Lockable]) -> Iterator[None]:
    """Lock these cells and `state_lock`, for a block that may use any other cells too."""
    with state_lock:
        locks = {cell.lock for cell in cells}
        with _all_of(locks) if len(locks) > 1 else next(iter(locks), state_lock):
            yield


@contextmanager
def _all_of(locks: Iterable[Any]) -> Iterator[None]:
    with ExitStack() as held:
        for lock in locks:
            held.enter_context(lock)
        yield


class _AllLocks:
    """Acquires every lock, which a fork must do first."""

    def __enter__(self) -> None:
        state_lock.acquire()
        self._locks = list(_members)
        for lock in self._locks:
            lock.acquire()

    def __exit__(self, *exception: object) -> None:
        while self._locks:
            self._locks.pop().release()
        state_lock.release()


held_during_fork(_AllLocks())


class JointLock:
    """A single lock for some cells, so that locking costs the same for any number. They are joined at first use."""

    def __init__(self, cells: Sequence[Lockable]) -> None:
        self._cells, self._is_joined = cells, False

    def call(self, function: Callable[[Argument], Result], argument: Argument) -> Result:
        """Call a function under the lock. It must touch no other cells."""
        if not (self._is_joined or self.join()):
            with holding(self._cells):
                return function(argument)
        first = self._cells[0]
        while True:
            with (lock := first.lock):
                if lock is first.lock:  # It may have been replaced during the wait.
                    return function(argument)

    def join(self) -> bool:
        """Merge the locks of the cells, and of all that share them. Return False if this thread holds any."""
        if self._is_joined:
            return True
        if state_lock._is_owned() or any(cell.lock._is_owned() for cell in self._cells):
            return False
        with holding(self._cells):
            locks = {cell.lock for cell in self._cells} - {state_lock}
            kept = max(locks, key=lambda lock: len(_members[lock]), default=None) or threading.RLock()
            moved = [*self._cells, *(cell for lock in locks - {kept} for cell in _members[lock])]
            _members.setdefault(kept, weakref.WeakSet()).update(moved)
            with kept:
                for cell in moved:
                    cell.lock = kept
        self._is_joined = True
        return True
