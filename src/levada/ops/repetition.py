"""Loops that run while a condition holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from levada.core import dtypes, shapes
from levada.core.conversion import convert
from levada.core.dispatch import apply_all, context
from levada.core.graph import Graph
from levada.core.primitive import SizeValues
from levada.core.reverse import gradients_through
from levada.core.rewriting import replay, specialize
from levada.core.shapes import TensorType
from levada.core.sizes import lift
from levada.core.tensor import Operand, Tensor
from levada.ops.branches import predicate
from levada.ops.creation import iota, zeros
from levada.ops.loops import carried_like, check_carried, traced_scan
from levada.ops.sizes import integer
from levada.ops.subgraphs import HigherOrder, bodies, knowledge, packed, run, tensors_of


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

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        return [x.type for x in self.body.inputs[: self.carries]]

    def reference(self, *arrays: np.ndarray) -> tuple[Any, ...]:
        carried, constants = list(arrays[: self.carries]), arrays[self.carries :]
        while carried[0]:
            carried = run(self.body, [*carried, *constants])
        return tuple(carried)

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
                if (y := following[number]).type.is_static:
                    inputs[number] = zeros([inputs[number].dims[0], *y.dims[1:]], y.dtype)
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
        """Once the number of steps is known, the loop is a scan; or, if its shapes change, that many steps."""
        body, steps = self.body.pruned(effects=False), lift(integer(results[1]))

        def again(inputs: Sequence[Tensor]) -> list[Tensor]:
            carried, constants = list(inputs[: self.carries]), inputs[self.carries :]
            types = [x.type for x in inputs]
            if [y.type for y in specialize(body, types).outputs] == types[: self.carries]:
                return list(
                    traced_scan(lambda c, _: (replay(body, [*c, *constants]), None), carried, iota(steps))[0]
                )
            for _ in range(steps):
                carried = replay(body, [*carried, *constants])
            return carried

        return gradients_through(again, inputs, wanted, upstreams)


def while_loop(
    condition: Callable[[Any], Any],
    step: Callable[[Any], Any],
    start: Any,
    invariants: Sequence[shapes.Dims | None] | None = None,
    buffers: Sequence[int] = (),
) -> Any:
    """Replace a nest of tensors with `step` of it, while `condition` of it holds.

    In a graph the tensors keep their shapes, or those of `invariants`, which has one for each tensor.
    `buffers` numbers the tensors that are `While.buffers`.
    """
    starts = tensors_of(start)
    values = packed(start, starts)
    going = predicate(condition(values))
    if context.trace is None and going.array is not None:
        while going:
            values = packed(start, carried_like("while_loop", values, step(values)))
            going = predicate(condition(values))
        return values

    types = [x.type for x in starts]
    if invariants is not None:
        types = [x.with_shape(shape) for x, shape in zip(types, invariants, strict=True)]
        check_carried("while_loop", [x.type for x in starts], types)

    def flat(going: Tensor, count: Tensor, *carried: Tensor) -> list[Tensor]:
        following = carried_like("while_loop", carried, step(packed(start, carried)))
        check_carried("while_loop", types, [x.type for x in following])
        return [predicate(condition(packed(start, following))), count + 1, *following]

    count = convert(0, dtypes.int32)
    traced = bodies([flat], [going.type, count.type, *types])
    state = [variable.as_tensor() for variable in traced.assigned]
    loop = While(traced.graphs[0], tuple(2 + number for number in buffers))
    results = loop.rebuild([going, count, *starts, *state, *traced.captured])
    traced.assign(results[2 + len(starts) :])
    return packed(start, results[2 : 2 + len(starts)])
