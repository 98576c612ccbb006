"""Gives an argument that the caller left out its dialect's default. Signatures show those of Keras 3."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from levada.keras.dialects.differences import DEFAULTS

P = ParamSpec("P")
T = TypeVar("T")


def with_defaults(function: Callable[P, T], name: str | None = None) -> Callable[P, T]:
    """Decorates a function that `DEFAULTS` lists. Keras's classes need no decorator."""
    defaults = DEFAULTS[name or function.__name__]

    @functools.cache
    def positional() -> list[str]:
        parameters = inspect.signature(function).parameters.values()
        return [parameter.name for parameter in parameters if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]

    @functools.wraps(function)
    def filled(*args: Any, **kwargs: Any) -> T:
        given = {*positional()[: len(args)], *kwargs}
        return function(*args, **kwargs, **{key: row() for key, row in defaults.items() if key not in given})

    return filled
