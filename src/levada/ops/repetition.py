"""Loops that run while a condition holds."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dispatch import apply_all, context
from levada.core.graph import Graph
from levada.core.primitive import SizeValues
from levada.core.reverse import gradients_through
from levada.core.rewriting import evaluate, execute, replay, specialize, trace
from levada.core.shapes import TensorType
from levada.core.sizes import lift
from levada.core.tensor import Operand, Tensor
from levada.ops.bodies import apply_holder, bodies
from levada.ops.branches import cond, predicate
from levada.ops.buffers import Demands, enlarged, row_shape, with_rows
from levada.ops.creation import iota, zeros, zeros_like
from levada.ops.effects import repeatable
from levada.ops.loops import carried_like, check_carried, traced_scan
from levada.ops.sizes import integer, shape
from levada.ops.subgraphs import (
    Carried,
    HigherOrder,
    knowledge,
    leaves_of,
    packed,
    run,
    tensors_of,
)

FIRST_ROWS, FIRST_BYTES = 128, 2**20
"""A buffer that has to grow starts with so many rows, or as many as fit in so many bytes."""


@dataclass(frozen=True, eq=False)
class While(HigherOrder):
    """Takes the carried values and then constants, as its body does, which gives the next carried values.

    The first carried value is the loop's condition, and the second counts the steps.
    """

    body: Graph
    buffers: tuple[int, ...] = ()
    """The carried values that steps fill row by row. One may enter with empty rows, whose shape a step decides."""

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (self.body,)

    @property
    def carries(self) -> int:
        return len(self.body.outputs)

    @functools.cached_property
    def demands(self) -> Demands | None:
        """Those of the buffers that grow, if the loop can tell before each step whether they have room for it."""
        found = Demands(self.body, self.buffers)
        return found if found.are_known else None

    def token_positions(self) -> tuple[Self, int, int]:
        return self, self.carries, self.carries

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        return [x.type for x in self.body.inputs[: self.carries]]

    def reference(self, *arrays: np.ndarray) -> tuple[Any, ...]:
        tensors = [Tensor.of(array) for array in arrays]
        carried, constants = tensors[: self.carries], tensors[self.carries :]
        while carried[0].array:
            if self.demands is None:
                carried = list(execute(self.body, carried + constants))
                continue
            wanted = evaluate(self.demands.rows, carried + constants)
            for number, rows in zip(self.demands.numbers, map(int, wanted), strict=True):
                if rows > len(buffer := carried[number].values_for("A loop")):
                    first = min(FIRST_ROWS, FIRST_BYTES // max(1, math.prod(buffer.shape[1:]) * buffer.itemsize))
                    carried[number] = Tensor.of(enlarged(buffer, max(rows, 2 * len(buffer), first)))
            carried = list(execute(self._while_there_is_room, carried + constants))
        return tuple(x.array for x in carried)

    @functools.cached_property
    def _while_there_is_room(self) -> Graph:
        """Takes and gives what the body does. It runs one step, and goes on until a buffer must grow."""
        demands, count = self.demands, self.carries
        assert demands is not None

        def has_room(values: Sequence[Tensor]) -> Tensor:
            pairs = zip(demands.numbers, replay(demands.rows, values), strict=True)
            return functools.reduce(lambda a, b: a & b, (rows <= shape(values[n])[0] for n, rows in pairs))

        def step(*inputs: Tensor) -> list[Tensor]:
            """The loop's own condition is carried last."""
            constants = inputs[count + 1 :]
            following = replay(demands.body, [*inputs[:count], *constants])
            going = cond(following[0], lambda: has_room([*following, *constants]), lambda: False)
            return [going, *following[1:], following[0]]

        def steps(*inputs: Tensor) -> list[Tensor]:
            operands = [*inputs[:count], inputs[0], *inputs[count:]]
            results = apply_all(While(trace(step, [x.type for x in operands]), self.buffers), operands)
            return [results[-1], *results[1:-1]]

        return trace(steps, [x.type for x in self.body.inputs])

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        if context.trace is None or self.body.is_static:
            return apply_all(self, inputs)
        # Start from the shapes that enter, and forget each size that a step changes.
        known = [knowledge(x) for x in inputs[self.carries :]]
        inputs = self._with_buffers(inputs, known)
        types = [x.type for x in inputs[: self.carries]]
        while True:
            body = specialize(self.body, [*types, *known])
            pairs = zip(types, body.outputs, strict=True)
            relaxed = [old.with_shape(shapes.relax(old.shape, new.type.shape)) for old, new in pairs]
            if relaxed == types:
                return apply_all(replace(self, body=body), inputs)
            types = relaxed

    def _with_buffers(
        self, inputs: Sequence[Tensor], known: Sequence[TensorType | Tensor | SizeValues]
    ) -> list[Tensor]:
        """Allocate the buffers before the loop, so that its first step changes no shape and it can be compiled."""
        inputs = list(inputs)
        if empty := [n for n in self.buffers if inputs[n].type.is_static and inputs[n].dims[1:] == (0,)]:
            following = specialize(self.body, [*(x.type for x in inputs[: self.carries]), *known]).outputs
            for number in empty:
                if (row := row_shape(following[number])) is not None:
                    inputs[number] = zeros([inputs[number].dims[0], *row], inputs[number].dtype)
        return inputs

    def deciders(self, inputs: Sequence[Tensor], results: Sequence[Tensor]) -> Sequence[Tensor]:
        return [results[1]]

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Operand | None]:
        """Once the number of steps is known, the loop is a scan, unless its shapes change."""
        growing = set(self.demands.numbers if self.demands else ())
        body = repeatable((self.demands or self).body)

        def roomy(inputs: Sequence[Tensor]) -> list[Tensor]:
            return [with_rows(x, results[n].dims[0]) if n in growing else x for n, x in enumerate(inputs)]

        def again(inputs: Sequence[Tensor]) -> list[Tensor]:
            inputs, steps = roomy(inputs), iota(lift(integer(results[1])))
            carried, constants = inputs[: self.carries], inputs[self.carries :]
            return list(traced_scan(lambda c, _: (replay(body, [*c, *constants]), None), carried, steps)[0])

        types = [x.type for x in roomy(inputs)]
        if [y.type for y in specialize(body, types).outputs] == types[: self.carries]:
            return gradients_through(again, inputs, wanted, upstreams)
        pairs = zip(upstreams, results, strict=True)
        seeds = [zeros_like(y) if x is None else x for x, y in pairs if y.dtype.is_inexact]
        backward = WhileGradient.of(body, wanted)
        found = iter(apply_all(backward, [results[1], *seeds, *roomy(inputs)]))
        gradients = [next(found) if has else None for has in backward.wanted]
        pairs = zip(gradients, inputs, strict=True)
        return [y[: x.dims[0]] if n in growing and y is not None else y for n, (y, x) in enumerate(pairs)]


@dataclass(frozen=True, eq=False)
class WhileGradient(HigherOrder):
    """The gradient of a loop whose shapes change. It runs the steps again, keeps their values, and goes back.

    It takes the number of steps, the gradients of the floating results, and the loop's inputs.
    """

    body: Graph
    backward: Graph
    """Takes the gradients so far and the body's inputs, and gives the gradients one step earlier."""
    wanted: tuple[bool, ...]
    """Which of the loop's inputs it gives a gradient for. Every carried float is one."""

    @staticmethod
    def of(body: Graph, wanted: Sequence[bool]) -> "WhileGradient":
        floating = [y.dtype.is_inexact for y in body.outputs]
        wanted, count = (*floating, *wanted[len(floating) :]), sum(floating)

        def backward(*values: Tensor) -> list[Tensor]:
            totals, inputs = values[: sum(wanted)], values[sum(wanted) :]
            seeds = iter(totals)
            upstreams = [next(seeds) if is_float else None for is_float in floating]
            found = gradients_through(lambda xs: replay(body, xs), inputs, wanted, upstreams)
            pairs = itertools.compress(zip(inputs, found, strict=True), wanted)
            own = [zeros_like(x) if gradient is None else gradient.as_tensor() for x, gradient in pairs]
            return [*own[:count], *(a + b for a, b in zip(totals[count:], own[count:], strict=True))]

        types = [x.type for x in body.inputs]
        return WhileGradient(body, trace(backward, [*itertools.compress(types, wanted), *types]).pruned(), wanted)

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return self.body, self.backward

    def _parts(self, inputs: Sequence[Any]) -> tuple[Any, list[Any], list[Any]]:
        count = sum(self.wanted[: len(self.body.outputs)])
        return inputs[0], list(inputs[1 : 1 + count]), list(inputs[1 + count :])

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        return list(itertools.compress(self._parts(inputs)[2], self.wanted))

    def reference(self, *arrays: np.ndarray) -> tuple[Any, ...]:
        steps, totals, inputs = self._parts(arrays)
        count = len(self.body.outputs)
        history, constants = [inputs[:count]], inputs[count:]
        for _ in range(steps - 1):
            history.append(run(self.body, [*history[-1], *constants]))
        totals += map(np.zeros_like, itertools.compress(constants, self.wanted[count:]))
        for _ in range(steps):
            totals = run(self.backward, [*totals, *history.pop(), *constants])
        return tuple(totals)

    def deciders(self, inputs: Sequence[Tensor], results: Sequence[Tensor]) -> Sequence[Tensor]:
        return inputs[:1]

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Operand | None]:
        """A second derivative is that of the unrolled steps."""
        count = len(self.body.outputs)

        def unrolled(carried: Sequence[Tensor]) -> Iterator[Tensor]:
            constants = carried[count:]
            for _ in range(integer(inputs[0])):
                carried = replay(self.body, [*carried[:count], *constants])
            return itertools.compress(carried[:count], self.wanted)

        def first(values: Sequence[Tensor]) -> list[Tensor]:
            _, seeds, starts = self._parts(values)
            found = gradients_through(lambda xs: list(unrolled(xs)), starts, self.wanted, seeds)
            pairs = itertools.compress(zip(starts, found, strict=True), self.wanted)
            return [zeros_like(x) if gradient is None else gradient.as_tensor() for x, gradient in pairs]

        return gradients_through(first, inputs, wanted, upstreams)


def while_loop(
    condition: Callable[[Any], Any],
    step: Callable[[Any], Any],
    start: Any,
    invariants: Sequence[shapes.Dims | None] | None = None,
) -> Any:
    """Replace a nest of tensors and `Carried` values with `step` of it, while `condition` of it holds.

    In a graph the tensors keep their shapes, or those of `invariants`, which has one for each leaf but None. That
    of a `Carried` value is not used.
    """
    values = nest.map_structure(lambda x: x if x is None or isinstance(x, Carried) else convert(x), start)
    going = predicate(condition(values))
    if context.trace is None and going.array is not None:
        while going:
            values = carried_like("while_loop", values, step(values))
            going = predicate(condition(values))
        return values

    starts, (kept, buffers), returned = tensors_of(values), _kept_shapes(values, invariants), []
    types = [x.type.with_shape(dims) for x, dims in zip(starts, kept, strict=True)]
    check_carried("while_loop", [x.type for x in starts], types)

    def flat(going: Tensor, count: Tensor, *carried: Tensor) -> list[Tensor]:
        before = packed(values, carried)
        returned.append(carried_like("while_loop", before, step(before)))
        following = tensors_of(returned[0])
        check_carried("while_loop", types, [x.type for x in following])
        return [predicate(condition(returned[0])), count + 1, *following]

    count = convert(0, dtypes.int32)
    traced = bodies([flat], [going.type, count.type, *types])
    state = [variable.as_tensor() for variable in traced.assigned]
    loop = While(traced.graphs[0], tuple(2 + number for number in buffers))
    results = apply_holder(loop, [going, count, *starts, *state, *traced.captured], rebuilds=True)
    traced.assign(results[2 + len(starts) :])
    return packed(returned[0], results[2 : 2 + len(starts)])


def _kept_shapes(
    values: Any, invariants: Sequence[shapes.Dims | None] | None
) -> tuple[list[shapes.Dims | None], list[int]]:
    """The shape that each of the values' tensors keeps, and the numbers of those that are buffers."""
    kept: list[shapes.Dims | None] = []
    buffers, leaves = list[int](), leaves_of(values)
    for leaf, declared in zip(leaves, leaves if invariants is None else invariants, strict=True):
        if isinstance(leaf, Carried):
            buffers += (number for number, own in enumerate(leaf.part_shapes(), len(kept)) if own is None)
            kept += leaf.part_shapes()
        else:
            kept.append(leaf.type.shape if invariants is None else declared)
    return kept, buffers
