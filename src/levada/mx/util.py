"""`mx.util`: the switches between MXNet's shapes and arrays and NumPy's, and small helpers of libraries."""

import contextlib
import inspect
import os
from collections.abc import Callable, Iterator
from typing import Any

from levada.core import lazy
from levada.mx.base import ArgumentError, Modes
from levada.mx.context import num_gpus

get_gpu_count = num_gpus


def is_np_array() -> bool:
    return Modes.numpy


def is_np_shape() -> bool:
    return Modes.numpy_shape


def set_np_shape(active: bool) -> bool:
    """Returns the setting that it replaces."""
    before, Modes.numpy_shape = Modes.numpy_shape, bool(active)
    return before


def set_np(shape: bool = True, array: bool = True) -> None:
    """Make Gluon use the arrays of `mx.np`."""
    if array and not shape:
        raise ArgumentError("set_np: `array` needs `shape` too.")
    Modes.numpy_shape, Modes.numpy = shape, array


def reset_np() -> None:
    set_np(False, False)


@contextlib.contextmanager
def _switched(mode: str, active: bool) -> Iterator[None]:
    before = getattr(Modes, mode)
    setattr(Modes, mode, active)
    try:
        yield
    finally:
        setattr(Modes, mode, before)


def np_shape(active: bool = True) -> Any:
    return _switched("numpy_shape", active)


def np_array(active: bool = True) -> Any:
    return _switched("numpy", active)


def _within(scope: Callable[[], Any], func: Any) -> Any:
    if not isinstance(func, type):
        return scope()(func)
    for name, member in list(vars(func).items()):
        if inspect.isfunction(member):
            setattr(func, name, scope()(member))
    return func


def use_np_shape(func: Any) -> Any:
    """Decorates a function, or each method of a class."""
    return _within(np_shape, func)


def use_np_array(func: Any) -> Any:
    return _within(np_array, func)


def use_np(func: Any) -> Any:
    return use_np_shape(use_np_array(func))


def makedirs(d: str) -> None:
    os.makedirs(d, exist_ok=True)


def getenv(name: str) -> str | None:
    return os.environ.get(name)


def setenv(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def set_module(module: str | None) -> Callable[[Any], Any]:
    def decorate(func: Any) -> Any:
        func.__module__ = module or func.__module__
        return func

    return decorate


lazy.attach(__name__)
