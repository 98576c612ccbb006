"""Arithmetic, comparisons, logic and casts."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.dtypes import DType
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.registry import converts
from levada.deploy.onnx.reading.values import constant_value
from levada.nn.normalization import with_rank


def widened(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """For a formula that would overflow or lose its digits in a float of 16 bits: it is rounded only at the end."""

    @functools.wraps(function)
    def in_float32(x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        if not (x.dtype.is_floating and x.dtype.size == 2):
            return function(x, *args, **kwargs)
        wide = (ops.cast(operand, "float32") if isinstance(operand, Tensor) else operand for operand in (x, *args))
        return ops.cast(function(*wide, **kwargs), x.dtype)

    return in_float32


def unary(op: str, function: Callable[[Tensor], Tensor]) -> None:
    converts(op)(lambda x: function(x))


def _binary(op: str, function: Callable[[Tensor, Tensor], Tensor]) -> None:
    @converts(op)
    def convert(x: Tensor, y: Tensor, *, broadcast: int = 0, axis: int | None = None) -> Tensor:
        """Before opset 7, `axis` is where the axes of `y` start among those of `x`."""
        return function(x, with_rank(y, x.rank - axis % x.rank) if broadcast and axis is not None else y)


def _variadic(op: str, function: Callable[[Tensor, Tensor], Tensor]) -> None:
    converts(op)(lambda *terms: functools.reduce(function, terms))


def _overshoots(x: Tensor, y: Tensor) -> Tensor:
    """Whether rounding a quotient down differs from rounding it towards zero."""
    return ops.not_equal(x % y, 0) & ((x < 0) ^ (y < 0))


def _divide(x: Tensor, y: Tensor) -> Tensor:
    return x // y + ops.cast(_overshoots(x, y), x.dtype) if x.dtype.is_integer else x / y


def _power(x: Tensor, y: Tensor) -> Tensor:
    """The usual constant exponents become products and roots, which are inline where a power is a call."""
    exponent = None if y.rank or (value := constant_value(y)) is None else float(value)
    if exponent in (2, 3):
        return ops.power(x, int(exponent))
    if exponent in (0.5, -0.5) and x.dtype.is_floating:
        return ops.sqrt(x) if exponent > 0 else ops.rsqrt(x)
    dtype = "float64" if x.dtype.is_integer and y.dtype.is_floating else x.dtype
    return ops.cast(ops.power(ops.cast(x, dtype), ops.cast(y, dtype)), x.dtype)


for _op in "Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Expm1 Floor Log Log1p".split():
    unary(_op, getattr(ops, _op.lower()))
for _op in "Sign Sin Sinh Sqrt Tan Tanh".split():
    unary(_op, getattr(ops, _op.lower()))
unary("Abs", ops.absolute)
unary("BitwiseNot", ops.invert)
unary("IsNaN", ops.is_nan)
unary("Neg", ops.negative)
unary("Not", ops.invert)
unary("Reciprocal", lambda x: 1 / x)
unary("Round", ops.rint)
unary("Sigmoid", widened(ops.sigmoid))

for _op in "And", "Or", "Xor":
    _binary(_op, getattr(ops, f"bitwise_{_op.lower()}"))
    _binary(f"Bitwise{_op}", getattr(ops, f"bitwise_{_op.lower()}"))
_binary("Add", ops.add)
_binary("Sub", ops.subtract)
_binary("Mul", ops.multiply)
_binary("Div", _divide)
_binary("Pow", _power)
_binary("Equal", ops.equal)
_binary("Greater", ops.greater)
_binary("GreaterOrEqual", ops.greater_equal)
_binary("Less", ops.less)
_binary("LessOrEqual", ops.less_equal)

_variadic("Max", ops.maximum)
_variadic("Min", ops.minimum)
_variadic("Sum", ops.add)


@converts("Mean")
def mean(*terms: Tensor) -> Tensor:
    return ops.add_n(terms) / len(terms)


@converts("Mod")
def mod(x: Tensor, y: Tensor, *, fmod: Literal[0, 1] = 0) -> Tensor:
    """With `fmod`, the remainder has the sign of `x`."""
    if not fmod:
        return x % y
    return ops.sign(x) * (abs(x) % abs(y)) if x.dtype.is_floating else x - _divide(x, y) * y


@converts("BitShift")
def bit_shift(x: Tensor, y: Tensor, *, direction: Literal["LEFT", "RIGHT"]) -> Tensor:
    """A shift by a negative count, or by all of the bits, leaves only the sign's extension."""
    is_within = (y >= 0) & (y < 8 * x.dtype.size)
    if direction == "LEFT":
        return ops.where(is_within, ops.left_shift(x, y), 0)
    return ops.where(is_within, ops.right_shift(x, y), -ops.cast(x < 0, x.dtype))


@converts("IsInf")
def is_inf(x: Tensor, *, detect_negative: int = 1, detect_positive: int = 1) -> Tensor:
    return ops.equal(x, math.inf) & bool(detect_positive) | ops.equal(x, -math.inf) & bool(detect_negative)


@converts("Clip")
def clip(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    """If the limits cross, the upper one holds."""
    x = x if min is None else ops.maximum(x, min)
    return x if max is None else ops.minimum(x, max)


@converts("Where")
def where(condition: Tensor, chosen: Tensor, other: Tensor) -> Tensor:
    return ops.where(condition, chosen, other)


@converts("Cast")
def cast(x: Tensor, *, to: DType, saturate: int = 1, round_mode: str = "up") -> Tensor:
    """The last two concern only floats of 8 bits, which are refused."""
    if x.array is not None and to.is_integer:
        with eagerly():  # Old opsets write a shape's constants as floats, which a graph does not fold.
            return ops.cast(x, to)
    return ops.cast(x, to)


@converts("CastLike")
def cast_like(x: Tensor, model: Tensor, *, saturate: int = 1, round_mode: str = "up") -> Tensor:
    return ops.cast(x, model.dtype)


@converts("BitCast")
def bit_cast(x: Tensor, *, to: DType) -> Tensor:
    x = ops.cast(x, "uint8") if x.dtype.is_bool else x
    return ops.cast(ops.bitcast(x, "uint8" if to.is_bool else to), to)
