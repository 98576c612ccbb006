"""Retracing policy: which trace of a function serves arguments that differ only in their sizes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from levada.core import shapes
from levada.core.fingerprints import fingerprint
from levada.core.graph import Graph
from levada.core.shapes import TensorType
from levada.core.substitution import SizeMap, substitution
from levada.ops.seeds import OpState
from levada.runtime.draws import with_reserved_draws
from levada.runtime.families import FAMILIES, WASTED, Pattern, Vector, extended, is_worth_freeing, pinning, sizes_of

if TYPE_CHECKING:
    from levada.runtime.function import Traced

Tracer = Callable[[Sequence[TensorType]], "Traced"]


class Retracing:
    """A function's traces for one kind of arguments. Once a size has varied, it is traced with a symbol.

    That graph serves later calls that pass its guards, unless the function has read a free size as an int, or must
    run its Python for `each_shape`. Then it is retraced, and an identical graph is replaced by the earlier one,
    with its plans. After `most_traces`, shapes are relaxed as in TensorFlow: sizes that varied are None.
    """

    def __init__(self, each_shape: bool, most_traces: int | None) -> None:
        self._each_shape, self._most_traces = each_shape, most_traces
        self._history: list[Vector] = []
        self._served: list[tuple[Pattern, Traced]] = []
        self._alike: dict[str, dict[Hashable, Graph]] = {}
        self._relaxed: tuple[list[TensorType], Traced] | None = None
        self._traces = self._spent = 0

    def known(self, types: Sequence[TensorType]) -> Traced | None:
        """Return a cached trace that serves these types, if there is one."""
        vector = sizes_of(types)
        for pattern, traced in self._served:
            if (values := pattern.values(vector)) is not None:
                return _at(traced, pattern, values)
        if self._relaxed and all(
            shapes.compatible(a.shape, b.shape) for a, b in zip(self._relaxed[0], types, strict=True)
        ):
            return self._relaxed[1]
        return None

    def traced(self, types: Sequence[TensorType], tracer: Tracer, fixed: Callable[[], Traced]) -> Traced:
        """Trace a graph that serves more than these types, or else the `fixed` one.

        A call that fails with fixed sizes too is the caller's mistake, and has no effect on later calls.
        """
        history = extended(self._history, sizes_of(types))
        first_axes = itertools.accumulate([0, *(x.rank for x in types)])
        traced, has_failed = None, False
        try:
            if self._most_traces is not None and self._traces >= self._most_traces:
                traced = self._with_unknown_sizes(types, history, tracer)
            elif self._spent < FAMILIES and is_worth_freeing(history, first_axes):
                traced = self._with_symbols(types, history, tracer)
        except Exception:  # Any code may need a true int. With fixed sizes it gets one, or fails in its own words.
            has_failed = True
        traced = traced or fixed()
        if has_failed:
            self._spent, self._most_traces = self._spent + 2 * WASTED, None
        self._history, self._traces = history, self._traces + 1
        return traced

    def _with_unknown_sizes(self, types: Sequence[TensorType], history: list[Vector], tracer: Tracer) -> Traced:
        sizes = (column[0] if len(set(column)) == 1 else None for column in zip(*history, strict=True))
        relaxed = [x.with_shape(itertools.islice(sizes, x.rank)) for x in types]
        self._relaxed = relaxed, tracer(relaxed)
        return self._relaxed[1]

    def _with_symbols(self, types: Sequence[TensorType], history: list[Vector], tracer: Tracer) -> Traced | None:
        if not (pattern := Pattern(history)).anchors:
            return None
        try:
            traced = tracer(pattern.types_like(types))
        finally:
            pattern.close()
        if not (self._each_shape or pattern.family.is_observed):
            self._served.append((pattern, traced))
            self._traces -= 1
            self._spent += WASTED if pinning(pattern.family) else 1
        else:
            traced = self._shared(traced, repr(pattern.sizes))
        return _at(traced, pattern, pattern.example)

    def _shared(self, traced: Traced, pattern: str) -> Traced:
        """Use the graph of an earlier trace if that came out alike. Each trace keeps its own seeded streams."""
        # A specialized size has the same formula in every trace but another value, so it counts by its value.
        graph, reservations = with_reserved_draws(substitution({})(traced.graph), lambda x: isinstance(x, OpState))
        earlier = self._alike.setdefault(pattern, {})
        cost = 2 * WASTED if earlier else 1  # The first graph of a pattern has nothing to be like.
        shared = earlier.setdefault(SizeMap(repr)(fingerprint(graph, located=True)), graph)
        self._spent = self._spent + cost if shared is graph else 0
        return traced._replace(graph=shared, reservations=reservations)


def _at(traced: Traced, pattern: Pattern, values: Sequence[int]) -> Traced:
    """Put numbers for the symbolic sizes in those of the trace's results that are not tensors."""
    numbers = substitution(dict(zip(pattern.family.symbols, values, strict=True)))
    return traced._replace(template=numbers(traced.template))
