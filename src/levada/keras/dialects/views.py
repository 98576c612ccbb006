"""`keras` as seen in one dialect, for a program that uses two libraries, such as `keras` and `tf_keras`."""

import abc
import functools
import inspect
from types import ModuleType
from typing import Any

from levada.keras.dialects.dialect import Dialect, speaking
from levada.keras.dialects.speaker import Speaker


@functools.cache
def view(value: Any, dialect: Dialect) -> Any:
    """A module, a class or a function of Keras that speaks `dialect`, whatever the program's is."""
    if isinstance(value, ModuleType):
        return _Module(value, dialect)
    if isinstance(value, type):
        namespace = {"__module__": value.__module__, "_viewed": value, "_viewed_in": dialect}
        return _Class(value.__name__, (value,), namespace)

    @functools.wraps(value)
    def function(*args: Any, **kwargs: Any) -> Any:
        with speaking(dialect):
            return value(*args, **kwargs)

    return function


class _Module(ModuleType):
    def __init__(self, module: ModuleType, dialect: Dialect) -> None:
        super().__init__(module.__name__, module.__doc__)
        self._viewed, self._viewed_in = module, dialect

    def __getattr__(self, name: str) -> Any:
        with speaking(self._viewed_in):
            value = getattr(self._viewed, name)
        has_dialect = issubclass(value, Speaker) if isinstance(value, type) else inspect.isfunction(value)
        return view(value, self._viewed_in) if has_dialect or isinstance(value, ModuleType) else value

    def __dir__(self) -> list[str]:
        return dir(self._viewed)


class _Class(abc.ABCMeta):
    """Such a class makes and recognizes instances of the one that it views. Users' subclasses keep its dialect."""

    _viewed_in: Dialect

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        with speaking(cls._viewed_in):
            return vars(cls).get("_viewed", super().__call__)(*args, **kwargs)

    def __instancecheck__(cls, value: Any) -> bool:
        return cls.__subclasscheck__(type(value))

    def __subclasscheck__(cls, other: type) -> bool:
        return vars(cls).get("_viewed", cls) in other.__mro__
