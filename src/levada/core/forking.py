"""Fork safety: keeping state consistent across `fork`, on the systems that have it.

A child has only the thread that forked. A lock that another thread held would stay held there for ever, so a lock
that a model needs is either one that a fork waits for, or one that is reset in the child.
"""

import os
import threading
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeVar

Lock = TypeVar("Lock", bound=AbstractContextManager[Any])

_held_during_fork: list[AbstractContextManager[Any]] = []
_reset_in_child: weakref.WeakSet[Any] = weakref.WeakSet()
_forking = threading.local()


def at_fork(**handlers: Callable[[], object]) -> None:
    """As `os.register_at_fork`. Windows starts every child afresh, so there it has nothing to do."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**handlers)


def held_during_fork(lock: Lock) -> Lock:
    """Make a fork wait for this lock, so that no child sees a half-made update. Locks are taken in this order."""
    _held_during_fork.append(lock)
    return lock


def fork_safe_lock() -> AbstractContextManager[Any]:
    """A lock that is released in a child. It suits work that publishes its result only when it is finished."""
    _reset_in_child.add(lock := threading.RLock())
    return lock


def _before() -> None:
    _forking.held = ExitStack()
    for lock in _held_during_fork:
        _forking.held.enter_context(lock)


def _in_child() -> None:
    _forking.held.close()
    for lock in _reset_in_child:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()


at_fork(before=_before, after_in_parent=lambda: _forking.held.close(), after_in_child=_in_child)
