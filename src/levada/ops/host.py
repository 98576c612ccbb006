"""Python functions as nodes of a graph."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import shapes
from levada.core.conversion import as_array, convert
from levada.core.dispatch import apply_all, context, eagerly
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.substitution import sizes_in
from levada.core.tensor import Operand, Tensor
from levada.ops.elementwise import common_dtype


@dataclass(frozen=True, eq=False)
class HostCall(Primitive):
    function: Callable[..., Any]
    results: tuple[TensorType, ...]
    pure: bool

    cacheable = False

    @property
    def name(self) -> str:
        function = getattr(self.function, "func", self.function)  # That of a partial application.
        return str(getattr(function, "__name__", "host_call")).strip("_")

    @property
    def effectful(self) -> bool:  # type: ignore[override]
        return not self.pure

    @property
    def is_isolated(self) -> bool:
        """Whether it is sure to use no variable, and to wait for no thread that does."""
        return isinstance(self.function, Assertion | Report) or (
            self.pure and not isinstance(self.function, UserFunction)
        )

    def infer(self, *inputs: TensorType) -> tuple[TensorType, ...]:
        return self.results

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        with eagerly():
            values = self.function(*map(_read_only, arrays))
        if len(self.results) == 1 and not isinstance(values, tuple):
            values = (values,)
        values = tuple(values) if self.results else ()
        if len(values) != len(self.results):
            raise ShapeError(f"{self.name} returned {len(values)} values, but {len(self.results)} were declared.")
        results = tuple(as_array(value, type.dtype) for value, type in zip(values, self.results, strict=True))
        for array, type in zip(results, self.results, strict=True):
            if not shapes.compatible(array.shape, type.shape):
                raise ShapeError(f"{self.name} returned shape {array.shape}, but {type} was declared.")
        return results

    def differentiable(self, which: int) -> bool:
        return False


class Consume(HostCall):
    """A call whose results can be had only once, as an iterator's next element can.

    Its function gives a tuple of arrays of the declared types, which nothing changes later, so they are not copied.
    """

    def reference(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        with eagerly():
            return tuple(self.function(*arrays))


class Foreign(Primitive):
    """An op which a library computes in the middle of a plan, on the plan's own memory.

    Unlike a host step, it does not cut the graph. The CPU's driver pauses for its reference.
    """

    def on_gpu(self, card: Any, types: Sequence[TensorType]) -> Callable[..., None] | None:
        """A function that enqueues it on the GPU's stream, given the addresses of inputs and results of `types`.

        None means that the host must compute it.
        """
        return None


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view


def _pin_captured_sizes(function: Any) -> None:
    """A symbolic size that a Python function holds cannot be given another value."""
    function = function.function if isinstance(function, _Marked) else function
    held = [getattr(function, "args", ()), list(getattr(function, "keywords", {}).values())]
    for cell in getattr(function, "__closure__", None) or ():
        with contextlib.suppress(ValueError):  # The cell is still empty.
            held.append(cell.cell_contents)
    for size in sizes_in(held):
        int(size)


def host_call(
    function: Callable[..., Any], inputs: Sequence[Any], results: Sequence[TensorType], *, pure: bool = False
) -> tuple[Tensor, ...]:
    """Call `function` on read-only arrays each time that the graph runs; outside a graph, at once.

    It returns one value for each of `results`, as a tuple if there are several; their shapes may be unknown.
    A call that is not `pure` always runs, in order with other effects. No gradient flows through it, unless
    `with_gradient` gives it one.
    """
    if context.trace is not None:
        _pin_captured_sizes(function)
    return apply_all(HostCall(function, tuple(results), pure), [convert(x) for x in inputs])


@dataclass(frozen=True, eq=False)
class _Marked:
    """A host step's function, whose subclass says what it may do."""

    function: Callable[..., Any]

    @property
    def __name__(self) -> str:
        return self.function.__name__

    def __call__(self, *arrays: np.ndarray) -> Any:
        return self.function(*arrays)


class Report(_Marked):
    """It only writes its arguments somewhere, so a plan that holds variables can pause for it."""


class UserFunction(_Marked):
    """It may do anything, such as read variables."""


@dataclass(frozen=True, eq=False)
class Assertion:
    message: str | Callable[..., str]

    __name__ = "assertion"

    def __call__(self, holds: np.ndarray, *arrays: np.ndarray) -> None:
        if not holds.all():
            raise InvalidArgumentError(self.message if isinstance(self.message, str) else self.message(*arrays))


def is_assertion(op: Primitive) -> bool:
    return isinstance(op, HostCall) and isinstance(op.function, Assertion)


def require(condition: Any, message: str | Callable[..., str], *shown: Any) -> None:
    """Raise, when the graph runs, unless all of `condition` holds. A `message` function takes `shown` as arrays."""
    condition = convert(condition)
    common_dtype("An assertion", "b", condition.type)
    if condition.array is None or not condition.array.all():
        host_call(Assertion(message), [condition, *shown], [])


@dataclass(frozen=True, eq=False)
class Routine(Primitive):
    """A pure function that NumPy computes on every device, such as a decomposition.

    `types` is its shape rule. `rule` takes the results' gradients (None for one that is unused), the results and
    the inputs, and gives the inputs' gradients.
    """

    label: str
    function: Callable[..., Any]
    types: Callable[..., Any]
    rule: Callable[..., Sequence[Tensor]] | None = None

    @property
    def name(self) -> str:
        return self.label

    def infer(self, *inputs: TensorType) -> Any:
        return self.types(*inputs)

    def reference(self, *arrays: np.ndarray) -> Any:
        try:
            return self.function(*arrays)
        except np.linalg.LinAlgError as error:
            raise InvalidArgumentError(f"{self.name}: {str(error).lower()}, of shape {arrays[0].shape}.") from error

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        if self.rule is None:
            return super().gradients(wanted, upstreams, results, inputs)
        return self.rule(*upstreams, *results, *inputs)
