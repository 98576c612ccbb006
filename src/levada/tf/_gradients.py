"""Gradient tapes, and gradients of the user's own."""

import enum
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from levada import ops
from levada.autograph import converted
from levada.core import nest
from levada.core.conversion import convert
from levada.core.dispatch import context, using
from levada.core.errors import ShapeError
from levada.core.tape import Tape
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable
from levada.tf._conventions import op


class UnconnectedGradients(enum.Enum):
    NONE = "none"
    ZERO = "zero"


def _wants_zeros(choice: Any) -> bool:
    return choice != "none" and UnconnectedGradients(choice) is UnconnectedGradients.ZERO


def _operands(values: Any, role: str) -> list[Operand]:
    leaves = nest.flatten(values)
    for leaf in leaves:
        if not isinstance(leaf, Operand):
            raise ValueError(f"{role} must be a tensor or a variable, not {leaf!r}.")
    return [leaf if isinstance(leaf, Variable) else leaf.as_tensor() for leaf in leaves]


class GradientTape:
    """Records ops while it is a context manager. Unless it is `persistent`, it answers once."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = persistent
        self._tape = Tape(watch_accessed_variables)
        self._spent = False
        self._watched: tuple[Variable, ...] = ()

    def __enter__(self) -> "GradientTape":
        if self._tape in context.tapes:
            raise ValueError("This tape is recording already.")
        self._spent = False
        self._tape.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._tape.__exit__()

    def watch(self, tensor: Any) -> None:
        for source in _operands(tensor, "What a tape watches"):
            self._tape.watch(source)

    def watched_variables(self) -> tuple[Variable, ...]:
        return self._watched if self._spent else tuple(self._tape.reads)

    def reset(self) -> None:
        self._tape.clear()

    @contextmanager
    def stop_recording(self) -> Iterator[None]:
        if self._tape not in context.tapes:
            raise RuntimeError("This tape is not recording, so it cannot stop.")
        with using(tapes=tuple(tape for tape in context.tapes if tape is not self._tape)):
            yield

    def _begin_answer(self) -> None:
        if self._spent:
            raise RuntimeError("A tape gives one set of gradients, unless it is made with `persistent=True`.")
        if not self._persistent and context.tapes:
            self._tape.__exit__()

    def _end_answer(self) -> None:
        if not self._persistent:
            self._watched, self._spent = self.watched_variables(), True
            self._tape.clear()

    def _target(self, target: Any) -> Tensor:
        """A variable is its own function, so the tape must see it read."""
        if target is None:
            raise TypeError("The target of a gradient must be a tensor, not None.")
        if type(target) is Tensor:
            return target
        with using(tapes=(self._tape,)):
            return convert(target)

    def gradient(
        self, target: Any, sources: Any, output_gradients: Any = None, unconnected_gradients: Any = "none"
    ) -> Any:
        """The gradients of `target`, in the structure of `sources`. One that it does not depend on gets None."""
        zero = _wants_zeros(unconnected_gradients)
        flat = _operands(sources, "The source of a gradient")
        self._begin_answer()
        targets = list(map(self._target, nest.flatten(target)))
        given = [None] * len(targets) if output_gradients is None else nest.flatten(output_gradients)
        seeds = [
            (y, ops.ones_like(y) if seed is None else convert(seed, y.dtype))
            for y, seed in zip(targets, given, strict=True)
            if y.dtype.is_inexact
        ]
        found = self._tape.gradients(seeds, flat)
        self._end_answer()
        if zero:
            found = [ops.zeros_like(x) if g is None else g for g, x in zip(found, flat, strict=True)]
        return nest.pack_like(sources, found)

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = "none",
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        flat = _operands(sources, "The source of a Jacobian")
        self._begin_answer()
        target = self._target(target)
        found = ops.jacobian(self._tape, target, flat)
        self._end_answer()
        if _wants_zeros(unconnected_gradients):
            shapes = [ops.concat([ops.shape(target), ops.shape(x)], 0) for x in flat]
            found = [ops.zeros(s, x.dtype) if j is None else j for j, s, x in zip(found, shapes, flat, strict=True)]
        return nest.pack_like(sources, found)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: Any = "none",
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor:
        """Each row of `target` must depend on that row of `source` alone, so summing the rows loses nothing."""
        if min(target.rank, source.rank) < 2 or not target.shape[:1].is_compatible_with(source.shape[:1]):
            raise ShapeError(f"batch_jacobian: shapes {target.shape} and {source.shape} must be rows of one batch.")
        with using(tapes=tuple({*context.tapes, self._tape})):
            summed = ops.reduce_sum(target, 0)
        return ops.move_axis(self.jacobian(summed, source, UnconnectedGradients.ZERO), summed.rank, 0)


@op
def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    """The same value, through which no gradient passes."""
    return ops.stop_gradient(input)


def custom_gradient(f: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """`f` returns its result, and a function for the gradients of its arguments and of any `variables` it reads."""
    if f is None:
        return custom_gradient

    @functools.wraps(f)
    def differentiable(*args: Any, **kwargs: Any) -> Any:
        args = nest.map_structure(lambda x: convert(x) if _is_value(x) else x, args)
        sources = [x for x in nest.flatten(args) if isinstance(x, Tensor)]
        with Tape() as reader:
            result, gradient = converted(f)(*args, **kwargs)
        variables = list(reader.reads)
        parameters = inspect.getfullargspec(gradient)
        if variables and "variables" not in parameters.args + parameters.kwonlyargs and not parameters.varkw:
            raise TypeError(f"'{f.__name__}' reads variables, so its gradient function must take `variables`.")

        def rule(*upstreams: Tensor) -> list[Any]:
            return nest.flatten(gradient(*upstreams, variables=variables) if variables else gradient(*upstreams))

        results = [convert(y) for y in nest.flatten(result)]
        return nest.pack_like(result, ops.with_gradient(results, [*sources, *map(convert, variables)], rule))

    return differentiable


def _is_value(x: Any) -> bool:
    return isinstance(x, int | float) or hasattr(x, "__array__")


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f`, with the gradient of the identity."""

    def passing(x: Any, **kwargs: Any) -> Tensor:
        x = convert(x)
        return ops.with_gradient([convert(f(x, **kwargs))], [x], lambda upstream: [upstream])[0]

    return passing


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """`f` itself, which has the same results and gradients. Levada does not trade its time for memory."""
    return f
