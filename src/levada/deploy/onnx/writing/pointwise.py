"""Ops on each element alone."""

import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.graph import Node
from levada.core.primitive import Alias, Primitive
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, View, lowers
from levada.deploy.onnx.writing.steps import Value
from levada.nn.activations import Gelu, HardSigmoid
from levada.ops import elementwise as each
from levada.ops.activations import Relu, Softplus
from levada.ops.checks import Check
from levada.ops.differentiation import WithGradient
from levada.ops.elementwise import Bitcast, Cast, Elementwise, NarrowCast, Select
from levada.ops.host import HostCall, is_assertion

_SAME_NAME = (
    "add abs sign floor ceil sqrt exp log sigmoid tanh erf sin cos tan asin acos atan sinh cosh asinh acosh"
)
_NAMES = {name: name.title() for name in f"{_SAME_NAME} atanh equal less greater".split()} | {
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
    "maximum": "Max",
    "minimum": "Min",
    "negative": "Neg",
    "rint": "Round",
    "less_equal": "LessOrEqual",
    "greater_equal": "GreaterOrEqual",
}
_LOGICAL = {"and": "And", "or": "Or", "xor": "Xor", "invert": "Not"}


def number(x: Tensor) -> float | None:
    """The value of a constant scalar."""
    return float(x.array) if x.array is not None and not x.rank and x.dtype.kind in "iuf" else None


def _applied(b: Builder, name: str, *operands: Tensor, **attributes: Any) -> View:
    order = b.common_order(operands)
    return View(b.add(name, *(b.get(x, order) for x in operands), dtype=b.result.dtype, **attributes), order)


def _clipped(b: Builder, x: Tensor, low: float, high: float) -> View:
    value, order = b.view(x)
    return View(b.add("Clip", value, Value.of(low, x.dtype), Value.of(high, x.dtype)), order)


def _log1p(x: Tensor) -> Tensor:
    whole = 1 + x  # Dividing by what rounding made of x keeps the digits of a small one.
    return ops.where(ops.equal(whole, 1) | ops.equal(x, math.inf), x, ops.log(whole) * (x / (whole - 1)))


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    angle = ops.where(ops.equal(y, 0), y, ops.atan(y / x))
    return ops.where(
        (x < 0) | (1 / x < 0), ops.where((y < 0) | (1 / y < 0), angle - math.pi, angle + math.pi), angle
    )


_FORMULAS: dict[Primitive, Callable[..., Tensor]] = {
    each.not_equal: lambda x, y: ~ops.equal(x, y),
    each.expm1: lambda x: ops.tanh(x / 2) * (ops.exp(x) + 1),
    each.log1p: _log1p,
    each.erfc: lambda x: 1 - ops.erf(x),
    each.atan2: _atan2,
}


@lowers(Elementwise)
def _elementwise(b: Builder, op: Elementwise, *operands: Tensor) -> Any:
    dtype = operands[0].dtype
    match b.node:
        case Node(each.maximum, [Tensor(node=Node(each.minimum, [x, high])), low]) if dtype.is_floating:
            if (top := number(high)) is not None and (bottom := number(low)) is not None and bottom <= top:
                return _clipped(b, x, bottom, top)
        case Node(each.add) if dtype is dtypes.string:
            return _applied(b, "StringConcat", *operands)
        case Node(each.negative, [x]) if dtype.is_unsigned:
            return b.inline(lambda x: 0 - x, x)
    if op.name in _NAMES:
        return _applied(b, _NAMES[op.name], *operands)
    if op.name in _LOGICAL:
        return _applied(b, "Bitwise" * dtype.is_integer + _LOGICAL[op.name], *operands)
    return b.inline(_FORMULAS[op], *operands) if op in _FORMULAS else None


@lowers(Elementwise)
def _division(b: Builder, op: Elementwise, *operands: Tensor) -> View | None:
    """ONNX rounds the quotient of integers towards zero, and gives the remainder of floats the dividend's sign."""
    if op not in (each.remainder, each.floor_quotient):
        return None
    order = b.common_order(operands)
    x, y = (b.get(operand, order) for operand in operands)
    if x.dtype.is_integer:
        left = b.add("Mod", x, y)
        if op is each.remainder:
            return View(left, order)
        whole = b.add("Div", x, y)
        is_floor = b.add("Equal", left, b.add("Sub", x, b.add("Mul", whole, y)), dtype=dtypes.bool_)
        return View(b.add("Sub", whole, b.cast(b.add("Not", is_floor), x.dtype)), order)
    left = b.add("Mod", x, y, fmod=1)
    signs = b.add("Mul", b.add("Sign", left), b.add("Sign", y))
    differ = b.add("Less", signs, Value.of(0, x.dtype), dtype=dtypes.bool_)
    return View(b.add("Where", differ, b.add("Add", left, y), left, dtype=x.dtype), order)


@lowers(Elementwise)
def _shift(b: Builder, op: Elementwise, *operands: Tensor) -> View | None:
    """ONNX shifts only unsigned integers."""
    if op not in (each.left_shift, each.right_shift):
        return None
    order, dtype = b.common_order(operands), b.result.dtype
    x, count = (b.as_number(b.get(operand, order)) for operand in operands)
    wide, unsigned = x.dtype, dtypes.uint64 if dtype.size == 8 else dtypes.uint32
    count = b.cast(b.add("Clip", count, Value.of(0, wide), Value.of(8 * dtype.size - 1, wide)), unsigned)

    def shifted(bits: Value, direction: str) -> Value:
        return b.cast(b.add("BitShift", b.cast(bits, unsigned), count, direction=direction), wide)

    if op is each.left_shift or dtype.is_unsigned:
        return View(b.cast(shifted(x, "LEFT" if op is each.left_shift else "RIGHT"), dtype), order)
    signs = b.add("Neg", b.cast(b.add("Less", x, Value.of(0, wide), dtype=dtypes.bool_), wide))
    return View(b.cast(b.add("BitwiseXor", shifted(b.add("BitwiseXor", x, signs), "RIGHT"), signs), dtype), order)


@lowers(Select, first=True)
def _rectifier(b: Builder, op: Select, condition: Tensor, chosen: Tensor, other: Tensor) -> View | None:
    """The activations that are a choice here, and one op there."""
    if not chosen.dtype.is_floating:
        return None
    match condition.node, other.node:
        case Node(each.greater_equal, [x, limit]), Node(Relu(), [source]) if source is x:
            if (top := number(limit)) is not None and top == number(chosen) and top > 0:
                return _clipped(b, x, 0, top)
        case Node(each.greater, [x, zero]), Node(each.expm1, [source]) if x is chosen and number(zero) == 0:
            match source.node:
                case Node(each.minimum, [source, zero]) if source is x and number(zero) == 0:
                    return _applied(b, "Elu", x)
        case Node(each.greater, [x, zero]), Node(each.multiply, [source, slope]) if x is chosen:
            match source.node:
                case Node(each.subtract, [unshifted, shift]) if number(shift) == 0:
                    source = unshifted
            if source is x and number(zero) == 0 and slope.array is not None and same(x.dims, other.dims):
                alpha = number(slope)
                return _applied(b, "PRelu", x, slope) if alpha is None else _applied(b, "LeakyRelu", x, alpha=alpha)
    return None


@lowers(Select)
def _select(b: Builder, op: Select, *operands: Tensor) -> View:
    order = b.common_order(operands)
    condition, chosen, other = (b.get(x, order) for x in operands)
    chosen, other = b.as_number(chosen), b.as_number(other)
    return View(b.cast(b.add("Where", condition, chosen, other, dtype=chosen.dtype), b.result.dtype), order)


@lowers(Relu, Softplus, Gelu)
def _activation(b: Builder, op: Primitive, x: Tensor) -> View | None:
    return _applied(b, type(op).__name__, x) if x.dtype.is_floating else None


@lowers(HardSigmoid)
def _hard_sigmoid(b: Builder, op: HardSigmoid, x: Tensor) -> View | None:
    return _applied(b, "HardSigmoid", x, alpha=op.slope, beta=op.offset) if x.dtype is dtypes.float32 else None


@lowers(Cast)
def _cast(b: Builder, op: Cast, x: Tensor) -> View:
    value, order = b.view(x)
    if x.dtype.is_floating and op.dtype.is_integer and op.dtype.size < 4:
        limits = (Value.of(limit, dtypes.float32) for limit in (op.dtype.min, op.dtype.max))
        value = b.add("Clip", b.cast(value, dtypes.float32), *limits)
    return View(b.cast(value, op.dtype), order)


@lowers(NarrowCast)
def _narrow_cast(b: Builder, op: NarrowCast, whole: Tensor) -> Any:
    """A file serves every size, so it does what all but the smallest tensors do."""
    return b.inline(lambda whole: ops.saturate_cast(whole, op.dtype), whole)


@lowers(Bitcast)
def _bitcast(b: Builder, op: Bitcast, x: Tensor) -> View | None:
    value, order = b.view(x)
    return View(b.cast(value, op.dtype), order) if x.dtype.is_integer and op.dtype.is_integer else None


@lowers(Alias, WithGradient, Check)
def _unchanged(b: Builder, op: Primitive, *inputs: Tensor) -> list[View]:
    return [b.view(x) for x in inputs[: len(b.node.outputs)]]


@lowers(HostCall)
def _assertion(b: Builder, op: HostCall, *inputs: Tensor) -> list[View] | None:
    return [] if is_assertion(op) else None
