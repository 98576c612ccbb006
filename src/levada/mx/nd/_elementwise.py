"""Ops on each element, with the three spellings that MXNet has for those of two operands."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._arrays import converted
from levada.mx._operators import element_type, like, of_numbers, operator
from levada.mx.base import modes, refuse
from levada.nn import activations, losses
from levada.ops.activations import Relu


def _truncated(x: Tensor) -> Tensor:
    return ops.where(x < 0, ops.ceil(x), ops.floor(x))


def _rounded(x: Tensor) -> Tensor:
    """Halves go away from 0."""
    whole = _truncated(x)
    return ops.where(abs(x - whole) >= 0.5, ops.where(x < 0, whole - 1, whole + 1), whole)


def _nearest(x: Tensor) -> Tensor:
    """Halves go down."""
    below = ops.floor(x)
    return ops.where(x - below > 0.5, below + 1, below)


def _rounding(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: function(x) if x.dtype.is_floating else ops.stop_gradient(x)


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


_REAL: dict[str, Callable[[Tensor], Tensor]] = {
    **{name: getattr(ops, name) for name in "sin cos tan sinh cosh tanh exp expm1 log log1p log2 log10".split()},
    **{f"arc{name}": getattr(ops, f"a{name}") for name in "sin cos tan cosh tanh".split()},
    "arcsinh": lambda x: _recorded_arcsinh(x) if modes.recording else ops.asinh(x),
    "cbrt": _cube_root,
    "degrees": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
    "reciprocal": lambda x: 1 / x,
    "sqrt": ops.sqrt,
}
UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    **{name: in_floats(function) for name, function in _REAL.items()},
    "abs": ops.absolute,
    "ceil": _rounding(ops.ceil),
    "fix": _rounding(_truncated),
    "floor": _rounding(ops.floor),
    "negative": ops.negative,
    "rint": _rounding(_nearest),
    "sign": lambda x: ops.where(ops.is_nan(x), 0, ops.sign(x)),
    "square": ops.square,
    "trunc": _rounding(_truncated),
}
"""Those that NumPy has too."""

_OWN: dict[str, Callable[[Tensor], Tensor]] = {
    **{name: in_floats(getattr(ops, name)) for name in "sigmoid rsqrt erf erfinv".split()},
    **{name: in_floats(getattr(activations, name)) for name in "log_sigmoid mish softsign".split()},
    "gammaln": in_floats(ops.lgamma),
    "logical_not": lambda x: ops.cast(ops.equal(x, 0), x.dtype),
    "ones_like": ops.ones_like,
    "rcbrt": in_floats(lambda x: 1 / _cube_root(x)),
    "relu": lambda x: _RecordedRelu()(x) if modes.recording else ops.relu(x),
    "round": _rounding(_rounded),
    "zeros_like": ops.zeros_like,
}


def _unary(name: str, function: Callable[[Tensor], Tensor], *aliases: str) -> None:
    @operator(name, *aliases)
    def op(data: Tensor, dtype: Any = None) -> Tensor:
        refuse(name, dtype=dtype is not None and element_type(dtype) is not data.dtype)
        return function(data)


for _name, _function in (UNARY | _OWN).items():
    _unary(_name, _function)
_unary("_copy", ops.identity, "identity")
_unary("BlockGrad", ops.stop_gradient, "stop_gradient")


def _divide(x: Any, y: Any) -> Tensor:
    """The quotient of integers is cut towards 0."""
    if not (isinstance(x, Tensor) and x.dtype.is_integer):
        return ops.divide(x, y)
    below = ops.floor_divide(x, y)
    return ops.where((below < 0) & ops.not_equal(below * y, x), below + 1, below)


@in_floats
def modulo(x: Any, y: Any) -> Tensor:
    """The remainder by 0 is 0."""
    if not isinstance(y, Tensor):
        return ops.mod(x, y) if y else ops.zeros_like(x)
    is_zero = ops.equal(y, 0)
    return ops.where(is_zero, 0, ops.mod(x, ops.where(is_zero, 1, y)))


def _array_first(extreme: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    """The first operand gets the gradient of a tie, unless it is a number."""
    return lambda x, y: extreme(x, y) if isinstance(x, Tensor) else extreme(y, x)


maximum, minimum = _array_first(ops.maximum), _array_first(ops.minimum)
power, hypot = in_floats(ops.power), in_floats(ops.hypot)


def _logical(combine: Any) -> Callable[[Any, Any], Tensor]:
    return lambda x, y: combine(ops.not_equal(x, 0), ops.not_equal(y, 0))


# Each has its name after `broadcast_`, that before `_scalar`, and its plain ones.
BINARY: dict[tuple[str, ...], Callable[[Any, Any], Tensor]] = {
    ("add", "plus", "add", "broadcast_plus", "elemwise_add", "_plus", "_Plus"): ops.add,
    ("sub", "minus", "subtract", "broadcast_minus", "elemwise_sub", "_minus", "_Minus"): ops.subtract,
    ("mul", "mul", "multiply", "elemwise_mul", "_mul", "_Mul"): ops.multiply,
    ("div", "div", "divide", "true_divide", "elemwise_div", "_div", "_Div"): _divide,
    ("mod", "mod", "modulo", "_mod"): modulo,
    ("power", "power", "power", "pow", "_power"): power,
    ("maximum", "maximum", "maximum", "_maximum"): maximum,
    ("minimum", "minimum", "minimum", "_minimum"): minimum,
    ("hypot", "hypot", "hypot"): hypot,
    **{(name,) * 3 + (f"_{name}",): getattr(ops, name) for name in "equal not_equal greater greater_equal".split()},
    ("lesser", "lesser", "lesser", "_lesser"): ops.less,
    ("lesser_equal", "lesser_equal", "lesser_equal", "_lesser_equal"): ops.less_equal,
    **{(f"logical_{name}",) * 3: _logical(getattr(ops, f"bitwise_{name}")) for name in ("and", "or", "xor")},
}


def _binary(function: Callable[[Any, Any], Tensor], broadcast: str, scalar: str, *plain: str) -> None:
    @operator(f"broadcast_{broadcast}", *plain)
    def op(lhs: Tensor, rhs: Tensor) -> Any:
        model = lhs if isinstance(lhs, Tensor) else rhs
        if not isinstance(model, Tensor):
            return of_numbers(ops.divide if function is _divide else op, lhs, rhs)
        return ops.cast(function(like(lhs, model), like(rhs, model)), model.dtype)

    @operator(f"_{scalar}_scalar")
    def before_scalar(data: Tensor, scalar: Any, is_int: bool = False) -> Tensor:
        return op(data, scalar)

    @operator(f"_r{scalar}_scalar")
    def after_scalar(data: Tensor, scalar: Any, is_int: bool = False) -> Tensor:
        return op(scalar, data)


for _names, _combine in BINARY.items():
    _binary(_combine, *_names)


@operator("add_n", "ElementWiseSum")
def add_n(*args: Tensor, num_args: int | None = None) -> Tensor:
    return ops.add_n(args)


@operator()
def clip(data: Tensor, a_min: float, a_max: float) -> Tensor:
    if data.dtype.is_integer:
        a_min, a_max = max(a_min, data.dtype.min), min(a_max, data.dtype.max)
    return ops.clip(data, like(a_min, data), like(a_max, data))


@operator("Cast", "cast")
def cast(data: Tensor, dtype: Any) -> Tensor:
    return converted(data, element_type(dtype))


@operator()
def amp_cast(data: Tensor, dtype: Any) -> Tensor:
    """It casts only floats."""
    return cast(data, dtype) if data.dtype.is_floating else data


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
