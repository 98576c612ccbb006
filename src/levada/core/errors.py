"""The engine's exceptions, and the line of the user's program that they point to."""

import linecache
import os
import sys
import warnings
from types import FrameType
from typing import Any, NamedTuple

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_BETWEEN = {"concurrent", "contextlib", "functools", "numpy", "threading"}  # Levada calls itself through these.


class LayerName(NamedTuple):
    name: str
    kind: str

    def __str__(self) -> str:
        return f'layer "{self.name}" ({self.kind})'


class Location(NamedTuple):
    """A line of the user's program, and for a node, the innermost layer that made it."""

    file: str
    line: int
    layer: LayerName | None = None

    def __str__(self) -> str:
        if not self.file:
            return str(self.layer)
        source = linecache.getline(self.file, self.line).strip()
        return f"{self.file}:{self.line}: {source}" if source else f"{self.file}:{self.line}"


def user_location() -> Location | None:
    """The innermost line on the stack that is not Levada's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        file = frame.f_code.co_filename
        if not file.startswith(_PACKAGE) and frame.f_globals.get("__name__", "").partition(".")[0] not in _BETWEEN:
            return Location(file, frame.f_lineno)
        frame = frame.f_back
    return None


def warn_user(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in Levada's calls that lies."""
    file, line, _ = user_location() or ("<unknown>", 0, None)
    warnings.warn_explicit(message, category, file, line)


class LevadaError(Exception):
    """An error that says what is wrong, on which of the user's lines, and what to do about it."""

    def __init__(self, message: str = "", *, remedy: str = "", location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy
        self.location = location or user_location()
        self._is_located = location is not None

    def locate(self, location: Location | None) -> None:
        """Point to the source line of the node that failed, in place of the stack's. The first call wins."""
        if location is not None and not self._is_located:
            self.location, self._is_located = location, True

    def __str__(self) -> str:
        place = f"At {self.location}" if self.location else ""
        return "\n  ".join(part for part in (self.message, place, self.remedy) if part)


class OpError(LevadaError):
    """An op could not be carried out. Programs may raise one as in TensorFlow, with `(node_def, op, message)`."""

    def __init__(self, *args: Any, node_def: Any = None, op: Any = None, **kwargs: Any) -> None:
        if len(args) > 1:
            node_def, op, args = args[0], args[1], args[2:]
        super().__init__(*args, **kwargs)
        self.node_def, self.op = node_def, op


class InvalidArgumentError(OpError):
    """An op was given a value that it cannot take."""


# TensorFlow reports one mistake as InvalidArgumentError when it runs eagerly, and as ValueError or TypeError
# when it builds a graph. These two are both, so that either `except` clause works.
class ShapeError(InvalidArgumentError, ValueError):
    """A shape, a rank or an axis does not fit."""


class DTypeError(InvalidArgumentError, TypeError):
    """An element type does not fit."""


class ResourceExhaustedError(OpError, MemoryError):
    """An allocation does not fit in memory."""


class NoGradientError(LevadaError, LookupError):
    """The reverse pass met an op that has no gradient."""


class SymbolicValueError(LevadaError, TypeError):
    """Python asked for the value of a symbolic tensor."""

    allows_eager_run = True
    """Whether the function that was being traced may run op by op instead."""


class SymbolicControlError(SymbolicValueError):
    """Python's own `if`, `while` or `for` met a symbolic tensor."""
