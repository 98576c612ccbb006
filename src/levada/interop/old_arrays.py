"""How NumPy's arrays behaved in the time of TensorFlow 1."""

import ctypes
import functools
import gc
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

_TAKING_LISTS = {np: "array asarray asanyarray nan_to_num save", np.random: "choice permutation"}
_FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)  # That of `tp_flags` in CPython's `PyTypeObject`.
_IMMUTABLE = 1 << 8


@functools.cache
def restore() -> None:
    """Arrays get their old methods, and lists of unequal lengths make an array of objects again."""
    # Python lets nobody set an attribute of a built-in type, so write to the dictionary behind its read-only view.
    (methods,) = gc.get_referents(vars(np.ndarray))
    methods.update(
        ptp=lambda self, *args, **kwargs: np.ptp(self, *args, **kwargs),
        tostring=np.ndarray.tobytes,
        itemset=_itemset,
        newbyteorder=lambda self, new_order="S": self.view(self.dtype.newbyteorder(new_order)),
    )
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))
    for module, names in _TAKING_LISTS.items():
        for name in names.split():
            setattr(module, name, _taking_ragged_lists(getattr(module, name)))


@functools.cache
def restore_scalars() -> None:
    """An array of one element is a number again, to `int`, `float` and an assignment, as it was until NumPy 2.4."""
    if np.lib.NumpyVersion(np.__version__) < "2.4.0":
        return
    # These methods are slots of the type, which only `setattr` updates, so the type is mutable for that long.
    flags = ctypes.c_ulong.from_address(id(np.ndarray) + _FLAGS_OFFSET)
    if flags.value != np.ndarray.__flags__:
        return
    flags.value &= ~_IMMUTABLE
    try:
        for name in "__int__", "__float__", "__complex__":
            setattr(np.ndarray, name, _taking_one_element(getattr(np.ndarray, name)))
    finally:
        flags.value |= _IMMUTABLE


def _taking_one_element(conversion: Callable[[np.ndarray], Any]) -> Callable[[np.ndarray], Any]:
    return lambda array: conversion(np.asarray(array).reshape(()) if array.ndim and array.size == 1 else array)


def _itemset(self: np.ndarray, *arguments: Any) -> None:
    *place, value = arguments
    index = tuple(np.ravel(place))
    if len(index) > 1:
        self[index] = value
    else:
        self.flat[index[0] if index else 0] = value


def _taking_ragged_lists(function: Callable[..., Any]) -> Callable[..., Any]:
    """Only a call that fails today changes, and only the program's own: libraries count on the error."""

    @functools.wraps(function)
    def lenient(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except ValueError as error:
            is_copy = "avoid copy" in str(error)
            if not (is_copy or "inhomogeneous" in str(error)) or _is_library(sys._getframe(1)):
                raise
        if is_copy:  # `copy=False` used to mean "only if need be".
            return function(*args, **kwargs | {"copy": None})
        return function(*(np.array(x, object) if isinstance(x, list | tuple) else x for x in args), **kwargs)

    return lenient


def _is_library(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package == "levada" or "-packages" in frame.f_code.co_filename
