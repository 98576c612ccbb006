"""Elementwise functions that choose among primitives by element type, or are a short formula of them."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from levada.core.composite import Composite
from levada.core.conversion import convert, convert_together
from levada.core.primitive import Alias
from levada.core.tensor import Tensor
from levada.ops import elementwise
from levada.ops.checks import Divisor
from levada.ops.complexes import conj, modulus
from levada.ops.elementwise import NUMERIC, Pointwise, cast, common_dtype, quotient_dtype, where


def divide(x: Any, y: Any) -> Tensor:
    """True division, which makes floats of integers."""
    x, y = convert_together(x, y)
    if x.dtype.is_integer:
        dtype = quotient_dtype(common_dtype("divide", NUMERIC, x.type, y.type))
        x, y = cast(x, dtype), cast(y, dtype)
    return elementwise.quotient(x, y)


def floor_divide(x: Any, y: Any) -> Tensor:
    x, y = convert_together(x, y)
    if y.dtype.is_integer:
        return elementwise.floor_quotient(x, Divisor("floor_divide")(y))
    return elementwise.floor(elementwise.quotient(x, y))


def mod(x: Any, y: Any) -> Tensor:
    """The remainder that has the divisor's sign."""
    x, y = convert_together(x, y)
    return elementwise.remainder(x, Divisor("mod")(y) if y.dtype.is_integer else y)


def truncate_divide(x: Any, y: Any) -> Tensor:
    """The quotient, rounded towards zero."""
    x, y = convert_together(x, y)
    if y.dtype.is_integer:
        return floor_divide(x, y) + cast(((x < 0) ^ (y < 0)) & (mod(x, y) != 0), x.dtype)
    quotient = elementwise.quotient(x, y)
    return where(quotient < 0, elementwise.ceil(quotient), elementwise.floor(quotient))


def truncate_mod(x: Any, y: Any) -> Tensor:
    """The remainder that has the dividend's sign."""
    x, y = convert_together(x, y)
    if y.dtype.is_integer:
        return x - truncate_divide(x, y) * y
    return elementwise.sign(x) * mod(absolute(x), absolute(y))


def power(x: Any, y: Any) -> Tensor:
    if type(y) in (int, float) and y in (2, 3):
        x, _ = convert_together(x, y)
        return x * x if y == 2 else x * x * x
    return elementwise.raised(x, y)


def absolute(x: Any) -> Tensor:
    x = convert(x)
    return modulus(x) if x.dtype.is_complex else elementwise.magnitude(x)


def square(x: Any) -> Tensor:
    return power(x, 2)


@dataclass(frozen=True)
class MultiplyNoNan(Pointwise, Composite):
    def body(self, x: Tensor, y: Tensor) -> Tensor:
        return where(elementwise.equal(y, 0), 0, x * y)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return self(conj(x), upstream) if which else self(upstream, conj(y))


def multiply_no_nan(x: Any, y: Any) -> Tensor:
    """`x * y`, which is 0 where `y` is, even if `x` is infinite or NaN.

    Gradient rules pass the upstream gradient as `y`, so that a zero there stays zero at an infinite slope.
    """
    return MultiplyNoNan()(*convert_together(x, y))


@dataclass(frozen=True)
class Reciprocal(Composite):
    def body(self, x: Tensor) -> Tensor:
        return 1 / x

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return multiply_no_nan(conj(-result * result), upstream)


def reciprocal(x: Any) -> Tensor:
    return Reciprocal()(convert(x))


@dataclass(frozen=True)
class Rsqrt(Composite):
    def body(self, x: Tensor) -> Tensor:
        return 1 / elementwise.sqrt(x)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        root = conj(result)  # Its cube may overflow where the gradient does not.
        return multiply_no_nan(root * root, -0.5 * multiply_no_nan(root, upstream))


def rsqrt(x: Any) -> Tensor:
    return Rsqrt()(convert(x))


def log2(x: Any) -> Tensor:
    return elementwise.log(x) / math.log(2)


def log10(x: Any) -> Tensor:
    return elementwise.log(x) / math.log(10)


def hypot(x: Any, y: Any) -> Tensor:
    """`sqrt(x**2 + y**2)`, scaled by the larger operand so that the squares neither overflow nor underflow."""
    x, y = convert_together(x, y)
    longer = Alias(transparent=False)(elementwise.maximum(absolute(x), absolute(y)))
    unit = where((longer > 0) & is_finite(longer), longer, 1)
    squares = square(x / unit) + square(y / unit)
    length = where(elementwise.equal(squares, 0), 0, unit * elementwise.sqrt(squares))  # No gradient at the origin.
    return where(is_inf(x) | is_inf(y), math.inf, length)  # Even if the other side is NaN.


def clip(x: Any, low: Any, high: Any) -> Tensor:
    return elementwise.maximum(elementwise.minimum(x, high), low)


def is_nan(x: Any) -> Tensor:
    x = convert(x)
    return elementwise.not_equal(x, x)


def is_inf(x: Any) -> Tensor:
    return elementwise.equal(absolute(x), math.inf)


def is_finite(x: Any) -> Tensor:
    return absolute(x) < math.inf


def divide_no_nan(x: Any, y: Any) -> Tensor:
    """`x / y`, with a result and a gradient of 0 where `y` is 0."""
    x, y = convert_together(x, y)
    is_zero = elementwise.equal(y, 0)
    return where(is_zero, 0, x / where(is_zero, 1, y))


def add_n(terms: Iterable[Any]) -> Tensor:
    return functools.reduce(elementwise.add, convert_together(*terms))
