"""Asking a function what it takes."""

import inspect
from collections.abc import Callable
from typing import Any


def has_arg(fn: Callable[..., Any], name: str, accept_all: bool = False) -> bool:
    """Whether `fn` has a parameter of this name or, with `accept_all`, takes any keyword."""
    spec = inspect.getfullargspec(fn)
    return name in (*spec.args, *spec.kwonlyargs) or (accept_all and spec.varkw is not None)
