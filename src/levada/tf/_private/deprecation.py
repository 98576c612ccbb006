"""The decorators with which libraries announce that a function or an argument will go."""

import functools
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_PRINT_DEPRECATION_WARNINGS = True
"""Programs set it."""


@contextmanager
def silence() -> Iterator[None]:
    global _PRINT_DEPRECATION_WARNINGS
    before, _PRINT_DEPRECATION_WARNINGS = _PRINT_DEPRECATION_WARNINGS, False
    try:
        yield
    finally:
        _PRINT_DEPRECATION_WARNINGS = before


def _warning(
    date: str | None, instructions: str, warn_once: bool, applies: Callable[[dict[str, Any]], bool] | None = None
) -> Callable[[Any], Any]:
    """`applies` is asked of each call's arguments. Without it, every call is deprecated."""

    def decorate(function: Any) -> Any:
        if isinstance(function, type):
            function.__init__ = decorate(function.__init__)  # type: ignore[misc]
            return function
        has_warned = False

        @functools.wraps(function)
        def warning(*args: Any, **kwargs: Any) -> Any:
            nonlocal has_warned
            is_due = _PRINT_DEPRECATION_WARNINGS and not (warn_once and has_warned)
            if is_due and (applies is None or applies(inspect.signature(function).bind(*args, **kwargs).arguments)):
                has_warned, when = True, f"after {date}" if date else "in a future version"
                message = "This use of %s is deprecated, and will be removed %s. %s"
                logging.getLogger("tensorflow").warning(message, function.__qualname__, when, instructions)
            return function(*args, **kwargs)

        return warning

    return decorate


def deprecated(date: str | None, instructions: str, warn_once: bool = True) -> Callable[[Any], Any]:
    return _warning(date, instructions, warn_once)


def deprecated_args(date: str | None, instructions: str, *names: Any, warn_once: bool = True) -> Any:
    """Each of `names` may be a pair, of a name and the one value that is still allowed."""
    allowed: dict[str, Any] = dict(name if isinstance(name, tuple) else (name, object()) for name in names)
    return _warning(
        date, instructions, warn_once, lambda given: any(given.get(name, x) is not x for name, x in allowed.items())
    )


def deprecated_arg_values(date: str | None, instructions: str, warn_once: bool = True, **values: Any) -> Any:
    return _warning(
        date, instructions, warn_once, lambda given: any(x in given and given[x] == values[x] for x in values)
    )


def deprecated_argument_lookup(new_name: str, new_value: Any, old_name: str, old_value: Any) -> Any:
    if old_value is not None and new_value is not None:
        raise ValueError(f"Cannot specify both '{old_name}' and '{new_name}'.")
    return new_value if old_value is None else old_value
