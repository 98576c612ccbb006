"""Nests of lists, tuples and dicts. A dict's leaves go by sorted key, and an OrderedDict's in its own order."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from levada.core import nest

Path = tuple[Any, ...]


class MAP_TO_NONE:
    """What the function of `traverse` returns to put None in a place."""


def is_nested(structure: Any) -> bool:
    return nest.is_nested(structure) or isinstance(structure, deque)


def _keys(node: Any) -> list[Any]:
    if isinstance(node, dict):
        return list(node) if isinstance(node, OrderedDict) else sorted(node)
    return list(range(len(node)))


def _rebuilt(node: Any, children: Sequence[Any]) -> Any:
    if isinstance(node, dict):
        by_key = dict(zip(_keys(node), children, strict=True))
        items = {key: by_key[key] for key in node}
        return defaultdict(node.default_factory, items) if isinstance(node, defaultdict) else type(node)(items)
    return type(node)(*children) if hasattr(node, "_fields") else type(node)(children)


def _kind(node: Any) -> Any:
    """A layer's tracked list or dict counts as a plain one."""
    if not is_nested(node):
        return None
    kinds = (OrderedDict, defaultdict, dict, list, deque, tuple)
    return type(node) if hasattr(node, "_fields") else next(kind for kind in kinds if isinstance(node, kind))


def _mapped(function: Callable[..., Any], is_leaf: Callable[[Any], bool], first: Any, *others: Any) -> Any:
    """`function` of each leaf of `first`, and of what the others have in its place."""
    if is_leaf(first):
        return function(first, *others)
    for other in others:
        if _kind(other) is not _kind(first) or set(_keys(other)) != set(_keys(first)):
            raise ValueError(f"The two structures are not nested alike: {first!r} and {other!r}.")
    return _rebuilt(
        first, [_mapped(function, is_leaf, *(x[key] for x in (first, *others))) for key in _keys(first)]
    )


def _is_leaf(value: Any) -> bool:
    return not is_nested(value)


def _walk(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if _is_leaf(value):
        yield path, value
        return
    for key in _keys(value):
        yield from _walk(value[key], (*path, value._fields[key] if hasattr(value, "_fields") else key))


def flatten_with_path(structure: Any) -> list[tuple[Path, Any]]:
    return list(_walk(structure, ()))


def flatten(structure: Any) -> list[Any]:
    return [leaf for _, leaf in _walk(structure, ())]


def pack_sequence_as(structure: Any, flat_sequence: Any) -> Any:
    leaves = deque(flat_sequence)
    if len(leaves) != (count := len(flatten(structure))):
        raise ValueError(f"The structure has {count} leaves, but there are {len(leaves)} values.")
    return _mapped(lambda _: leaves.popleft(), _is_leaf, structure)


def map_structure(func: Callable[..., Any], *structures: Any, none_is_leaf: bool = True) -> Any:
    """`func` of corresponding leaves. Unless `none_is_leaf`, a None stays as it is."""
    if not structures:
        raise ValueError("`map_structure` needs at least one structure.")

    def on_leaves(*leaves: Any) -> Any:
        nones = 0 if none_is_leaf else sum(leaf is None for leaf in leaves)
        if any(map(is_nested, leaves)) or 0 < nones < len(leaves):
            raise ValueError(f"The structures are not nested alike: they have {leaves!r} in one place.")
        return None if nones else func(*leaves)

    return _mapped(on_leaves, _is_leaf, *structures)


def map_structure_up_to(shallow_structure: Any, func: Callable[..., Any], *structures: Any) -> Any:
    """`func` of the parts, nested or not, that are where `shallow_structure` has leaves."""
    if not structures:
        raise ValueError("`map_structure_up_to` needs at least one structure.")
    return _mapped(lambda _, *parts: func(*parts), _is_leaf, shallow_structure, *structures)


def assert_same_structure(a: Any, b: Any, check_types: bool | None = None) -> None:
    """As in Keras, types are compared whatever `check_types` says."""
    map_structure(lambda *_: None, a, b)


def assert_same_paths(a: Any, b: Any) -> None:
    if differing := {path for path, _ in _walk(a, ())} ^ {path for path, _ in _walk(b, ())}:
        raise ValueError(f"Only one of the two structures has the paths {sorted(differing, key=str)}.")


def traverse(func: Callable[[Any], Any], structure: Any, top_down: bool = True) -> Any:
    """Replace each part by `func` of it. Where that is None, the part stays, and its own parts are visited."""
    result = func(structure) if top_down else None
    if result is None and is_nested(structure):
        structure = _rebuilt(structure, [traverse(func, structure[key], top_down) for key in _keys(structure)])
    result = result if top_down else func(structure)
    return structure if result is None else None if result is MAP_TO_NONE else result


def lists_to_tuples(structure: Any) -> Any:
    return traverse(lambda part: tuple(part) if isinstance(part, list) else None, structure, top_down=False)


def map_shape_structure(func: Callable[[Any], Any], structure: Any) -> Any:
    """`func` of each shape, which is a list or a tuple of sizes."""

    def is_shape(x: Any) -> bool:
        return _is_leaf(x) or (isinstance(x, list | tuple) and all(isinstance(size, int | None) for size in x))

    return _mapped(func, is_shape, structure)
