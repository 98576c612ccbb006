"""Nests that are followed only as deep as another one goes."""

from collections.abc import Callable, Mapping
from typing import Any

from levada.tf import nest


def flatten_up_to(shallow_tree: Any, input_tree: Any, check_types: bool = True) -> list[Any]:
    """The parts of `input_tree` that stand where `shallow_tree` has leaves."""
    if not nest.is_nested(shallow_tree):
        return [input_tree]
    is_mapping = isinstance(shallow_tree, Mapping)
    is_other_kind = check_types and isinstance(input_tree, list) != isinstance(shallow_tree, list)
    if not nest.is_nested(input_tree) or isinstance(input_tree, Mapping) != is_mapping or is_other_kind:
        raise TypeError(f"Expected a {type(shallow_tree).__name__}, as in the shallow structure: {input_tree!r}.")
    keys = sorted(shallow_tree) if is_mapping else range(len(shallow_tree))
    if len(input_tree) != len(keys) or (is_mapping and sorted(input_tree) != keys):
        raise ValueError(f"The two structures are not nested alike: {shallow_tree!r} and {input_tree!r}.")
    return [part for key in keys for part in flatten_up_to(shallow_tree[key], input_tree[key], check_types)]


def assert_shallow_structure(shallow_tree: Any, input_tree: Any, check_types: bool = True) -> None:
    flatten_up_to(shallow_tree, input_tree, check_types)


def map_structure_up_to(shallow_tree: Any, func: Callable[..., Any], *inputs: Any, check_types: bool = True) -> Any:
    parts = (flatten_up_to(shallow_tree, tree, check_types) for tree in inputs)
    return nest.pack_sequence_as(shallow_tree, list(map(func, *parts)))
