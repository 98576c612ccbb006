"""Default arguments that hold within a `with` block."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
Defaults = dict[Any, dict[str, Any]]


class _Open(threading.local):
    defaults: Defaults = {}  # noqa: RUF012


_open = _Open()


def add_arg_scope(func: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(func)
    def scoped(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **_open.defaults.get(scoped, {}) | kwargs)

    vars(scoped)["has_arg_scope"] = True
    return scoped


@contextmanager
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> Iterator[Defaults]:
    """Takes functions, or what an earlier `arg_scope` gave."""
    before = _open.defaults
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError("An `arg_scope` that is opened again takes no further arguments.")
        _open.defaults = dict(list_ops_or_scope)
    else:
        if others := [x for x in list_ops_or_scope if not hasattr(x, "has_arg_scope")]:
            raise ValueError(f"{others[0]!r} is not decorated with @add_arg_scope.")
        _open.defaults = before | {x: before.get(x, {}) | kwargs for x in list_ops_or_scope}
    try:
        yield _open.defaults
    finally:
        _open.defaults = before
