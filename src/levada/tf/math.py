"""Elementwise functions, reductions and segments."""

import math as _math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert, convert_together
from levada.core.errors import DTypeError
from levada.core.tensor import Tensor
from levada.nn import activations, normalization
from levada.ops.elementwise import common_dtype, quotient_dtype
from levada.tf._conventions import op

lazy.attach(__name__)


def _booleans(name: str, *operands: Any) -> Sequence[Tensor]:
    tensors = convert_together(*operands)
    common_dtype(name, "b", *(x.type for x in tensors))
    return tensors


def _times_logarithm(logarithm: Callable[[Tensor], Tensor], x: Any, y: Any) -> Tensor:
    """`x * logarithm(y)`, except that where `x` is 0, so are the result and the gradient of `y`."""
    x, y = convert_together(x, y)
    is_singular = ops.equal(x, 0) & ~ops.is_finite(logarithm(y))
    return ops.multiply_no_nan(logarithm(ops.where(is_singular, ops.stop_gradient(y), y)), x)


def _rounded(rounding: Callable[[Tensor], Tensor], x: Any) -> Tensor:
    """Integers stay as they are."""
    x = convert(x)
    return x if x.dtype.is_integer else rounding(x)


@op
def abs(x: Any, name: str | None = None) -> Tensor:
    """The absolute value of each element."""
    return ops.absolute(x)


@op
def negative(x: Any, name: str | None = None) -> Tensor:
    """`-x`."""
    return ops.negative(x)


@op
def sign(x: Any, name: str | None = None) -> Tensor:
    """-1, 0 or 1. For a complex number it is `x / abs(x)`, which has a gradient."""
    x = convert(x)
    return ops.divide_no_nan(x, ops.cast(ops.absolute(x), x.dtype)) if x.dtype.is_complex else ops.sign(x)


@op
def square(x: Any, name: str | None = None) -> Tensor:
    """Each element squared."""
    return ops.square(x)


@op
def sqrt(x: Any, name: str | None = None) -> Tensor:
    """The square root of each element."""
    return ops.sqrt(x)


@op
def rsqrt(x: Any, name: str | None = None) -> Tensor:
    return ops.rsqrt(x)


@op
def exp(x: Any, name: str | None = None) -> Tensor:
    """e to the power of each element."""
    return ops.exp(x)


@op
def expm1(x: Any, name: str | None = None) -> Tensor:
    return ops.expm1(x)


@op
def log(x: Any, name: str | None = None) -> Tensor:
    """The natural logarithm of each element."""
    return ops.log(x)


@op
def log1p(x: Any, name: str | None = None) -> Tensor:
    return ops.log1p(x)


@op
def sin(x: Any, name: str | None = None) -> Tensor:
    """The sine of each element."""
    return ops.sin(x)


@op
def cos(x: Any, name: str | None = None) -> Tensor:
    """The cosine of each element."""
    return ops.cos(x)


@op
def tan(x: Any, name: str | None = None) -> Tensor:
    return ops.tan(x)


@op
def asin(x: Any, name: str | None = None) -> Tensor:
    return ops.asin(x)


@op
def acos(x: Any, name: str | None = None) -> Tensor:
    return ops.acos(x)


@op
def atan(x: Any, name: str | None = None) -> Tensor:
    return ops.atan(x)


@op
def sinh(x: Any, name: str | None = None) -> Tensor:
    return ops.sinh(x)


@op
def cosh(x: Any, name: str | None = None) -> Tensor:
    return ops.cosh(x)


@op
def tanh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic tangent of each element."""
    return ops.tanh(x)


@op
def asinh(x: Any, name: str | None = None) -> Tensor:
    return ops.asinh(x)


@op
def acosh(x: Any, name: str | None = None) -> Tensor:
    return ops.acosh(x)


@op
def atanh(x: Any, name: str | None = None) -> Tensor:
    return ops.atanh(x)


@op
def erf(x: Any, name: str | None = None) -> Tensor:
    return ops.erf(x)


@op
def erfc(x: Any, name: str | None = None) -> Tensor:
    return ops.erfc(x)


@op
def erfinv(x: Any, name: str | None = None) -> Tensor:
    return ops.erfinv(x)


@op
def erfcinv(x: Any, name: str | None = None) -> Tensor:
    return ops.erfcinv(x)


@op
def lgamma(x: Any, name: str | None = None) -> Tensor:
    return ops.lgamma(x)


@op
def digamma(x: Any, name: str | None = None) -> Tensor:
    return ops.digamma(x)


@op
def is_nan(x: Any, name: str | None = None) -> Tensor:
    return ops.is_nan(x)


@op
def is_inf(x: Any, name: str | None = None) -> Tensor:
    return ops.is_inf(x)


@op
def is_finite(x: Any, name: str | None = None) -> Tensor:
    return ops.is_finite(x)


@op
def sigmoid(x: Any, name: str | None = None) -> Tensor:
    """`1 / (1 + exp(-x))`."""
    return ops.sigmoid(x)


@op
def conj(x: Any, name: str | None = None) -> Tensor:
    return ops.conj(x)


@op
def reciprocal(x: Any, name: str | None = None) -> Tensor:
    return ops.reciprocal(x)


@op
def log_sigmoid(x: Any, name: str | None = None) -> Tensor:
    return activations.log_sigmoid(x)


@op
def floor(x: Any, name: str | None = None) -> Tensor:
    return _rounded(ops.floor, x)


@op
def ceil(x: Any, name: str | None = None) -> Tensor:
    return _rounded(ops.ceil, x)


@op
def rint(x: Any, name: str | None = None) -> Tensor:
    return _rounded(ops.rint, x)


@op
def round(x: Any, name: str | None = None) -> Tensor:
    """The nearest whole numbers. A half goes to the even one."""
    return _rounded(ops.rint, x)


@op
def reciprocal_no_nan(x: Any, name: str | None = None) -> Tensor:
    return ops.divide_no_nan(1, convert(x))


@op
def ndtri(x: Any, name: str | None = None) -> Tensor:
    """The quantile function of the standard normal distribution."""
    return 0 - _math.sqrt(2) * ops.erfcinv(2 * convert(x))


@op
def lbeta(x: Any, name: str | None = None) -> Tensor:
    """The logarithm of the beta function of the last axis."""
    return ops.reduce_sum(ops.lgamma(x), -1) - ops.lgamma(ops.reduce_sum(x, -1))


@op
def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    return ops.cast(ops.argsort(x), convert(x).dtype)


@op
def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x + y`, with broadcasting."""
    return ops.add(x, y)


@op
def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x - y`, with broadcasting."""
    return ops.subtract(x, y)


@op
def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x * y`, with broadcasting."""
    return ops.multiply(x, y)


@op
def pow(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x ** y`, with broadcasting."""
    return ops.power(x, y)


@op
def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.divide(x, y)


@op
def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.floor_divide(x, y)


@op
def floormod(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.mod(x, y)


truediv = divide
mod = floormod


@op
def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.divide_no_nan(x, y)


@op
def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.multiply_no_nan(x, y)


@op
def maximum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The larger of each pair of elements."""
    return ops.maximum(x, y)


@op
def minimum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The smaller of each pair of elements."""
    return ops.minimum(x, y)


@op
def equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Whether the elements are equal, with broadcasting."""
    return ops.equal(x, y)


@op
def not_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.not_equal(x, y)


@op
def less(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.less(x, y)


@op
def less_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.less_equal(x, y)


@op
def greater(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.greater(x, y)


@op
def greater_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.greater_equal(x, y)


@op
def squared_difference(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`(x - y) ** 2`, with broadcasting."""
    difference = ops.subtract(x, y)
    return difference * ops.conj(difference)


@op
def xlogy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x * log(y)`, or 0 where `x` is 0."""
    return _times_logarithm(ops.log, x, y)


@op
def xlog1py(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x * log(1 + y)`, or 0 where `x` is 0."""
    return _times_logarithm(ops.log1p, x, y)


@op
def logical_not(x: Any, name: str | None = None) -> Tensor:
    return ops.invert(*_booleans("logical_not", x))


@op
def logical_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_and(*_booleans("logical_and", x, y))


@op
def logical_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_or(*_booleans("logical_or", x, y))


@op
def logical_xor(x: Any, y: Any, name: str | None = None) -> Tensor:
    return ops.bitwise_xor(*_booleans("logical_xor", x, y))


@op
def real(input: Any, name: str | None = None) -> Tensor:
    return ops.real(input)


@op
def imag(input: Any, name: str | None = None) -> Tensor:
    return ops.imag(input)


@op
def angle(input: Any, name: str | None = None) -> Tensor:
    return ops.angle(input)


@op
def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    return ops.atan2(y, x)


@op
def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """The sum of a list of tensors."""
    return ops.add_n(inputs)


@op
def accumulate_n(inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None) -> Tensor:
    return ops.add_n(inputs)


@op
def softplus(features: Any, name: str | None = None) -> Tensor:
    """`log(1 + exp(features))`."""
    return ops.softplus(features)


@op
def softsign(features: Any, name: str | None = None) -> Tensor:
    return ops.softsign(features)


@op
def softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Logits as probabilities that sum to 1 along `axis`, by default the last."""
    return ops.softmax(logits, -1 if axis is None else axis)


@op
def log_softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    return ops.log_softmax(logits, -1 if axis is None else axis)


@op
def zero_fraction(value: Any, name: str | None = None) -> Tensor:
    """The share of the elements that are 0."""
    return ops.reduce_mean(ops.cast(~ops.cast(value, dtypes.bool_), dtypes.float32))


@op
def in_top_k(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Tensor:
    """Whether each target is among its row's `k` largest predictions."""
    return ops.in_top_k(targets, predictions, k)


@op
def is_non_decreasing(x: Any, name: str | None = None) -> Tensor:
    return ops.reduce_min(ops.less_equal(*_neighbours(x)))


@op
def is_strictly_increasing(x: Any, name: str | None = None) -> Tensor:
    return ops.reduce_min(ops.less(*_neighbours(x)))


def _neighbours(x: Any) -> tuple[Tensor, Tensor]:
    flat = ops.reshape(x, [-1])
    return flat[:-1], flat[1:]


@op
def xdivy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x / y`, with a result and gradients of 0 where `x` is 0."""
    x, y = convert_together(x, y)
    is_zero = ops.equal(x, 0)
    return ops.where(is_zero, 0, x / ops.where(is_zero, 1, y))


@op
def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    return ops.Rows(scalar * x.values, x.indices, x.length) if isinstance(x, ops.Rows) else scalar * convert(x)


@op
def polyval(coeffs: Sequence[Any], x: Any, name: str | None = None) -> Tensor:
    x = convert(x)
    return ops.polynomial(coeffs if len(coeffs) > 1 else [0, *(coeffs or [0])], x)


@op
def l2_normalize(x: Any, axis: Any = None, epsilon: float = 1e-12, name: Any = None, dim: Any = None) -> Tensor:
    if axis is not None and dim is not None:
        raise ValueError("Cannot specify both 'dim' and 'axis'.")
    return normalization.l2_normalize(x, dim if axis is None else axis, epsilon)


def _variance(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    if x.dtype.is_complex:
        return _variance(ops.real(x), axis, keepdims) + _variance(ops.imag(x), axis, keepdims)
    if not x.dtype.is_floating:
        raise DTypeError(f"A variance is not defined for {x.type}.", remedy="Cast it first.")
    return ops.moments(x, axis, keepdims)[1]


@op
def reduce_sum(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The sum over `axis`, or over everything."""
    return ops.reduce_sum(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_prod(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    return ops.reduce_prod(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_mean(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The mean over `axis`, or over everything."""
    return ops.reduce_mean(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_max(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The largest element along `axis`, or of all."""
    return ops.reduce_max(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_min(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The smallest element along `axis`, or of all."""
    return ops.reduce_min(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_logsumexp(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    return ops.logsumexp(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_any(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    return ops.reduce_max(convert(input_tensor, dtypes.bool_), axis, bool(keepdims))


@op
def reduce_all(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    return ops.reduce_min(convert(input_tensor, dtypes.bool_), axis, bool(keepdims))


@op
def reduce_variance(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    return _variance(convert(input_tensor), axis, bool(keepdims))


@op
def reduce_std(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    return ops.sqrt(_variance(convert(input_tensor), axis, bool(keepdims)))


@op
def reduce_euclidean_norm(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    x = convert(input_tensor)
    inexact = ops.cast(x, dtypes.float64) if x.dtype.is_integer else x
    return ops.cast(ops.euclidean_norm(inexact, axis, bool(keepdims)), x.dtype)


@op
def count_nonzero(
    input: Any, axis: Any = None, keepdims: bool | None = None, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    x = convert(input)
    return ops.cast(
        ops.reduce_sum(ops.cast(x != ops.zeros((), x.dtype), dtypes.int64), axis, bool(keepdims)), dtype
    )


@op
def argmax(input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    """The position of the largest element along `axis`."""
    return ops.argmax(input, 0 if axis is None else axis, output_type)


@op
def argmin(input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    return ops.argmin(input, 0 if axis is None else axis, output_type)


@op
def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    return ops.cumulative("sum", x, axis, exclusive, reverse)


@op
def cumprod(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    return ops.cumulative("prod", x, axis, exclusive, reverse)


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


@op
def top_k(
    input: Any, k: Any = 1, sorted: bool = True, index_type: Any = dtypes.int32, name: str | None = None
) -> TopKV2:
    """The results are always sorted, which `sorted=False` allows too."""
    values, indices = ops.top_k(input, k)
    return TopKV2(values, ops.cast(indices, index_type))


def _bound(ids: Any) -> Tensor:
    """One more than the largest integer, or 0 if there is none."""
    return ops.maximum(ops.reduce_max(ops.cast(ids, dtypes.int32)), -1) + 1


@op
def segment_sum(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("sum", data, segment_ids, _bound(segment_ids))


@op
def segment_mean(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("mean", data, segment_ids, _bound(segment_ids))


@op
def segment_prod(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("prod", data, segment_ids, _bound(segment_ids))


@op
def segment_max(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """An empty segment gives 0."""
    return ops.segment_reduce("max", data, segment_ids, _bound(segment_ids), 0)


@op
def segment_min(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """An empty segment gives 0."""
    return ops.segment_reduce("min", data, segment_ids, _bound(segment_ids), 0)


@op
def unsorted_segment_sum(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("sum", data, segment_ids, num_segments)


@op
def unsorted_segment_prod(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("prod", data, segment_ids, num_segments)


@op
def unsorted_segment_max(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("max", data, segment_ids, num_segments)


@op
def unsorted_segment_min(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    return ops.segment_reduce("min", data, segment_ids, num_segments)


@op
def unsorted_segment_mean(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Unlike `segment_mean`, it gives floats for integers."""
    data = convert(data)
    return ops.segment_reduce("mean", ops.cast(data, quotient_dtype(data.dtype)), segment_ids, num_segments)


@op
def unsorted_segment_sqrt_n(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    total, sizes = (ops.segment_reduce("sum", x, segment_ids, num_segments) for x in (data, ops.ones_like(data)))
    return total * ops.rsqrt(ops.maximum(sizes, 1))


@op
def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """With an axis of -1, each row of a matrix is counted by itself."""
    values = ops.cast(arr, dtypes.int32)
    if axis not in (None, 0, -1) or (binary_output and weights is not None):
        raise ValueError("bincount: `axis` must be 0 or -1, and `binary_output` takes no `weights`.")
    ops.require(values >= 0, "bincount: the values must not be negative.")
    count = _bound(values)
    count = count if minlength is None else ops.maximum(count, minlength)
    count = count if maxlength is None else ops.minimum(count, maxlength)
    if axis == -1 and values.rank == 2:
        rows = ops.shape(values)[0]
        cells = ops.where(values < count, values + ops.iota(rows)[:, None] * count, -1)
        counts = ops.reshape(ops.bincount(cells, rows * count, weights), [rows, count])
    else:
        counts = ops.bincount(values, count, weights)
    return counts if weights is not None else ops.cast(ops.minimum(counts, 1) if binary_output else counts, dtype)


@op
def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    weights: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    cells = ops.stack([ops.reshape(ops.cast(x, dtypes.int32), [-1]) for x in (labels, predictions)], 1)
    count = _bound(cells) if num_classes is None else num_classes
    amounts = ops.cast(1 if weights is None else ops.reshape(weights, [-1]), dtype)
    return ops.scatter_nd(ops.zeros([count, count], dtype), cells, amounts, "sum")
