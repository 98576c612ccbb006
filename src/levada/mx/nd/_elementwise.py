"""Ops on each element."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._arrays import converted
from levada.mx._operators import Op, P, element_type, like, of_numbers, operator
from levada.mx.base import modes, refuse
from levada.nn import activations, losses
from levada.ops.activations import Relu


def _truncated(x: Tensor) -> Tensor:
    return ops.where(x < 0, ops.ceil(x), ops.floor(x))


def _rounded(x: Tensor) -> Tensor:
    """Halves go away from 0."""
    whole = _truncated(x)
    return ops.where(ops.absolute(x - whole) >= 0.5, ops.where(x < 0, whole - 1, whole + 1), whole)


def _nearest(x: Tensor) -> Tensor:
    """Halves go down."""
    below = ops.floor(x)
    return ops.where(x - below > 0.5, below + 1, below)


def _cube_root(x: Tensor) -> Tensor:
    side = ops.where(x < 0, -1, ops.ones_like(x))
    return side * (side * x) ** (1 / 3)


@dataclass(frozen=True)
class _RecordedRelu(Relu):
    """Its gradient at NaN is NaN."""

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return upstream * ops.where(result > 0, 1, ops.stop_gradient(result))


def _recorded_arcsinh(x: Tensor) -> Tensor:
    """MXNet's second derivative has the wrong sign."""

    def slope() -> Tensor:
        value = ops.stop_gradient(1 / ops.hypot(x, 1))
        return ops.with_gradient([value], [x], lambda upstream: [upstream * x * value**3])[0]

    return ops.with_gradient([ops.asinh(x)], [x], lambda upstream: [upstream * slope()])[0]


def in_floats(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """On integers, the function is computed in floats and its result is cut to a whole number."""

    def computed(*operands: Any) -> Tensor:
        dtype = next(x.dtype for x in operands if isinstance(x, Tensor))
        if dtype.is_floating:
            return function(*operands)
        return converted(function(*(ops.cast(x, "float64") for x in operands)), dtype)

    return computed


def _own(data: Tensor, dtype: Any) -> Tensor:
    """`data`, once `dtype` is known to be its own."""
    refuse("An op on each element", dtype=dtype is not None and element_type(dtype) is not data.dtype)
    return data


def _real(function: Callable[[Tensor], Tensor], data: Tensor, dtype: Any) -> Tensor:
    return in_floats(function)(_own(data, dtype))


def _whole(function: Callable[[Tensor], Tensor], data: Tensor, dtype: Any) -> Tensor:
    return function(data) if _own(data, dtype).dtype.is_floating else ops.stop_gradient(data)


@operator()
def sin(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.sin, data, dtype)


@operator()
def cos(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.cos, data, dtype)


@operator()
def tan(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.tan, data, dtype)


@operator()
def sinh(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.sinh, data, dtype)


@operator()
def cosh(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.cosh, data, dtype)


@operator()
def tanh(data: Tensor, dtype: Any = None) -> Tensor:
    """The hyperbolic tangent of each element."""
    return _real(ops.tanh, data, dtype)


@operator()
def arcsin(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.asin, data, dtype)


@operator()
def arccos(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.acos, data, dtype)


@operator()
def arctan(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.atan, data, dtype)


@operator()
def arccosh(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.acosh, data, dtype)


@operator()
def arctanh(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.atanh, data, dtype)


@operator()
def exp(data: Tensor, dtype: Any = None) -> Tensor:
    """e to the power of each element."""
    return _real(ops.exp, data, dtype)


@operator()
def expm1(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.expm1, data, dtype)


@operator()
def log(data: Tensor, dtype: Any = None) -> Tensor:
    """The natural logarithm of each element."""
    return _real(ops.log, data, dtype)


@operator()
def log1p(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.log1p, data, dtype)


@operator()
def log2(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.log2, data, dtype)


@operator()
def log10(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.log10, data, dtype)


@operator()
def sqrt(data: Tensor, dtype: Any = None) -> Tensor:
    """The square root of each element."""
    return _real(ops.sqrt, data, dtype)


@operator()
def rsqrt(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.rsqrt, data, dtype)


@operator()
def sigmoid(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.sigmoid, data, dtype)


@operator()
def erf(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.erf, data, dtype)


@operator()
def erfinv(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.erfinv, data, dtype)


@operator()
def gammaln(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(ops.lgamma, data, dtype)


@operator()
def log_sigmoid(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(activations.log_sigmoid, data, dtype)


@operator()
def mish(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(activations.mish, data, dtype)


@operator()
def softsign(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(activations.softsign, data, dtype)


@operator()
def arcsinh(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(_recorded_arcsinh if modes.recording else ops.asinh, data, dtype)


@operator()
def cbrt(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(_cube_root, data, dtype)


@operator()
def rcbrt(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(lambda x: 1 / _cube_root(x), data, dtype)


@operator()
def reciprocal(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(lambda x: 1 / x, data, dtype)


@operator()
def degrees(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(lambda x: x * (180 / math.pi), data, dtype)


@operator()
def radians(data: Tensor, dtype: Any = None) -> Tensor:
    return _real(lambda x: x * (math.pi / 180), data, dtype)


@operator()
def ceil(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(ops.ceil, data, dtype)


@operator()
def floor(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(ops.floor, data, dtype)


@operator()
def fix(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(_truncated, data, dtype)


@operator()
def trunc(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(_truncated, data, dtype)


@operator()
def rint(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(_nearest, data, dtype)


@operator()
def round(data: Tensor, dtype: Any = None) -> Tensor:
    return _whole(_rounded, data, dtype)


@operator()
def abs(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.absolute(_own(data, dtype))


@operator()
def negative(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.negative(_own(data, dtype))


@operator()
def square(data: Tensor, dtype: Any = None) -> Tensor:
    """Each element squared."""
    return ops.square(_own(data, dtype))


@operator()
def ones_like(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.ones_like(_own(data, dtype))


@operator()
def zeros_like(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.zeros_like(_own(data, dtype))


@operator("_copy")
def identity(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.identity(_own(data, dtype))


@operator("BlockGrad")
def stop_gradient(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.stop_gradient(_own(data, dtype))


@operator()
def sign(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.where(ops.is_nan(_own(data, dtype)), 0, ops.sign(data))


@operator()
def logical_not(data: Tensor, dtype: Any = None) -> Tensor:
    return ops.cast(ops.equal(_own(data, dtype), 0), data.dtype)


@operator()
def relu(data: Tensor, dtype: Any = None) -> Tensor:
    """`max(data, 0)`."""
    return (_RecordedRelu() if modes.recording else ops.relu)(_own(data, dtype))


def _divide(x: Any, y: Any) -> Tensor:
    """The quotient of integers is cut towards 0."""
    if not (isinstance(x, Tensor) and x.dtype.is_integer):
        return ops.divide(x, y)
    below = ops.floor_divide(x, y)
    return ops.where((below < 0) & ops.not_equal(below * y, x), below + 1, below)


@in_floats
def remainder(x: Any, y: Any) -> Tensor:
    """The remainder by 0 is 0."""
    if not isinstance(y, Tensor):
        return ops.mod(x, y) if y else ops.zeros_like(x)
    is_zero = ops.equal(y, 0)
    return ops.where(is_zero, 0, ops.mod(x, ops.where(is_zero, 1, y)))


def larger(x: Any, y: Any) -> Tensor:
    """The first operand gets the gradient of a tie, unless it is a number."""
    return ops.maximum(x, y) if isinstance(x, Tensor) else ops.maximum(y, x)


def smaller(x: Any, y: Any) -> Tensor:
    return ops.minimum(x, y) if isinstance(x, Tensor) else ops.minimum(y, x)


def _logical(combine: Any) -> Callable[[Any, Any], Tensor]:
    return lambda x, y: combine(ops.not_equal(x, 0), ops.not_equal(y, 0))


def _paired(function: Callable[[Any, Any], Tensor], lhs: Any, rhs: Any) -> Any:
    """`function` of two tensors or numbers, in the element type of the first tensor."""
    model = lhs if isinstance(lhs, Tensor) else rhs
    if not isinstance(model, Tensor):
        return of_numbers(ops.divide if function is _divide else functools.partial(_paired, function), lhs, rhs)
    return ops.cast(function(like(lhs, model), like(rhs, model)), model.dtype)


SCALAR_NAMES: dict[str, str] = {}
"""For the name of each op of two operands, the word in the names of its forms that take a number."""


def _binary(name: str, word: str, *others: str) -> Callable[[Callable[P, Tensor]], Op[P, Tensor]]:
    """As `operator(name, *others)`. It also defines `_WORD_scalar` and `_rWORD_scalar`, for symbols."""

    def define(function: Any) -> Any:
        @operator(f"_{word}_scalar")
        def before_scalar(data: Tensor, scalar: Any, is_int: bool = False) -> Tensor:
            return function(data, scalar)

        @operator(f"_r{word}_scalar")
        def after_scalar(data: Tensor, scalar: Any, is_int: bool = False) -> Tensor:
            return function(scalar, data)

        SCALAR_NAMES[name] = word
        return operator(name, *others)(function)

    return define


@_binary("broadcast_add", "plus", "_plus", "_Plus")
def add(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.add, lhs, rhs)


@_binary("broadcast_sub", "minus", "_minus", "_Minus")
def subtract(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.subtract, lhs, rhs)


@_binary("broadcast_mul", "mul", "_mul", "_Mul")
def multiply(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.multiply, lhs, rhs)


@_binary("broadcast_div", "div", "_div", "_Div")
def divide(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(_divide, lhs, rhs)


@_binary("broadcast_mod", "mod", "_mod")
def modulo(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(remainder, lhs, rhs)


@_binary("broadcast_power", "power", "_power")
def power(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(in_floats(ops.power), lhs, rhs)


@_binary("broadcast_maximum", "maximum", "_maximum")
def maximum(lhs: Tensor, rhs: Tensor) -> Tensor:
    """The larger of each pair of elements."""
    return _paired(larger, lhs, rhs)


@_binary("broadcast_minimum", "minimum", "_minimum")
def minimum(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(smaller, lhs, rhs)


@_binary("broadcast_hypot", "hypot")
def hypot(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(in_floats(ops.hypot), lhs, rhs)


@_binary("broadcast_equal", "equal", "_equal")
def equal(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.equal, lhs, rhs)


@_binary("broadcast_not_equal", "not_equal", "_not_equal")
def not_equal(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.not_equal, lhs, rhs)


@_binary("broadcast_greater", "greater", "_greater")
def greater(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.greater, lhs, rhs)


@_binary("broadcast_greater_equal", "greater_equal", "_greater_equal")
def greater_equal(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.greater_equal, lhs, rhs)


@_binary("broadcast_lesser", "lesser", "_lesser")
def lesser(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.less, lhs, rhs)


@_binary("broadcast_lesser_equal", "lesser_equal", "_lesser_equal")
def lesser_equal(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(ops.less_equal, lhs, rhs)


@_binary("broadcast_logical_and", "logical_and")
def logical_and(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(_logical(ops.bitwise_and), lhs, rhs)


@_binary("broadcast_logical_or", "logical_or")
def logical_or(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(_logical(ops.bitwise_or), lhs, rhs)


@_binary("broadcast_logical_xor", "logical_xor")
def logical_xor(lhs: Tensor, rhs: Tensor) -> Tensor:
    return _paired(_logical(ops.bitwise_xor), lhs, rhs)


@operator()
def add_n(*args: Tensor, num_args: int | None = None) -> Tensor:
    return ops.add_n(args)


@operator()
def clip(data: Tensor, a_min: float, a_max: float) -> Tensor:
    if data.dtype.is_integer:
        a_min, a_max = max(a_min, data.dtype.min), min(a_max, data.dtype.max)
    return ops.clip(data, like(a_min, data), like(a_max, data))


@operator("Cast")
def cast(data: Tensor, dtype: Any) -> Tensor:
    return converted(data, element_type(dtype))


@operator()
def amp_cast(data: Tensor, dtype: Any) -> Tensor:
    """It casts only floats."""
    return cast.on_tensors(data, dtype) if data.dtype.is_floating else data


@operator()
def where(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """A condition that is a vector chooses whole rows."""
    holds = ops.cast(condition, "bool")
    return ops.where(ops.reshape(holds, (-1,) + (1,) * (x.rank - 1)) if holds.rank == 1 else holds, x, y)


@operator()
def smooth_l1(data: Tensor, scalar: float = 1.0) -> Tensor:
    return losses.huber(data, 1 / scalar**2) * scalar**2


@operator()
def hard_sigmoid(data: Tensor, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    """There is no gradient at either corner."""
    line = data * alpha + beta
    return ops.where(line >= 1, 1, ops.relu(line))


@operator()
def gamma(data: Tensor) -> Tensor:
    """The gamma function, which is negative between every other pair of the integers below 0."""
    size = ops.exp(gammaln.on_tensors(data))
    return ops.where((data < 0) & ops.equal(ops.mod(ops.floor(data), 2), 1), -size, size)


@operator()
def multi_all_finite(
    *data: Tensor, num_arrays: int = 1, init_output: bool = True, num_args: int | None = None
) -> Tensor:
    refuse("all_finite", init_output=not init_output)
    return ops.cast(ops.reduce_min(ops.stack([ops.reduce_min(ops.is_finite(x)) for x in data])), "float32")


@operator()
def all_finite(data: Tensor, init_output: bool = True) -> Tensor:
    return multi_all_finite.on_tensors(data, init_output=init_output)


@operator(outputs=lambda num_outputs, **_: int(num_outputs))
def amp_multicast(
    *data: Tensor, num_outputs: int, cast_narrow: bool = False, num_args: int | None = None
) -> list[Tensor]:
    """All in the widest of their element types, or in the narrowest."""
    dtype = sorted((x.dtype for x in data), key=lambda one: one.size)[0 if cast_narrow else -1]
    return [ops.cast(x, dtype) for x in data]
