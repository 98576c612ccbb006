"""Special functions that are a formula of simpler ones."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.ops.arithmetic import add_n
from levada.ops.elementwise import (
    FLOATING,
    cast,
    common_dtype,
    equal,
    erf,
    erfc,
    exp,
    log,
    maximum,
    minimum,
    rint,
    sqrt,
    tan,
    where,
)

# M. Giles's single-precision fits of erfinv(y) / y, from "Approximating the erfinv function"; highest power first.
# fmt: off
_CENTRE = (2.81022636e-8, 3.43273939e-7, -3.5233877e-6, -4.39150654e-6, 2.1858087e-4, -1.25372503e-3,
           -4.17768164e-3, 0.246640727, 1.50140941)
_TAIL = (-2.00214257e-4, 1.00950558e-4, 1.34934322e-3, -3.67342844e-3, 5.73950773e-3, -7.6224613e-3,
         9.43887047e-3, 1.00167406, 2.83297682)
# fmt: on
_DIGAMMA = (-691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0)


def polynomial(coefficients: Sequence[Any], x: Tensor) -> Tensor:
    """Evaluate a polynomial by Horner's rule. The highest power's coefficient comes first."""
    return functools.reduce(lambda total, c: total * x + c, coefficients[1:], convert(coefficients[0], x.dtype))


def digamma(x: Any) -> Tensor:
    """The derivative of `lgamma`, by reflection to x >= 1/2, ten steps of the recurrence, and a series."""
    x = convert(x)
    reflected = x < 0.5
    z = where(reflected, 1 - x, x)
    steps = add_n(1 / (z + step) for step in range(10))
    z = z + 10
    fraction = where(reflected, x - rint(x), 0.5)  # Dropping whole periods first keeps the digits near a pole.
    reflection = where(equal(fraction, 0) & (x < 0), math.nan, math.pi / tan(math.pi * fraction))
    return log(z) - 0.5 / z - polynomial(_DIGAMMA, 1 / (z * z)) - steps - where(reflected, reflection, 0)


def _from_fits(y: Tensor, w: Tensor) -> Tensor:
    """erfinv(y) in single precision while w, which is -log(1 - y**2), is below 16."""
    return y * where(w < 5, polynomial(_CENTRE, w - 2.5), polynomial(_TAIL, sqrt(maximum(w, 5)) - 3))


def _refined(y: Tensor, w: Tensor, gap: Tensor) -> Tensor:
    """erfinv(y) by Halley's method. `gap` is 1 - abs(y), with the digits that `y` lacks near its ends."""
    far = maximum(w, 16)  # Past the fits, the asymptotic form gives the start.
    x = where(w < 16, _from_fits(abs(y), w), sqrt(far - log(far * math.pi / 4) / 2))
    for _ in range(2):
        scale = exp(x * x) * (math.sqrt(math.pi) / 2)  # Far out, the difference before scaling would be denormal.
        step = where(w < 1, (erf(x) - abs(y)) * scale, gap * scale - erfc(x) * scale)
        x = x - step / (1 + x * step)
    return where(y < 0, -x, x)


def _with_ends(x: Tensor, y: Tensor, w: Tensor) -> Tensor:
    """Infinite at -1 and 1, and NaN beyond."""
    return where(w < math.inf, x, where(y < 0, -w, w))


@dataclass(frozen=True)
class Erfinv(Composite):
    def body(self, y: Tensor) -> Tensor:
        w = -log((1 - y) * (1 + y))
        return _with_ends(_refined(y, w, 1 - abs(y)) if y.dtype is dtypes.float64 else _from_fits(y, w), y, w)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, y: Tensor) -> Tensor:
        return upstream * (math.sqrt(math.pi) / 2) * exp(result * result)


@dataclass(frozen=True)
class Erfcinv(Composite):
    def body(self, p: Tensor) -> Tensor:
        y, w = 1 - p, -log(p * (2 - p))
        return _with_ends(_refined(y, w, minimum(p, 2 - p)), y, w)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, p: Tensor) -> Tensor:
        return upstream * (-math.sqrt(math.pi) / 2) * exp(result * result)


def _in_32_bits_or_more(op: Composite, x: Tensor) -> Tensor:
    is_narrow = common_dtype(op.name, FLOATING, x.type).size < 4
    return cast(op(cast(x, dtypes.float32)), x.dtype) if is_narrow else op(x)


def erfinv(y: Any) -> Tensor:
    return _in_32_bits_or_more(Erfinv(), convert(y))


def erfcinv(p: Any) -> Tensor:
    """`erfinv(1 - p)`, also for a `p` that is too small to change 1."""
    return _in_32_bits_or_more(Erfcinv(), convert(p))
