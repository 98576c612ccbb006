"""Assertions, which a graph checks each time that it runs, and the search for NaNs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import lazy
from levada.core.conversion import convert, convert_together
from levada.core.device import Device
from levada.core.dispatch import Context
from levada.core.errors import DTypeError, ShapeError
from levada.core.sizes import lift
from levada.core.tensor import Operand, Tensor
from levada.runtime import devices
from levada.runtime.device import Compiling
from levada.tf._conventions import op, refuse
from levada.tf._numerics import CheckingDevice
from levada.tf._printing import summarized

lazy.attach(__name__)


def _use(device: Device) -> None:
    Context.device = device


def set_log_device_placement(enabled: bool) -> None:
    """An eager op says where it runs each time, and a function's ops when it is compiled."""
    Compiling.logs = bool(enabled)
    for device in (Context.device, *devices.made.values()):
        device.dispatch_cache.clear()


def get_log_device_placement() -> bool:
    return Compiling.logs


def enable_check_numerics(stack_height_limit: int = 30, path_length_limit: int = 50) -> None:
    """From now on, raise at the first op that makes a NaN or an infinity. Functions run op by op meanwhile."""
    if not isinstance(Context.device, CheckingDevice):
        _use(CheckingDevice(Context.device))


def disable_check_numerics() -> None:
    if isinstance(Context.device, CheckingDevice):
        _use(Context.device.inner)


@op
def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    ops.require(~ops.is_nan(tensor), f"{message} : Tensor had NaN values")
    ops.require(~ops.is_inf(tensor), f"{message} : Tensor had Inf values")
    return ops.identity(tensor)


@op
def assert_all_finite(x: Any, message: str, name: str | None = None) -> Tensor:
    return check_numerics(x, message)


@op
def Assert(condition: Any, data: Sequence[Any], summarize: int | None = None, name: str | None = None) -> None:
    def message(*arrays: np.ndarray) -> str:
        return " ".join(["Assertion failed:", *(summarized(array, summarize or 3) for array in arrays)])

    ops.require(condition, message, *data)


def _claim(holds: Tensor, claim: str, message: str | None, summarize: int | None, **shown: Tensor) -> None:
    def text(*arrays: np.ndarray) -> str:
        values = (f"{name} = {summarized(x, summarize or 3)}" for name, x in zip(shown, arrays, strict=True))
        return f"{message or ''} Condition {claim} did not hold: {', '.join(values)}.".lstrip()

    ops.require(holds, text, *shown.values())


def _compare(
    test: Callable[[Any, Any], Tensor], symbol: str, x: Any, y: Any, message: str | None, summarize: int | None
) -> None:
    x, y = convert_together(x, y)
    _claim(test(x, y), f"x {symbol} y", message, summarize, x=x, y=y)


@op
def assert_equal(
    x: Any, y: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    _compare(ops.equal, "==", x, y, message, summarize)


@op
def assert_less(
    x: Any, y: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    _compare(ops.less, "<", x, y, message, summarize)


@op
def assert_less_equal(
    x: Any, y: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    _compare(ops.less_equal, "<=", x, y, message, summarize)


@op
def assert_greater(
    x: Any, y: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    _compare(ops.greater, ">", x, y, message, summarize)


@op
def assert_greater_equal(
    x: Any, y: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    _compare(ops.greater_equal, ">=", x, y, message, summarize)


@op
def assert_none_equal(
    x: Any, y: Any, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> None:
    _compare(ops.not_equal, "!=", x, y, message, summarize)


@op
def assert_negative(
    x: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    assert_less(convert(x), 0, message, summarize)


@op
def assert_non_positive(
    x: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    assert_less_equal(convert(x), 0, message, summarize)


@op
def assert_positive(
    x: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    assert_greater(convert(x), 0, message, summarize)


@op
def assert_non_negative(
    x: Any, message: str | None = None, summarize: int | None = None, name: str | None = None
) -> None:
    assert_greater_equal(convert(x), 0, message, summarize)


@op
def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    message: str | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> None:
    x, y = convert_together(x, y)
    default = 10 * x.dtype.real_dtype.epsilon
    allowed = (default if atol is None else atol) + (default if rtol is None else rtol) * abs(y)
    _claim(abs(x - y) <= allowed, "x close to y", message, summarize, x=x, y=y)


def _check_shapes(tensors: Sequence[Any], check: Callable[..., str | None], message: str | None) -> None:
    """`check` takes shapes, and says what is wrong with them. What is known is checked now, and the rest later."""

    def assert_shapes(*shapes: Any) -> None:
        if problem := check(*(tuple(size if size is None else lift(size) for size in shape) for shape in shapes)):
            raise ShapeError(f"{message or ''} {problem}".lstrip())

    tensors = [convert(x) for x in tensors]
    if all(x.type.shape is not None for x in tensors):
        assert_shapes(*(x.dims for x in tensors))
    if not all(x.type.is_static for x in tensors):
        ops.host_call(assert_shapes, [ops.shape(x) for x in tensors], [])


def _check_rank(x: Any, allows: Callable[[int], bool], wanted: str, message: str | None) -> None:
    _check_shapes([x], lambda shape: None if allows(len(shape)) else f"Shape {shape} must have {wanted}.", message)


@op
def assert_rank_in(x: Any, ranks: Iterable[Any], message: str | None = None, name: str | None = None) -> None:
    allowed = [int(rank) for rank in ranks]
    _check_rank(x, allowed.__contains__, f"rank {' or '.join(map(str, allowed))}", message)


@op
def assert_rank_at_least(x: Any, rank: Any, message: str | None = None, name: str | None = None) -> None:
    _check_rank(x, int(rank).__le__, f"a rank of at least {int(rank)}", message)


@op
def assert_rank(x: Any, rank: Any, message: str | None = None, name: str | None = None) -> None:
    assert_rank_in(x, [rank], message)


@op
def assert_scalar(tensor: Any, message: str | None = None, name: str | None = None) -> None:
    assert_rank_in(tensor, [0], message)


@op
def assert_shapes(
    shapes: Any, data: Any = None, summarize: int | None = None, message: str | None = None, name: str | None = None
) -> None:
    """A pattern has sizes, names that each stand for one size, and None for any. An ellipsis may lead it."""
    refuse("debugging.assert_shapes", data=data)
    pairs = [(x, tuple(pattern)) for x, pattern in shapes if pattern is not None]

    def check(*found: tuple[Any, ...]) -> str | None:
        named: dict[Any, int] = {}
        for shape, (_, pattern) in zip(found, pairs, strict=True):
            is_open = bool(pattern) and pattern[0] in (..., "*")
            tail = pattern[is_open:]
            sizes = zip(reversed(shape), reversed(tail), strict=False)
            fits = all(
                size == (int(want) if str(want).isdigit() else named.setdefault(want, size))
                for size, want in sizes
                if size is not None and want not in (None, ".")
            )
            if not fits or len(shape) < len(tail) or (len(shape) > len(tail) and not is_open):
                return f"Shape {shape} does not fit {pattern}, with {named}."
        return None

    _check_shapes([x for x, _ in pairs], check, message)


@op
def assert_type(tensor: Any, tf_type: Any, message: str | None = None, name: str | None = None) -> None:
    if (found := convert(tensor).type).dtype != tf_type:
        raise DTypeError(f"{message or ''} Expected {tf_type!r}, but got {found}.".lstrip())


@op
def assert_integer(x: Any, message: str | None = None, name: str | None = None) -> None:
    if not (found := convert(x).type).dtype.is_integer:
        raise DTypeError(f"{message or ''} Expected integers, but got {found}.".lstrip())


def is_numeric_tensor(tensor: Any) -> bool:
    return isinstance(tensor, Operand) and tensor.dtype.is_numeric


def disable_traceback_filtering() -> None:
    """Tracebacks are always whole."""
