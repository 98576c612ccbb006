"""`tf.sparse`, whose functions also have names such as `tf.sparse_to_dense`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from levada import ops
from levada.core import lazy
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data.sparse import SparseTensor as SparseTensor, filling
from levada.tf._conventions import graph_op, op
from levada.tf.compat.v1._old_keywords import one_of
from levada.tf.sparse import reorder as reorder, retain as retain

if TYPE_CHECKING:
    from levada.tf.compat.v1 import _placeholders
    from levada.tf.sparse import (
        from_dense as from_dense,
        sparse_dense_matmul as sparse_dense_matmul,
        to_dense as to_dense,
        transpose as transpose,
    )

    matmul = sparse_dense_matmul
    placeholder = _placeholders.sparse_placeholder

lazy.attach(__name__, "tf.sparse")


@op
def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """The indices may come in any order."""
    values, shape = convert(sparse_values), convert(output_shape)
    indices = ops.reshape(sparse_indices, [-1, ops.shape(shape)[0]])
    empty = ops.broadcast_to(filling(values.dtype, default_value), shape)
    return ops.scatter_nd(empty, indices, ops.broadcast_to(values, ops.shape(indices)[:1]))


@op
def to_indicator(sp_input: SparseTensor, vocab_size: Any, name: str | None = None) -> Tensor:
    """The values are positions along the last axis."""
    indices = ops.concat([sp_input.indices[:, :-1], ops.cast(sp_input.values, "int64")[:, None]], 1)
    return sparse_to_dense(indices, ops.concat([sp_input.dense_shape[:-1], [vocab_size]], 0), True, False)


@graph_op("SparseReduceSum")
def _reduce_sum(sp_input: SparseTensor, axis: Any, keepdims: bool | None) -> Tensor:
    return ops.reduce_sum(sp_input.to_dense(), axis, bool(keepdims))


def reduce_sum(
    sp_input: SparseTensor,
    axis: Any = None,
    keepdims: Any = None,
    reduction_axes: Any = None,
    keep_dims: Any = None,
    *,
    name: str | None = None,
) -> Tensor:
    return _reduce_sum(
        sp_input,
        one_of(axis=axis, reduction_axes=reduction_axes),
        one_of(keepdims=keepdims, keep_dims=keep_dims),
        name=name,
    )


@graph_op("SparseSegment")
def _segments(mean_power: float, data: Any, indices: Any, segment_ids: Any, num_segments: Any) -> Tensor:
    """Sums of chosen rows, each divided by a power of their number."""
    count = ops.reduce_max(segment_ids) + 1 if num_segments is None else num_segments
    rows = ops.gather(data, indices)
    sums, sizes = (ops.segment_reduce("sum", x, segment_ids, count) for x in (rows, ops.ones_like(rows)))
    return ops.divide_no_nan(sums, sizes**mean_power) if mean_power else sums


def segment_sum(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    return _segments(0, data, indices, segment_ids, num_segments, name=name)


def segment_mean(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    return _segments(1, data, indices, segment_ids, num_segments, name=name)


def segment_sqrt_n(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    return _segments(0.5, data, indices, segment_ids, num_segments, name=name)


@op
def add(a: Any, b: Any, threshold: Any = None, thresh: Any = None, name: str | None = None) -> Any:
    """The sum is sparse if both are, and then lacks the values whose magnitude is under the threshold."""
    if not isinstance(a, SparseTensor) or not isinstance(b, SparseTensor):
        return ops.add(*(x.to_dense() if isinstance(x, SparseTensor) else x for x in (a, b)))
    both = reorder(
        SparseTensor(ops.concat([a.indices, b.indices], 0), ops.concat([a.values, b.values], 0), a.dense_shape)
    )
    places, groups, _ = ops.unique(_places(both))
    total = _at_places(places, ops.segment_reduce("sum", both.values, groups, ops.size(places)), a.dense_shape)
    least = thresh if threshold is None else threshold
    return total if least is None else retain(total, abs(total.values) >= least)


def _strides(shape: Tensor) -> Tensor:
    return ops.cumulative("prod", shape, exclusive=True, reverse=True)


def _places(x: SparseTensor) -> Tensor:
    """Where the values lie in the flattened tensor."""
    return ops.reduce_sum(x.indices * _strides(x.dense_shape), 1)


def _at_places(places: Tensor, values: Tensor, shape: Tensor) -> SparseTensor:
    return SparseTensor(places[:, None] // _strides(shape) % shape, values, shape)


@op
def reshape(sp_input: SparseTensor, shape: Any, name: str | None = None) -> SparseTensor:
    shape, size = ops.cast(shape, "int64"), ops.reduce_prod(sp_input.dense_shape)
    shape = ops.where(shape < 0, size // ops.maximum(ops.reduce_prod(abs(shape)), 1), shape)
    ops.require(ops.equal(ops.reduce_prod(shape), size), "sparse.reshape: the new shape has another size.")
    return _at_places(_places(sp_input), sp_input.values, shape)


@op
def concat(axis: int, sp_inputs: Sequence[SparseTensor], name: str | None = None) -> SparseTensor:
    shapes = ops.stack([x.dense_shape for x in sp_inputs])
    along = ops.cast(ops.equal(ops.iota(shapes.dims[1]), axis % shapes.dims[1]), "int64")
    ops.require(ops.equal((shapes - shapes[0]) * (1 - along), 0), "sparse.concat: the other sizes must be equal.")
    offsets = ops.cumulative("sum", shapes * along, exclusive=True)
    indices = ops.concat([x.indices + offsets[n] for n, x in enumerate(sp_inputs)], 0)
    return reorder(SparseTensor(indices, ops.concat([x.values for x in sp_inputs], 0), shapes[-1] + offsets[-1]))
