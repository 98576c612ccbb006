"""Automatic dynamic shapes: make the sizes that have varied symbolic, and match later calls against the guards."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from levada.core import dtypes
from levada.core.errors import ShapeError
from levada.core.formulas import Formulas
from levada.core.graph import Graph
from levada.core.primitive import SizeValues
from levada.core.rewriting import specialize
from levada.core.shapes import TensorType
from levada.core.sizes import LEAST, MOST, RELATIONS, Extent, Family
from levada.core.substitution import substitution, symbols_of
from levada.core.tensor import Tensor

FAMILIES = 32
"""The recompilation limit: the most families of one graph. One that serves a single call counts WASTED times."""

WASTED = 4

HISTORY = 16
"""How many of the first shapes, and of the last, decide which sizes are free."""

KINDS = 256
"""For how many sets of ranks and of values that cannot be free a graph keeps a history."""

FREE_VALUES = 8
"""The most elements that a shape-deciding integer tensor may have, if its values are to become symbols."""

T = TypeVar("T")
Vector = tuple[int, ...]
"""All the sizes of a call's inputs, concatenated."""


def sizes_of(types: Sequence[TensorType]) -> Vector:
    return tuple([size for x in types for size in x.dims])


class Pattern:
    """A call's sizes, with a symbol for each that has varied. Sizes that have varied together share a symbol."""

    def __init__(self, history: Sequence[Vector], always_free: Iterable[int] = ()) -> None:
        """`history` has the sizes of the calls so far. Its last entry gives the symbols' examples."""
        self.family, latest = Family(), history[-1]
        columns, forced = list(zip(*history, strict=True)), set(always_free)
        free = [n for n, column in enumerate(columns) if n in forced or len(set(column)) > 1]
        formulas: dict[int, tuple[int, int, int]] = {}  # Where a size's symbol is, its factor and its offset.
        anchors: list[int] = []
        for position in sorted((n for n in free if LEAST <= latest[n] <= MOST), key=latest.__getitem__):
            related = ((n, *found) for n in anchors if (found := _relation(columns[position], columns[n])))
            own = position, 1, 0
            formulas[position] = own if position in forced else next(related, own)
            anchors += [position] if formulas[position] is own else []
        self.anchors = sorted(anchors)
        """For each symbol, the position in a vector from which its value is read. They are in ascending order."""
        self.example = [latest[position] for position in self.anchors]
        symbols = dict(zip(self.anchors, map(self.family.symbol, self.example), strict=True))
        self.sizes: list[Extent] = list(latest)
        for position, (anchor, factor, offset) in formulas.items():
            self.sizes[position] = symbols[anchor] * factor + offset
        self._formulas: Formulas | None = None

    def types_like(self, types: Sequence[TensorType]) -> list[TensorType]:
        """Give `types` this pattern's sizes. Its vectors must hold exactly the sizes of such types."""
        sizes = iter(self.sizes)
        return [x.with_shape(itertools.islice(sizes, x.rank)) for x in types]

    def close(self) -> None:
        """Freeze the guards, once all that depends on the sizes has been decided."""
        self.family.is_open = False
        self._formulas = Formulas.of([*self.sizes, *(size for size, _ in self.family.guards)])
        self._relations = [RELATIONS[relation] for _, relation in self.family.guards]

    def values(self, vector: Vector) -> list[int] | None:
        """Check the guards for a call's sizes. Return the values of the symbols, or None if a guard fails."""
        assert self._formulas is not None
        values = [vector[position] for position in self.anchors]
        if self.family.is_observed or not all(LEAST <= value <= MOST for value in values):
            return None
        try:
            results = self._formulas(values)
        except ZeroDivisionError:  # Some guard fails too.
            return None
        is_passed = all(holds(x, 0) for holds, x in zip(self._relations, results[len(vector) :], strict=True))
        return values if is_passed and tuple(results[: len(vector)]) == vector else None


def _relation(column: Vector, other: Vector) -> tuple[int, int] | None:
    """Return a size's factor and offset if it has always been at a fixed offset or multiple of the other."""
    pairs, factor = list(zip(column, other, strict=True)), column[-1] // other[-1]
    if len({a - b for a, b in pairs}) == 1:
        return 1, column[-1] - other[-1]
    return (factor, 0) if all(a == b * factor for a, b in pairs) else None


def extended(history: Sequence[Vector], vector: Vector) -> list[Vector]:
    """Return a new history that ends with the vector. Of a long one, it keeps the first and last entries."""
    earlier = [other for other in history if other != vector]
    return [*earlier[:HISTORY], *earlier[HISTORY:][-HISTORY:], vector]


def is_worth_freeing(history: Sequence[Vector], first_axes: Iterable[int]) -> bool:
    """Whether to go symbolic. A second batch size alone is no reason, since an epoch's last batch often has one."""
    if len(history) != 2:
        return len(history) > 2
    return not {n for n, (a, b) in enumerate(zip(*history, strict=True)) if a != b}.issubset(first_axes)


class Families(Generic[T]):
    """A guarded cache of what was built from a graph, by its inputs' shapes and its `deciding` inputs' values."""

    def __init__(self, graph: Graph, deciding: Sequence[int] = ()) -> None:
        self._graph, self._deciding = graph, deciding
        self._symbols = symbols_of([x.type for x in graph.inputs])
        self._histories: dict[Hashable, list[Vector]] = {}
        self._built: dict[Hashable, list[tuple[Pattern, T]]] = {}
        self._spent = 0
        self.obstacle = ""
        """The reason why the last attempt served only its own call."""

    def find(self, inputs: Sequence[Tensor], build: Callable[[Graph, Family], T]) -> tuple[T, list[int]] | None:
        """Return what `build` made for this call's family, with the symbols' values; or None for fixed sizes."""
        kind, places, vector = self._described(inputs)
        for pattern, built in self._built.get(kind, ()):
            if (values := pattern.values(vector)) is not None:
                return built, values
        if self._spent >= FAMILIES:
            return None
        if len(self._histories) >= KINDS and kind not in self._histories:
            self._histories = {known: self._histories[known] for known in list(self._built)}
        history = self._histories[kind] = extended(self._histories.get(kind, ()), vector)
        anchors = [places.index(place) for place in self._symbols.values()]
        if not anchors and not is_worth_freeing(history, (n for n, (_, axis) in enumerate(places) if axis == 0)):
            return None
        if not (pattern := Pattern(history, anchors)).anchors:
            return None
        try:
            built = build(self._specialized(inputs, dict(zip(places, pattern.sizes, strict=True))), pattern.family)
        except ShapeError:  # Fixed sizes give the same error, in numbers.
            return None
        except Exception as error:  # Any code may need a true int. With fixed sizes it gets one.
            self._spent, self.obstacle = self._spent + WASTED, f"{type(error).__name__}: {error}"
            return None
        finally:
            pattern.close()
        if reason := pinning(pattern.family):
            self._spent, self.obstacle = self._spent + WASTED - 1, reason
        self._spent += 1
        self._built.setdefault(kind, []).append((pattern, built))
        return built, pattern.example

    def _described(self, inputs: Sequence[Tensor]) -> tuple[Hashable, list[tuple[int, int]], Vector]:
        """Return the static key, each free size's (input, axis), and the sizes. A value's axis is negative."""
        kind: list[Hashable] = []
        sizes = {(number, axis): inputs[number].dims[axis] for number, axis in self._symbols.values()}
        for number, (declared, x) in enumerate(zip(self._graph.inputs, inputs, strict=True)):
            if number not in self._deciding:
                kind.append(x.rank)
                open_axes = (a for a in range(x.rank) if declared.type.shape is None or declared.dims[a] is None)
                sizes.update({(number, axis): x.dims[axis] for axis in open_axes})
            elif _may_be_free(x):
                kind.append(x.type)
                sizes.update({(number, ~n): int(value) for n, value in enumerate(x.values_for("A shape").flat)})
            else:
                kind.append((x.type, x.values_for("A shape").tobytes()))
        return tuple(kind), list(sizes), tuple(sizes.values())

    def _specialized(self, inputs: Sequence[Tensor], sizes: dict[tuple[int, int], Extent]) -> Graph:
        graph = substitution({symbol: sizes[place] for symbol, place in self._symbols.items()})(self._graph)
        known: list[TensorType | Tensor | SizeValues] = []
        for number, (declared, x) in enumerate(zip(graph.inputs, inputs, strict=True)):
            if number not in self._deciding:
                dims = zip(declared.type.shape or x.dims, range(x.rank), strict=True)
                known.append(x.type.with_shape(sizes.get((number, axis), size) for size, axis in dims))
            elif _may_be_free(x):
                known.append(SizeValues(tuple(sizes[number, ~n] for n in range(x.type.size)), x.type))
            else:
                known.append(x)
        return specialize(graph, known)


def _may_be_free(x: Tensor) -> bool:
    return x.dtype in (dtypes.int32, dtypes.int64) and x.type.size <= FREE_VALUES


def pinning(family: Family) -> str:
    """Say why the family serves only its example, or return "" if it serves more."""
    if family.is_observed:
        return "A size is read from a shape as a number."
    if len(family.pinned) < len(family.symbols):
        return ""
    guard = next(guard for guard in reversed(family.guards.values()) if guard.relation != "!=")
    return f"A size is needed as a number{f' at {guard.location}' if guard.location else ''}."
