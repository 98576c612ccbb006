"""Vectorized float32 exp, log, tanh, erf and their kin, as polynomials. Each is accurate to a few ULP."""

import math
from collections.abc import Callable, Sequence

from levada.backends.codegen.ir import Value
from levada.core import dtypes

# ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
_LN2_HIGH = 355 / 512
_LN2_LOW = math.log(2) - _LN2_HIGH

# Minimax fits, highest power first: (exp(r) - 1 - r) / r**2 for |r| <= ln(2) / 2, and erf(x) / x in x**2.
_EXP = (0.0013882518, 0.00836653816, 0.0416672004, 0.166665435, 0.499999982)
_ERF_ABOVE = (2.05009082e-06, 0.000284882989, 0.00376561763, 0.052748727, 0.190406448, 1.12837915)
_ERF_BELOW = (3.80917652e-05, 0.00116253612, 0.0149692181, 0.11410911, 0.502076062, 1.0)
_ERF_IS_ONE = 3.92
# Likewise erfc(x) * exp(x**2) / t in t = 1 / (1 + 0.4 * x), from 0 to where erfc(x) vanishes.
# fmt: off
_ERFC = (0.0414324226, -0.14119857, 0.0858196687, 0.0858498889, 0.0812301484, 0.192759826, 0.202051081,
         0.226419997, 0.225635599)
# fmt: on
_ERFC_IS_ZERO = 10.1

_ROUNDER = 1.5 * 2**23
"""Adding this magic constant to a float leaves its nearest integer in the low bits."""


def _fma(x: Value, factor: Value | float, term: Value | float) -> Value:
    return x.intrinsic("fmuladd", factor, term)


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = _fma(x, coefficients[0], coefficients[1])
    for coefficient in coefficients[2:]:
        total = _fma(total, x, coefficient)
    return total


def _clamp(x: Value, low: float, high: float) -> Value:
    """Clamp `x` to [low, high]. NaN stays NaN."""
    x = (x < low).select(low, x)
    return (x > high).select(high, x)


def _power_of_two(exponent: Value) -> Value:
    return ((exponent + 127) << 23).convert("bitcast", dtypes.float32)


def _reduced(x: Value, low_part: Value | None = None) -> tuple[Value, Value]:
    """Range reduction: return the fraction f and the integer n for which exp(x + low_part) = (1 + f) * 2**n."""
    shifted = _fma(x if low_part is None else x + low_part, 1 / math.log(2), _ROUNDER)
    whole = shifted - _ROUNDER
    rest = _fma(whole, -_LN2_LOW, _fma(whole, -_LN2_HIGH, x))
    rest = rest if low_part is None else rest + low_part
    return _fma(_polynomial(rest, _EXP), rest * rest, rest), shifted.convert("bitcast", dtypes.int32) - 0x4B400000


def _scaled(fraction: Value, exponent: Value) -> Value:
    half = exponent >> 1  # The whole power may not fit, though the result does.
    scale = _power_of_two(half)
    return _fma(fraction, scale, scale) * _power_of_two(exponent - half)


def exp(x: Value) -> Value:
    return _scaled(*_reduced(_clamp(x, -104, 89)))


def _expm1_moderate(x: Value) -> Value:
    fraction, exponent = _reduced(x)
    scale = _power_of_two(exponent)
    return _fma(fraction, scale, scale - 1)


def expm1(x: Value) -> Value:
    return (x > 20).select(exp(x), _expm1_moderate(_clamp(x, -20, 20)))


def tanh(x: Value) -> Value:
    grown = _expm1_moderate(_clamp(x + x, -20, 20))
    return grown / (grown + 2)


def log(x: Value) -> Value:
    """With x = m * 2**n and m near 1, log(m) is twice the series of atanh((m - 1) / (m + 1))."""
    bits = x.convert("bitcast", dtypes.int32)
    exponent = (bits - 0x3F3504F3) >> 23  # The bits of sqrt(1/2).
    mantissa = (bits - (exponent << 23)).convert("bitcast", dtypes.float32)
    ratio, whole = (mantissa - 1) / (mantissa + 1), exponent.convert("sitofp", dtypes.float32)
    series = ratio * _polynomial(ratio * ratio, (2 / 9, 2 / 7, 2 / 5, 2 / 3, 2))
    result = _fma(whole, _LN2_HIGH, _fma(whole, _LN2_LOW, series))
    return x.equals(0).select(-math.inf, (x < 0).select(math.nan, (x < math.inf).select(result, x)))


def log1p(x: Value) -> Value:
    """Compute log(1 + x), times a factor that corrects for the rounding of 1 + x."""
    rounded = x + 1
    return (rounded.equals(1) | x.equals(math.inf)).select(x, log(rounded) * (x / (rounded - 1)))


def erf(x: Value) -> Value:
    square = x * x
    ratio = _clamp(x * _polynomial(square, _ERF_ABOVE) / _polynomial(square, _ERF_BELOW), -1, 1)
    return (x > _ERF_IS_ONE).select(1, (x < -_ERF_IS_ONE).select(-1, ratio))


def erfc(x: Value) -> Value:
    """The exponential would magnify the rounding of x**2, so the square of x's leading 12 bits is kept apart."""
    size = x.intrinsic("fabs")
    size = (size > _ERFC_IS_ZERO).select(_ERFC_IS_ZERO, size)
    leading = (size.convert("bitcast", dtypes.int32) & -(2**12)).convert("bitcast", dtypes.float32)
    bell = _scaled(*_reduced(-leading * leading, (leading - size) * (leading + size)))
    t = 1 / _fma(size, 0.4, 1)
    tail = t * _polynomial(t, _ERFC) * bell
    return (x < 0).select(2 - tail, tail)


FUNCTIONS: dict[str, Callable[..., Value]] = {f.__name__: f for f in (exp, expm1, tanh, log, log1p, erf, erfc)}
