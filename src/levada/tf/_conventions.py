"""What TensorFlow's functions and classes have in common."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from typing import Any, TypeVar

from levada.core.dispatch import context
from levada.core.errors import LevadaError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor

R = TypeVar("R")


class UnsupportedError(LevadaError, NotImplementedError):
    """TensorFlow honours an argument, and Levada does not."""


def op(function: Callable[..., R]) -> Callable[..., R]:
    """Make a function a TensorFlow op: it takes a `name`, and joins any default graph.

    The name comes after the last argument, unless the function declares it elsewhere.
    """
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    declared = positional.index("name") if "name" in positional else None
    appended = None if code.co_flags & inspect.CO_VARARGS else len(positional) + 1

    @functools.wraps(function)
    def named(*args: Any, name: str | None = None, **kwargs: Any) -> R:
        if len(args) == appended and isinstance(args[-1], str | None):
            args, name = args[:-1], args[-1] or name
        if context.graph is None:
            return function(*args, **kwargs)
        if declared is not None and declared < len(args):
            name = args[declared]
        return context.graph.apply(named.__name__, function, args, kwargs, name)

    return named


def active_graph() -> Any:
    """The graph that ops join just now. It is None in eager code, and while a function is traced on its own."""
    return context.graph if context.graph is not None and context.graph.is_active() else None


def unary(function: Any) -> Callable[..., Tensor]:
    return op(lambda x: function(x))


def binary(function: Any) -> Callable[..., Tensor]:
    return op(lambda x, y: function(x, y))


def refuse(where: str, **arguments: Any) -> None:
    """Raise if any of these arguments, whose defaults are None or False, was given."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise UnsupportedError(f"Levada's `tf.{where}` lacks the argument `{name}`.")


def lacking(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module, which says plainly that a name is missing."""

    def missing(name: str) -> Any:
        raise AttributeError(f"Levada lacks `{module.removeprefix('levada.')}.{name}`.", name=name)

    return missing


def leaves_of(value: Any) -> Iterator[Any]:
    """The leaves of what TensorFlow counts as a nest: also deques, ranges, any mapping, and the views of one."""
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, Sequence | MappingView) and not isinstance(value, str | bytes | bytearray | TensorType):
        for item in value:  # type: ignore[union-attr]
            yield from leaves_of(item)
    else:
        yield value


def name_functions(namespace: dict[str, Any]) -> None:
    """Give each lambda and closure in a module its public name, by which Keras and pickle save it."""
    for name, value in namespace.items():
        if inspect.isfunction(value) and "<" in value.__qualname__:
            for function in value, inspect.unwrap(value):
                function.__name__ = function.__qualname__ = name
            value.__module__ = namespace["__name__"]


class StandsForBase(type):
    """The metaclass of TensorFlow's face of an engine class, whose own instances count as the face's."""

    def __instancecheck__(cls, instance: Any) -> bool:
        base = cls.__mro__[1]
        return (
            super().__instancecheck__(instance) if isinstance(base, StandsForBase) else isinstance(instance, base)
        )
