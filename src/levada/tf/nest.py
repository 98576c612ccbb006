"""Nested lists, tuples and dicts. With `expand_composites`, ragged and sparse tensors are nests of their parts."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from levada.core import lazy, nest as _nest
from levada.data import ragged, sparse
from levada.ops import Rows
from levada.tf._conventions import leaves_of, refuse
from levada.tf._tensors import IndexedSlices

lazy.attach(__name__)


def is_nested(seq: Any) -> bool:
    return _nest.is_nested(seq)


def _parts(leaf: Any) -> Any:
    """In TensorFlow's order."""
    if isinstance(leaf, ragged.RaggedTensor):
        *splits, values = leaf.spec.parts(leaf)
        return values, *splits
    if isinstance(leaf, sparse.SparseTensor):
        return leaf.indices, leaf.values, leaf.dense_shape
    if isinstance(leaf, Rows):
        return (leaf.values, leaf.indices) if leaf.length is None else (leaf.values, leaf.indices, leaf.dense_shape)
    refuse("nest", expand_composites=isinstance(leaf, ragged.RaggedTensorSpec | sparse.SparseTensorSpec))
    return leaf


def _assembled(leaf: Any, parts: Iterator[Any]) -> Any:
    first = next(parts)
    if isinstance(leaf, ragged.RaggedTensor):
        return leaf.spec.assemble(iter([*itertools.islice(parts, leaf.ragged_rank), first]))
    if isinstance(leaf, sparse.SparseTensor):
        return sparse.SparseTensor(first, next(parts), next(parts))
    if isinstance(leaf, Rows):
        return IndexedSlices(first, next(parts), None if leaf.length is None else next(parts))
    return first


def _expanded(structure: Any, is_wanted: bool) -> Any:
    return _nest.map_structure(_parts, structure) if is_wanted else structure


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    return list(leaves_of(_expanded(structure, expand_composites)))


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any], expand_composites: bool = False) -> Any:
    if (count := len(_nest.flatten(_expanded(structure, expand_composites)))) != len(flat_sequence):
        raise ValueError(f"The structure has {count} leaves, but {len(flat_sequence)} values were given.")
    if expand_composites:
        parts = iter(flat_sequence)
        flat_sequence = [_assembled(leaf, parts) for leaf in _nest.flatten(structure)]
    return _nest.pack_like(structure, flat_sequence)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    nest1, nest2 = _expanded(nest1, expand_composites), _expanded(nest2, expand_composites)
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
        assert_same_structure(structure[0], other, check_types, expand_composites)
    if expand_composites:
        results = list(map(func, *(_nest.flatten(_expanded(each, True)) for each in structure)))
        return pack_sequence_as(structure[0], results, True)
    return _nest.map_structure(func, *structure)
