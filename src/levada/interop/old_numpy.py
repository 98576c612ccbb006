"""Gives NumPy back the names and arguments that it has dropped since the frameworks' programs were written."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

_TYPES = {"float": float, "int": int, "object": object, "str": str, "complex": complex, "unicode": str}
_RENAMED = """
    Inf=inf Infinity=inf infty=inf PINF=inf NaN=nan NAN=nan float_=float64 complex_=complex128 string_=bytes_
    unicode_=str_ product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round row_stack=vstack
    mat=asmatrix trapz=trapezoid
"""
_KEYWORDS = {"reshape": ("newshape", "shape")} | dict.fromkeys(
    ("percentile", "quantile", "nanpercentile", "nanquantile"), ("interpolation", "method")
)
_parse_text = np.fromstring


def _asfarray(a: Any, dtype: Any = float) -> np.ndarray:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def _in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> np.ndarray:
    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def _fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> np.ndarray:
    """Without a separator, the string is the array's bytes."""
    if sep:
        return _parse_text(string, dtype, count, sep=sep)
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


class _Lenient:
    """A function that also takes an old keyword. It equals NumPy's own, by which array libraries look it up."""

    def __init__(self, function: Callable[..., Any], old: str, new: str) -> None:
        functools.update_wrapper(self, function)
        self._function, self._old, self._new = function, old, new

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        renamed = {self._new: kwargs.pop(self._old)} if self._old in kwargs else {}
        return self._function(*args, **kwargs, **renamed)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._function

    def __hash__(self) -> int:
        return hash(self._function)

    def __reduce__(self) -> str:
        return self._function.__name__


@functools.cache
def restore() -> None:
    names = vars(np)
    renamed = {old: names[new] for old, _, new in (entry.partition("=") for entry in _RENAMED.split())}
    rebuilt = {"NINF": -np.inf, "asfarray": _asfarray, "asscalar": lambda a: a.item(), "in1d": _in1d}
    for name, value in (_TYPES | renamed | rebuilt).items():
        names.setdefault(name, value)
    names["fromstring"] = _fromstring
    for name, (old, new) in _KEYWORDS.items():
        if old not in inspect.signature(names[name]).parameters:
            names[name] = _Lenient(names[name], old, new)
