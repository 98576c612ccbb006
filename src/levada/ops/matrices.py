"""Diagonals and bands of the matrices in the last two axes. Diagonal `k` lies k places above the main one."""

from typing import Any

from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import needs_rank
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.creation import iota, zeros
from levada.ops.elementwise import cast, equal, maximum, minimum, where
from levada.ops.gathering import gather
from levada.ops.rearranging import roll
from levada.ops.shaping import ensure_shape, expand_dims, flatten
from levada.ops.sizes import dims_of
from levada.ops.slicing import pad


def check_matrix(op: str, x: TensorType) -> None:
    if x.rank < 2:
        raise ShapeError(f"{op}: the input needs at least two axes, but has shape {x.dims}.")


def _sides(op: str, x: Tensor) -> list[Any]:
    check_matrix(op, x.type)
    return dims_of(x)[-2:]


def _diagonals(rows: Any, columns: Any) -> Tensor:
    """On which diagonal each element lies."""
    return iota(columns) - expand_dims(iota(rows), 1)


def eye(rows: Any, columns: Any = None, dtype: Any = dtypes.float32, k: int = 0) -> Tensor:
    return cast(equal(_diagonals(rows, rows if columns is None else columns), k), dtype)


@needs_rank
def band_part(x: Any, below: Any, above: Any) -> Tensor:
    """Keep this many diagonals on each side of the main one, or all of them for a negative count."""
    x, below, above = convert(x), cast(below, dtypes.int32), cast(above, dtypes.int32)
    k = _diagonals(*_sides("band_part", x))
    return where(((below < 0) | (-k <= below)) & ((above < 0) | (k <= above)), x, zeros((), x.dtype))


@needs_rank
def diagonal(x: Any, k: int = 0) -> Tensor:
    x = convert(x)
    rows, columns = _sides("diagonal", x)
    row, column = max(-k, 0), max(k, 0)
    length = maximum(minimum(rows - row, columns - column), 0)
    return gather(flatten(x, -2), iota(length) * (columns + 1) + (row * columns + column), -1)


@needs_rank
def set_diagonal(x: Any, values: Any, k: int = 0) -> Tensor:
    """`x` with a diagonal replaced by the last axis of `values`."""
    x, values = convert_together(x, values)
    rows, columns = _sides("set_diagonal", x)
    if not (expected := diagonal(x, k).shape).is_compatible_with(values.shape):
        raise ShapeError(f"set_diagonal: diagonal {k} of shape {x.dims} has shape {expected}, not {values.dims}.")
    before = minimum(max(-k, 0), rows)
    for_rows = pad(values, [*[(0, 0)] * (values.rank - 1), (before, rows - before - dims_of(values)[-1])])
    return ensure_shape(where(equal(_diagonals(rows, columns), k), expand_dims(for_rows, -1), x), x.dims)


@needs_rank
def diag(values: Any, k: int = 0) -> Tensor:
    """The smallest square matrices that have the last axis of `values` as a diagonal, and zeros elsewhere."""
    values = convert(values)
    if not values.rank:
        raise ShapeError("diag: the input needs at least one axis, but has shape ().")
    *batch, length = dims_of(values)
    return set_diagonal(zeros([*batch, length + abs(k), length + abs(k)], values.dtype), values, k)


def cross(a: Any, b: Any) -> Tensor:
    """The cross product along the last axis."""
    a, b = convert_together(a, b)
    if not {a.shape[-1], b.shape[-1]} <= {3, None}:
        raise ShapeError(f"cross: the last axes of shapes {a.shape} and {b.shape} must have size 3.")
    return roll(a * roll(b, -1, -1) - roll(a, -1, -1) * b, -1, -1)
