"""Keras 2's arithmetic and reductions, whose element types follow TensorFlow's rules and not NumPy's."""

from typing import Any

from levada import keras, ops
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.keras.dialects import differences
from levada.keras.layers._arguments import listed
from levada.keras.ops._promotion import cast, floating, promoted
from levada.nn import dense
from levada.nn.normalization import with_rank


def _operands(x: Any, y: Any) -> list[Tensor]:
    """A number or an array takes the type of a tensor beside it, unless that would make a float an integer."""
    tensors = [each for each in (x, y) if isinstance(each, Operand)]
    if len(tensors) == 1 and (tensors[0].dtype.is_floating or convert(x).dtype.kind == convert(y).dtype.kind):
        return [cast(each, tensors[0].dtype) for each in (x, y)]
    return promoted(x, y)


def equal(x1: Any, x2: Any) -> Tensor:
    return ops.equal(*_operands(x1, x2))


def not_equal(x1: Any, x2: Any) -> Tensor:
    return ops.not_equal(*_operands(x1, x2))


def less(x1: Any, x2: Any) -> Tensor:
    return ops.less(*_operands(x1, x2))


def less_equal(x1: Any, x2: Any) -> Tensor:
    return ops.less_equal(*_operands(x1, x2))


def greater(x1: Any, x2: Any) -> Tensor:
    return ops.greater(*_operands(x1, x2))


def greater_equal(x1: Any, x2: Any) -> Tensor:
    return ops.greater_equal(*_operands(x1, x2))


def maximum(x1: Any, x2: Any) -> Tensor:
    return ops.maximum(*_operands(x1, x2))


def minimum(x1: Any, x2: Any) -> Tensor:
    return ops.minimum(*_operands(x1, x2))


def pow(x1: Any, x2: Any = None, *, a: Any = None) -> Tensor:
    """`a` is Keras 2's name for the exponent."""
    exponent = x2 if a is None else a
    base, converted = _operands(x1, exponent)
    return ops.power(base, exponent if type(exponent) is int else converted)


def dot(x1: Any, x2: Any) -> Tensor:
    """The product over the last axis of `x1` and the last but one of `x2`."""
    return keras.ops.dot(*_operands(x1, x2))


def _dot_of_matrices(x: Tensor, y: Tensor, x_axis: int, y_axis: int) -> Tensor:
    """All axes but the last two are the batch. The operand with fewer gains some at its end for the product."""
    rank, lack = max(x.rank, y.rank), abs(x.rank - y.rank)
    first_gained = x.rank + y.rank - 3 if x.rank > y.rank else x.rank - 1
    product = ops.matmul(
        with_rank(x, rank), with_rank(y, rank), transpose_a=x_axis != rank - 1, transpose_b=y_axis == rank - 1
    )
    return ops.squeeze(product, range(first_gained, first_gained + lack)) if lack else product


def batch_dot(x: Any, y: Any, axes: Any = None) -> Tensor:
    """For each sample, the sum of products along an axis of each."""
    x, y = _operands(x, y)
    x_axis, y_axis = (x.rank - 1, max(y.rank - 2, 1)) if axes is None else (listed(axes) * 2)[:2]
    if max(x.rank, y.rank) > 3 and not differences.BATCH_DOT_HAS_ONE_BATCH_AXIS():
        return _dot_of_matrices(x, y, x_axis, y_axis)
    return dense.batch_dot(x, y, x_axis, y_axis)


def sum(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The sum over `axis`, or over everything."""
    return ops.reduce_sum(promoted(x, at_least=int)[0], axis, keepdims)


def prod(x: Any, axis: Any = None, keepdims: bool = False, dtype: Any = None) -> Tensor:
    return keras.ops.prod(x, axis, keepdims, dtype or promoted(x, at_least=int)[0].dtype)


def _numbers(x: Any) -> Tensor:
    x = convert(x)
    return floating(x) if x.dtype.is_bool else x


def mean(x: Any, axis: Any = None, keepdims: bool = False, *, keep_dims: bool = False) -> Tensor:
    """The mean over `axis`, or over everything. That of integers is an integer."""
    return ops.reduce_mean(_numbers(x), axis, keepdims or keep_dims)


def var(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    x = _numbers(x)
    if x.dtype.is_integer:
        return mean(ops.square(x - mean(x, axis, True)), axis, keepdims)
    return keras.ops.var(x, axis, keepdims)


def sqrt(x: Any) -> Tensor:
    return ops.sqrt(ops.maximum(x, 0))


def clip(x: Any, min_value: Any, max_value: Any) -> Tensor:
    x = convert(x) if max_value is None else ops.minimum(convert(x), max_value)
    return x if min_value is None else ops.maximum(x, min_value)


def cumsum(x: Any, axis: int = 0) -> Tensor:
    return ops.cumulative("sum", x, axis)


def cumprod(x: Any, axis: int = 0) -> Tensor:
    return ops.cumulative("prod", x, axis)
