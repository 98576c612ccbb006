"""The ops on arrays whose arguments, or whose meaning, TensorFlow 2 changed."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops, tf
from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import needs_rank
from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.graph import Graph
from levada.core.rewriting import evaluate
from levada.core.tensor import Operand, Tensor
from levada.nn.normalization import with_rank
from levada.tf._conventions import graph_op, op
from levada.tf.compat.v1._elements import InGraph, Symbol
from levada.tf.compat.v1._old_keywords import one_of, required
from levada.tf.compat.v1._planning import needed_nodes
from levada.tf.compat.v1._shapes import TensorShape


def _without_nan(x: Any, filling: float) -> Tensor:
    x = convert(x)
    return ops.where(ops.is_nan(x), filling, x) if x.dtype.is_floating else x


@graph_op("reduce_max")
def _reduce_max(x: Any, axis: Any, keepdims: bool) -> Tensor:
    return tf.reduce_max(_without_nan(x, -math.inf), axis, keepdims)


@graph_op("reduce_min")
def _reduce_min(x: Any, axis: Any, keepdims: bool) -> Tensor:
    return tf.reduce_min(_without_nan(x, math.inf), axis, keepdims)


def _reduce(
    function: Callable[..., Tensor], x: Any, axis: Any, keepdims: Any, name: Any, old_axis: Any, old_keepdims: Any
) -> Tensor:
    axis = one_of(axis=axis, reduction_indices=old_axis)
    if axis is None and isinstance(x, InGraph) and x.ndim is not None:
        x.graph.unique_name("Const")  # TensorFlow's list of all axes, which later constants count.
    return function(x, axis, bool(one_of(keepdims=keepdims, keep_dims=old_keepdims)), name=name)


def reduce_sum(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    """The sum over `axis`, or over everything."""
    return _reduce(tf.reduce_sum, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_mean(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    """The mean over `axis`, or over everything."""
    return _reduce(tf.reduce_mean, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_prod(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    return _reduce(tf.reduce_prod, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_max(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    """The largest number along `axis`, or of all. It passes over NaN."""
    return _reduce(_reduce_max, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_min(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    """The smallest number along `axis`, or of all. It passes over NaN."""
    return _reduce(_reduce_min, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_any(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    return _reduce(tf.reduce_any, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_all(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    return _reduce(tf.reduce_all, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def reduce_logsumexp(
    input_tensor: Any,
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
) -> Tensor:
    return _reduce(tf.reduce_logsumexp, input_tensor, axis, keepdims, name, reduction_indices, keep_dims)


def argmax(
    input: Any, axis: Any = None, name: str | None = None, dimension: Any = None, output_type: Any = dtypes.int64
) -> Tensor:
    """The position of the largest element along `axis`."""
    return tf.argmax(input, one_of(axis=axis, dimension=dimension), output_type, name)


def argmin(
    input: Any, axis: Any = None, name: str | None = None, dimension: Any = None, output_type: Any = dtypes.int64
) -> Tensor:
    return tf.argmin(input, one_of(axis=axis, dimension=dimension), output_type, name)


def arg_max(
    input: Any, dimension: Any = None, output_type: Any = dtypes.int64, name: str | None = None, *, axis: Any = None
) -> Tensor:
    return argmax(input, axis, name, dimension, output_type)


def arg_min(
    input: Any, dimension: Any = None, output_type: Any = dtypes.int64, name: str | None = None, *, axis: Any = None
) -> Tensor:
    return argmin(input, axis, name, dimension, output_type)


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: Any = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: Any = None,
    input: Any = None,
) -> Tensor:
    axis, keepdims = (
        one_of(axis=axis, reduction_indices=reduction_indices),
        one_of(keepdims=keepdims, keep_dims=keep_dims),
    )
    return tf.math.count_nonzero(required(input_tensor=input_tensor, input=input), axis, keepdims, dtype, name)


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    *,
    name: str | None = None,
    axis: Any = None,
    binary_output: bool = False,
) -> Tensor:
    return tf.math.bincount(arr, weights, minlength, maxlength, dtype, name, axis, binary_output)


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Tensor:
    return tf.math.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
    *,
    output_type: Any = None,
) -> Tensor:
    """The matrix product over the last two axes. That an operand is sparse is only a hint."""
    return tf.matmul(a, b, transpose_a, transpose_b, adjoint_a, adjoint_b, output_type=output_type, name=name)


def boolean_mask(tensor: Any, mask: Any, name: str | None = None, axis: Any = None) -> Tensor:
    return tf.boolean_mask(tensor, mask, axis, name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """The tensor with a new axis of size 1."""
    return tf.expand_dims(input, required(axis=axis, dim=dim), name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """The slices along `axis` that the indices name."""
    return tf.gather(params, indices, validate_indices, axis, batch_dims, name)


def gather_nd(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Tensor:
    """The slices that the rows of `indices` name, each row indexing the leading axes."""
    return tf.gather_nd(params, indices, batch_dims, name)


def ones_like(
    tensor: Any = None, dtype: Any = None, name: str | None = None, optimize: bool = True, *, input: Any = None
) -> Tensor:
    """Ones in the shape of a tensor."""
    return tf.ones_like(required(tensor=tensor, input=input), dtype, name)


def zeros_like(
    tensor: Any = None, dtype: Any = None, name: str | None = None, optimize: bool = True, *, input: Any = None
) -> Tensor:
    """Zeros in the shape of a tensor."""
    return tf.zeros_like(required(tensor=tensor, input=input), dtype, name)


def pad(
    tensor: Any, paddings: Any, mode: str = "CONSTANT", name: str | None = None, constant_values: Any = 0
) -> Tensor:
    return tf.pad(tensor, paddings, mode, constant_values, name)


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: Any = None,
    batch_axis: Any = None,
    name: str | None = None,
    seq_dim: Any = None,
    batch_dim: Any = None,
) -> Tensor:
    seq_axis, batch_axis = (
        required(seq_axis=seq_axis, seq_dim=seq_dim),
        one_of(batch_axis=batch_axis, batch_dim=batch_dim),
    )
    return tf.reverse_sequence(input, seq_lengths, seq_axis, batch_axis, name)


def shape(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """The sizes as a tensor, which also serves where they are unknown until the graph runs."""
    return tf.shape(input, out_type, name)


def size(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """The number of elements, as a tensor."""
    return tf.size(input, out_type, name)


def squeeze(input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None) -> Tensor:
    """The tensor without these axes of size 1, or without all such axes."""
    return tf.squeeze(input, one_of(axis=axis, squeeze_dims=squeeze_dims), name)


def transpose(a: Any, perm: Any = None, name: str | None = None, conjugate: bool = False) -> Tensor:
    """The tensor with its axes in the order `perm`, or in reverse."""
    return tf.transpose(a, perm, conjugate, name)


def convert_to_tensor(
    value: Any, dtype: Any = None, name: str | None = None, preferred_dtype: Any = None, dtype_hint: Any = None
) -> Any:
    if isinstance(value, Symbol) and (dtype is None or value.dtype == dtype):
        return value
    return tf.convert_to_tensor(
        value, dtype, one_of(preferred_dtype=preferred_dtype, dtype_hint=dtype_hint), name=name
    )


@graph_op("constant")
def _constant(value: Any, dtype: Any, shape: Any, verify_shape: bool) -> Tensor:
    if isinstance(value, Operand):
        raise TypeError(f"constant: the value must be numbers or an array, not the tensor {value}.")
    tensor = convert(value, dtype)
    if shape is None:
        return tensor
    sizes, values = tuple(TensorShape(shape).as_list()), tensor.values_for("constant").ravel()
    if verify_shape and sizes != tensor.dims:
        raise TypeError(f"constant: expected shape {sizes}, but got {tensor.dims}.")
    if (missing := math.prod(sizes) - values.size) < 0:
        raise ShapeError(f"constant: too many elements provided. Shape {sizes} cannot hold {values.size}.")
    filler = values[-1:] if values.size else np.zeros(1, values.dtype)
    return Tensor.of(np.concatenate([values, filler.repeat(missing)]).reshape(sizes))


def constant(
    value: Any, dtype: Any = None, shape: Any = None, name: str | None = None, verify_shape: bool = False
) -> Tensor:
    """A tensor of these values. Too few for the shape are filled up with the last."""
    return _constant(value, dtype, shape, verify_shape, name=name)


@graph_op("cast")
def _cast(x: Any, dtype: Any) -> Any:
    """A float that is too large for a narrow integer wraps round."""
    is_narrow = dtype.is_integer and dtype.size < 4 and isinstance(x, Operand) and x.dtype.is_floating
    return tf.cast(ops.cast(x, dtypes.int32) if is_narrow else x, dtype)


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """`x` with another element type. A graph's tensor that has this type already is its own result."""
    dtype = dtypes.as_dtype(dtype)
    return x if isinstance(x, Symbol) and x.dtype is dtype and name is None else _cast(x, dtype, name=name)


@graph_op("norm")
def _norm(tensor: Any, ord: Any, axis: Any, keepdims: bool | None) -> Tensor:
    x = convert(tensor)
    if x.dtype.is_floating and ord in (
        "euclidean",
        "fro" if isinstance(axis, list | tuple) and len(axis) == 2 else 2,
    ):
        return ops.sqrt(ops.reduce_sum(ops.square(x), axis, bool(keepdims)))
    return tf.norm(tensor, ord, axis, keepdims)


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: Any = None,
    name: str | None = None,
    keep_dims: Any = None,
) -> Tensor:
    """The Euclidean norm is a plain root, so its gradient at zero is NaN."""
    return _norm(tensor, ord, axis, one_of(keepdims=keepdims, keep_dims=keep_dims), name=name)


@op
def cholesky(input: Any, name: str | None = None) -> Tensor:
    """A matrix that is not positive definite is an error."""
    return ops.linalg.cholesky(input)


@op
def to_float(x: Any, name: str | None = None) -> Tensor:
    return tf.cast(x, dtypes.float32)


@op
def to_double(x: Any, name: str | None = None) -> Tensor:
    return tf.cast(x, dtypes.float64)


@op
def to_int32(x: Any, name: str | None = None) -> Tensor:
    return tf.cast(x, dtypes.int32)


@op
def to_int64(x: Any, name: str | None = None) -> Tensor:
    return tf.cast(x, dtypes.int64)


@op
def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Python 2's division, which rounds down for integers."""
    x, y = convert_together(x, y)
    return x // y if x.dtype.is_integer else x / y


@needs_rank
def _select(x: Tensor, y: Tensor, condition: Tensor) -> Tensor:
    return ops.where(with_rank(condition, x.rank) if condition.rank == 1 else condition, x, y)


@graph_op("where")
def _where(condition: Any, x: Any, y: Any) -> Tensor:
    if x is None or y is None:
        return tf.where(condition, x, y)
    x, y = convert_together(x, y)
    return _select(x, y, convert(condition))


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """A condition that is a vector chooses whole rows."""
    return _where(condition, x, y, name=name or ("Where" if x is None else None))


@op
def batch_gather(params: Any, indices: Any, name: str | None = None) -> Tensor:
    indices = convert(indices)
    return ops.gather(params, indices, batch_dims=indices.rank - 1)


@op
def setdiff1d(x: Any, y: Any, index_dtype: Any = dtypes.int32, name: str | None = None) -> tuple[Tensor, Tensor]:
    x, y = convert_together(x, y)
    places = ops.nonzero(ops.reduce_min(ops.not_equal(x[:, None], y), 1))[:, 0]
    return ops.gather(x, places), ops.cast(places, index_dtype)


def get_static_value(tensor: Any) -> Any:
    """The values, if they follow from constants alone, and otherwise None."""
    if not isinstance(tensor, Symbol) or tensor.tensor not in tensor.graph.recording.symbols:
        return tf.get_static_value(tensor.tensor if isinstance(tensor, Symbol) else tensor)
    graph = Graph((), tuple(needed_nodes(tensor.graph.recording, [tensor.tensor], ())), (tensor.tensor,))
    if graph.effectful or any(x.array is None for x in graph.free_tensors()):
        return None
    with eagerly():
        return evaluate(graph, ())[0].numpy()
