"""Which functions are converted, and the cache of their converted code."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType
from typing import Any, TypeVar, cast

from levada.core.dispatch import context
from levada.core.errors import SymbolicControlError

F = TypeVar("F", bound=Callable[..., Any])

CACHE_ENTRIES = 4096

_STANDARD_LIBRARY = os.path.dirname(functools.__file__)
_LIBRARIES = {"levada", "numpy", "scipy", "pandas", "matplotlib", "PIL", "absl", "h5py"}
"""Packages that never branch on a tensor, or that do so through ops."""


class _Settings(threading.local):
    is_disabled = False


_settings = _Settings()


def converting(function: F, as_python: bool = False) -> F:
    """A function that converts `function` whenever it is traced, even inside one that is `unconverted`."""

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        with _disabled(False):
            return converted(function, as_python)(*args, **kwargs)

    return cast(F, call)


def unconverted(function: F) -> F:
    """A function that converts neither `function` nor what that calls. There a tensor is no Python condition."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            with _disabled(True):
                return function(*args, **kwargs)
        except SymbolicControlError as error:
            error.allows_eager_run = False
            raise

    return cast(F, call)


@contextmanager
def _disabled(is_disabled: bool) -> Iterator[None]:
    before, _settings.is_disabled = _settings.is_disabled, is_disabled
    try:
        yield
    finally:
        _settings.is_disabled = before


def converted(function: F, as_python: bool = False) -> F:
    """What to call in place of `function`, so that its branches and loops on tensors join any graph being built.

    It reaches through methods, partial applications and `__call__`, and converts what it calls in turn. Libraries,
    classes, generators and functions without source come back as they are. `as_python` is for the programs of a
    framework that has no AutoGraph: it leaves to Python all that Python can do.
    """
    if context.trace is None or _settings.is_disabled:
        return function
    return converted_now(function, as_python)


def converted_now(function: Any, as_python: bool = False) -> Any:
    """As `converted`, whether or not a graph is being built."""
    kind = type(function)
    if kind is FunctionType:
        return _function(function, as_python)
    if kind is BuiltinFunctionType or isinstance(function, type):
        return function
    if kind is MethodType:
        inner = converted_now(function.__func__, as_python)
        return function if inner is function.__func__ else MethodType(inner, function.__self__)
    if kind is functools.partial:
        return functools.partial(converted_now(function.func, as_python), *function.args, **function.keywords)
    call = next((vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base)), None)
    if type(call) is FunctionType:
        inner = _function(call, as_python)
        return function if inner is call else MethodType(inner, function)
    return function


def _function(function: FunctionType, as_python: bool) -> FunctionType:
    if _is_library(function) or (code := _code(function, as_python)) is None:
        return function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] if name in cells else _operators(as_python) for name in code.co_freevars)
    result = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result


def _is_library(function: FunctionType) -> bool:
    module = function.__globals__
    package = str(module.get("__name__")).partition(".")[0]
    if package in sys.stdlib_module_names:  # Unless the user's own module has such a name.
        return function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return package in _LIBRARIES


_codes: dict[tuple[CodeType, str, str, bool], CodeType | None] = {}


def _code(function: FunctionType, as_python: bool) -> CodeType | None:
    code = function.__code__
    key = code, code.co_filename, code.co_qualname, as_python
    if key not in _codes:
        from levada.autograph import compilation

        if len(_codes) >= CACHE_ENTRIES:
            _codes.clear()
        return _codes.setdefault(key, compilation.converted_code(function, as_python))
    return _codes[key]


@functools.cache
def _operators(as_python: bool) -> CellType:
    from levada.autograph.operators import Operators

    return CellType(Operators(as_python, functools.partial(converted, as_python=as_python)))
