"""Checking the arguments of layers, and giving each one form."""

import operator
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

from levada.keras.engine.settings import settings

T = TypeVar("T")


def choice(name: str, value: T, allowed: Collection[T]) -> T:
    if value not in allowed:
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
    return value


def count(name: str, value: Any, least: int = 1) -> int:
    if not hasattr(value, "__index__") or value < least:
        raise ValueError(f"`{name}` must be an integer of at least {least}, not {value!r}.")
    return operator.index(value)


def fraction(name: str, value: Any) -> Any:
    if isinstance(value, int | float) and not 0 <= value <= 1:
        raise ValueError(f"`{name}` must be between 0 and 1, not {value!r}.")
    return value


def listed(value: Any) -> list[Any]:
    """A sequence's items, or the one value."""
    return list(value) if np.iterable(value) else [value]


def per_axis(name: str, value: Any, rank: int, least: int = 1) -> tuple[int, ...]:
    """A count for each of `rank` axes, from one for all or one for each."""
    values = list(value) if np.iterable(value) else [value] * rank
    if len(values) != rank:
        raise ValueError(f"`{name}` must be an integer, or {rank} of them, not {value!r}.")
    return tuple(count(name, item, least) for item in values)


def data_format_of(value: str | None) -> str:
    return choice(
        "data_format", str(value or settings.image_data_format).lower(), ("channels_last", "channels_first")
    )
