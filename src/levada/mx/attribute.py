"""Notes that all the symbols made in a `with` block get."""

import threading
from typing import Self

from levada.mx.base import ArgumentError


class AttrScope:
    def __init__(self, **kwargs: str) -> None:
        if not all(isinstance(value, str) for value in kwargs.values()):
            raise ArgumentError(f"AttrScope: the values must be strings, but are {kwargs}.")
        self._attr = kwargs

    def get(self, attr: dict[str, str] | None) -> dict[str, str]:
        return self._attr | (attr or {})

    def __enter__(self) -> Self:
        _scopes.entered = (*_scopes.entered, AttrScope(**current().get(self._attr)))
        return self

    def __exit__(self, *exception: object) -> None:
        _scopes.entered = _scopes.entered[:-1]


class _Scopes(threading.local):
    entered: tuple[AttrScope, ...] = (AttrScope(),)


_scopes = _Scopes()


def current() -> AttrScope:
    return _scopes.entered[-1]
