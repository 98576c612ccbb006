"""Flattening and rebuilding nests (pytrees) of lists, tuples and dicts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from levada.core.shapes import TensorType

Structure = tuple[Any, ...] | None
"""The hashable structure of a nest: None for a leaf, or (container type, dict keys or None, children)."""

_CONTAINERS = (list, tuple, dict)


def is_nested(value: Any) -> bool:
    return isinstance(value, _CONTAINERS) and type(value) is not TensorType


def _children(value: Any) -> Iterable[Any]:
    """Dicts go by sorted key, so that equal dicts give their leaves in one order."""
    return [value[key] for key in sorted(value)] if isinstance(value, dict) else value


def flatten(value: Any) -> list[Any]:
    """The leaves, from left to right. None is a leaf."""
    if not isinstance(value, _CONTAINERS) or type(value) is TensorType:
        return [value]
    leaves = []
    for child in _children(value):
        if isinstance(child, _CONTAINERS):
            leaves += flatten(child)
        else:
            leaves.append(child)
    return leaves


def structure(value: Any) -> Structure:
    if not isinstance(value, _CONTAINERS) or type(value) is TensorType:
        return None
    children = [structure(child) if isinstance(child, _CONTAINERS) else None for child in _children(value)]
    return type(value), tuple(value) if isinstance(value, dict) else None, tuple(children)


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    """The nest that has this structure and these leaves."""
    return _build(structure, iter(leaves))


def _build(structure: Structure, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, children = structure
    items = [next(leaves) if child is None else _build(child, leaves) for child in children]
    if keys is not None:
        by_key: Mapping[Any, Any] = dict(zip(sorted(keys), items, strict=True))
        return (dict if kind is defaultdict else kind)((key, by_key[key]) for key in keys)
    return kind(*items) if hasattr(kind, "_fields") else kind(items)


def pack_like(template: Any, leaves: Iterable[Any]) -> Any:
    """`leaves` nested as `template` is."""
    return _build(structure(template), iter(leaves))


def same_structure(first: Any, second: Any) -> bool:
    """Whether the two nest alike. A list and a tuple count as alike."""
    if not is_nested(first) or not is_nested(second):
        return not is_nested(first) and not is_nested(second)
    if len(first) != len(second) or isinstance(first, dict) != isinstance(second, dict):
        return False
    if isinstance(first, dict) and first.keys() != second.keys():
        return False
    return all(map(same_structure, _children(first), _children(second)))


def map_structure(function: Callable[..., Any], first: Any, *others: Any) -> Any:
    """`function` applied to corresponding leaves, nested as `first` is."""
    if not others and type(first) in (tuple, list):
        return type(first)(
            [map_structure(function, x) if isinstance(x, _CONTAINERS) else function(x) for x in first]
        )
    for other in others:
        if not same_structure(first, other):
            raise ValueError(f"The two structures are not nested alike: {first!r} and {other!r}.")
    return pack_like(first, list(map(function, flatten(first), *map(flatten, others))))
