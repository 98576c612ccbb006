"""In a graph, Keras ran a Lambda's function once, while the model was built. Levada runs it for each trace.

Programs count on the first: their functions use names that are bound anew afterwards, or make variables.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from levada.core import nest
from levada.core.conversion import convert
from levada.core.rewriting import replay, trace
from levada.keras.engine.closures import is_symbolic


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _bindings(function: Any) -> dict[str | int, Any]:
    """The globals that a function uses, by name, and what its closure holds, by position."""
    if not isinstance(function, FunctionType):
        return {}
    found: dict[str | int, Any] = {
        x: function.__globals__[x] for x in _names(function.__code__) if x in function.__globals__
    }
    for position, cell in enumerate(function.__closure__ or ()):
        with suppress(ValueError):  # The name is not bound yet.
            found[position] = cell.cell_contents
    return found


class Bindings:
    """What a function's free names stand for just now."""

    def __init__(self, function: Any) -> None:
        self._function, self._then = function, _bindings(function)
        self.have_symbols = any(map(is_symbolic, self._then.values()))
        """Whether one of them is a tensor that describes the model."""

    def have_changed(self) -> bool:
        now = _bindings(self._function)
        return any(key not in now or now[key] is not value for key, value in self._then.items())

    def restored(self) -> Callable[..., Any]:
        """A copy of the function that sees them as they were."""
        function, then = self._function, self._then
        names = function.__globals__ | {key: value for key, value in then.items() if isinstance(key, str)}
        cells = tuple(CellType(then[i]) if i in then else x for i, x in enumerate(function.__closure__ or ()))
        copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells or None)
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy


def recorded(function: Callable[..., Any], inputs: Any, arguments: dict[str, Any]) -> Callable[..., Any]:
    """A function that repeats the ops of one run of `function`, on the variables that this run made."""
    results = []

    def flat(*tensors: Any) -> list[Any]:
        results.append(function(nest.pack_like(inputs, tensors), **arguments))
        return [convert(y) for y in nest.flatten(results[0])]

    graph = trace(flat, [x.type for x in nest.flatten(inputs)])
    return lambda inputs: nest.pack_like(results[0], replay(graph, nest.flatten(inputs)))
