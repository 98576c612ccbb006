"""A plan, with its branches and loops, as one flat program for the driver."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from levada.backends.cpu.jit import Kernel
from levada.backends.cpu.layouts import Frame, Op, Run, Status
from levada.compiler.machine import LONG_CYCLES
from levada.compiler.planning import Plan
from levada.compiler.scheduling import Region, Wave
from levada.compiler.tasks import Task
from levada.compiler.walking import Branch, CountedLoop, ForeignCall, Kernels, Move, Nested, Test, WhileLoop, walk
from levada.core.graph import Node
from levada.core.tensor import Tensor


class Address(NamedTuple):
    slot: int
    offset: int = 0

    def __add__(self, distance: int) -> "Address":  # type: ignore[override]
        return Address(self.slot, self.offset + distance)


Locator = Callable[[Tensor], Address]


class Assembler:
    def __init__(self, locate: Callable[[Kernel], int], arguments: int) -> None:
        self.locate = locate
        self.words: list[int] = []
        self.slots = Frame.ARGUMENTS + arguments
        self.constants: dict[Tensor, np.ndarray] = {}
        """The arrays that the program holds addresses of."""
        self.guards: list[tuple[Node, Address]] = []
        """For each status of failure, the guard and where its operand is."""
        self.foreign: list[tuple[Node, Sequence[Address]]] = []
        """For each status that asks for a foreign op, its node and where its inputs and results are."""
        self.calls: dict[int, tuple[Task, int]] = {}
        """For the call at each position, its task and the number of chunks that cover it."""
        self.is_parallel = False
        self._cycles = 0.0
        self._unpaused = 0.0
        """The cycles that each thread has worked since the last pause."""

    def emit(self, *words: int) -> int:
        """Gives the position of the last word, to fill in later."""
        self.words += words
        return len(self.words) - 1

    def constant(self, x: Tensor) -> Address:
        array = self.constants.setdefault(x, np.require(x.array, requirements=["C", "A"]))
        return Address(Frame.ZERO, array.ctypes.data)

    def plan(self, plan: Plan, arguments: Sequence[Address], arena: Address) -> None:
        """A long plan pauses now and then, for Ctrl-C, but never once it has begun to overwrite a variable."""
        may_pause = True
        for step in walk(plan, arguments, arena, self.constant):
            match step:
                case Kernels(wave, address):
                    if may_pause:
                        self._pause_if_due()
                    may_pause &= all(plan.overwriting.isdisjoint(x.writes) for region in wave for x in region.tasks)
                    if len(wave) > 1:
                        self._side_by_side(plan, wave, address, arena)
                    elif may_pause:
                        self._in_parts(plan, wave[0], address, arena)
                    else:
                        self._region(plan, wave[0], range(wave[0].chunks), address, arena)
                case Move(target, source, type):
                    self.emit(Op.COPY, *target, *source, type.nbytes)
                case Test(node, operand, failed):
                    passed = self.emit(Op.JUMP_UNLESS, *failed, 0)
                    self.emit(Op.HALT, Status.FAILED + len(self.guards))
                    self.guards.append((node, operand))
                    self.words[passed] = len(self.words)
                case ForeignCall(task, buffers):
                    self.emit(Op.YIELD, Status.FOREIGN - len(self.foreign))
                    self.foreign.append((task.nodes[0], buffers))
                case Branch(condition, then, otherwise):
                    self._pause_if_due()  # No variable is overwritten before the last branch.
                    self._branch(condition, then, otherwise)
                case WhileLoop(condition, body):
                    self._loop((Op.JUMP_UNLESS, *condition), body, ())
                case CountedLoop(length, strides, body):
                    pairs = zip(body.arguments, strides, strict=True)
                    moving = [self._point(at) if stride else at for at, stride in pairs]
                    advances = [at + stride for at, stride in zip(moving, strides, strict=True) if stride]
                    test = (Op.COUNT_DOWN, self._point(Address(Frame.ZERO, length)).slot)
                    self._loop(test, replace(body, arguments=moving), advances)

    def _pause_if_due(self) -> None:
        if self._unpaused > LONG_CYCLES:
            self.emit(Op.YIELD, Status.PAUSED)
            self._unpaused = 0

    def _side_by_side(self, plan: Plan, wave: Wave, address: Locator, arena: Address) -> None:
        start = len(self.words)
        self.emit(Op.RUN, 0, 0, 0, 0, len(wave), len(wave), 0, *[0] * len(wave))
        self.is_parallel = True
        for number, region in enumerate(wave):
            self.words[start + Run.SIZE + number] = len(self.words) - start
            self._region(plan, region, range(region.chunks), address, arena)
        self.words[start + Run.LENGTH] = len(self.words) - start

    def _in_parts(self, plan: Plan, region: Region, address: Locator, arena: Address) -> None:
        """A long region's chunks are dealt out in several parts, with pauses between them."""
        count = math.ceil(LONG_CYCLES * region.chunks / max(region.work.cycles, 1)) * region.threads
        for first in range(0, region.chunks, count):
            self._pause_if_due()
            self._region(plan, region, range(region.chunks)[first : first + count], address, arena)

    def _region(self, plan: Plan, region: Region, chunks: range, address: Locator, arena: Address) -> None:
        start, scratch = len(self.words), arena + plan.offsets[region]
        per_thread = plan.scratch_sizes[region] if region.threads > 1 else 0
        first = chunks.start * region.step
        self.emit(Op.RUN, 0, len(region.tasks), region.units, region.step, len(chunks), region.threads, first)
        for task in region.tasks:
            assert task.kernel is not None
            self.calls[len(self.words)] = task, region.chunks
            self.emit(self.locate(task.kernel), task.rows // region.units, len(task.buffers))
            for x in task.buffers:
                if x in plan.scratch:  # The chunk's first row falls on the start of the thread's copy.
                    self.emit(*(scratch + plan.scratch[x]), per_thread, -x.type.nbytes // region.units)
                else:
                    self.emit(*address(x), 0, 0)
        self.words[start + Run.LENGTH] = len(self.words) - start
        self.is_parallel |= region.threads > 1
        cycles = region.work.cycles * len(chunks) / region.chunks
        self._cycles += cycles
        self._unpaused += cycles / region.threads

    def _nested(self, nested: Nested[Address]) -> None:
        """It counts towards a pause from nothing, or else a short body might pause in each of its steps."""
        before, self._unpaused = self._unpaused, 0
        self.plan(nested.plan, nested.arguments, nested.arena)
        self._unpaused += before

    def _branch(self, condition: Address, then: Nested[Address], otherwise: Nested[Address]) -> None:
        skip = self.emit(Op.JUMP_UNLESS, *condition, 0)
        self._nested(then)
        after = self.emit(Op.JUMP, 0, 0) - 1
        self.words[skip] = len(self.words)
        self._nested(otherwise)
        self.words[after] = len(self.words)

    def _loop(self, test: Sequence[int], body: Nested[Address], advances: Sequence[Address]) -> None:
        """After each step, the slot of each of `advances` moves to that address."""
        top, cycles = len(self.words), self._cycles
        after = self.emit(*test, 0)
        self._nested(body)
        for advance in advances:
            self.emit(Op.POINT, advance.slot, *advance)
        self.emit(Op.JUMP, top, 100 + int(self._cycles - cycles))
        self.words[after] = len(self.words)

    def _point(self, address: Address) -> Address:
        self.emit(Op.POINT, self.slots, *address)
        self.slots += 1
        return Address(self.slots - 1)
