"""Vector and matrix norms, and clipping by norm."""

import math
from collections.abc import Iterable
from typing import Any

from levada.core.conversion import convert
from levada.core.deferred import needs_rank
from levada.core.errors import ShapeError
from levada.core.shapes import normalize_axis
from levada.core.tensor import Operand, Tensor
from levada.ops import linalg
from levada.ops.arithmetic import add_n, square
from levada.ops.elementwise import cast, equal, maximum, sqrt, where
from levada.ops.gathering import Rows
from levada.ops.reduction import reduce, reduce_sum
from levada.ops.shaping import squeeze, transpose
from levada.ops.sizes import integers


def _of_vectors(x: Tensor, order: float, axis: Any) -> Tensor:
    if order == 2:
        return sqrt(reduce_sum(square(abs(x) if x.dtype.is_complex else x), axis, True))
    if math.isinf(order):
        return reduce("max" if order > 0 else "min", abs(x), axis, True)
    if order in (0, 1):
        return reduce_sum(abs(x) if order else cast(x != 0, x.dtype), axis, True)
    return reduce_sum(abs(x) ** order, axis, True) ** (1 / order)


def _of_matrices(x: Tensor, order: Any, rows: int, columns: int) -> Tensor:
    if order == "fro":
        return _of_vectors(x, 2, (rows, columns))
    if order not in ("nuc", 1, -1, 2, -2, math.inf, -math.inf):
        raise ShapeError(f"norm: matrices, as in shape {x.dims}, have no norm of order {order!r}.")
    kind = "sum" if order == "nuc" else "max" if order > 0 else "min"
    if order not in ("nuc", 2, -2):
        return reduce(kind, reduce_sum(abs(x), rows if abs(order) == 1 else columns, True), (rows, columns), True)
    last = [*(axis for axis in range(x.rank) if axis not in (rows, columns)), rows, columns]
    sizes = reduce(kind, linalg.svd(transpose(x, last))[1], -1)[..., None, None]
    return transpose(sizes, [last.index(axis) for axis in range(x.rank)])


@needs_rank
def norm(x: Any, order: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    """NumPy's norms: of matrices if `axis` is a pair, and otherwise of vectors. With no axis, `x` is one vector."""
    x = convert(x)
    axes = [normalize_axis("norm", a, x.dims) for a in (range(x.rank) if axis is None else integers(axis) or ())]
    if axis is not None and len(axes) == 2:
        kept = _of_matrices(x, "fro" if order is None else order, *axes)
    elif isinstance(order, str):
        raise ShapeError(f"norm: the order {order!r} needs a pair of axes of shape {x.dims}.")
    else:
        kept = _of_vectors(x, 2 if order is None else order, axes)
    return kept if keepdims else squeeze(kept, axes)


def euclidean_norm(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The root of the sum of squares, with a gradient of 0 where it is 0."""
    x = convert(x)
    total = reduce_sum(square(abs(x) if x.dtype.is_complex else x), axis, keepdims)
    is_zero = equal(total, 0)
    return where(is_zero, 0, sqrt(where(is_zero, 1, total)))


def global_norm(tensors: Iterable[Any]) -> Tensor:
    """The Euclidean norm of all the tensors together. None is skipped, and `Rows` give their values."""
    parts = (x.values if isinstance(x, Rows) else x for x in tensors if x is not None)
    return sqrt(add_n(reduce_sum(square(x)) for x in parts))


def clip_by_norm(x: Any, limit: Any, axis: Any = None) -> Any:
    """`x` scaled down to a Euclidean norm of at most `limit`. Sparse `Rows` stay sparse."""
    if isinstance(x, Rows):
        return Rows(clip_by_norm(x.values, limit, axis), x.indices, x.length)
    x = convert(x)
    limit = maximum(cast(limit, x.dtype) if isinstance(limit, Operand) else convert(limit, x.dtype), 0)
    is_bounded = limit < math.inf
    limit = where(is_bounded, limit, 1)
    return where(is_bounded, x * limit / maximum(euclidean_norm(x, axis, keepdims=True), limit), x)
