"""Assemble a plan, with its branches and loops, into flat bytecode for the driver."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from levada.backends.cpu.assembly import (
    Address,
    AssembledGraph,
    Assembly,
    DebugInfo,
    Failure,
    PackedWeight,
    Packing,
)
from levada.backends.cpu.jit import Kernel
from levada.backends.cpu.layouts import PAUSE_CYCLES, Frame, Op, Run, Status
from levada.compiler.compilation import Preparation, compile_graph
from levada.compiler.machine import LONG_CYCLES, Machine
from levada.compiler.plan_steps import (
    Branch,
    CountedLoop,
    ForeignCall,
    Kernels,
    Move,
    Nested,
    Test,
    WhileLoop,
    walk,
)
from levada.compiler.planning import Plan
from levada.compiler.prepacking import alone
from levada.compiler.primitives import Guard
from levada.compiler.scheduling import LOAD_PER_CYCLE, Region, Wave
from levada.compiler.tasks import Task
from levada.core.dispatch import using
from levada.core.fingerprints import digest
from levada.core.formulas import Formulas, Parameter
from levada.core.graph import Graph, Node
from levada.core.rewriting import close
from levada.core.shapes import TensorType
from levada.core.sizes import Extent, Size, estimate, exact_quotient, minimum, structurally
from levada.core.substitution import SizeMap
from levada.core.tensor import Tensor

Locator = Callable[[Tensor], Address]


def assemble_graph(graph: Graph, opaque: Sequence[Tensor], machine: Machine) -> tuple[AssembledGraph, list[Kernel]]:
    """Compile and assemble a graph. Return it with the kernels that it numbers. No pass sees `opaque` constants."""
    with using(layer=None):  # Guards keep the very locations of their nodes.
        lifted, plan, preparation = compile_graph(close(graph, opaque).graph if opaque else graph, machine)
    kernels: dict[Kernel, int] = {}
    packing = preparation and _packing(preparation, kernels)
    cells = len(lifted.used) + (len(packing.packed) if packing else 0)
    results = [y.type for y in lifted.graph.outputs[: len(graph.outputs)]]
    main = _assemble(plan, len(graph.inputs), opaque, cells, results, kernels)
    return AssembledGraph(main, lifted.used, lifted.assigned, packing), list(kernels)


def _packing(preparation: Preparation, kernels: dict[Kernel, int]) -> Packing:
    graph, sources, plan = preparation
    variables, packed = dict(zip(graph.inputs, sources, strict=True)), []
    for y in graph.outputs:
        part = alone(graph, y)
        packed.append(PackedWeight(y.type, digest(part).text, [variables[x] for x in part.inputs]))
    return Packing(_assemble(plan, 0, (), len(sources) + len(packed), [], kernels), sources, packed)


def _assemble(
    plan: Plan,
    inputs: int,
    opaque: Sequence[Tensor],
    cells: int,
    results: list[TensorType],
    kernels: dict[Kernel, int],
) -> Assembly:
    """Assemble a plan whose arguments are in the order of these parameters. New kernels are added to `kernels`."""
    count = inputs + cells + len(results)
    assembler = Assembler(lambda kernel: kernels.setdefault(kernel, len(kernels)), count)
    arguments = [Address(Frame.ARGUMENTS + number) for number in range(count)]
    arguments[inputs:inputs] = map(assembler.constant, opaque)
    assembler.plan(plan, arguments, Address(Frame.ARENA))
    assembler.emit(Op.HALT, Status.DONE)
    sizes: dict[Size, int] = {}
    plain = SizeMap(lambda size: Parameter(sizes.setdefault(size, len(sizes))))
    sized = [(position, plain(x).number) for position, x in enumerate(assembler.words) if isinstance(x, Size)]
    foreign = [
        (
            node.primitive,
            len(node.inputs),
            [(at, x.type) for at, x in zip(addresses, (*node.inputs, *node.outputs), strict=True)],
        )
        for node, addresses in assembler.foreign
    ]
    return Assembly(
        words=[0 if isinstance(word, Size) else word for word in assembler.words],
        relocations=list(assembler.calls),
        slots=assembler.slots,
        inputs=inputs,
        results=plain(results),
        constants=[(slot, x) for x, slot in assembler.constants.items()],
        guards=plain([_failure(node, operand) for node, operand in assembler.guards]),
        foreign=plain(foreign),
        arena_size=plain(plan.arena_size),
        is_parallel=assembler.is_parallel,
        formulas=Formulas.of(sizes) if sizes else None,
        sized=sized,
        debug_info=DebugInfo(plan, assembler.calls),
    )


def _failure(node: Node, operand: Address) -> Failure:
    assert isinstance(node.primitive, Guard)
    return Failure(node.primitive.check, node.location, node.inputs[0].type, operand)


class Assembler:
    def __init__(self, locate: Callable[[Kernel], int], arguments: int) -> None:
        self.locate = locate
        self.words: list[Extent] = []
        self.slots = Frame.ARGUMENTS + arguments
        self.constants: dict[Tensor, int] = {}
        """The slot that is to hold each constant's address."""
        self.guards: list[tuple[Node, Address]] = []
        """For each status of failure, the guard and where its operand is."""
        self.foreign: list[tuple[Node, Sequence[Address]]] = []
        """For each status that asks for a foreign op, its node and where its inputs and results are."""
        self.calls: dict[int, tuple[Task, int]] = {}
        """For the call at each position, its task and the number of chunks that cover it."""
        self.is_parallel = False
        self._cycles = 0.0
        self._unpaused = 0.0
        """The cycles that each thread has worked since the program last paused."""

    def emit(self, *words: Extent) -> int:
        """Append words to the program. Return the position of the last one, for backpatching."""
        self.words += words
        return len(self.words) - 1

    def constant(self, x: Tensor) -> Address:
        if x not in self.constants:
            self.constants[x], self.slots = self.slots, self.slots + 1
        return Address(self.constants[x])

    @structurally()
    def plan(self, plan: Plan, arguments: Sequence[Address], arena: Address) -> None:
        """Assemble a plan. A long one pauses for Ctrl-C, but never once it has begun to overwrite a variable."""
        may_pause = True
        for step in walk(plan, arguments, arena, self.constant):
            match step:
                case Kernels(wave, address):
                    if may_pause:
                        self._pause_if_due()
                    may_pause &= all(plan.overwriting.isdisjoint(x.writes) for region in wave for x in region.tasks)
                    if len(wave) > 1:
                        self._side_by_side(plan, wave, address, arena)
                    elif not wave[0].is_fixed:
                        self._symbolic_region(plan, wave[0], address, arena, may_pause)
                    elif may_pause:
                        self._in_parts(plan, wave[0], address, arena)
                    else:
                        self._region(plan, wave[0], 0, wave[0].chunks, address, arena)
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
            self._region(plan, region, 0, region.chunks, address, arena)
        self.words[start + Run.LENGTH] = len(self.words) - start

    def _in_parts(self, plan: Plan, region: Region, address: Locator, arena: Address) -> None:
        """Emit a long region as several rounds of chunks, with pauses between them."""
        count = math.ceil(LONG_CYCLES * region.chunks / max(region.work.cycles, 1)) * region.threads
        for first in range(0, region.chunks, count):
            self._pause_if_due()
            self._region(plan, region, first, min(count, region.chunks - first), address, arena)

    def _symbolic_region(
        self, plan: Plan, region: Region, address: Locator, arena: Address, may_pause: bool
    ) -> None:
        """Emit a region of symbolic size. The driver counts its cost towards a pause, as it does a loop's steps."""
        self._region(plan, region, 0, region.chunks, address, arena)
        if may_pause:
            share = LOAD_PER_CYCLE * region.threads * LONG_CYCLES // PAUSE_CYCLES
            self.emit(Op.JUMP, len(self.words) + 3, region.load // share)

    def _region(
        self, plan: Plan, region: Region, first: int, chunks: Extent, address: Locator, arena: Address
    ) -> None:
        """Emit a RUN of `chunks` of the region's chunks, starting at `first`."""
        start, scratch, units = len(self.words), arena + plan.offsets[region], region.units
        per_thread = plan.scratch_sizes[region] if region.threads > 1 else 0
        threads = minimum(chunks, region.threads)
        self.emit(Op.RUN, 0, len(region.tasks), units, region.step, chunks, threads, first * region.step)
        for task in region.tasks:
            assert task.kernel is not None
            self.calls[len(self.words)] = task, max(1, estimate(region.chunks))
            self.emit(
                self.locate(task.kernel), exact_quotient(task.rows, units), len(task.buffers) + len(task.sizes)
            )
            for x in task.buffers:
                if x in plan.scratch:  # The chunk's first row falls on the start of the thread's copy.
                    self.emit(*(scratch + plan.scratch[x]), per_thread, -exact_quotient(x.type.nbytes, units))
                else:
                    self.emit(*address(x), 0, 0)
            for size in task.sizes:
                self.emit(Frame.ZERO, size, 0, 0)
        self.words[start + Run.LENGTH] = len(self.words) - start
        self.is_parallel |= region.threads > 1
        cycles = region.work.cycles * estimate(chunks) / estimate(region.chunks)
        self._cycles += cycles
        self._unpaused += cycles / region.threads

    def _nested(self, nested: Nested[Address]) -> None:
        """Emit a nested plan. Its count towards a pause starts at 0, or a short body might pause in every step."""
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
        """Emit a loop. After each step, the slot of each address in `advances` is set to that address."""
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
