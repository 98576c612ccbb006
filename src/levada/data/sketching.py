"""Whether this thread is tracing a mapped function. The datasets that one makes are sketches, never read."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


class _Sketching(threading.local):
    is_active = False
    is_inside_a_call = False
    """Whether a call that will be repeated is under way, so that the calls which it makes need no record."""
    is_repeatable = True
    """Whether every dataset that the function has used can be made again."""

    def of_a_function(self) -> AbstractContextManager[None]:
        return self._with(is_active=True, is_inside_a_call=False, is_repeatable=True)

    def inside_a_call(self) -> AbstractContextManager[None]:
        return self._with(is_inside_a_call=True)

    @contextmanager
    def _with(self, **settings: bool) -> Iterator[None]:
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        try:
            yield
        finally:
            vars(self).update(before)


sketching = _Sketching()
