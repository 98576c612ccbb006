"""Which sizes of a call to leave free, judging by the calls before it, and which calls a family then serves."""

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
from levada.core.sizes import LEAST, MOST, RELATIONS, Extent, Family, Size
from levada.core.substitution import substitution, symbols_of
from levada.core.tensor import Tensor

FAMILIES = 32
"""How many families one graph may have. An attempt that serves only its own call counts as WASTED of them."""

WASTED = 4

FREE_VALUES = 8
"""The most integers of a tensor that decides a shape, if they are to be free."""

T = TypeVar("T")
Vector = tuple[int, ...]
"""The sizes of a call, one after another."""


def sizes_of(types: Sequence[TensorType]) -> Vector:
    return tuple([size for x in types for size in x.dims])


class Pattern:
    """A vector with a symbol for each size that has varied. Sizes that have varied together share one."""

    def __init__(self, history: Sequence[Vector], always_free: Iterable[int] = ()) -> None:
        """The last of `history` is the example."""
        self.family, latest = Family(), history[-1]
        self.sizes: list[Extent] = list(latest)
        self.anchors: list[int] = []
        """Where in a vector each symbol's value is."""
        columns, forced = list(zip(*history, strict=True)), set(always_free)
        free = [n for n, column in enumerate(columns) if n in forced or len(set(column)) > 1]
        for position in sorted((n for n in free if LEAST <= latest[n] <= MOST), key=latest.__getitem__):
            related = (_related(columns[position], columns[n], self.sizes[n]) for n in self.anchors)
            size = None if position in forced else next((size for size in related if size is not None), None)
            if size is None:
                size = self.family.symbol(latest[position])
                self.anchors.append(position)
            self.sizes[position] = size
        self._formulas: Formulas | None = None

    def types_like(self, types: Sequence[TensorType]) -> list[TensorType]:
        """Where its vectors are all the sizes of such types."""
        sizes = iter(self.sizes)
        return [x.with_shape(itertools.islice(sizes, x.rank)) for x in types]

    def close(self) -> None:
        """All that depends on the sizes has been decided."""
        self.family.is_open = False
        self._formulas = Formulas.of([*self.sizes, *(size for size, _ in self.family.guards)])
        self._relations = [RELATIONS[relation] for _, relation in self.family.guards]

    def values(self, vector: Vector) -> list[int] | None:
        """Those of the symbols, if the vector is one of this family."""
        assert self._formulas is not None
        values = [vector[position] for position in self.anchors]
        if not all(LEAST <= value <= MOST for value in values):
            return None
        try:
            results = self._formulas(values)
        except ZeroDivisionError:  # Some guard fails too.
            return None
        is_passed = all(holds(x, 0) for holds, x in zip(self._relations, results[len(vector) :], strict=True))
        return values if is_passed and tuple(results[: len(vector)]) == vector else None


def _related(column: Vector, other: Vector, symbol: Size) -> Extent:
    """A size that has always been a fixed distance from the other, or a fixed multiple of it, in terms of that."""
    pairs, factor = list(zip(column, other, strict=True)), column[-1] // other[-1]
    if len({a - b for a, b in pairs}) == 1:
        return symbol + (column[-1] - other[-1])
    return symbol * factor if all(a == b * factor for a, b in pairs) else None


def is_worth_freeing(history: Sequence[Vector], first_axes: Iterable[int]) -> bool:
    """Not for one other batch size alone, since an epoch's last batch often is that and nothing more."""
    if len(history) != 2:
        return len(history) > 2
    return not {n for n, (a, b) in enumerate(zip(*history, strict=True)) if a != b}.issubset(first_axes)


class Families(Generic[T]):
    """What has been built from one graph, for families of its inputs' shapes and its `deciding` inputs' values."""

    def __init__(self, graph: Graph, deciding: Sequence[int] = ()) -> None:
        self._graph, self._deciding = graph, deciding
        self._symbols = symbols_of([x.type for x in graph.inputs])
        self._histories: dict[Hashable, list[Vector]] = {}
        self._built: dict[Hashable, list[tuple[Pattern, T]]] = {}
        self._spent = 0
        self.obstacle = ""
        """Why the last attempt served only its own call."""

    def find(self, inputs: Sequence[Tensor], build: Callable[[Graph, Family], T]) -> tuple[T, list[int]] | None:
        """What `build` made of a specialized graph, and the values of its symbols. None asks for fixed sizes."""
        kind, places, vector = self._described(inputs)
        for pattern, built in self._built.get(kind, ()):
            if (values := pattern.values(vector)) is not None:
                return built, values
        if self._spent >= FAMILIES:
            return None
        history = self._histories.setdefault(kind, [])
        history += [] if vector in history[-1:] else [vector]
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
        return built, [vector[position] for position in pattern.anchors]

    def _described(self, inputs: Sequence[Tensor]) -> tuple[Hashable, list[tuple[int, int]], Vector]:
        """What no family varies, and each size that one may, by its input and axis. A value's axis is negative."""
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
    """Where the family's guards left it only its example, or "" if they did not."""
    if len(family.pinned) < len(family.symbols):
        return ""
    guard = next(guard for guard in reversed(family.guards.values()) if guard.relation != "!=")
    return f"A size is needed as a number{f' at {guard.location}' if guard.location else ''}."
