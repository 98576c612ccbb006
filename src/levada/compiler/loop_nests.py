"""Lower fused statements to a loop nest: split and coalesce its axes, order its loops, vectorize and unroll."""

import itertools
import math
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from typing import Any

from levada.compiler import indexes
from levada.compiler.expressions import Expressions
from levada.compiler.indexes import ZERO, Atom, Axis, Index, Quotient
from levada.compiler.machine import Machine, elements_of
from levada.compiler.nests import Apply, Constant, Load, Nest, Store, Value, axes_of, dependence, indexes_in
from levada.compiler.statements import Order, Statement
from levada.compiler.tasks import Task
from levada.core import dtypes
from levada.core.shapes import contiguous_strides
from levada.core.sizes import Extent, Size, ceil_div, estimate, exact_quotient, gcd, magnitude
from levada.core.tensor import Tensor

CHEAP = frozenset(
    "add subtract multiply negative abs maximum minimum select cast truncate bitcast equal not_equal less "
    "less_equal greater greater_equal and or xor invert left_shift right_shift floor ceil rint sign".split()
)
"""The ops that cost about one instruction."""

SHORT_RUN = 16
"""The lanes of the widest vectors. A shorter axis leaves some of them empty."""

LANE_SUM_VECTORS = 2
"""How many vector accumulators a sum over the last axis spreads its terms across."""


def cost_of(op: str) -> int:
    """Estimate the instructions of a pointwise op."""
    return 1 if op in CHEAP else 6 if op in ("divide", "sqrt") else 24


def cuts_of(shape: Sequence[Extent]) -> set[Extent]:
    """Return a shape's cuts: the row-major strides of its axes, and its number of elements."""
    return {1, math.prod(shape), *contiguous_strides(tuple(shape))}


def is_chain(cuts: Iterable[Extent]) -> bool:
    """Whether each cut divides the next larger one, so that a single shape has them all as strides."""
    pairs = itertools.pairwise(sorted(cuts, key=magnitude))
    return all(exact_quotient(outer, inner) is not None for inner, outer in pairs)


def splits_lanes(cuts: Iterable[Extent], order: Order | None) -> bool:
    """Whether a cut falls inside the vectorized axis of a reduction, which would change the order of its terms."""
    if order is None or order.lanes is None:
        return False
    return any(magnitude(1) < magnitude(cut) < magnitude(order.lanes) for cut in cuts)


def summed_strides(statement: Statement) -> frozenset[tuple[int, int]]:
    """Return the reduced axes as ranges of strides, which do not depend on how the other axes are split."""
    strides, ends = contiguous_strides(statement.domain), set[int]()
    for axis in statement.summed:
        ends ^= {strides[axis], strides[axis] * statement.domain[axis]}
    ordered = sorted(ends, key=magnitude)
    return frozenset(zip(ordered[::2], ordered[1::2], strict=True))


class Body:
    """The values and stores of a fused loop body. Its axes are split until, where possible, no index divides."""

    def __init__(
        self, statements: Sequence[Statement], stored: Container[Tensor], dropped: Container[Tensor] = ()
    ) -> None:
        self.statements = statements
        self.summed = max(map(summed_strides, statements), key=len)
        self.order = next((statement.order for statement in statements if statement.order), None)
        cuts = set().union(*(cuts_of(statement.domain) for statement in statements))
        while True:
            ordered = sorted(cuts, key=magnitude, reverse=True)
            self.strides = ordered[1:]
            self.axes = [Axis(n, exact_quotient(*pair)) for n, pair in enumerate(itertools.pairwise(ordered))]
            self.position = Index(0, tuple(zip(self.axes, self.strides, strict=True)))
            self._build(stored, dropped)
            if (cut := self._better_cut()) is None:
                break
            cuts.add(cut)
        self.cuts = cuts

    def _build(self, stored: Container[Tensor], dropped: Container[Tensor]) -> None:
        self.expressions = expressions = Expressions(stored)
        self.stores: list[Store] = []
        for statement in self.statements:
            at = indexes.unflatten(self.position, statement.domain)
            value = statement.value(expressions, at)
            place = indexes.flatten(statement.place(expressions, at), statement.target.dims)
            if statement.combine is None and not statement.revisits:
                expressions.forwarded[statement.target, place] = value
            if statement.target not in dropped:
                self.stores.append(
                    Store(
                        expressions.buffer(statement.target),
                        place,
                        value,
                        statement.combine,
                        bool(statement.summed),
                    )
                )

    def _better_cut(self) -> Extent | None:
        for index in indexes_in(self.expressions.values, self.stores):
            for quotient in (atom for atom, _ in index.terms if isinstance(atom, Quotient)):
                for axis, factor in quotient.dividend.terms:
                    period = exact_quotient(quotient.divisor, gcd(quotient.divisor, factor))
                    if (
                        isinstance(axis, Axis)
                        and period != 1
                        and exact_quotient(axis.extent, period) not in (None, 1)
                    ):
                        cut = self.strides[axis.number] * period
                        if not splits_lanes([cut], self.order):
                            return cut
        return None

    @cached_property
    def loads(self) -> dict[Tensor, set[Index]]:
        """The indexes at which each tensor is loaded."""
        tensors, found = list(self.expressions.buffers), dict[Tensor, set[Index]]()
        for value in self.expressions.values:
            if isinstance(value, Load):
                found.setdefault(tensors[value.buffer], set()).add(value.at)
        return found

    @cached_property
    def traversals(self) -> set[tuple[Tensor, frozenset[Any]]]:
        """The access pattern of each large tensor, in a form that does not depend on how the axes are split."""
        found = set()
        for x, places in self.loads.items():
            for at in places if 2 * elements_of(x) > estimate(self.statements[0].size) else ():
                steps = [
                    (stride, at.factor(axis), axis.extent)
                    for axis, stride in zip(self.axes, self.strides, strict=True)
                ]
                turns = [
                    outer[:2]
                    for outer, inner in itertools.pairwise([*steps, (0, 0, 0)])
                    if outer[1] != inner[1] * inner[2]
                ]
                found.add((x, frozenset(turns)))
        return found

    def is_summed(self, axis: Axis) -> bool:
        stride = magnitude(self.strides[axis.number])
        return any(magnitude(low) <= stride < magnitude(high) for low, high in self.summed)

    def is_lane_axis(self, axis: Axis) -> bool:
        """Whether the reduction's fixed order requires this axis to be the vectorized one."""
        return self.order is not None and self.order.lanes is not None and axis == self.axes[-1]


def _coalesced_axes(body: Body) -> list[list[Axis]]:
    """Loop coalescing: group the axes into runs that every index steps through as if they were one axis."""
    found = list(set(indexes_in(body.expressions.values, body.stores)))
    runs: list[list[Axis]] = []
    for axis in body.axes:
        outer = runs[-1][-1] if runs else None
        alike = outer is not None and body.is_summed(outer) == body.is_summed(axis) and not body.is_lane_axis(axis)
        if outer is not None and alike and all(i.factor(outer) == i.factor(axis) * axis.extent for i in found):
            runs[-1].append(axis)
        else:
            runs.append([axis])
    return runs


def _vector_run(body: Body, runs: list[list[Axis]]) -> list[Axis] | None:
    """Choose the run to vectorize: the innermost, or for a reduction the allowed one that most loads run along."""
    if not runs:
        return None
    if any(statement.revisits for statement in body.statements):  # No two lanes may write one element.
        (store,) = body.stores
        return runs[-1] if store.at.factor(runs[-1][-1]) == 1 else None
    if not body.summed or body.is_lane_axis(runs[-1][-1]):
        return runs[-1]
    loads = [value.at for value in body.expressions.values if isinstance(value, Load)]

    def merit(run: list[Axis]) -> tuple[int, int]:
        return -sum(at.factor(run[-1]) not in (0, 1) for at in loads), min(estimate(_extent(run)), SHORT_RUN)

    free = [run for run in reversed(runs) if body.order is None or not body.is_summed(run[0])]
    return max(free, key=merit, default=None)


def _extent(run: Sequence[Axis]) -> Extent:
    return math.prod(axis.extent for axis in run)


def loop_task(body: Body, machine: Machine) -> Task:
    runs = _coalesced_axes(body)
    vector = _vector_run(body, runs)
    kept, summed = ([run for run in runs if body.is_summed(run[0]) == side] for side in (False, True))
    (summed if vector in summed else kept).sort(key=lambda run: run is vector)
    revisited = body.statements[0].target if body.statements[0].revisits else None
    if not kept or (
        revisited is not None and body.stores[0].at.factor(kept[0][-1]) * _extent(kept[0]) != revisited.type.size
    ):
        kept.insert(0, [])  # No axis is parallel.
    order = kept + summed
    rows, extents = _extent(order[0]), (0, *map(_extent, order[1:]))
    renamed: dict[Atom, Index] = dict.fromkeys(body.axes, ZERO)
    renamed.update({run[-1]: indexes.of(Axis(n, extents[n])) for n, run in enumerate(order) if run})
    values = [_renamed(value, renamed) for value in body.expressions.values]
    stores = [store._replace(at=indexes.substitute(store.at, renamed)) for store in body.stores]

    buffers = list(body.expressions.buffers)
    local = _local_buffers(values, stores, buffers, rows)
    for number, value in enumerate(values):
        if isinstance(value, Load) and value.guards and buffers[value.buffer] in local:
            values[number] = value._replace(spare=Index(0, ((Axis(0, 0), value.at.factor(Axis(0, 0))),)))

    axis = None if vector is None else order.index(vector)
    instructions = sum(cost_of(value.op) if isinstance(value, Apply) else 1 for value in values) + len(stores)
    across = (
        None
        if axis is None or summed or revisited is not None
        else _transposed_axis(values, (rows, *extents[1:]), axis)
    )
    width, length = 1, 1.0
    if vector is not None:
        lanes = machine.lanes(max((x.dtype for x in buffers), key=lambda dtype: dtype.size, default=dtypes.float32))
        # Unrolling hides the latency of a sum, and the loop overhead of a short body.
        unrolled = across is None and (instructions <= 40 if summed else instructions <= 16 and axis != 0)
        width, extent = lanes * (4 if unrolled else 1), _extent(vector)
        if body.order is not None and body.is_lane_axis(vector[-1]):
            width = LANE_SUM_VECTORS * machine.lanes(body.order.dtype)
        elif isinstance(extent, Size):
            width = min(width, 2 * lanes)  # Its last step may be nearly empty.
        if not isinstance(extent, Size):  # Leaving out lanes that stay empty changes no sum.
            width = min(width, max(lanes if axis == 0 else 1, 1 << (extent - 1).bit_length()))
        length = estimate(extent) / ceil_div(estimate(extent), lanes)
    has_blocks = body.order is not None and body.order.has_blocks
    nest = Nest(extents, len(summed), axis, width, across, tuple(values), tuple(stores), has_blocks)

    loads, size = body.loads, estimate(body.statements[0].size)
    writes = {buffers[store.buffer] for store in stores}
    moved = sum(min(elements_of(x), size) * x.dtype.size for x in buffers)
    whole = all(store.at == body.position and not store.combine for store in body.stores)
    nodes = [
        statement.target.node for statement in reversed(body.statements) if statement.target.node
    ] + body.expressions.sources
    return Task(
        nodes=list(dict.fromkeys(nodes)),
        buffers=buffers,
        reads={*loads, *([] if revisited is None else [revisited])},
        writes=writes,
        kernel=nest,
        rows=rows,
        grain=width if 0 in (axis, across) else 1,
        local=local,
        overwritable={x for x, places in loads.items() if whole and places == {body.position}},
        cycles=max(size / length * instructions / 2, moved / 32),
        flops=size * sum(isinstance(value, Apply) and value.dtype.is_floating for value in values),
        volume=body.statements[0].size,
    )


def _renamed(value: Value, renamed: dict[Atom, Index]) -> Value:
    return (
        value if isinstance(value, Constant | Apply) else value._replace(at=indexes.substitute(value.at, renamed))
    )


def _local_buffers(
    values: Sequence[Value], stores: Sequence[Store], buffers: Sequence[Tensor], rows: int
) -> set[Tensor]:
    """Find the buffers in which each row accesses only its own slice.

    An access that advances by one slice per row, and depends on the row in no other way, stays in that slice:
    otherwise the first or the last row would be out of bounds.
    """
    known, row, local = dependence(values), Axis(0, 0), set(buffers)
    for access in (*values, *stores):
        if isinstance(access, Load | Store):
            step = access.at.factor(row)
            rest = axes_of(indexes.combine([(access.at, 1), (indexes.of(row), -step)]), known)
            guarded = any(0 in known[guard] for guard in access.guards) if isinstance(access, Load) else False
            if step * rows != buffers[access.buffer].type.size or 0 in rest or guarded:
                local.discard(buffers[access.buffer])
    return local


def _transposed_axis(values: Sequence[Value], extents: Sequence[int], vector: int) -> int | None:
    """Find an axis along which some load is contiguous, when that load is strided along the vectorized axis."""
    for value in values:
        if isinstance(value, Load) and value.at.is_affine:
            steps = {axis.number: factor for axis, factor in value.at.terms if isinstance(axis, Axis)}
            if steps.get(vector, 0) not in (0, 1):
                for number, factor in steps.items():
                    if factor == 1 and min(estimate(extents[number]), estimate(extents[vector])) >= 4:
                        return number
    return None
