"""Deferred ops, which cannot be lowered to primitives until more is known of their inputs' shapes or values.

A graph may hold unknown sizes and ranks, but primitives have plain integers for attributes and gradient rules
see static shapes. An op that lacks something leaves a node that remembers the call. Specializing the graph
makes that call again, with real shapes.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec

from levada.core import nest
from levada.core.dispatch import apply_all
from levada.core.primitive import Primitive
from levada.core.shapes import TensorShape, TensorType
from levada.core.substitution import sizes_in
from levada.core.tensor import Operand, Tensor

P = ParamSpec("P")


@dataclass(frozen=True)
class Slot:
    """A placeholder, among a deferred call's arguments, for one of the node's inputs."""

    number: int


@dataclass(frozen=True, eq=False)
class Deferred(Primitive):
    """A call of a pure function, whose arguments are `leaves` with the node's inputs filled in.

    It has no gradient rule: the reverse pass differentiates through `rebuild`.
    """

    function: Callable[..., Any]
    outline: nest.Structure
    leaves: tuple[Any, ...]
    results: tuple[TensorType, ...]
    deciding: tuple[int, ...]
    """The inputs whose values, and not only whose shapes, the function waits for."""

    cacheable = False

    @property
    def name(self) -> str:
        return self.function.__name__.strip("_")

    def infer(self, *inputs: TensorType) -> tuple[TensorType, ...]:
        return self.results

    def arguments(self, inputs: Sequence[Tensor]) -> Any:
        """Rebuild the call's positional and keyword arguments around these inputs."""
        return nest.unflatten(self.outline, [inputs[x.number] if isinstance(x, Slot) else x for x in self.leaves])

    def rebuild(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        args, kwargs = self.arguments(inputs)
        return [result.as_tensor() for result in nest.flatten(self.function(*args, **kwargs))]

    def deciders(self, inputs: Sequence[Tensor], results: Sequence[Tensor]) -> list[Tensor]:
        return [inputs[which] for which in self.deciding]


def defer_all(
    function: Callable[..., Any],
    args: Sequence[Any],
    results: Sequence[TensorType],
    *,
    kwargs: dict[str, Any] | None = None,
    deciders: Any = (),
) -> tuple[Tensor, ...]:
    """Defer `function(*args, **kwargs)`, and return symbolic tensors for its results.

    `results` are their types, as far as known. `deciders` is a nest of those arguments whose values it needs.
    """
    call = (tuple(args), kwargs or {})
    leaves = nest.flatten(call)
    operands = [leaf for leaf in leaves if isinstance(leaf, Operand)]
    slots = map(Slot, range(len(operands)))
    needed = {id(leaf) for leaf in nest.flatten(deciders)}
    primitive = Deferred(
        function,
        nest.structure(call),
        tuple(next(slots) if isinstance(leaf, Operand) else _substitutable(leaf) for leaf in leaves),
        tuple(results),
        tuple(which for which, operand in enumerate(operands) if id(operand) in needed),
    )
    return apply_all(primitive, [operand.as_tensor() for operand in operands])


def _substitutable(leaf: Any) -> Any:
    """Turn a shape with symbolic sizes into a tuple, in which specializing the graph can replace them."""
    return sizes if isinstance(leaf, TensorShape) and sizes_in(sizes := TensorShape(leaf).sizes) else leaf


def defer(function: Callable[..., Any], args: Sequence[Any], result: TensorType, deciders: Any = ()) -> Tensor:
    """`defer_all`, for a function with one result."""
    return defer_all(function, args, [result], deciders=deciders)[0]


def needs_rank(function: Callable[P, Tensor]) -> Callable[P, Tensor]:
    """Defer an op while the rank of an argument is unknown. Its result has its first tensor's element type."""

    @functools.wraps(function)
    def when_ranked(*args: P.args, **kwargs: P.kwargs) -> Tensor:
        for argument in (*args, *kwargs.values()) if kwargs else args:
            for leaf in argument if isinstance(argument, (list, tuple)) else (argument,):
                if isinstance(leaf, Operand) and leaf.type.shape is None:
                    first = next(x for x in nest.flatten((args, kwargs)) if isinstance(x, Operand))
                    return defer_all(when_ranked, args, [first.type.with_shape(None)], kwargs=kwargs)[0]
        return function(*args, **kwargs)

    return when_ranked
