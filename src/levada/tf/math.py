"""Elementwise functions, reductions and segments."""

import math as _math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.docstrings import describe
from levada.core.errors import DTypeError
from levada.core.tensor import Tensor
from levada.nn import activations, normalization
from levada.ops.elementwise import common_dtype, quotient_dtype
from levada.tf._conventions import binary, lacking, name_functions, op, unary

__getattr__ = lacking(__name__)


def _logical(name: str, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def checked(*operands: Any) -> Tensor:
        tensors = convert_together(*operands)
        common_dtype(name, "b", *(x.type for x in tensors))
        return function(*tensors)

    return checked


def _times_logarithm(logarithm: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    """`x * logarithm(y)`, except that where `x` is 0, so are the result and the gradient of `y`."""

    @op
    def product(x: Any, y: Any) -> Tensor:
        x, y = convert_together(x, y)
        is_singular = ops.equal(x, 0) & ~ops.is_finite(logarithm(y))
        return ops.multiply_no_nan(logarithm(ops.where(is_singular, ops.stop_gradient(y), y)), x)

    return product


def _on_floats(function: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    """A rounding, which leaves integers as they are."""
    return unary(lambda x: tensor if (tensor := convert(x)).dtype.is_integer else function(tensor))


def _sign(x: Any) -> Tensor:
    """That of a complex number turns with it, and so has a gradient."""
    x = convert(x)
    return ops.divide_no_nan(x, ops.cast(ops.absolute(x), x.dtype)) if x.dtype.is_complex else ops.sign(x)


abs, negative, sign, square = map(unary, (ops.absolute, ops.negative, _sign, ops.square))
sqrt, rsqrt, exp, expm1, log, log1p = map(unary, (ops.sqrt, ops.rsqrt, ops.exp, ops.expm1, ops.log, ops.log1p))
sin, cos, tan, asin, acos, atan = map(unary, (ops.sin, ops.cos, ops.tan, ops.asin, ops.acos, ops.atan))
sinh, cosh, tanh, asinh, acosh, atanh = map(unary, (ops.sinh, ops.cosh, ops.tanh, ops.asinh, ops.acosh, ops.atanh))
erf, erfc, erfinv, lgamma, digamma = map(unary, (ops.erf, ops.erfc, ops.erfinv, ops.lgamma, ops.digamma))
is_nan, is_inf, is_finite = map(unary, (ops.is_nan, ops.is_inf, ops.is_finite))
sigmoid, log_sigmoid, conj = map(unary, (ops.sigmoid, activations.log_sigmoid, ops.conj))
floor, ceil, rint, round = map(_on_floats, (ops.floor, ops.ceil, ops.rint, ops.rint))
reciprocal = unary(ops.reciprocal)
reciprocal_no_nan = unary(lambda x: ops.divide_no_nan(1, convert(x)))
erfcinv = unary(ops.erfcinv)
ndtri = unary(lambda x: 0 - _math.sqrt(2) * ops.erfcinv(2 * convert(x)))
lbeta = unary(lambda x: ops.reduce_sum(ops.lgamma(x), -1) - ops.lgamma(ops.reduce_sum(x, -1)))
invert_permutation = unary(lambda x: ops.cast(ops.argsort(x), convert(x).dtype))

add, subtract, multiply, pow = map(binary, (ops.add, ops.subtract, ops.multiply, ops.power))
divide, floordiv, floormod, divide_no_nan = map(binary, (ops.divide, ops.floor_divide, ops.mod, ops.divide_no_nan))
truediv, mod = divide, floormod
maximum, minimum, equal, not_equal = map(binary, (ops.maximum, ops.minimum, ops.equal, ops.not_equal))
less, less_equal, greater, greater_equal = map(binary, (ops.less, ops.less_equal, ops.greater, ops.greater_equal))
squared_difference = binary(lambda x, y: (difference := ops.subtract(x, y)) * ops.conj(difference))
multiply_no_nan = binary(ops.multiply_no_nan)
xlogy, xlog1py = map(_times_logarithm, (ops.log, ops.log1p))
logical_not = unary(_logical("logical_not", ops.invert))
logical_and = binary(_logical("logical_and", ops.bitwise_and))
logical_or = binary(_logical("logical_or", ops.bitwise_or))
logical_xor = binary(_logical("logical_xor", ops.bitwise_xor))

real = op(lambda input: ops.real(input))
imag = op(lambda input: ops.imag(input))
angle = op(lambda input: ops.angle(input))
atan2 = op(lambda y, x: ops.atan2(y, x))
add_n = op(lambda inputs: ops.add_n(inputs))
accumulate_n = op(lambda inputs, shape=None, tensor_dtype=None: ops.add_n(inputs))
softplus = op(lambda features: ops.softplus(features))
softsign = op(lambda features: ops.softsign(features))
softmax = op(lambda logits, axis=None: ops.softmax(logits, -1 if axis is None else axis))
log_softmax = op(lambda logits, axis=None: ops.log_softmax(logits, -1 if axis is None else axis))
zero_fraction = op(lambda value: ops.reduce_mean(ops.cast(~ops.cast(value, dtypes.bool_), dtypes.float32)))
in_top_k = op(lambda targets, predictions, k: ops.in_top_k(targets, predictions, k))
is_non_decreasing = unary(lambda x: ops.reduce_min(ops.less_equal(*_neighbours(x))))
is_strictly_increasing = unary(lambda x: ops.reduce_min(ops.less(*_neighbours(x))))


def _neighbours(x: Any) -> tuple[Tensor, Tensor]:
    flat = ops.reshape(x, [-1])
    return flat[:-1], flat[1:]


@op
def xdivy(x: Any, y: Any) -> Tensor:
    """`x / y`, with a result and gradients of 0 where `x` is 0."""
    x, y = convert_together(x, y)
    is_zero = ops.equal(x, 0)
    return ops.where(is_zero, 0, x / ops.where(is_zero, 1, y))


@op
def scalar_mul(scalar: Any, x: Any) -> Any:
    return ops.Rows(scalar * x.values, x.indices, x.length) if isinstance(x, ops.Rows) else scalar * convert(x)


@op
def polyval(coeffs: Sequence[Any], x: Any) -> Tensor:
    x = convert(x)
    return ops.polynomial(coeffs if len(coeffs) > 1 else [0, *(coeffs or [0])], x)


@op
def l2_normalize(x: Any, axis: Any = None, epsilon: float = 1e-12, name: Any = None, dim: Any = None) -> Tensor:
    return normalization.l2_normalize(x, dim if axis is None else axis, epsilon)


def _reduction(function: Callable[[Tensor, Any, bool], Tensor], dtype: Any = None) -> Callable[..., Tensor]:
    @op
    def reduce(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
        return function(convert(input_tensor, dtype), axis, bool(keepdims))

    return reduce


def _variance(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    if x.dtype.is_complex:
        return _variance(ops.real(x), axis, keepdims) + _variance(ops.imag(x), axis, keepdims)
    if not x.dtype.is_floating:
        raise DTypeError(f"A variance is not defined for {x.type}.", remedy="Cast it first.")
    return ops.moments(x, axis, keepdims)[1]


def _euclidean_norm(x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    inexact = ops.cast(x, dtypes.float64) if x.dtype.is_integer else x
    return ops.cast(ops.euclidean_norm(inexact, axis, keepdims), x.dtype)


reduce_sum, reduce_prod, reduce_mean = map(_reduction, (ops.reduce_sum, ops.reduce_prod, ops.reduce_mean))
reduce_max, reduce_min, reduce_logsumexp = map(_reduction, (ops.reduce_max, ops.reduce_min, ops.logsumexp))
reduce_any, reduce_all = _reduction(ops.reduce_max, dtypes.bool_), _reduction(ops.reduce_min, dtypes.bool_)
reduce_variance = _reduction(_variance)
reduce_std = _reduction(lambda *arguments: ops.sqrt(_variance(*arguments)))
reduce_euclidean_norm = _reduction(_euclidean_norm)


@op
def count_nonzero(input: Any, axis: Any = None, keepdims: bool | None = None, dtype: Any = dtypes.int64) -> Tensor:
    x = convert(input)
    return ops.cast(
        ops.reduce_sum(ops.cast(x != ops.zeros((), x.dtype), dtypes.int64), axis, bool(keepdims)), dtype
    )


@op
def argmax(input: Any, axis: Any = None, output_type: Any = dtypes.int64) -> Tensor:
    """The position of the largest element along `axis`."""
    return ops.argmax(input, 0 if axis is None else axis, output_type)


@op
def argmin(input: Any, axis: Any = None, output_type: Any = dtypes.int64) -> Tensor:
    return ops.argmin(input, 0 if axis is None else axis, output_type)


@op
def cumsum(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
    return ops.cumulative("sum", x, axis, exclusive, reverse)


@op
def cumprod(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
    return ops.cumulative("prod", x, axis, exclusive, reverse)


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


@op
def top_k(input: Any, k: Any = 1, sorted: bool = True, index_type: Any = dtypes.int32) -> TopKV2:
    """The results are always sorted, which `sorted=False` allows too."""
    values, indices = ops.top_k(input, k)
    return TopKV2(values, ops.cast(indices, index_type))


def _unsorted_segment(kind: str) -> Callable[..., Tensor]:
    return op(lambda data, segment_ids, num_segments: ops.segment_reduce(kind, data, segment_ids, num_segments))


def _bound(ids: Any) -> Tensor:
    """One more than the largest integer, or 0 if there is none."""
    return ops.maximum(ops.reduce_max(ops.cast(ids, dtypes.int32)), -1) + 1


def _sorted_segment(kind: str) -> Callable[..., Tensor]:
    @op
    def reduce(data: Any, segment_ids: Any) -> Tensor:
        return ops.segment_reduce(
            kind, data, segment_ids, _bound(segment_ids), 0 if kind in ("max", "min") else None
        )

    return reduce


segment_sum, segment_mean, segment_prod = map(_sorted_segment, ("sum", "mean", "prod"))
segment_max, segment_min = map(_sorted_segment, ("max", "min"))
unsorted_segment_sum, unsorted_segment_prod = map(_unsorted_segment, ("sum", "prod"))
unsorted_segment_max, unsorted_segment_min = map(_unsorted_segment, ("max", "min"))


@op
def unsorted_segment_mean(data: Any, segment_ids: Any, num_segments: Any) -> Tensor:
    """Unlike `segment_mean`, it gives floats for integers."""
    data = convert(data)
    return ops.segment_reduce("mean", ops.cast(data, quotient_dtype(data.dtype)), segment_ids, num_segments)


@op
def unsorted_segment_sqrt_n(data: Any, segment_ids: Any, num_segments: Any) -> Tensor:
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
    labels: Any, predictions: Any, num_classes: Any = None, weights: Any = None, dtype: Any = dtypes.int32
) -> Tensor:
    cells = ops.stack([ops.reshape(ops.cast(x, dtypes.int32), [-1]) for x in (labels, predictions)], 1)
    count = _bound(cells) if num_classes is None else num_classes
    amounts = ops.cast(1 if weights is None else ops.reshape(weights, [-1]), dtype)
    return ops.scatter_nd(ops.zeros([count, count], dtype), cells, amounts, "sum")


name_functions(globals())

describe(
    globals(),
    reduce_mean="The mean over `axis`, or over everything.",
    reduce_sum="The sum over `axis`, or over everything.",
    reduce_max="The largest element along `axis`, or of all.",
    reduce_min="The smallest element along `axis`, or of all.",
    square="Each element squared.",
    sqrt="The square root of each element.",
    exp="e to the power of each element.",
    log="The natural logarithm of each element.",
    abs="The absolute value of each element.",
    negative="`-x`.",
    round="The nearest whole numbers. A half goes to the even one.",
    sin="The sine of each element.",
    cos="The cosine of each element.",
    tanh="The hyperbolic tangent of each element.",
    sigmoid="`1 / (1 + exp(-x))`.",
    equal="Whether the elements are equal, with broadcasting.",
    add="`x + y`, with broadcasting.",
    subtract="`x - y`, with broadcasting.",
    multiply="`x * y`, with broadcasting.",
    pow="`x ** y`, with broadcasting.",
    maximum="The larger of each pair of elements.",
    minimum="The smaller of each pair of elements.",
    squared_difference="`(x - y) ** 2`, with broadcasting.",
    add_n="The sum of a list of tensors.",
    softplus="`log(1 + exp(features))`.",
    softmax="Logits as probabilities that sum to 1 along `axis`, by default the last.",
)
