"""Functions of each element."""

import math
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.ops._promotion import cast, common_type, convert_to_tensor, floating, promoted


def exp(x: Any) -> Tensor:
    """e to the power of each element."""
    return ops.exp(floating(x))


def expm1(x: Any) -> Tensor:
    return ops.expm1(floating(x))


def log(x: Any) -> Tensor:
    return ops.log(floating(x))


def log1p(x: Any) -> Tensor:
    return ops.log1p(floating(x))


def log2(x: Any) -> Tensor:
    return ops.log2(floating(x))


def log10(x: Any) -> Tensor:
    return ops.log10(floating(x))


def sqrt(x: Any) -> Tensor:
    return ops.sqrt(floating(x))


def rsqrt(x: Any) -> Tensor:
    return ops.rsqrt(floating(x))


def floor(x: Any) -> Tensor:
    return ops.floor(floating(x))


def ceil(x: Any) -> Tensor:
    return ops.ceil(floating(x))


def sin(x: Any) -> Tensor:
    return ops.sin(floating(x))


def cos(x: Any) -> Tensor:
    return ops.cos(floating(x))


def tan(x: Any) -> Tensor:
    return ops.tan(floating(x))


def sinh(x: Any) -> Tensor:
    return ops.sinh(floating(x))


def cosh(x: Any) -> Tensor:
    return ops.cosh(floating(x))


def tanh(x: Any) -> Tensor:
    return ops.tanh(floating(x))


def arcsin(x: Any) -> Tensor:
    return ops.asin(floating(x))


def arccos(x: Any) -> Tensor:
    return ops.acos(floating(x))


def arctan(x: Any) -> Tensor:
    return ops.atan(floating(x))


def arcsinh(x: Any) -> Tensor:
    return ops.asinh(floating(x))


def arccosh(x: Any) -> Tensor:
    return ops.acosh(floating(x))


def arctanh(x: Any) -> Tensor:
    return ops.atanh(floating(x))


def erf(x: Any) -> Tensor:
    return ops.erf(floating(x))


def erfc(x: Any) -> Tensor:
    return ops.erfc(floating(x))


def erfinv(x: Any) -> Tensor:
    return ops.erfinv(floating(x))


def lgamma(x: Any) -> Tensor:
    return ops.lgamma(floating(x))


def isnan(x: Any) -> Tensor:
    return ops.is_nan(floating(x))


def isinf(x: Any) -> Tensor:
    return ops.is_inf(floating(x))


def isfinite(x: Any) -> Tensor:
    return ops.is_finite(floating(x))


def fabs(x: Any) -> Tensor:
    return ops.absolute(floating(x))


def signbit(x: Any) -> Tensor:
    x = floating(x)
    return ops.bitcast(x, f"int{8 * x.dtype.size}") < 0


def exp2(x: Any) -> Tensor:
    return 2 ** floating(x)


def cbrt(x: Any) -> Tensor:
    x = floating(x)
    return ops.sign(x) * ops.absolute(x) ** (1 / 3)


def reciprocal(x: Any) -> Tensor:
    return 1 / floating(x)


def deg2rad(x: Any) -> Tensor:
    return floating(x) * (math.pi / 180)


def rad2deg(x: Any) -> Tensor:
    return floating(x) * (180 / math.pi)


def isposinf(x: Any) -> Tensor:
    return ops.equal(floating(x), math.inf)


def isneginf(x: Any) -> Tensor:
    return ops.equal(floating(x), -math.inf)


def isreal(x: Any) -> Tensor:
    return ops.equal(ops.imag(floating(x)), 0)


def sinc(x: Any) -> Tensor:
    x = floating(x)
    return ops.where(ops.equal(x, 0), 1, ops.divide_no_nan(ops.sin(math.pi * x), math.pi * x))


def angle(x: Any) -> Tensor:
    (x,) = promoted(x)
    return ops.angle(cast(x, common_type(x.dtype, float)))


def absolute(x: Any) -> Tensor:
    (x,) = promoted(x)
    return x if x.dtype.is_bool else ops.absolute(x)


def trunc(x: Any) -> Tensor:
    (x,) = promoted(x)
    return ops.where(x < 0, ops.ceil(x), ops.floor(x)) if x.dtype.is_floating else x


def negative(x: Any) -> Tensor:
    return ops.negative(*promoted(x, at_least=int))


def sign(x: Any) -> Tensor:
    return ops.sign(*promoted(x, at_least=int))


def square(x: Any) -> Tensor:
    """Each element squared."""
    return ops.square(*promoted(x, at_least=int))


def real(x: Any) -> Tensor:
    return ops.real(*promoted(x))


def imag(x: Any) -> Tensor:
    return ops.imag(*promoted(x))


def copy(x: Any) -> Tensor:
    return ops.identity(*promoted(x))


def conj(x: Any) -> Tensor:
    return ops.conj(*promoted(x))


def bitwise_invert(x: Any) -> Tensor:
    return ops.invert(*promoted(x))


def add(x1: Any, x2: Any) -> Tensor:
    return ops.add(*promoted(x1, x2))


def subtract(x1: Any, x2: Any) -> Tensor:
    return ops.subtract(*promoted(x1, x2))


def multiply(x1: Any, x2: Any) -> Tensor:
    return ops.multiply(*promoted(x1, x2))


def maximum(x1: Any, x2: Any) -> Tensor:
    return ops.maximum(*promoted(x1, x2))


def minimum(x1: Any, x2: Any) -> Tensor:
    return ops.minimum(*promoted(x1, x2))


def divide(x1: Any, x2: Any) -> Tensor:
    return ops.divide(*promoted(x1, x2, at_least=float))


def divide_no_nan(x1: Any, x2: Any) -> Tensor:
    return ops.divide_no_nan(*promoted(x1, x2, at_least=float))


def floor_divide(x1: Any, x2: Any) -> Tensor:
    """Floats go by the exact remainder, as in Python: 1 // 0.1 is 9, although 1 / 0.1 rounds to 10."""
    x, y = promoted(x1, x2)
    if not x.dtype.is_floating:
        return ops.floor_divide(x, y)
    rest = ops.truncate_mod(x, y)
    whole = ops.rint((x - rest) / y) - ops.cast(rest * ops.sign(y) < 0, x.dtype)
    return ops.where(ops.equal(y, 0), ops.floor_divide(x, y), whole)


def fmax(x1: Any, x2: Any) -> Tensor:
    x, y = promoted(x1, x2)
    return ops.where((x >= y) | ops.is_nan(y), x, y)


def fmin(x1: Any, x2: Any) -> Tensor:
    x, y = promoted(x1, x2)
    return ops.where((x <= y) | ops.is_nan(y), x, y)


def _strong(x1: Any, x2: Any, at_least: type = bool) -> list[Tensor]:
    """The operands in their common type. A Python number has 32 bits, so that `less(pixels, 300)` is true."""
    return promoted(x1, x2, at_least=at_least, weak=False)


def equal(x1: Any, x2: Any) -> Tensor:
    return ops.equal(*_strong(x1, x2))


def not_equal(x1: Any, x2: Any) -> Tensor:
    return ops.not_equal(*_strong(x1, x2))


def less(x1: Any, x2: Any) -> Tensor:
    return ops.less(*_strong(x1, x2))


def less_equal(x1: Any, x2: Any) -> Tensor:
    return ops.less_equal(*_strong(x1, x2))


def greater(x1: Any, x2: Any) -> Tensor:
    return ops.greater(*_strong(x1, x2))


def greater_equal(x1: Any, x2: Any) -> Tensor:
    return ops.greater_equal(*_strong(x1, x2))


def mod(x1: Any, x2: Any) -> Tensor:
    return ops.mod(*_strong(x1, x2, int))


def fmod(x1: Any, x2: Any) -> Tensor:
    return ops.truncate_mod(*_strong(x1, x2, int))


def arctan2(x1: Any, x2: Any) -> Tensor:
    return ops.atan2(*_strong(x1, x2, float))


def float_power(x1: Any, x2: Any) -> Tensor:
    return ops.power(*_strong(x1, x2, float))


def hypot(x1: Any, x2: Any) -> Tensor:
    return ops.hypot(*_strong(x1, x2, float))


def logaddexp(x1: Any, x2: Any) -> Tensor:
    x, y = _strong(x1, x2, float)
    return ops.logsumexp(ops.stack([x + ops.zeros_like(y), y + ops.zeros_like(x)]), 0)


def logaddexp2(x1: Any, x2: Any) -> Tensor:
    x, y = _strong(x1, x2, float)
    return logaddexp(x * math.log(2), y * math.log(2)) / math.log(2)


def copysign(x1: Any, x2: Any) -> Tensor:
    x, y = _strong(x1, x2, float)
    return ops.where(signbit(y), -ops.absolute(x), ops.absolute(x))


def heaviside(x1: Any, x2: Any) -> Tensor:
    x, at_zero = _strong(x1, x2, float)
    return ops.where(ops.equal(x, 0), at_zero, ops.where(x < 0, 0, ops.sign(x)))


def bitwise_and(x: Any, y: Any) -> Tensor:
    return ops.bitwise_and(*_strong(x, y))


def bitwise_or(x: Any, y: Any) -> Tensor:
    return ops.bitwise_or(*_strong(x, y))


def bitwise_xor(x: Any, y: Any) -> Tensor:
    return ops.bitwise_xor(*_strong(x, y))


def left_shift(x: Any, y: Any) -> Tensor:
    return ops.left_shift(*promoted(convert(x), y))


def right_shift(x: Any, y: Any) -> Tensor:
    return ops.right_shift(*promoted(convert(x), y))


def logical_and(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_and(cast(x1, bool), cast(x2, bool))


def logical_or(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_or(cast(x1, bool), cast(x2, bool))


def logical_xor(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_xor(cast(x1, bool), cast(x2, bool))


def logical_not(x: Any) -> Tensor:
    return ~cast(x, bool)


def power(x1: Any, x2: Any) -> Tensor:
    base, exponent = promoted(x1, x2)
    return ops.power(base, x2 if type(x2) is int else exponent)


def ldexp(x1: Any, x2: Any) -> Tensor:
    x = floating(x1)
    return ops.where(ops.equal(x, 0) | ops.is_inf(x), x, x * 2 ** cast(x2, x.dtype))


def round(x: Any, decimals: int = 0) -> Tensor:
    (x,) = promoted(x)
    if not x.dtype.is_floating and decimals >= 0:
        return x
    return ops.cast(ops.rint(floating(x) * 10.0**decimals) / 10.0**decimals, x.dtype)


def clip(x: Any, x_min: Any, x_max: Any) -> Tensor:
    x = convert_to_tensor(x)
    bounds = (cast(bound, x.dtype) for bound in (x_min, x_max)) if x.dtype.is_floating else (x_min, x_max)
    return ops.clip(*promoted(x, *bounds, at_least=int))


def nan_to_num(x: Any, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Tensor:
    (x,) = promoted(x)
    if x.dtype.is_floating:
        x = ops.where(isposinf(x), x.dtype.max if posinf is None else posinf, x)
        x = ops.where(isneginf(x), x.dtype.min if neginf is None else neginf, x)
        x = ops.where(isnan(x), nan, x)
    return x


def isclose(x1: Any, x2: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Integers are close only if they are equal."""
    x, y = promoted(x1, x2, weak=False)
    if x.dtype.kind in "biu":
        return ops.equal(x, y)
    close = ops.equal(x, y) | (isfinite(y) & (abs(x - y) <= atol + rtol * abs(y)))
    return close | (isnan(x) & isnan(y)) if equal_nan else close


def allclose(x1: Any, x2: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    return ops.reduce_min(isclose(x1, x2, rtol, atol, equal_nan))


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    result, *choices = promoted(default, *choicelist)
    for condition, chosen in reversed(list(zip(condlist, choices, strict=True))):
        result = ops.where(condition, chosen, result)
    return result


abs = absolute
bitwise_not = bitwise_invert
bitwise_left_shift, bitwise_right_shift = left_shift, right_shift
conjugate = conj
true_divide = divide


def gcd(x1: Any, x2: Any) -> Tensor:
    """By Euclid's algorithm."""
    a, b = map(ops.absolute, promoted(x1, x2))

    def step(pair: Any) -> tuple[Tensor, Tensor]:
        larger, smaller = pair
        return ops.where(smaller > 0, smaller, larger), larger % ops.maximum(smaller, 1)

    return ops.while_loop(lambda pair: ops.reduce_max(pair[1] > 0), step, (a + 0 * b, b + 0 * a))[0]


def lcm(x1: Any, x2: Any) -> Tensor:
    a, b = promoted(x1, x2)
    return ops.absolute(a // ops.maximum(gcd(a, b), 1) * b)
