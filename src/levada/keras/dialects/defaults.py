"""Reads a call's arguments as its dialect does. Signatures show the defaults and the order of Keras 3."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from levada.keras.dialects.differences import DEFAULTS

P = ParamSpec("P")
T = TypeVar("T")


def with_defaults(function: Callable[P, T], name: str | None = None) -> Callable[P, T]:
    """Decorates a function or a method that `DEFAULTS` lists. Keras's constructors need no decorator."""
    name = name or function.__qualname__
    defaults = {key: row for key, row in DEFAULTS[name].items() if key.isidentifier()}
    orders = {key.removeprefix("after "): row for key, row in DEFAULTS[name].items() if key not in defaults}

    @functools.cache
    def positional() -> list[str]:
        parameters = inspect.signature(function).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]

    @functools.wraps(function)
    def filled(*args: Any, **kwargs: Any) -> T:
        for last_shared, order in orders.items():
            if len(args) > (shared := positional().index(last_shared) + 1) and (names := order().split()):
                named = dict(zip(names, args[shared:], strict=False))
                if len(args) > shared + len(names) or named.keys() & kwargs.keys():
                    raise TypeError(f"{name} was given too many arguments by position. The last are {names}.")
                args, kwargs = args[:shared], named | kwargs
        given = {*positional()[: len(args)], *kwargs}
        return function(*args, **kwargs, **{key: row() for key, row in defaults.items() if key not in given})

    return filled
