"""Functions of each element."""

import builtins
import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.docstrings import describe
from levada.core.tensor import Tensor
from levada.keras.ops._promotion import cast, common_type, convert_to_tensor, floating, promoted


def _named(wrapper: Callable[..., Tensor], op: Any) -> Callable[..., Tensor]:
    """A config refers to a function by its name."""
    wrapper.__name__ = getattr(op, "name", None) or op.__name__
    return wrapper


def _unary(op: Any, at_least: type = float) -> Callable[..., Tensor]:
    return _named(lambda x: op(*promoted(x, at_least=at_least)), op)


def _arithmetic(op: Any, at_least: type = bool) -> Callable[..., Tensor]:
    """A Python number takes the other operand's type."""
    return _named(lambda x1, x2: op(*promoted(x1, x2, at_least=at_least)), op)


def _binary(op: Any, at_least: type = bool) -> Callable[..., Tensor]:
    """A Python number has 32 bits, so that `less(pixels, 300)` is true."""
    return _named(lambda x1, x2: op(*promoted(x1, x2, at_least=at_least, weak=False)), op)


def _bitwise(op: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return _named(lambda x, y: op(*promoted(x, y, weak=False)), op)


def _shift(op: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return _named(lambda x, y: op(*promoted(convert(x), y)), op)


def _logical(op: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return _named(lambda x1, x2: op(cast(x1, bool), cast(x2, bool)), op)


def _log_add_exp(x: Tensor, y: Tensor) -> Tensor:
    return ops.logsumexp(ops.stack([x + ops.zeros_like(y), y + ops.zeros_like(x)]), 0)


def _absolute(x: Tensor) -> Tensor:
    return x if x.dtype.is_bool else ops.absolute(x)


def _floor_divide(x: Tensor, y: Tensor) -> Tensor:
    """Floats go by the exact remainder, as in Python: 1 // 0.1 is 9, although 1 / 0.1 rounds to 10."""
    if not x.dtype.is_floating:
        return ops.floor_divide(x, y)
    rest = ops.truncate_mod(x, y)
    whole = ops.rint((x - rest) / y) - ops.cast(rest * ops.sign(y) < 0, x.dtype)
    return ops.where(ops.equal(y, 0), ops.floor_divide(x, y), whole)


def _heaviside(x: Tensor, at_zero: Tensor) -> Tensor:
    return ops.where(ops.equal(x, 0), at_zero, ops.where(x < 0, 0, ops.sign(x)))


def _sign_bit(x: Tensor) -> Tensor:
    return ops.bitcast(x, f"int{8 * x.dtype.size}") < 0


exp, expm1, log, log1p = map(_unary, (ops.exp, ops.expm1, ops.log, ops.log1p))
sqrt, rsqrt, floor, ceil = map(_unary, (ops.sqrt, ops.rsqrt, ops.floor, ops.ceil))
sin, cos, tan, sinh, cosh, tanh = map(_unary, (ops.sin, ops.cos, ops.tan, ops.sinh, ops.cosh, ops.tanh))
arcsin, arccos, arctan = map(_unary, (ops.asin, ops.acos, ops.atan))
arcsinh, arccosh, arctanh = map(_unary, (ops.asinh, ops.acosh, ops.atanh))
erf, erfc, erfinv, lgamma = map(_unary, (ops.erf, ops.erfc, ops.erfinv, ops.lgamma))
isnan, isinf, isfinite = map(_unary, (ops.is_nan, ops.is_inf, ops.is_finite))
fabs, signbit = map(_unary, (ops.absolute, _sign_bit))
angle = _unary(lambda x: ops.angle(cast(x, common_type(x.dtype, float))), bool)
abs = absolute = _named(_unary(_absolute, bool), ops.absolute)
negative, sign, square = (_unary(op, int) for op in (ops.negative, ops.sign, ops.square))
real, imag, copy = (_unary(op, bool) for op in (ops.real, ops.imag, ops.identity))
conj = conjugate = _unary(ops.conj, bool)
bitwise_invert = bitwise_not = _unary(ops.invert, bool)
exp2 = _unary(lambda x: 2**x)
log2 = _unary(ops.log2)
log10 = _unary(ops.log10)
cbrt = _unary(lambda x: ops.sign(x) * builtins.abs(x) ** (1 / 3))
reciprocal = _unary(lambda x: 1 / x)
deg2rad = _unary(lambda x: x * (math.pi / 180))
rad2deg = _unary(lambda x: x * (180 / math.pi))
isposinf = _unary(lambda x: ops.equal(x, math.inf))
isneginf = _unary(lambda x: ops.equal(x, -math.inf))
isreal = _unary(lambda x: ops.equal(ops.imag(x), 0))
sinc = _unary(lambda x: ops.where(ops.equal(x, 0), 1, ops.divide_no_nan(ops.sin(math.pi * x), math.pi * x)))
trunc = _unary(lambda x: ops.where(x < 0, ops.ceil(x), ops.floor(x)) if x.dtype.is_floating else x, bool)

add, subtract, multiply = map(_arithmetic, (ops.add, ops.subtract, ops.multiply))
maximum, minimum = map(_arithmetic, (ops.maximum, ops.minimum))
floor_divide = _named(_arithmetic(_floor_divide), ops.floor_divide)
mod = _binary(ops.mod, int)
equal, not_equal, less, less_equal = map(_binary, (ops.equal, ops.not_equal, ops.less, ops.less_equal))
greater, greater_equal = map(_binary, (ops.greater, ops.greater_equal))
divide = true_divide = _arithmetic(ops.divide, float)
divide_no_nan = _arithmetic(ops.divide_no_nan, float)
arctan2, float_power = (_binary(op, float) for op in (ops.atan2, ops.power))
logaddexp = _binary(_log_add_exp, float)
logaddexp2 = _binary(lambda x, y: _log_add_exp(x * math.log(2), y * math.log(2)) / math.log(2), float)
hypot = _binary(ops.hypot, float)
copysign = _binary(lambda x, y: ops.where(_sign_bit(y), -builtins.abs(x), builtins.abs(x)), float)
heaviside = _binary(_heaviside, float)
fmod = _binary(ops.truncate_mod, int)
fmax = _arithmetic(lambda x, y: ops.where((x >= y) | ops.is_nan(y), x, y))
fmin = _arithmetic(lambda x, y: ops.where((x <= y) | ops.is_nan(y), x, y))

bitwise_and, bitwise_or, bitwise_xor = map(_bitwise, (ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor))
left_shift = bitwise_left_shift = _shift(ops.left_shift)
right_shift = bitwise_right_shift = _shift(ops.right_shift)
logical_and, logical_or, logical_xor = map(_logical, (ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor))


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


describe(
    globals(),
    square="Each element squared.",
    exp="e to the power of each element.",
)
