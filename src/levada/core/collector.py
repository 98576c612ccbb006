"""Pausing Python's garbage collector while modules are imported and graphs are traced or compiled."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from levada.core.forking import at_fork


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector for work whose objects all stay alive. Scanning them is a third of compiling."""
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
