"""Ops that make positions, or use them to cut arrays up and to change parts of them."""

import itertools
import math
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._keys import as_indices
from levada.mx._operators import like, operator, sizes
from levada.mx.base import ArgumentError


def _count_parts(indices_or_sections: Any, **_: Any) -> int:
    return indices_or_sections if isinstance(indices_or_sections, int) else len(indices_or_sections) + 1


@operator(outputs=_count_parts)
def split_v2(ary: Tensor, indices_or_sections: Any, axis: int = 0, squeeze_axis: bool = False) -> Any:
    if not isinstance(sections := indices_or_sections, int):
        sections = [end - start for start, end in itertools.pairwise([0, *sections, ary.dims[axis]])]
    parts = [ops.squeeze(part, axis) if squeeze_axis else part for part in ops.split(ary, sections, axis)]
    return parts if len(parts) > 1 else parts[0]


def _strides(shape: Any) -> list[int]:
    return [math.prod(sizes(shape)[axis + 1 :]) for axis in range(len(sizes(shape)))]


@operator("_ravel_multi_index")
def ravel_multi_index(data: Tensor, shape: Any) -> Tensor:
    return ops.add_n(row * stride for row, stride in zip(ops.unstack(data), _strides(shape), strict=True))


@operator("_unravel_index")
def unravel_index(data: Tensor, shape: Any) -> Tensor:
    flat, rows = ops.cast(data, "int64"), []
    for stride in _strides(shape):
        rows.append(flat // stride)
        flat %= stride
    return ops.cast(ops.stack(rows), data.dtype)


def _positions_in_rows(indices: Tensor, width: int) -> Tensor:
    return ops.equal(as_indices(indices)[:, None], ops.iota(width, as_indices(indices).dtype))


@operator()
def fill_element_0index(lhs: Tensor, mhs: Tensor, rhs: Tensor) -> Tensor:
    """`lhs`, with each row's element at `rhs` replaced by `mhs`."""
    return ops.where(_positions_in_rows(rhs, lhs.dims[1]), mhs[:, None], lhs)


def onehot_encode(indices: Any, out: Any) -> Any:
    return indices.one_hot(out.shape[1], out=out)


@operator("_histogram", outputs=2)
def histogram(a: Tensor, bins: Any = 10, range: Any = None) -> list[Tensor]:
    """The counts, and the edges of the bins. The last bin includes its upper edge."""
    if not isinstance(edges := bins, Tensor):
        if bins < 1:
            raise ArgumentError(f"histogram: `bins` must be at least 1, not {bins}.")
        low, high = (ops.cast(x, "float64") for x in range or (ops.reduce_min(a), ops.reduce_max(a)))
        margin = ops.cast(ops.equal(low, high), "float64") / 2
        edges = ops.linspace(low - margin, high + margin, bins + 1)
    values, limits, count = ops.cast(ops.reshape(a, [-1]), "float64"), ops.cast(edges, "float64"), edges.dims[0] - 1
    places = ops.clip(ops.searchsorted(limits, values, right=True) - 1, 0, count - 1)
    is_inside = (values >= limits[0]) & (values <= limits[-1])
    return [
        ops.bincount(places, count, ops.cast(is_inside, "int64")),
        ops.cast(edges, a.dtype) if a.dtype.is_floating else edges,
    ]


@operator("_contrib_arange_like")
def arange_like(
    data: Tensor, start: float = 0, step: float = 1, repeat: int = 1, axis: int | None = None
) -> Tensor:
    shape = data.dims if axis is None else (data.dims[axis],)
    counts = ops.cast(ops.iota(math.prod(shape)) // repeat, data.dtype)
    return ops.reshape(counts * like(step, data) + like(start, data), shape)


@operator("_contrib_index_array")
def index_array(data: Tensor, axes: Any = None) -> Tensor:
    """Each element's own position, along a new last axis."""
    grids = ops.meshgrid([ops.iota(size, "int64") for size in data.dims])
    return ops.stack(grids if axes is None else [grids[axis] for axis in sizes(axes)], -1)


@operator("_contrib_index_copy")
def index_copy(old_tensor: Tensor, index_vector: Tensor, new_tensor: Tensor) -> Tensor:
    return ops.scatter(old_tensor, as_indices(index_vector), new_tensor)


@operator("_contrib_boolean_mask")
def boolean_mask(data: Tensor, index: Tensor, axis: int = 0) -> Tensor:
    return ops.boolean_mask(data, ops.cast(index, "bool"), axis)
