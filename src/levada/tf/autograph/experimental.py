"""AutoGraph's decorators."""

from collections.abc import Callable
from typing import Any

from levada.core import lazy

lazy.attach(__name__)


def do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """The function as it is, since none is converted."""
    return do_not_convert if func is None else func
