"""The conversion of Python's control flow, which `tf.function` applies by itself."""

import ast
import functools
import inspect
from collections.abc import Callable
from typing import Any

from levada.autograph import compilation, conversion
from levada.core import lazy
from levada.core.dispatch import context
from levada.tf.autograph import experimental as experimental

lazy.attach(__name__)


class ConversionError(ValueError):
    """A function has no source to convert."""


def _tree(entity: Any, features: Any) -> ast.AST:
    experimental._check_features(features)
    function = getattr(entity, "__func__", entity)
    if not inspect.isfunction(function):
        raise ConversionError(f"Cannot convert {entity!r}. For a tf.function, pass its `python_function`.")
    if (tree := compilation.rewritten(function, shares_loop_variables=False)) is None:
        raise ConversionError(f"Cannot convert {entity!r}: its source cannot be found.")
    return tree


def to_code(entity: Any, recursive: bool = True, experimental_optional_features: Any = None) -> str:
    """The source of the converted function. It is the same with and without `recursive`."""
    return ast.unparse(_tree(entity, experimental_optional_features)) + "\n"


def to_graph(entity: Any, recursive: bool = True, experimental_optional_features: Any = None) -> Callable[..., Any]:
    """The converted function. Unless it is `recursive`, those that it calls stay as they are."""
    _tree(entity, experimental_optional_features)
    function = conversion.converted_now(entity)
    body = function if recursive else conversion.unconverted(function)

    @functools.wraps(entity)
    def call(*args: Any, **kwargs: Any) -> Any:
        graph = context.graph
        return body(*args, **kwargs) if graph is None else graph.apply("autograph", body, args, kwargs)

    return call


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Conversion logs nothing. `to_code` shows what it does."""


def trace(*args: Any) -> None:
    """Print while a function is traced."""
    print(*args)
