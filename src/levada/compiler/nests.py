"""The description of a fused loop nest. Equal descriptions share their machine code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from levada.compiler.indexes import Axis, Computed, Index
from levada.core.dtypes import DType
from levada.core.sizes import Extent


class Constant(NamedTuple):
    dtype: DType
    bits: bytes


class Position(NamedTuple):
    """An index as an int64."""

    at: Index


class Within(NamedTuple):
    """Whether 0 <= at < limit."""

    at: Index
    limit: Extent


class Load(NamedTuple):
    """`at` is sure to lie in the buffer only where the values `guards` all hold; elsewhere `spare` is read."""

    buffer: int
    dtype: DType
    at: Index
    guards: tuple[int, ...] = ()
    spare: Index = Index()


class Apply(NamedTuple):
    """A pointwise primitive, by name, of earlier values."""

    op: str
    dtype: DType
    arguments: tuple[int, ...]


Value = Constant | Position | Within | Load | Apply


class Store(NamedTuple):
    """`combine` is a kind of reduction: over the nest's summed axes if `reduces`, or else with what is there."""

    buffer: int
    at: Index
    value: int
    combine: str | None = None
    reduces: bool = False


class Nest(NamedTuple):
    """Loops, outermost first, of which the last `summed` are those that reductions run over.

    Axis 0 is shared among threads. Its range is an argument, so its extent here is 0. The axis `vector` goes
    `width` elements at a time. Where a load is contiguous along `across` instead, it is transposed in blocks.
    """

    extents: tuple[Extent, ...]
    summed: int
    vector: int | None
    width: int
    across: int | None
    values: tuple[Value, ...]
    stores: tuple[Store, ...]
    has_blocks: bool = False
    """Whether long float32 sums are made of blocks, which are added up in float64."""

    @property
    def buffers(self) -> int:
        return 1 + max(access.buffer for access in (*self.values, *self.stores) if isinstance(access, Load | Store))


def indexes_in(values: Sequence[Value], stores: Sequence[Store]) -> Iterator[Index]:
    for item in (*values, *stores):
        if not isinstance(item, Constant | Apply):
            yield from item.at.nested()


def axes_of(index: Index, known: Sequence[frozenset[int]]) -> frozenset[int]:
    """The numbers of the axes that an index varies with, given those of each value."""
    found: set[int] = set()
    for part in index.nested():
        for atom, _ in part.terms:
            if isinstance(atom, Axis):
                found.add(atom.number)
            elif isinstance(atom, Computed):
                found |= known[atom.value]
    return frozenset(found)


def varies_with(value: Value, known: Sequence[frozenset[int]]) -> frozenset[int]:
    if isinstance(value, Constant):
        return frozenset()
    if isinstance(value, Apply):
        return frozenset().union(*(known[argument] for argument in value.arguments))
    guards = value.guards if isinstance(value, Load) else ()
    return axes_of(value.at, known).union(*(known[guard] for guard in guards))


def dependence(values: Sequence[Value]) -> list[frozenset[int]]:
    """For each value, the numbers of the axes that it varies with."""
    known: list[frozenset[int]] = []
    for value in values:
        known.append(varies_with(value, known))
    return known
