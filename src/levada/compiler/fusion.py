"""Kernel fusion: group the statements of materialized tensors into loop nests. Other nodes get a task each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from levada.compiler.contractions import View, contraction_task, view_of
from levada.compiler.externals import external_tasks
from levada.compiler.loop_nests import Body, is_chain, loop_task, splits_lanes
from levada.compiler.machine import Machine
from levada.compiler.materialization import materialized_tensors, storage_of
from levada.compiler.primitives import ROWWISE, Contract, Guard
from levada.compiler.rows import row_task
from levada.compiler.statements import Statement, statements_of
from levada.compiler.tasks import Task
from levada.core.graph import Graph, Node
from levada.core.shapes import contiguous_strides
from levada.core.tensor import Tensor
from levada.ops.custom import NativeCall
from levada.ops.gathering import Gather, Scatter
from levada.ops.host import Foreign
from levada.ops.subgraphs import HigherOrder

MOST_VALUES = 192
MOST_BUFFERS = 24
"""Limits on a fused loop nest, so that it compiles quickly and keeps most of its addresses in registers."""

NEIGHBOURS = 24
"""How many earlier kernels a statement considers fusing into."""


class _FusionGroup:
    """Statements with equally many iterations, which are fused into one loop nest."""

    def __init__(self, body: Body) -> None:
        self.first = body
        self.statements: list[Statement] = []
        self.reads: set[Tensor] = set()
        self.writes: set[Tensor] = set()
        self.traversals: set[Any] = set()
        self.cuts: set[int] = set()
        self.summed, self.order = body.summed, body.order
        self.values = 0
        self.in_order: set[Tensor] = set()
        """The tensors that are written in full, each element at the loop nest's own linear position."""
        self.add(body)

    def add(self, body: Body) -> None:
        (statement,), (store,) = body.statements, body.stores
        self.statements.append(statement)
        self.reads.update(body.loads)
        self.writes.add(statement.target)
        self.traversals |= body.traversals
        self.cuts |= body.cuts
        self.summed, self.order = self.summed or body.summed, self.order or body.order
        self.values += len(body.expressions.values)
        if store.at == body.position and statement.size == statement.target.type.size and not statement.combine:
            self.in_order.add(statement.target)

    def can_fuse(self, body: Body) -> bool:
        """Whether fusion is legal and saves memory traffic, as producer-consumer or as sibling fusion."""
        (statement,), own = body.statements, self.statements[0]
        if statement.size != own.size or statement.revisits or own.revisits or not is_chain(self.cuts | body.cuts):
            return False
        loads, writes, summed = body.loads, self.writes, body.summed
        if summed and self.summed and summed != self.summed:
            return False
        order = self.order or body.order
        if body.order not in (None, order) or splits_lanes(self.cuts | body.cuts, order):
            return False
        if (
            self.values + len(body.expressions.values) > MOST_VALUES
            or len({*self.reads, *writes, *loads}) >= MOST_BUFFERS
        ):
            return False
        if any(x not in self.in_order or loads[x] != {body.position} for x in writes.intersection(loads)):
            return False
        return not writes.isdisjoint(loads) or not self.traversals.isdisjoint(body.traversals)


def fuse(graph: Graph, machine: Machine) -> list[Task]:
    """Fuse the graph into tasks, and return them in topological order."""
    stored = materialized_tensors(graph)
    units: list[_FusionGroup | Task] = []
    finished: dict[Tensor, int] = {}  # The last unit that writes each tensor.
    for node in _scatters_last(_by_priority(graph)):
        if stored.isdisjoint(node.outputs):
            continue
        if isinstance(node.primitive, (Contract, Guard, HigherOrder, Foreign, *ROWWISE)):
            is_external = isinstance(node.primitive, NativeCall) and not machine.is_gpu
            units += external_tasks(node) if is_external else [_unfused(node, stored, machine)]
            finished.update(dict.fromkeys(node.outputs, len(units) - 1))
            continue
        for statement in (x for x in statements_of(node) if x.size):
            body = Body([statement], stored)
            earliest = max(0, len(units) - NEIGHBOURS, *(finished.get(x, 0) for x in body.loads))
            for position in range(earliest, len(units)):
                if isinstance(unit := units[position], _FusionGroup) and unit.can_fuse(body):
                    unit.add(body)
                    break
            else:
                position = len(units)
                units.append(_FusionGroup(body))
            finished[statement.target] = max(position, finished.get(statement.target, 0))
    # Dead store elimination: a tensor that only its own loop nest reads need not be written.
    touches = Counter([*map(storage_of, graph.outputs), *(x for unit in units for x in unit.reads | unit.writes)])
    return [unit if isinstance(unit, Task) else _fused_task(unit, stored, touches, machine) for unit in units]


def _fused_task(group: _FusionGroup, stored: set[Tensor], touches: Counter[Tensor], machine: Machine) -> Task:
    if len(group.statements) == 1:
        return loop_task(group.first, machine)
    return loop_task(Body(group.statements, stored, {x for x in group.in_order if touches[x] == 1}), machine)


def _by_priority(graph: Graph) -> Sequence[Node]:
    """Order the nodes so that checks and side effects come as early as they can.

    Variables can be updated in place only once no check can fail, and a message travels while the rest is computed.
    """
    priority: dict[Node | None, int] = {}
    effects = 0
    for node in graph.nodes:
        if node.primitive.effectful or isinstance(node.primitive, Guard | NativeCall):
            effects += node.primitive.effectful
            priority[node] = effects
    for node in reversed(graph.nodes):
        own = priority.setdefault(node, effects + 1)
        for x in node.inputs:
            priority[x.node] = min(own, priority.get(x.node, own))
    return sorted(graph.nodes, key=priority.__getitem__)


def _scatters_last(nodes: Sequence[Node]) -> list[Node]:
    """Move each scatter that no node consumes after the gathers from its table, so that it can update in place."""
    used: set[Tensor] = set()
    gathered: set[Tensor] = set()
    late: set[Node] = set()
    for node in reversed(nodes):
        if isinstance(node.primitive, Gather):
            gathered.add(node.inputs[0])
        if isinstance(node.primitive, Scatter) and node.inputs[0] in gathered and used.isdisjoint(node.outputs):
            late.add(node)
        used.update(node.inputs)
    return sorted(nodes, key=late.__contains__)


def _unfused(node: Node, stored: set[Tensor], machine: Machine) -> Task:
    if isinstance(node.primitive, Contract):
        left, right = (view_of(x, stored) or _whole(x) for x in node.inputs)
        return contraction_task(node, left, right, machine)
    if isinstance(node.primitive, ROWWISE):
        return row_task(node, machine)
    inputs = [storage_of(x) for x in node.inputs]
    return Task([node], [*inputs, *node.outputs], set(inputs), set(node.outputs))


def _whole(x: Tensor) -> View:
    strides = zip(contiguous_strides(x.dims), x.dims, strict=True)
    return View(storage_of(x), 0, tuple(0 if size == 1 else stride for stride, size in strides))
