"""Special functions that are a formula of simpler ones."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.ops.arithmetic import add_n
from levada.ops.elementwise import FLOATING, cast, common_dtype, erf, erfc, exp, log, maximum, sqrt, tan, where

# M. Giles's single-precision fits of erfinv(y) / y, from "Approximating the erfinv function"; highest power first.
# fmt: off
_CENTRE = (2.81022636e-8, 3.43273939e-7, -3.5233877e-6, -4.39150654e-6, 2.1858087e-4, -1.25372503e-3,
           -4.17768164e-3, 0.246640727, 1.50140941)
_TAIL = (-2.00214257e-4, 1.00950558e-4, 1.34934322e-3, -3.67342844e-3, 5.73950773e-3, -7.6224613e-3,
         9.43887047e-3, 1.00167406, 2.83297682)
# fmt: on
_DIGAMMA = (-691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0)


def polynomial(coefficients: Sequence[Any], x: Tensor) -> Tensor:
    """The highest power's coefficient comes first."""
    return functools.reduce(lambda total, c: total * x + c, coefficients[1:], convert(coefficients[0], x.dtype))


def digamma(x: Any) -> Tensor:
    """By reflection to the right of 1/2, ten steps of the recurrence, and the asymptotic series."""
    x = convert(x)
    reflected = x < 0.5
    z = where(reflected, 1 - x, x)
    steps = add_n(1 / (z + step) for step in range(10))
    z = z + 10
    reflection = math.pi / tan(math.pi * where(reflected, x, 0.5))
    return log(z) - 0.5 / z - polynomial(_DIGAMMA, 1 / (z * z)) - steps - where(reflected, reflection, 0)


def erfinv(y: Any) -> Tensor:
    y = convert(y)
    if common_dtype("erfinv", FLOATING, y.type).size < 4:
        return cast(erfinv(cast(y, dtypes.float32)), y.dtype)
    w = -log((1 - y) * (1 + y))
    x = y * where(w < 5, polynomial(_CENTRE, w - 2.5), polynomial(_TAIL, sqrt(maximum(w, 5)) - 3))
    if y.dtype is dtypes.float64:
        far = maximum(w, 16)  # Past the fit, the asymptotic form starts Halley's method instead.
        x = where(w < 16, x, y * sqrt(far - log(far * math.pi / 4) / 2))
        for _ in range(2):
            # Near -1 and 1, only erfc has the digits to tell how far off x is.
            miss = where(w < 1, erf(x) - y, where(y > 0, (1 - y) - erfc(x), erfc(-x) - (1 + y)))
            step = miss * (math.sqrt(math.pi) / 2) * exp(x * x)
            x = x - step / (1 + x * step)
    return where(w < math.inf, x, where(y < 0, -w, w))
