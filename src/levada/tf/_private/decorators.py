"""Decorators that remember what they wrap, and the public names of functions."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from levada import tf

_NAMESPACES = ("", "math", "linalg", "nn", "image", "random", "signal", "sparse", "strings")


@dataclass
class TFDecorator:
    decorator_name: str | None
    decorated_target: Any
    decorator_doc: str = ""
    decorator_argspec: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.decorated_target(*args, **kwargs)


def make_decorator(
    target: Any,
    decorator_func: Any,
    decorator_name: str | None = None,
    decorator_doc: str = "",
    decorator_argspec: Any = None,
) -> Any:
    """Give `decorator_func` the name and the signature of `target`."""
    functools.update_wrapper(decorator_func, target, updated=())
    decorator_func._tf_decorator = TFDecorator(decorator_name, target, decorator_doc, decorator_argspec)
    decorator_func.__doc__ = decorator_doc or decorator_func.__doc__
    return decorator_func


def unwrap(maybe_tf_decorator: Any) -> tuple[list[TFDecorator], Any]:
    """The decorators from the outermost in, and what the last of them wraps."""
    decorators, target = [], maybe_tf_decorator
    while found := target if isinstance(target, TFDecorator) else getattr(target, "_tf_decorator", None):
        decorators.append(found)
        target = found.decorated_target
    return decorators, target


def tf_export(*names: str, v1: Any = None, allow_multiple_exports: bool = True) -> Callable[[Any], Any]:
    """Note a symbol's names. As in TensorFlow, that alone adds nothing to `tf`."""

    def note(symbol: Any) -> Any:
        symbol._tf_api_names, symbol._tf_api_names_v1 = names, names if v1 is None else tuple(v1)
        return symbol

    return note


def get_canonical_name_for_symbol(symbol: Any) -> str | None:
    """The dotted name under `tf` of a function or a class, if it has one."""
    if names := getattr(symbol, "_tf_api_names", None):
        return str(names[0])
    name = getattr(symbol, "__name__", "")
    for namespace in sorted(_NAMESPACES, key=lambda x: not inspect.unwrap(symbol).__module__.endswith(f".{x}")):
        if getattr(getattr(tf, namespace) if namespace else tf, name, None) is symbol:
            return f"{namespace}.{name}".removeprefix(".")
    return None
