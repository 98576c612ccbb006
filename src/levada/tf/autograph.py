"""Levada rewrites no Python source, so AutoGraph's switches have nothing to change."""

import types
from collections.abc import Callable
from typing import Any

from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """There is no conversion to log."""


def _do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    return _do_not_convert if func is None else func


experimental = types.SimpleNamespace(do_not_convert=_do_not_convert)
