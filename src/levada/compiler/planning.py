"""Execution plans: a graph as scheduled regions of kernels, with a buffer for every materialized tensor."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from levada.compiler.aliasing import donations, nested_updates
from levada.compiler.fusion import fuse
from levada.compiler.machine import LONG_CYCLES, Machine, bytes_of
from levada.compiler.materialization import storage_of
from levada.compiler.memory import Lifetime, allocate
from levada.compiler.nests import Load, Nest
from levada.compiler.primitives import Copy
from levada.compiler.scheduling import Region, Wave, schedule
from levada.compiler.tasks import Task
from levada.core.dispatch import add_node, tracing
from levada.core.graph import Graph
from levada.core.sizes import Extent, exact_quotient, maximum, structurally
from levada.core.tensor import Tensor
from levada.ops.subgraphs import HigherOrder

CYCLES_PER_COPIED_BYTE = 1000
"""Copying one byte is negligible beside this many cycles of work."""


@dataclass(eq=False)
class Plan:
    """An execution plan. The caller passes buffers for the inputs and outputs (its arguments), and an arena."""

    waves: list[Wave]
    arguments: dict[Tensor, int]
    """The tensors that live in an argument, with its number: the inputs come first, and then the outputs."""
    moves: list[tuple[Tensor, int]]
    """The results that could not be written in place, and the argument to copy each to at the end."""
    nested: dict[Task, list[Plan]]
    overwriting: set[Tensor]
    """The results that overwrite a variable in place. Once one has been begun, the call must run to its end."""
    offsets: dict[Hashable, Extent] = field(default_factory=dict)
    """The offset in the arena of each temporary, of each region's scratch memory, and of each nested arena."""
    scratch: dict[Tensor, Extent] = field(default_factory=dict)
    """The offset in a thread's scratch memory of each temporary that exists only one chunk at a time."""
    scratch_sizes: dict[Region, Extent] = field(default_factory=dict)
    arena_size: Extent = 0

    @property
    def regions(self) -> list[Region]:
        return [region for wave in self.waves for region in wave]

    def tasks(self) -> Iterator[Task]:
        for region in self.regions:
            yield from region.tasks
        for plans in self.nested.values():
            for plan in plans:
                yield from plan.tasks()


@structurally()
def make_plan(graph: Graph, updates: Mapping[int, int], machine: Machine, is_nested: bool = False) -> Plan:
    """Fuse, schedule and assign buffers for an optimized graph.

    `updates` is the input-output aliasing: it maps each output that must end in an input's buffer to that input.
    """
    graph = _with_own_outputs(graph)
    outputs = [storage_of(y) for y in graph.outputs]
    tasks = fuse(graph, machine)
    aliases = donations(tasks, {outputs[j]: graph.inputs[i] for j, i in updates.items()}, set(outputs), is_nested)
    if not (is_nested or machine.is_gpu):
        aliases = _worth_overwriting(aliases, sum(task.cycles for task in tasks) / machine.threads)
    tasks = [task for task in tasks if not _copies_onto_itself(task, aliases)]
    arguments, moves = {x: i for i, x in enumerate(graph.inputs)}, []
    arguments.update({y: arguments[x] for y, x in aliases.items()})
    for j, y in enumerate(outputs):
        if j not in updates:
            arguments[y] = len(graph.inputs) + j
        elif y not in aliases and y.type.size:
            moves.append((y, updates[j]))
    nested = {}
    for task in tasks:
        if isinstance(holder := task.nodes[0].primitive, HigherOrder):
            carried = nested_updates(task, aliases)
            nested[task] = [make_plan(body, carried, machine, is_nested=True) for body in holder.graphs]
    plan = Plan(schedule(tasks, aliases, machine), arguments, moves, nested, set() if is_nested else set(aliases))
    _assign_buffers(plan)
    return plan


def _with_own_outputs(graph: Graph) -> Graph:
    """Copy insertion: copy each output that aliases an input, a constant or an earlier output."""
    outputs, taken = [], set()
    with tracing() as copies:
        for y in graph.outputs:
            source = storage_of(y)
            if y.type.size and (source.node is None or source in taken):
                (y,) = add_node(Copy(), [y], [y.type]).outputs
            elif not y.type.size and (source.node is None or source in taken):
                y = Tensor(y.type)
            outputs.append(y)
            taken.add(source)
    return Graph(graph.inputs, (*graph.nodes, *copies.nodes), tuple(outputs))


def _worth_overwriting(aliases: dict[Tensor, Tensor], cycles: float) -> dict[Tensor, Tensor]:
    """In a long call, drop the smallest donations, so that updating a counter or a seed does not block Ctrl-C."""
    if cycles < LONG_CYCLES:
        return aliases
    results, budget = sorted(aliases, key=lambda y: bytes_of([y])), cycles / CYCLES_PER_COPIED_BYTE
    totals = itertools.accumulate(bytes_of([y]) for y in results)
    return {y: aliases[y] for y, total in zip(results, totals, strict=True) if total > budget}


def _copies_onto_itself(task: Task, aliases: Mapping[Tensor, Tensor]) -> bool:
    match task.kernel, task.buffers:
        case Nest(values=[Load()], stores=[_]), [source, target]:
            return aliases.get(target) is aliases.get(source, source) and source in task.overwritable
    return False


class _Use(NamedTuple):
    wave: int
    region: Region | None
    task: int
    is_local: bool


def _assign_buffers(plan: Plan) -> None:
    """Find each temporary's live range, and give it an offset in the arena or in its region's scratch memory."""
    regions = [(number, region) for number, wave in enumerate(plan.waves) for region in wave]
    uses: dict[Tensor, list[_Use]] = defaultdict(list)
    for number, region in regions:
        for position, task in enumerate(region.tasks):
            for x in task.buffers:
                if x.array is None and x not in plan.arguments:
                    uses[x].append(_Use(number, region, position, x in task.local))
    for y, _ in plan.moves:
        uses[y].append(_Use(len(plan.waves), None, 0, False))
    lasting: dict[Hashable, Lifetime] = {}
    passing: dict[Region, dict[Tensor, Lifetime]] = defaultdict(dict)
    for x, found in uses.items():
        first, last, home = found[0], found[-1], found[0].region
        if home is not None and all(use.region is home and use.is_local for use in found):
            passing[home][x] = Lifetime(
                first.task, last.task, exact_quotient(x.type.nbytes, home.units) * home.step
            )
        else:
            lasting[x] = Lifetime(first.wave, last.wave, x.type.nbytes)
    for number, region in regions:
        offsets, size = allocate(passing[region])
        plan.scratch.update(offsets)
        plan.scratch_sizes[region] = size
        nested = functools.reduce(maximum, (inner.arena_size for inner in plan.nested.get(region.tasks[0], ())), 0)
        lasting[region] = Lifetime(number, number, size * region.threads + nested)
    plan.offsets, plan.arena_size = allocate(lasting)
