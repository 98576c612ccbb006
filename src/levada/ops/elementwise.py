"""Primitives that work on each element alone, after broadcasting their operands."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from levada import ops
from levada.core import dtypes, sizes
from levada.core.composite import Composite
from levada.core.conversion import convert, convert_together
from levada.core.dispatch import apply_all
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import DTypeError, InvalidArgumentError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType, broadcast
from levada.core.tensor import Tensor

# Sets of element kinds, in the letters of DType.kind.
ANY, NUMERIC, REAL, INEXACT, FLOATING, INTEGRAL, BITS = "biufcS", "iufc", "iuf", "fc", "f", "iu", "biu"


SIZE_FUNCTIONS: dict[str, Any] = {
    name: np.frompyfunc(function, 2, 1)
    for name, function in (
        sizes.OPERATIONS
        | {"maximum": sizes.maximum, "minimum": sizes.minimum, "subtract": operator.sub, "mod": operator.mod}
    ).items()
} | {"negative": np.negative, "abs": np.abs}
"""The elementwise ops that keep sizes symbolic, for arrays of objects."""

_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
_COMPARED_SIZES = 8
"""Comparing sizes adds a guard for each, so it is done only for as many as a shape has."""


def common_dtype(op: str, kinds: str, *operands: TensorType) -> DType:
    """The one element type of `operands`, which must be of one of `kinds`."""
    dtype = operands[0].dtype
    if any(operand.dtype is not dtype for operand in operands):
        raise DTypeError(
            f"{op}: the operands must have one element type, but are {' and '.join(map(str, operands))}.",
            remedy="Cast one of them.",
        )
    if dtype.kind not in kinds:
        raise DTypeError(f"{op} is not defined for {operands[0]}.", remedy="Cast it first.")
    return dtype


def quotient_dtype(dtype: DType) -> DType:
    """The result type of true division: float32 for integers of up to 16 bits, and float64 for wider ones."""
    return dtype if not dtype.is_integer else dtypes.float32 if dtype.size <= 2 else dtypes.float64


class Pointwise(Primitive):
    """An op that broadcasts its operands. Its `gradient` has the result's shape, and is unbroadcast here."""

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor | None]:
        return [
            ops.sum_to(self.gradient(which, upstreams[0], results[0], *inputs), x.dims) if is_wanted else None
            for which, (x, is_wanted) in enumerate(zip(inputs, wanted, strict=True))
        ]


class Elementwise(Pointwise):
    """A function of operands of one element type. There is one instance for each function.

    Each of `rules` takes the upstream gradient, the result and the operands, and gives one operand's gradient.
    With no rules the function is a step function, through which no gradient flows.
    """

    _instances: ClassVar[dict[str, "Elementwise"]] = {}

    def __init__(
        self,
        name: str,
        reference: Callable[..., Any],
        kinds: str,
        *rules: Callable[..., Tensor],
        result: DType | None = None,
    ) -> None:
        self._name, self._kinds, self._rules, self._result = name, kinds, rules, result
        self.reference = reference  # type: ignore[method-assign]
        self._instances[name] = self

    @classmethod
    def named(cls, name: str) -> "Elementwise":
        return cls._instances[name]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the same instance, since passes and back ends know each by its identity."""
        return self.named, (self._name,)

    @property
    def name(self) -> str:
        return self._name

    def infer(self, *operands: TensorType) -> TensorType:
        dtype = common_dtype(self.name, self._kinds, *operands)
        return TensorType(self._result or dtype, broadcast(self.name, *(x.shape for x in operands)))

    def on_sizes(self, *operands: np.ndarray) -> Any:
        if self.name in _COMPARISONS and np.broadcast(*operands).size <= _COMPARED_SIZES:
            return self.reference(*operands)
        return SIZE_FUNCTIONS[self.name](*operands) if self.name in SIZE_FUNCTIONS else None

    def differentiable(self, which: int) -> bool:
        return bool(self._rules)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, *operands: Tensor) -> Tensor:
        if result.type.dtype.is_complex:  # Gradients are multiplied by the derivative's conjugate.
            return ops.conj(self._rules[which](ops.conj(upstream), result, *operands))
        return self._rules[which](upstream, result, *operands)

    def __call__(self, *operands: Any) -> Tensor:
        return apply_all(self, convert_together(*operands))[0]

    def __repr__(self) -> str:
        return self._name


@dataclass(frozen=True)
class Select(Pointwise):
    """`chosen` where the condition holds, and `other` elsewhere."""

    def infer(self, condition: TensorType, chosen: TensorType, other: TensorType) -> TensorType:
        common_dtype("where", "b", condition)
        shape = broadcast("where", condition.shape, chosen.shape, other.shape)
        return TensorType(common_dtype("where", ANY, chosen, other), shape)

    def reference(self, condition: np.ndarray, chosen: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.where(condition, chosen, other)

    on_sizes = reference

    def gradient(self, which: int, upstream: Tensor, result: Tensor, condition: Tensor, *_: Tensor) -> Tensor:
        return where(condition, upstream, 0) if which == 1 else where(condition, 0, upstream)


def where(condition: Any, chosen: Any, other: Any) -> Tensor:
    return Select()(convert(condition), *convert_together(chosen, other))


@dataclass(frozen=True)
class Cast(Primitive):
    """Floats round towards zero when they become integers.

    If it `saturates`, one that does not fit gives the nearest integer that does, and NaN gives 0. Otherwise both
    give the least integer, as x86 processors do.
    """

    dtype: DType
    saturates: bool = True

    gradient_needs_shapes = False

    @property
    def name(self) -> str:
        return "cast" if self.saturates else "truncate"

    def infer(self, x: TensorType) -> TensorType:
        if dtypes.string in (x.dtype, self.dtype):
            raise DTypeError(f"cast: cannot cast {x} to {self.dtype.name}.")
        return TensorType(self.dtype, x.shape)

    def reference(self, x: np.ndarray) -> np.ndarray:
        if x.dtype.kind == "c" and not self.dtype.is_complex:
            x = x.real
        if not (self.dtype.is_integer and as_dtype(x.dtype).is_floating):
            return x.astype(self.dtype.numpy)
        x, low, high = x.astype(np.float64), self.dtype.min, self.dtype.max
        if not self.saturates:
            return np.where((x > low) & (x < high + 1), x, low).astype(self.dtype.numpy)
        fitting = np.maximum(np.nan_to_num(x), low).astype(self.dtype.numpy)
        return np.where(x >= high, self.dtype.numpy.type(high), fitting)

    def on_sizes(self, x: np.ndarray) -> np.ndarray | None:
        return (
            x
            if self.dtype.is_integer and all(self.dtype.min <= size <= self.dtype.max for size in x.flat)
            else None
        )

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        return cast(upstream, x.dtype)


@dataclass(frozen=True)
class NarrowCast(Composite):
    """An int32 that came from a float, in 8 or 16 bits. TensorFlow's scalar code wraps it around, and the vector
    code, which it uses from 32 elements on, saturates."""

    dtype: DType

    def body(self, whole: Tensor) -> Tensor:
        if not whole.type.is_static or whole.type.size >= 32:
            whole = maximum(minimum(whole, self.dtype.max), self.dtype.min)
        return cast(whole, self.dtype)


def cast(x: Any, dtype: Any) -> Tensor:
    """A float that the integer type cannot hold gives what TensorFlow gives on x86-64, on every processor.

    It first becomes an int32, or for wider types an int64: the least one, if it is NaN or out of that range too.
    """
    if type(x) is Tensor and x.type.dtype is dtype:
        return x
    x, dtype = convert(x), as_dtype(dtype)
    if x.dtype is dtype:
        return x
    if not (dtype.is_integer and x.dtype.is_floating):
        return Cast(dtype)(x)
    if dtype.size < 4:
        return NarrowCast(dtype)(cast(x, dtypes.int32))
    if not dtype.is_unsigned:
        return Cast(dtype, saturates=False)(x)
    wrapped = cast(cast(x, dtypes.int64), dtype)
    return wrapped if dtype.size == 4 else where((x > 0) & (x < 2.0**64), Cast(dtype)(x), wrapped)


def saturate_cast(x: Any, dtype: Any) -> Tensor:
    """`cast`, after clipping to the values that both types hold."""
    x, dtype = convert(x), as_dtype(dtype)
    low, high = (_nearest_within(limit, x.dtype) for limit in (dtype.min, dtype.max))
    return cast(maximum(minimum(x, high), low), dtype)


def _nearest_within(limit: Any, dtype: DType) -> int | float:
    """The value of `dtype` that is nearest to `limit`, and no farther from 0."""
    bound = min(max(int(limit), int(dtype.min)), int(dtype.max))  # The limits of floats are whole numbers too.
    if dtype.is_integer:
        return bound
    nearest, zero = np.array([float(bound), 0], dtype.numpy)
    return float(np.nextafter(nearest, zero) if abs(int(nearest)) > abs(bound) else nearest)


@dataclass(frozen=True)
class Bitcast(Primitive):
    """The same bits as another element type of the same size."""

    dtype: DType

    def infer(self, x: TensorType) -> TensorType:
        if x.dtype.size != self.dtype.size or not (x.dtype.is_numeric and self.dtype.is_numeric):
            raise DTypeError(f"bitcast: {x} and {self.dtype.name} must be numbers of one size.")
        return TensorType(self.dtype, x.shape)

    def reference(self, x: np.ndarray) -> np.ndarray:
        return x.view(self.dtype.numpy)

    def differentiable(self, which: int) -> bool:
        return False


def bitcast(x: Any, dtype: Any) -> Tensor:
    return Bitcast(as_dtype(dtype))(convert(x))


def _each(function: Callable[[float], float]) -> Callable[[np.ndarray], Any]:
    """A scalar Python function applied to each element, for the few functions that NumPy lacks."""
    return np.vectorize(function, otypes=[np.float64])


def _lgamma(x: float) -> float:
    return math.inf if x <= 0 and float(x).is_integer() else math.lgamma(x)


def _shifting(shift: np.ufunc) -> Callable[[np.ndarray, np.ndarray], Any]:
    return lambda x, count: shift(x, np.clip(count, 0, 8 * x.itemsize - 1))


def _power(x: np.ndarray, y: np.ndarray) -> Any:
    if y.dtype.kind == "i" and (y < 0).any():
        raise InvalidArgumentError("power: integers cannot be raised to negative powers.")
    return np.power(x, y)


def _power_by_exponent(g: Tensor, result: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return g * result * log(where(x != 0 if x.dtype.is_complex else x > 0, x, 1))


_TWO_OVER_ROOT_PI = 2 / math.sqrt(math.pi)

# In the rules, g is the upstream gradient and r the result.
add = Elementwise("add", np.add, NUMERIC + "S", lambda g, r, x, y: g, lambda g, r, x, y: g)
subtract = Elementwise("subtract", np.subtract, NUMERIC, lambda g, r, x, y: g, lambda g, r, x, y: -g)
multiply = Elementwise("multiply", np.multiply, NUMERIC, lambda g, r, x, y: g * y, lambda g, r, x, y: g * x)
quotient = Elementwise("divide", np.divide, INEXACT, lambda g, r, x, y: g / y, lambda g, r, x, y: -g * r / y)
floor_quotient = Elementwise("floor_divide", np.floor_divide, INTEGRAL)
remainder = Elementwise("mod", np.mod, REAL, lambda g, r, x, y: g, lambda g, r, x, y: -g * floor(x / y))
raised = Elementwise("power", _power, NUMERIC, lambda g, r, x, y: g * y * x ** (y - 1), _power_by_exponent)
maximum = Elementwise(
    "maximum", np.maximum, REAL, lambda g, r, x, y: where(x >= y, g, 0), lambda g, r, x, y: where(x >= y, 0, g)
)
minimum = Elementwise(
    "minimum", np.minimum, REAL, lambda g, r, x, y: where(x <= y, g, 0), lambda g, r, x, y: where(x <= y, 0, g)
)
atan2 = Elementwise(
    "atan2",
    np.arctan2,
    FLOATING,
    lambda g, r, y, x: g * x / (x * x + y * y),
    lambda g, r, y, x: -g * y / (x * x + y * y),
)

negative = Elementwise("negative", np.negative, NUMERIC, lambda g, r, x: -g)
magnitude = Elementwise("abs", np.abs, REAL, lambda g, r, x: g * sign(x))
sign: Elementwise = Elementwise("sign", np.sign, NUMERIC, lambda g, r, x: ops.zeros_like(x))
floor: Elementwise = Elementwise("floor", np.floor, FLOATING)
ceil = Elementwise("ceil", np.ceil, FLOATING)
rint = Elementwise("rint", np.rint, FLOATING)
sqrt = Elementwise("sqrt", np.sqrt, INEXACT, lambda g, r, x: ops.multiply_no_nan(0.5 / r, g))
exp = Elementwise("exp", np.exp, INEXACT, lambda g, r, x: g * r)
expm1 = Elementwise("expm1", np.expm1, INEXACT, lambda g, r, x: g * exp(x))
log = Elementwise("log", np.log, INEXACT, lambda g, r, x: g / x)
log1p = Elementwise("log1p", np.log1p, INEXACT, lambda g, r, x: g / (1 + x))
sigmoid = Elementwise("sigmoid", lambda x: 1 / (1 + np.exp(-x)), INEXACT, lambda g, r, x: g * r * (1 - r))
tanh = Elementwise("tanh", np.tanh, INEXACT, lambda g, r, x: g * (1 - r * r))
erf = Elementwise("erf", _each(math.erf), FLOATING, lambda g, r, x: g * _TWO_OVER_ROOT_PI * exp(-x * x))
erfc = Elementwise("erfc", _each(math.erfc), FLOATING, lambda g, r, x: -g * _TWO_OVER_ROOT_PI * exp(-x * x))
lgamma = Elementwise("lgamma", _each(_lgamma), FLOATING, lambda g, r, x: g * ops.digamma(x))
sin = Elementwise("sin", np.sin, INEXACT, lambda g, r, x: g * cos(x))
cos: Elementwise = Elementwise("cos", np.cos, INEXACT, lambda g, r, x: -g * sin(x))
tan = Elementwise("tan", np.tan, INEXACT, lambda g, r, x: g * (1 + r * r))
asin = Elementwise("asin", np.arcsin, INEXACT, lambda g, r, x: g / sqrt(1 - x * x))
acos = Elementwise("acos", np.arccos, INEXACT, lambda g, r, x: -g / sqrt(1 - x * x))
atan = Elementwise("atan", np.arctan, INEXACT, lambda g, r, x: g / (1 + x * x))
sinh = Elementwise("sinh", np.sinh, INEXACT, lambda g, r, x: g * cosh(x))
cosh: Elementwise = Elementwise("cosh", np.cosh, INEXACT, lambda g, r, x: g * sinh(x))
asinh = Elementwise("asinh", np.arcsinh, INEXACT, lambda g, r, x: g / cosh(r))
acosh = Elementwise("acosh", np.arccosh, INEXACT, lambda g, r, x: g / sinh(r))
atanh = Elementwise("atanh", np.arctanh, INEXACT, lambda g, r, x: g / (1 - x * x))

equal = Elementwise("equal", np.equal, ANY, result=dtypes.bool_)
not_equal = Elementwise("not_equal", np.not_equal, ANY, result=dtypes.bool_)
less = Elementwise("less", np.less, REAL, result=dtypes.bool_)
less_equal = Elementwise("less_equal", np.less_equal, REAL, result=dtypes.bool_)
greater = Elementwise("greater", np.greater, REAL, result=dtypes.bool_)
greater_equal = Elementwise("greater_equal", np.greater_equal, REAL, result=dtypes.bool_)

# On booleans, these four are the logical operations.
bitwise_and = Elementwise("and", np.bitwise_and, BITS)
bitwise_or = Elementwise("or", np.bitwise_or, BITS)
bitwise_xor = Elementwise("xor", np.bitwise_xor, BITS)
invert = Elementwise("invert", np.invert, BITS)
left_shift = Elementwise("left_shift", _shifting(np.left_shift), INTEGRAL)
right_shift = Elementwise("right_shift", _shifting(np.right_shift), INTEGRAL)
