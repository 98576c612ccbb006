"""NumPy's functions of each element."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._arrays import invoke
from levada.mx._operators import numpy_function, of_numbers
from levada.mx.base import numeric_types
from levada.mx.nd import _elementwise
from levada.mx.np._promotion import as_tensor, floating, promoted


def _unary(function: Callable[[Tensor], Tensor], x: Any, keeps_integers: bool = False) -> Any:
    """A number gives a number, which is a float unless the function `keeps_integers`."""
    if isinstance(x, numeric_types):
        return of_numbers(function, x if keeps_integers else float(x))
    x = as_tensor(x)
    return function(floating(x) if x.dtype.is_bool else x)


@numpy_function()
def abs(x: Any) -> Any:
    return _unary(_elementwise.abs.on_tensors, x, keeps_integers=True)


@numpy_function()
def arccos(x: Any) -> Any:
    return _unary(_elementwise.arccos.on_tensors, x)


@numpy_function()
def arccosh(x: Any) -> Any:
    return _unary(_elementwise.arccosh.on_tensors, x)


@numpy_function()
def arcsin(x: Any) -> Any:
    return _unary(_elementwise.arcsin.on_tensors, x)


@numpy_function()
def arcsinh(x: Any) -> Any:
    return _unary(_elementwise.arcsinh.on_tensors, x)


@numpy_function()
def arctan(x: Any) -> Any:
    return _unary(_elementwise.arctan.on_tensors, x)


@numpy_function()
def arctanh(x: Any) -> Any:
    return _unary(_elementwise.arctanh.on_tensors, x)


@numpy_function()
def cbrt(x: Any) -> Any:
    return _unary(_elementwise.cbrt.on_tensors, x)


@numpy_function()
def ceil(x: Any) -> Any:
    return _unary(_elementwise.ceil.on_tensors, x)


@numpy_function()
def cos(x: Any) -> Any:
    return _unary(_elementwise.cos.on_tensors, x)


@numpy_function()
def cosh(x: Any) -> Any:
    return _unary(_elementwise.cosh.on_tensors, x)


@numpy_function()
def degrees(x: Any) -> Any:
    return _unary(_elementwise.degrees.on_tensors, x)


@numpy_function()
def exp(x: Any) -> Any:
    """e to the power of each element."""
    return _unary(_elementwise.exp.on_tensors, x)


@numpy_function()
def expm1(x: Any) -> Any:
    return _unary(_elementwise.expm1.on_tensors, x)


@numpy_function()
def fix(x: Any) -> Any:
    return _unary(_elementwise.fix.on_tensors, x)


@numpy_function()
def floor(x: Any) -> Any:
    return _unary(_elementwise.floor.on_tensors, x)


@numpy_function()
def log(x: Any) -> Any:
    """The natural logarithm of each element."""
    return _unary(_elementwise.log.on_tensors, x)


@numpy_function()
def log10(x: Any) -> Any:
    return _unary(_elementwise.log10.on_tensors, x)


@numpy_function()
def log1p(x: Any) -> Any:
    return _unary(_elementwise.log1p.on_tensors, x)


@numpy_function()
def log2(x: Any) -> Any:
    return _unary(_elementwise.log2.on_tensors, x)


@numpy_function()
def negative(x: Any) -> Any:
    return _unary(_elementwise.negative.on_tensors, x, keeps_integers=True)


@numpy_function()
def radians(x: Any) -> Any:
    return _unary(_elementwise.radians.on_tensors, x)


@numpy_function()
def reciprocal(x: Any) -> Any:
    return _unary(_elementwise.reciprocal.on_tensors, x, keeps_integers=True)


@numpy_function()
def rint(x: Any) -> Any:
    return _unary(_elementwise.rint.on_tensors, x)


@numpy_function()
def sign(x: Any) -> Any:
    return _unary(_elementwise.sign.on_tensors, x, keeps_integers=True)


@numpy_function()
def sin(x: Any) -> Any:
    return _unary(_elementwise.sin.on_tensors, x)


@numpy_function()
def sinh(x: Any) -> Any:
    return _unary(_elementwise.sinh.on_tensors, x)


@numpy_function()
def sqrt(x: Any) -> Any:
    """The square root of each element."""
    return _unary(_elementwise.sqrt.on_tensors, x)


@numpy_function()
def square(x: Any) -> Any:
    """Each element squared."""
    return _unary(_elementwise.square.on_tensors, x, keeps_integers=True)


@numpy_function()
def tan(x: Any) -> Any:
    return _unary(_elementwise.tan.on_tensors, x)


@numpy_function()
def tanh(x: Any) -> Any:
    """The hyperbolic tangent of each element."""
    return _unary(_elementwise.tanh.on_tensors, x)


@numpy_function()
def trunc(x: Any) -> Any:
    return _unary(_elementwise.trunc.on_tensors, x)


@numpy_function()
def around(x: Any, decimals: int = 0) -> Any:
    return _unary(_elementwise.in_floats(lambda x: ops.rint(x * 10.0**decimals) / 10.0**decimals), x)


@numpy_function(order="x out")
def isfinite(x: Any) -> Tensor:
    return ops.is_finite(x)


@numpy_function(order="x out")
def isinf(x: Any) -> Tensor:
    return ops.is_inf(x)


@numpy_function(order="x out")
def isnan(x: Any) -> Tensor:
    return ops.is_nan(x)


def _binary(function: Callable[[Any, Any], Tensor], x1: Any, x2: Any, in_floats: bool = False) -> Any:
    if isinstance(x1, numeric_types) and isinstance(x2, numeric_types):
        return of_numbers(lambda x, y: _binary(function, x, y, in_floats), float(x1) if in_floats else x1, x2)
    if in_floats and not any(isinstance(x, Tensor) and x.dtype.is_floating for x in (x1, x2)):
        x1, x2 = (floating(x) if isinstance(x, Tensor) else x for x in (x1, x2))
    return function(*promoted(x1, x2))


def _or_logical(arithmetic: Callable[[Any, Any], Tensor], logical: Any) -> Callable[[Any, Any], Tensor]:
    return lambda x1, x2: (logical if isinstance(x1, Tensor) and x1.dtype.is_bool else arithmetic)(x1, x2)


@numpy_function()
def add(x1: Any, x2: Any) -> Any:
    return _binary(_or_logical(ops.add, ops.bitwise_or), x1, x2)


@numpy_function()
def subtract(x1: Any, x2: Any) -> Any:
    return _binary(ops.subtract, x1, x2)


@numpy_function()
def multiply(x1: Any, x2: Any) -> Any:
    return _binary(_or_logical(ops.multiply, ops.bitwise_and), x1, x2)


@numpy_function()
def floor_divide(x1: Any, x2: Any) -> Any:
    return _binary(ops.floor_divide, x1, x2)


@numpy_function()
def mod(x1: Any, x2: Any) -> Any:
    return _binary(_elementwise.remainder, x1, x2)


@numpy_function()
def power(x1: Any, x2: Any) -> Any:
    return _binary(_elementwise.in_floats(ops.power), x1, x2)


@numpy_function()
def maximum(x1: Any, x2: Any) -> Any:
    """The larger of each pair of elements."""
    return _binary(_elementwise.larger, x1, x2)


@numpy_function()
def minimum(x1: Any, x2: Any) -> Any:
    return _binary(_elementwise.smaller, x1, x2)


@numpy_function()
def bitwise_and(x1: Any, x2: Any) -> Any:
    return _binary(ops.bitwise_and, x1, x2)


@numpy_function()
def bitwise_or(x1: Any, x2: Any) -> Any:
    return _binary(ops.bitwise_or, x1, x2)


@numpy_function()
def bitwise_xor(x1: Any, x2: Any) -> Any:
    return _binary(ops.bitwise_xor, x1, x2)


@numpy_function()
def divide(x1: Any, x2: Any) -> Any:
    return _binary(ops.divide, x1, x2, in_floats=True)


@numpy_function()
def hypot(x1: Any, x2: Any) -> Any:
    return _binary(ops.hypot, x1, x2, in_floats=True)


@numpy_function()
def arctan2(x1: Any, x2: Any) -> Any:
    return _binary(ops.atan2, x1, x2, in_floats=True)


def _compared(function: Callable[[Any, Any], Tensor], x1: Any, x2: Any) -> Any:
    """An integer is compared with a fraction itself, not with its whole part."""
    return _binary(function, x1, x2, isinstance(x1, float) or isinstance(x2, float))


@numpy_function()
def equal(x1: Any, x2: Any) -> Any:
    return _compared(ops.equal, x1, x2)


@numpy_function()
def not_equal(x1: Any, x2: Any) -> Any:
    return _compared(ops.not_equal, x1, x2)


@numpy_function()
def greater(x1: Any, x2: Any) -> Any:
    return _compared(ops.greater, x1, x2)


@numpy_function()
def greater_equal(x1: Any, x2: Any) -> Any:
    return _compared(ops.greater_equal, x1, x2)


@numpy_function()
def less(x1: Any, x2: Any) -> Any:
    return _compared(ops.less, x1, x2)


@numpy_function()
def less_equal(x1: Any, x2: Any) -> Any:
    return _compared(ops.less_equal, x1, x2)


@numpy_function()
def logical_and(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_and(ops.cast(x1, "bool"), ops.cast(x2, "bool"))


@numpy_function()
def logical_or(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_or(ops.cast(x1, "bool"), ops.cast(x2, "bool"))


@numpy_function()
def logical_xor(x1: Any, x2: Any) -> Tensor:
    return ops.bitwise_xor(ops.cast(x1, "bool"), ops.cast(x2, "bool"))


@numpy_function()
def logical_not(x: Any) -> Tensor:
    return ops.invert(ops.cast(x, "bool"))


@numpy_function()
def clip(a: Tensor, a_min: Any, a_max: Any) -> Tensor:
    a = a if a_min is None else maximum.on_tensors(a, a_min)
    return a if a_max is None else minimum.on_tensors(a, a_max)


def _product(a: Tensor, b: Tensor) -> Tensor:
    product = ops.matmul(a if a.rank > 1 else a[None], b if b.rank > 1 else b[:, None])
    lost = [axis for axis, x in ((-2, a), (-1, b)) if x.rank == 1]
    return ops.squeeze(product, lost) if lost else product


@numpy_function()
def matmul(x1: Any, x2: Any) -> Tensor:
    return _binary(_product, x1, x2)


@numpy_function()
def invert(x: Any) -> Any:
    return ops.invert(x) if isinstance(x, Tensor) else ~x


@numpy_function(order="x out")
def isposinf(x: Any) -> Tensor:
    return ops.is_inf(x) & (ops.cast(x, "float32") > 0)


@numpy_function(order="x out")
def isneginf(x: Any) -> Tensor:
    return ops.is_inf(x) & (ops.cast(x, "float32") < 0)


@numpy_function()
def copysign(x1: Any, x2: Any) -> Any:
    return _binary(lambda x, y: ops.where(ops.equal(x < 0, y < 0), x, -x), x1, x2)


@numpy_function()
def ldexp(x1: Any, x2: Any) -> Any:
    return _binary(lambda x, y: x * 2.0**y, x1, x2, in_floats=True)


def nan_to_num(x: Any, copy: bool = True, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    """Without `copy`, `x` itself changes."""

    def replaced(x: Tensor) -> Tensor:
        if not x.dtype.is_floating:
            return ops.identity(x)
        limits = np.finfo(x.dtype.numpy)
        high, low = (
            float(own if given is None else given) for given, own in ((posinf, limits.max), (neginf, limits.min))
        )
        return ops.where(
            ops.is_nan(x),
            float(nan),
            ops.where(ops.is_inf(x), ops.where(x > 0, np.array(high, limits.dtype), low), x),
        )

    if isinstance(x, numeric_types):
        return of_numbers(replaced, x)
    return invoke(replaced, (x,)) if copy else x._become(invoke(replaced, (x,)))
