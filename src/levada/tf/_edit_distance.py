"""The Levenshtein distance between sequences that lie along the last axis of sparse tensors."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.errors import DTypeError, InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data.sparse import SparseTensor
from levada.tf._conventions import op


@op
def edit_distance(hypothesis: Any, truth: Any, normalize: bool = True, name: str | None = None) -> Tensor:
    """A sequence's items count in the order in which they are listed, whatever their last index."""
    first, second = _sparse(hypothesis, "hypothesis"), _sparse(truth, "truth")
    if first.dtype != second.dtype:
        raise DTypeError(f"edit_distance: the hypothesis is {first.dtype.name}, but the truth {second.dtype.name}.")
    ranks = {x.shape.rank for x in (first, second)} - {None}
    if len(ranks) > 1:
        raise ShapeError(f"edit_distance: shapes {first.shape} and {second.shape} must have the same rank.")
    shape = None
    if None not in (first.shape.rank, second.shape.rank):
        pairs = zip(first.shape.as_list()[:-1], second.shape.as_list()[:-1], strict=True)
        shape = tuple(None if a is None or b is None else max(a, b) for a, b in pairs)
    parts = [part for x in (first, second) for part in (x.indices, x.values, x.dense_shape)]
    distances = functools.partial(_distances, normalize)
    return ops.host_call(distances, parts, [TensorType(dtypes.float32, shape)], pure=True)[0]


def _sparse(x: Any, role: str) -> SparseTensor:
    if not hasattr(x, "dense_shape"):
        raise TypeError(f"edit_distance: the {role} must be a SparseTensor, not {type(x).__name__}.")
    return SparseTensor(x.indices, x.values, x.dense_shape)


def _distances(normalize: bool, *parts: np.ndarray) -> np.ndarray:
    shapes = parts[2], parts[5]
    if len(shapes[0]) != len(shapes[1]) or len(shapes[0]) < 2:
        raise InvalidArgumentError(
            f"edit_distance: shapes {shapes[0]} and {shapes[1]} need one rank, of 2 or more."
        )
    result = np.zeros(np.maximum(*shapes)[:-1], np.float32)
    hypotheses, truths = _sequences(*parts[:2]), _sequences(*parts[3:5])
    for place in {*hypotheses, *truths}:
        if not all(0 <= index < size for index, size in zip(place, result.shape, strict=True)):
            raise InvalidArgumentError(f"edit_distance: the sequence at {place} is outside shape {result.shape}.")
        length = len(truths[place]) if normalize else 1
        result[place] = _levenshtein(hypotheses[place], truths[place]) / length if length else math.inf
    return result


def _sequences(indices: np.ndarray, values: np.ndarray) -> defaultdict[tuple[int, ...], list[Any]]:
    found = defaultdict(list)
    for place, value in zip(indices[:, :-1].tolist(), values.tolist(), strict=True):
        found[tuple(place)].append(value)
    return found


def _levenshtein(first: Sequence[Any], second: Sequence[Any]) -> int:
    """`costs[n]` is the distance from the part of `first` read so far to the first n items of `second`."""
    costs = list(range(len(second) + 1))
    for count, item in enumerate(first, 1):
        before, costs = costs, [count]
        for n, other in enumerate(second):
            costs.append(min(before[n] + (item != other), before[n + 1] + 1, costs[n] + 1))
    return costs[-1]
