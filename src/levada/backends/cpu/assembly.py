"""A compiled graph as relocatable data. It holds no address of this process, so the plan cache can store it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from levada.core.errors import Location
from levada.core.formulas import Formulas
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.ops.checks import Check

if TYPE_CHECKING:
    from levada.compiler.planning import Plan
    from levada.compiler.tasks import Task


class Address(NamedTuple):
    """A base-plus-offset address: `offset` bytes past the pointer in a slot of the frame."""

    slot: int
    offset: int = 0

    def __add__(self, distance: int) -> Address:  # type: ignore[override]
        return Address(self.slot, self.offset + distance)


class Failure(NamedTuple):
    """What Python needs to raise the error of a failed run-time check."""

    check: Check
    location: Location | None
    type: TensorType
    operand: Address


class DebugInfo(NamedTuple):
    """The plan and the tasks that a program was assembled from. The plan cache does not store them."""

    plan: Plan
    calls: dict[int, tuple[Task, int]]
    """For the call at each position, its task and the number of chunks that cover it."""


class Assembly(NamedTuple):
    """One bytecode program for the driver. Its frame holds the `inputs`, then the cells, and then the `results`.

    Where a size is symbolic, a `Parameter` stands for it, and numbers a result of `formulas`.
    """

    words: list[int]
    relocations: list[int]
    """The positions of the words that hold a kernel's number, which linking replaces by its address."""
    slots: int
    inputs: int
    results: list[TensorType]
    constants: list[tuple[int, Tensor]]
    """The slots that hold a constant's address."""
    guards: list[Failure]
    """The run-time checks, one for each failure status."""
    foreign: list[tuple[Primitive, int, list[tuple[Address, TensorType]]]]
    """For each status that asks for a foreign op: the op, its number of inputs, and its inputs and results."""
    arena_size: int
    is_parallel: bool
    formulas: Formulas | None
    sized: list[tuple[int, int]]
    """The position of each word that holds a symbolic size, and the number of its parameter."""
    debug_info: DebugInfo | None


class PackedWeight(NamedTuple):
    """A prepacked weight. Two with equal `formula` and `sources` have equal values."""

    type: TensorType
    formula: str
    sources: list[Variable]


class Packing(NamedTuple):
    """The assembled call that prepacks weights. Its cells are those of `sources`, then one for each of `packed`."""

    assembly: Assembly
    sources: list[Variable]
    packed: list[PackedWeight]


class AssembledGraph(NamedTuple):
    """A graph's programs. The cells of `main` are those of the variables `used`, and then the packed weights."""

    main: Assembly
    used: list[Variable]
    assigned: list[Variable]
    packing: Packing | None
