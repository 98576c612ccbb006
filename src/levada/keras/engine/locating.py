"""Which line of the user's program a layer's ops are charged to."""

from collections.abc import Callable
from typing import Any

from levada.core.dispatch import context, using
from levada.core.errors import LevadaError
from levada.keras.engine.converting import converted
from levada.keras.engine.serialization import is_builtin


def call_on_own_lines(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A functional model charges ops to the line that added their layer. The user's code has better lines."""
    if context.location is None or is_builtin(function):
        return converted(function)(*args, **kwargs)
    try:
        with using(location=None):
            return converted(function)(*args, **kwargs)
    except LevadaError as error:
        error.locate(error.location)
        raise
