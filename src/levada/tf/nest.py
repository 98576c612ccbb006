"""Nested lists, tuples and dicts. Levada has no composite tensors to expand, so `expand_composites` is moot."""

from collections.abc import Callable, Sequence
from typing import Any

from levada.core import nest as _nest
from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def is_nested(seq: Any) -> bool:
    return _nest.is_nested(seq)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    return _nest.flatten(structure)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any], expand_composites: bool = False) -> Any:
    if (count := len(flatten(structure))) != len(flat_sequence):
        raise ValueError(f"The structure has {count} leaves, but {len(flat_sequence)} values were given.")
    return _nest.pack_like(structure, flat_sequence)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    if not _nest.same_structure(nest1, nest2):
        raise ValueError(f"The two structures are not nested alike: {nest1!r} and {nest2!r}.")
    if check_types and _kinds(nest1) != _kinds(nest2):
        raise TypeError(f"The two structures nest in different kinds of sequence: {nest1!r} and {nest2!r}.")


def _kinds(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _kinds(child) for key, child in value.items()}
    return (isinstance(value, list), *map(_kinds, value)) if is_nested(value) else None


def map_structure(
    func: Callable[..., Any], *structure: Any, check_types: bool = True, expand_composites: bool = False
) -> Any:
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types)
    return _nest.map_structure(func, *structure)
