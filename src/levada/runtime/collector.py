"""Pausing Python's garbage collector while graphs are compiled."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from levada.core.forking import at_fork


@contextmanager
def collector_paused() -> Iterator[None]:
    """Compiling makes many objects that all stay alive, and searching them for garbage is a third of its time."""
    if not gc.isenabled():
        yield
        return
    _pausing.append(None)
    gc.disable()
    try:
        yield
    finally:
        _resume_collector()


def _resume_collector() -> None:
    if _pausing:
        gc.enable()
        _pausing.clear()


_pausing: list[None] = []
at_fork(after_in_child=_resume_collector)  # The thread that paused it is not there to do so.
