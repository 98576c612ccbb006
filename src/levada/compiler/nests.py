"""The IR of a fused loop nest. Equal loop nests share their machine code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from levada.compiler.indexes import Axis, Computed, Index
from levada.core.dtypes import DType
from levada.core.sizes import Extent


class Constant(NamedTuple):
    dtype: DType
    bits: bytes


class Position(NamedTuple):
    """The value of an index expression, as an int64."""

    at: Index


class Within(NamedTuple):
    """The bounds test `0 <= at < limit`."""

    at: Index
    limit: Extent


class Load(NamedTuple):
    """A load predicated on the values `guards`: `at` is in bounds where all hold, and elsewhere `spare` is read."""

    buffer: int
    dtype: DType
    at: Index
    guards: tuple[int, ...] = ()
    spare: Index = Index()


class Apply(NamedTuple):
    """A pointwise primitive, given by name, applied to earlier values."""

    op: str
    dtype: DType
    arguments: tuple[int, ...]


Value = Constant | Position | Within | Load | Apply


class Store(NamedTuple):
    """A store. A `combine` op reduces over the summed axes if `reduces`, or else accumulates into the buffer."""

    buffer: int
    at: Index
    value: int
    combine: str | None = None
    reduces: bool = False


class Nest(NamedTuple):
    """A loop nest, outermost loop first. The last `summed` loops are the reduction axes.

    Axis 0 is the parallel one. Its range is a run-time argument, so its extent here is 0. The axis `vector` is
    vectorized, `width` elements at a time. A load that is contiguous along `across` instead is transposed in
    blocks.
    """

    extents: tuple[Extent, ...]
    summed: int
    vector: int | None
    width: int
    across: int | None
    values: tuple[Value, ...]
    stores: tuple[Store, ...]
    has_blocks: bool = False
    """Whether long float32 sums use blocked summation, with the blocks' sums added in float64."""

    @property
    def buffers(self) -> int:
        return 1 + max(access.buffer for access in (*self.values, *self.stores) if isinstance(access, Load | Store))


def indexes_in(values: Sequence[Value], stores: Sequence[Store]) -> Iterator[Index]:
    for item in (*values, *stores):
        if not isinstance(item, Constant | Apply):
            yield from item.at.nested()


def axes_of(index: Index, known: Sequence[frozenset[int]]) -> frozenset[int]:
    """The numbers of the axes that an index depends on. `known` gives those of each of the kernel's values."""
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
    """Dependence analysis: for each value, the numbers of the axes that it varies with."""
    known: list[frozenset[int]] = []
    for value in values:
        known.append(varies_with(value, known))
    return known
