"""The names that blocks and symbols get when they are given none."""

import threading
from collections import Counter
from typing import Any, Self


class NameManager:
    """Counts each kind of thing from 0. It is current while it is a context manager."""

    prefix = ""
    block: Any = None
    """The block whose `name_scope` this is."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def count(self, hint: str) -> str:
        self._counts[hint] += 1
        return f"{hint}{self._counts[hint] - 1}"

    def get(self, name: str | None, hint: str) -> str:
        return self.prefix + (name or self.count(hint))

    def __enter__(self) -> Self:
        _scopes.entered = (*_scopes.entered, self)
        return self

    def __exit__(self, *exception: object) -> None:
        _scopes.entered = _scopes.entered[:-1]


class Prefix(NameManager):
    def __init__(self, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix


class _Scopes(threading.local):
    entered: tuple[NameManager, ...] = (NameManager(),)


_scopes = _Scopes()


def current() -> NameManager:
    return _scopes.entered[-1]
