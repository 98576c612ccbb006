"""Datasets that a traced function makes. When it runs, the calls that made them are repeated without its Python."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from levada.core import nest
from levada.core.dispatch import context
from levada.core.tensor import Operand, Tensor
from levada.data.mapping import Recorded
from levada.data.pipeline import Pipeline, Values
from levada.data.sketching import sketching
from levada.data.specs import Compound, normalized, spec_of
from levada.data.streams import Argument

P = ParamSpec("P")
D = TypeVar("D", bound=Pipeline)


def when_run(method: Callable[P, D], traces_functions: bool = False) -> Callable[P, D]:
    """Call a method again each time that a graph runs, if an argument is, or is made from, its tensor.

    In a mapped function every call is repeated, since each element is to have a dataset of its own.
    """

    @functools.wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> D:
        if context.trace is None or sketching.is_inside_a_call:
            return method(*args, **kwargs)
        if traces_functions:
            args, kwargs = nest.map_structure(lambda x: Recorded(x) if callable(x) else x, (args, kwargs))
        with sketching.inside_a_call():
            made = method(*args, **kwargs)
        needed: list[Argument] = []
        outline, leaves = nest.structure((args, kwargs)), [_late(needed, x) for x in nest.flatten((args, kwargs))]

        def rebuilt(values: Values) -> D:
            args, kwargs = nest.unflatten(outline, [leaf(values) for leaf in leaves])
            return method(*args, **kwargs)

        return made.standing_for(rebuilt, needed) if needed or sketching.is_active else made

    return call


def mapping_when_run(method: Callable[P, D]) -> Callable[P, D]:
    """As `when_run`, for a method that traces the functions which it is given. It does so only once."""
    return when_run(method, traces_functions=True)


class MadeWhenRun(type):
    """The metaclass of datasets whose constructor is `when_run`."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return when_run(super().__call__)(*args, **kwargs)


def _late(needed: list[Argument], leaf: Any) -> Callable[[Values], Any]:
    """A function that gives an argument once a graph's tensors have values. Those tensors are added to `needed`."""
    if isinstance(leaf, Pipeline):
        sketching.is_repeatable &= leaf.can_be_rebuilt
        needed.extend(x for x in leaf.streams if isinstance(x, Argument))
        return leaf.bound
    if isinstance(leaf, Recorded):
        needed.extend(map(Argument, leaf.captured))
        return leaf.bound
    if not isinstance(leaf, Operand | Compound):
        return lambda values: leaf
    spec = spec_of(leaf := normalized(leaf))
    parts = spec.parts(leaf)
    needed.extend(Argument(x) for x in parts if x.array is None)
    return lambda values: spec.assemble(Tensor.of(values[x]) if x.array is None else x for x in parts)
