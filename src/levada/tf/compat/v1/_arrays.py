"""The ops on arrays whose arguments, or whose meaning, TensorFlow 2 changed."""

import functools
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
from levada.tf._conventions import op
from levada.tf.compat.v1._elements import InGraph, Symbol
from levada.tf.compat.v1._planning import needed_nodes
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1._spelling import graph_op, respelled


def _over_numbers(kind: str, absent: float) -> Callable[..., Tensor]:
    """TensorFlow 1's extremes pass over NaN."""

    @graph_op(f"reduce_{kind}")
    def reduce(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
        x = convert(input_tensor)
        numbers = ops.where(ops.is_nan(x), absent, x) if x.dtype.is_floating else x
        return getattr(tf, f"reduce_{kind}")(numbers, axis, keepdims)

    return reduce


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def reduce(input_tensor: Any, axis: Any = None, *args: Any, **kwargs: Any) -> Any:
        if axis is None and isinstance(input_tensor, InGraph) and input_tensor.ndim is not None:
            input_tensor.graph.unique_name("Const")  # TensorFlow's list of all axes, which later constants count.
        return function(input_tensor, axis, *args, **kwargs)

    return respelled(reduce, "input_tensor axis keepdims name reduction_indices=axis keep_dims=keepdims")


reduce_sum, reduce_mean, reduce_prod, reduce_any, reduce_all, reduce_logsumexp = map(
    _reduction, (tf.reduce_sum, tf.reduce_mean, tf.reduce_prod, tf.reduce_any, tf.reduce_all, tf.reduce_logsumexp)
)
reduce_max, reduce_min = _reduction(_over_numbers("max", -math.inf)), _reduction(_over_numbers("min", math.inf))
arg_max, arg_min = (respelled(f, "input dimension=axis output_type name") for f in (tf.argmax, tf.argmin))
argmax, argmin = (respelled(f, "input axis name dimension=axis output_type") for f in (tf.argmax, tf.argmin))
count_nonzero = respelled(
    tf.math.count_nonzero, "input_tensor=input axis keepdims dtype name reduction_indices=axis keep_dims=keepdims"
)
bincount = respelled(tf.math.bincount, "arr weights minlength maxlength dtype")
confusion_matrix = respelled(tf.math.confusion_matrix, "labels predictions num_classes dtype name weights")
matmul = respelled(tf.matmul, "a b transpose_a transpose_b adjoint_a adjoint_b -a_is_sparse -b_is_sparse name")
matrix_transpose = respelled(tf.linalg.matrix_transpose, "a name conjugate")
boolean_mask = respelled(tf.boolean_mask, "tensor mask name axis")
expand_dims = respelled(tf.expand_dims, "input axis name dim=axis")
gather = respelled(tf.gather, "params indices -validate_indices name axis batch_dims")
gather_nd = respelled(tf.gather_nd, "params indices name batch_dims")
ones_like, zeros_like = (respelled(f, "tensor=input dtype name -optimize") for f in (tf.ones_like, tf.zeros_like))
pad = respelled(tf.pad, "tensor paddings mode name constant_values")
reverse_sequence = respelled(
    tf.reverse_sequence, "input seq_lengths seq_axis batch_axis name seq_dim=seq_axis batch_dim=batch_axis"
)
shape, size = (respelled(f, "input name out_type") for f in (tf.shape, tf.size))
squeeze = respelled(tf.squeeze, "input axis name squeeze_dims=axis")
transpose = respelled(tf.transpose, "a perm name conjugate")
_convert_to_tensor = respelled(tf.convert_to_tensor, "value dtype name preferred_dtype=dtype_hint")


def convert_to_tensor(value: Any, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    is_ready = isinstance(value, Symbol) and (dtype is None or value.dtype == dtype)
    return value if is_ready else _convert_to_tensor(value, dtype, *args, **kwargs)


@graph_op("constant")
def _constant(value: Any, dtype: Any = None, shape: Any = None, verify_shape: bool = False) -> Tensor:
    """Too few values for the shape are filled up with the last."""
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


constant = respelled(_constant, "value dtype shape name verify_shape")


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
def _norm(tensor: Any, ord: Any = "euclidean", axis: Any = None, keepdims: bool | None = None) -> Tensor:
    """The Euclidean norm is a plain root, so its gradient at zero is NaN."""
    x = convert(tensor)
    if x.dtype.is_floating and ord in (
        "euclidean",
        "fro" if isinstance(axis, list | tuple) and len(axis) == 2 else 2,
    ):
        return ops.sqrt(ops.reduce_sum(ops.square(x), axis, bool(keepdims)))
    return tf.norm(tensor, ord, axis, keepdims)


norm = respelled(_norm, "tensor ord axis keepdims name keep_dims=keepdims")


@op
def cholesky(input: Any) -> Tensor:
    """A matrix that is not positive definite is an error."""
    return ops.linalg.cholesky(input)


def _casting(kind: str, dtype: Any) -> Callable[..., Tensor]:
    return graph_op(kind)(lambda x: tf.cast(x, dtype))


to_float, to_double = _casting("ToFloat", dtypes.float32), _casting("ToDouble", dtypes.float64)
to_int32, to_int64 = _casting("ToInt32", dtypes.int32), _casting("ToInt64", dtypes.int64)


@op
def div(x: Any, y: Any) -> Tensor:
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
def batch_gather(params: Any, indices: Any) -> Tensor:
    indices = convert(indices)
    return ops.gather(params, indices, batch_dims=indices.rank - 1)


@graph_op("ListDiff")
def setdiff1d(x: Any, y: Any, index_dtype: Any = dtypes.int32) -> tuple[Tensor, Tensor]:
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
