"""What TensorFlow's functions and classes have in common."""

import functools
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from typing import Any, TypeVar, cast

from levada.core.dispatch import context
from levada.core.errors import LevadaError
from levada.core.shapes import TensorType

F = TypeVar("F", bound=Callable[..., Any])


class UnsupportedError(LevadaError, NotImplementedError):
    """TensorFlow honours an argument, and Levada does not."""


def op(function: F) -> F:
    """Make a function a TensorFlow op: it joins any default graph, under the `name` that it is given."""
    return cast(F, graph_op(function.__name__)(function))


def graph_op(kind: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """In a default graph, each call is one operation, whose type and default name follow from `kind`.

    The function then takes the keyword `name`, whether or not it declares it.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        place = positional.index("name") if "name" in positional else sys.maxsize

        @functools.wraps(function)
        def named(*args: Any, name: str | None = None, **kwargs: Any) -> Any:
            if place < len(args) and not isinstance(name := args[place], str | None):
                raise TypeError(f"{kind}: argument {place + 1} is `name`, which must be a string, not {name!r}.")
            if context.graph is None:
                return function(*args, **kwargs)
            return context.graph.apply(kind, function, args, kwargs, name)

        return named

    return decorate


def active_graph() -> Any:
    """The graph that ops join just now. It is None in eager code, and while a function is traced on its own."""
    return context.graph if context.graph is not None and context.graph.is_active() else None


def refuse(where: str, **arguments: Any) -> None:
    """Raise if any of these arguments, whose defaults are None or False, was given."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise UnsupportedError(f"Levada's `tf.{where}` lacks the argument `{name}`.")


def leaves_of(value: Any) -> Iterator[Any]:
    """The leaves of what TensorFlow counts as a nest: also deques, ranges, any mapping, and the views of one."""
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, Sequence | MappingView) and not isinstance(value, str | bytes | bytearray | TensorType):
        for item in value:  # type: ignore[union-attr]
            yield from leaves_of(item)
    else:
        yield value


class StandsForBase(type):
    """The metaclass of TensorFlow's face of an engine class, whose own instances count as the face's."""

    def __instancecheck__(cls, instance: Any) -> bool:
        base = cls.__mro__[1]
        return (
            super().__instancecheck__(instance) if isinstance(base, StandsForBase) else isinstance(instance, base)
        )
