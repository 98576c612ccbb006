"""Loops that run while a condition holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes, shapes
from levada.core.conversion import convert
from levada.core.dispatch import apply_all, context
from levada.core.graph import Graph
from levada.core.rewriting import replay, specialize
from levada.core.shapes import TensorType
from levada.core.tape import gradients_through
from levada.core.tensor import Operand, Tensor
from levada.ops.branches import predicate
from levada.ops.creation import iota
from levada.ops.loops import carried_like, check_carried, traced_scan
from levada.ops.subgraphs import Holding, bodies, knowledge, packed, run, tensors_of


@dataclass(frozen=True, eq=False)
class While(Holding):
    """Takes the carried values and then constants, as its body does, which gives the next carried values.

    The first carried value says whether to go on, and the second counts the steps.
    """

    body: Graph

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
        types, constants = [x.type for x in inputs[: self.carries]], map(knowledge, inputs[self.carries :])
        known = list(constants)
        while True:
            body = specialize(self.body, [*types, *known])
            pairs = zip(types, body.outputs, strict=True)
            relaxed = [old.with_shape(shapes.relax(old.shape, new.type.shape)) for old, new in pairs]
            if relaxed == types:
                return apply_all(While(body), inputs)
            types = relaxed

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
        body, steps = self.body.pruned(effects=False), int(results[1])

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
) -> Any:
    """Replace a nest of tensors with `step` of it, while `condition` of it holds.

    In a graph the tensors keep their shapes, or those of `invariants`, which has one for each tensor.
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
    results = While(traced.graphs[0]).rebuild([going, count, *starts, *state, *traced.captured])
    traced.assign(results[2 + len(starts) :])
    return packed(start, results[2 : 2 + len(starts)])
