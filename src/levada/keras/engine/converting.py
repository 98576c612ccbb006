"""Python's control flow on tensors, in the functions that Keras calls."""

from typing import Any

from levada import autograph
from levada.core.dispatch import context
from levada.keras.dialects import differences


def converted(function: Any) -> Any:
    """What to call in its place. In a dialect without AutoGraph, all that Python can do is left to Python."""
    if context.trace is None:
        return function
    return autograph.converted(function, as_python=not differences.HAS_AUTOGRAPH.quietly())
