"""Sets that lie along the last axis of a dense or a sparse tensor."""

import operator
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.data.sparse import SparseTensor, SparseTensorSpec
from levada.tf._conventions import op

lazy.attach(__name__)


def _listed(x: Any) -> list[Tensor]:
    if isinstance(x, SparseTensor):
        return [x.indices, x.values, x.dense_shape]
    return [ops.nonzero(ops.ones_like(x, dtypes.bool_)), ops.reshape(x, [-1]), ops.shape(x, dtypes.int64)]


def _sets(indices: np.ndarray, values: np.ndarray) -> defaultdict[tuple[int, ...], set[Any]]:
    found = defaultdict(set)
    for place, value in zip(indices[:, :-1].tolist(), values.tolist(), strict=True):
        found[tuple(place)].add(value)
    return found


def _combined(combine: Callable[[set[Any], set[Any]], set[Any]], a: Any, b: Any) -> SparseTensor:
    def sets(*parts: np.ndarray) -> tuple[Any, ...]:
        first, second, groups = _sets(*parts[:2]), _sets(*parts[3:5]), parts[2][:-1].tolist()
        if groups != parts[5][:-1].tolist():
            raise ShapeError(f"Shapes {parts[2]} and {parts[5]} must agree, except along the last axis.")
        rows = {place: sorted(combine(first[place], second[place])) for place in sorted({*first, *second})}
        indices = np.array([(*place, at) for place, row in rows.items() for at in range(len(row))], np.int64)
        values, width = [value for row in rows.values() for value in row], max(map(len, rows.values()), default=0)
        return indices.reshape(-1, len(groups) + 1), values, [*groups, width]

    a = a if isinstance(a, SparseTensor) else convert(a)
    spec = SparseTensorSpec([None] * len(a.shape), a.dtype)
    return spec.assemble(iter(ops.host_call(sets, [*_listed(a), *_listed(b)], spec.types(), pure=True)))


@op
def union(a: Any, b: Any, validate_indices: bool = True, name: str | None = None) -> SparseTensor:
    return _combined(operator.or_, a, b)


@op
def intersection(a: Any, b: Any, validate_indices: bool = True, name: str | None = None) -> SparseTensor:
    return _combined(operator.and_, a, b)


@op
def difference(
    a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True, name: str | None = None
) -> SparseTensor:
    return _combined(operator.sub, a, b) if aminusb else _combined(operator.sub, b, a)
