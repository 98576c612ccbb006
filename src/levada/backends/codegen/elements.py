"""Generate the elementwise (pointwise) primitives, on scalars or vectors."""

import operator
from collections.abc import Callable, Sequence

from levada.backends.codegen import transcendental
from levada.backends.codegen.ir import Value
from levada.core import dtypes
from levada.core.dtypes import DType


def _extreme(wins: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    def extreme(x: Value, y: Value) -> Value:
        """NaN in either operand gives NaN."""
        chosen = wins(y, x).select(y, x)
        return y.differs(y).select(y, chosen) if y.dtype.is_floating else chosen

    return extreme


def _remainder(x: Value, y: Value) -> tuple[Value, Value]:
    """Return the remainder with the dividend's sign, and whether the one with the divisor's sign differs."""
    rest = library("fmod", [x, y]) if x.dtype.is_floating else x.binary(_safe(y), "", "srem", "urem")
    return rest, rest.differs(0) & ((rest < 0) ^ (y < 0))


def _safe(y: Value) -> Value:
    """Replace a divisor that could trap by 1: 0, which unused lanes may hold, and -1, for the least integer."""
    return (y.equals(0) if y.dtype.is_unsigned else y.equals(0) | y.equals(-1)).select(1, y)


def _mod(x: Value, y: Value) -> Value:
    rest, wraps = _remainder(x, y)
    return wraps.select(rest + y, rest)


def _floor_divide(x: Value, y: Value) -> Value:
    quotient = x / _safe(y)
    if x.dtype.is_unsigned:
        return quotient
    return y.equals(-1).select(-x, _remainder(x, y)[1].select(quotient - 1, quotient))


def _shift_count(count: Value) -> Value:
    most = 8 * count.dtype.size - 1
    return (count < 0).select(0, (count > most).select(most, count))


def _absolute(x: Value) -> Value:
    return x.intrinsic("fabs") if x.dtype.is_floating else (x < 0).select(-x, x)


def cast(x: Value, dtype: DType) -> Value:
    if x.dtype is dtype:
        return x
    if dtype.is_bool:
        return x.differs(0)
    signed = x.dtype.kind == "i"
    if x.dtype.is_floating and dtype.is_floating:
        return x.convert("fpext" if dtype.size > x.dtype.size else "fptrunc", dtype)
    if dtype.is_floating:
        return x.convert("sitofp" if signed else "uitofp", dtype)
    if x.dtype.is_floating:
        low, high = (x.code.constant(end, dtype) for end in (dtype.min, dtype.max))
        inside = x.convert("fptoui" if dtype.is_unsigned else "fptosi", dtype)
        return x.differs(x).select(0, (x >= dtype.max + 1).select(high, (x <= dtype.min).select(low, inside)))
    return x.convert("trunc" if dtype.size < x.dtype.size else "sext" if signed else "zext", dtype)


def _truncate(x: Value, dtype: DType) -> Value:
    """Convert a float to a signed integer. A value that does not fit becomes the least integer."""
    return (_absolute(x) < -dtype.min).select(x.convert("fptosi", dtype), x.code.constant(dtype.min, dtype))


LIBRARY = {name: name for name in "atan2 sin cos tan asin acos atan sinh cosh asinh acosh atanh erfc".split()}
"""The libm name of each op that the C library computes, unless it has an inline polynomial."""
LIBRARY |= {name: name for name in ["lgamma", "fmod", "exp", "expm1", "log", "log1p", "tanh", "erf"]} | {
    "power": "pow"
}
"""The ops that the C library computes, unless there is a polynomial for them, and its names for them."""


def library(op: str, operands: Sequence[Value]) -> Value:
    code = operands[0].code
    operands = code.alike(*operands)
    dtype, lanes = operands[0].dtype, operands[0].lanes
    name = code.library + LIBRARY[op] + ("f" if dtype is dtypes.float32 else "")
    if lanes == 1:
        return code.call(name, operands, dtype)
    with code.loop(0, lanes, carried=[operands[0]]) as loop:
        scalars = [code.emit(f"extractelement {x}, {loop.index}", dtype) for x in operands]
        result = code.call(name, scalars, dtype)
        loop.carried = [code.emit(f"insertelement {loop.carried[0]}, {result}, {loop.index}", dtype, lanes)]
    return loop.carried[0]


_OPS: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": _floor_divide,
    "mod": _mod,
    "maximum": _extreme(operator.gt),
    "minimum": _extreme(operator.lt),
    "negative": operator.neg,
    "abs": _absolute,
    "sign": lambda x: (x > 0).select(1, (x < 0).select(-1, x)),
    "floor": lambda x: x.intrinsic("floor"),
    "ceil": lambda x: x.intrinsic("ceil"),
    "rint": lambda x: x.intrinsic("rint"),
    "sqrt": lambda x: x.intrinsic("sqrt"),
    "sigmoid": lambda x: 1 / (apply("exp", x.dtype, [-x]) + 1),
    "equal": Value.equals,
    "not_equal": Value.differs,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "invert": operator.invert,
    "left_shift": lambda x, count: x << _shift_count(count),
    "right_shift": lambda x, count: x >> _shift_count(count),
    "select": Value.select,
}

_COMBINERS = {"sum": "add", "prod": "multiply", "max": "maximum", "min": "minimum"}


def apply(op: str, dtype: DType, operands: Sequence[Value]) -> Value:
    """Emit one op. It is never contracted to an FMA, so an element has the same bits in every kernel."""
    if op == "cast":
        return cast(operands[0], dtype)
    if op == "truncate":
        return _truncate(operands[0], dtype)
    if op == "bitcast":
        return operands[0].convert("bitcast", dtype)
    if op in _OPS:
        return _OPS[op](*operands)
    if dtype is dtypes.float32 and op in transcendental.FUNCTIONS:
        return transcendental.FUNCTIONS[op](*operands)
    return library(op, operands)


def combine(kind: str, total: Value, term: Value) -> Value:
    if total.dtype.is_bool:
        return total | term if kind in ("sum", "max") else total & term
    return _OPS[_COMBINERS[kind]](total, term)


def combine_lanes(kind: str, x: Value) -> Value:
    while x.lanes > 2:
        half = x.lanes // 2
        x = combine(kind, x.shuffle(x, range(half)), x.shuffle(x, range(half, x.lanes)))
    if x.lanes == 1:
        return x
    return combine(kind, *(x.code.emit(f"extractelement {x}, i32 {lane}", x.dtype) for lane in (0, 1)))
