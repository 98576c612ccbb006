"""Loops over the first axis of tensors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from levada.core import nest, shapes
from levada.core.composite import inline_blocks
from levada.core.conversion import convert_together
from levada.core.dispatch import apply_all, context
from levada.core.errors import DTypeError, ShapeError
from levada.core.graph import Graph
from levada.core.reverse import transpose
from levada.core.rewriting import replay, specialize
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.bodies import apply_holder, bodies
from levada.ops.creation import zeros_like
from levada.ops.effects import repeatable
from levada.ops.slicing import stack
from levada.ops.subgraphs import (
    Carried,
    HigherOrder,
    knowledge,
    leaves_of,
    packed,
    run,
    tensors_of,
)

Step = Callable[[Any, Any], tuple[Any, Any]]
"""Takes the carried values and one item, and gives the next carried values and one result. All are nests."""


@dataclass(frozen=True, eq=False)
class Scan(HigherOrder):
    """Takes `carries` starting values, `sequences` tensors of one length, and constants.

    The body takes the carried values, an item of each sequence and the constants; it gives the next carried
    values and then items. The results are the last carried values and those items, stacked.
    """

    body: Graph
    carries: int
    sequences: int
    reverse: bool = False

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (self.body,)

    def parts(self, inputs: Sequence[Any]) -> tuple[list[Any], list[Any], list[Any]]:
        """The op's inputs, or the body's, as the carried values, the sequences and the constants."""
        fixed = self.carries + self.sequences
        return list(inputs[: self.carries]), list(inputs[self.carries : fixed]), list(inputs[fixed:])

    def token_positions(self) -> tuple[Self, int, int]:
        return replace(self, carries=self.carries + 1), self.carries, self.carries

    def infer(self, *inputs: TensorType) -> list[TensorType]:
        starts, sequences, _ = self.parts(inputs)
        lengths = [x.dims[0] for x in sequences if x.shape is not None and x.dims[0] is not None]
        if any(length != lengths[0] for length in lengths):
            raise ShapeError(f"scan: the sequences must have one length, but have {sorted(set(lengths))}.")
        check_carried("scan", starts, [y.type for y in self.body.outputs[: self.carries]])
        length = next(iter(lengths), None)
        items = [y.type for y in self.body.outputs[self.carries :]]
        return starts + [y if y.shape is None else y.with_shape((length, *y.shape)) for y in items]

    def reference(self, *arrays: np.ndarray) -> tuple[Any, ...]:
        carried, sequences, constants = self.parts(arrays)
        order = range(len(sequences[0]))[:: -1 if self.reverse else 1]
        rows: list[list[np.ndarray]] = [[] for _ in order]
        for i in order:
            results = run(self.body, [*carried, *(x[i, ...] for x in sequences), *constants])
            carried, rows[i] = results[: self.carries], results[self.carries :]
        if not rows:
            items = self.body.outputs[self.carries :]
            return (*carried, *(np.empty((0, *(size or 0 for size in y.dims)), y.dtype.numpy) for y in items))
        return (
            *carried,
            *(stack([Tensor.of(item) for item in column]).array for column in zip(*rows, strict=True)),
        )

    def specialized(self, inputs: Sequence[Tensor]) -> "Scan":
        starts, sequences, constants = self.parts(inputs)
        known = [*(x.type for x in starts), *map(item_type, sequences), *map(knowledge, constants)]
        return self if self.body.is_static else replace(self, body=specialize(self.body, known))

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        return apply_all(self.specialized(inputs), inputs)

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> list[Tensor | None]:
        """A scan in the other direction, over what the forward steps computed."""
        forward, count = self.specialized(inputs), self.carries
        body, (starts, sequences, constants) = inline_blocks(forward.body), self.parts(inputs)
        floating = [x.dtype.is_inexact for x in starts]
        seeded = floating + [upstream is not None for upstream in upstreams[count:]]
        backward, found = transpose(body, floating + list(wanted[count:]), seeded)
        _, items, fixed = self.parts(body.inputs)
        varying = _depending_on(body, body.inputs[: count + self.sequences])
        kept = [x for x in backward.free_tensors() if x in varying and x not in set(items)]

        # This repeats the forward loop with more results. Compiling makes the two loops one.
        keeping = Graph(body.inputs, body.nodes, (*body.outputs, *kept))
        if body.effectful:
            keeping = repeatable(keeping)
        residuals = apply_all(replace(forward, body=keeping), inputs)[len(body.outputs) :]
        # What does not vary is computed again from the constants, rather than kept for every step.
        whole = Graph(
            (*backward.inputs, *kept, *items, *fixed),
            (*(node for node in body.nodes if varying.isdisjoint(node.inputs)), *backward.nodes),
            backward.outputs,
        ).pruned(effects=False)

        def step(carried: Any, item: Any) -> tuple[Any, Any]:
            given = iter(replay(whole, [*tensors_of(carried[0]), *tensors_of(item), *constants]))
            of_carried, of_items, of_constants = self.parts([next(given) if has else None for has in found])
            pairs = zip(carried[0], of_carried, strict=True)
            following = [zeros_like(old) if new is None and old is not None else new for old, new in pairs]
            totals = [None if new is None else old + new for old, new in zip(carried[1], of_constants, strict=True)]
            return (following, totals), of_items

        ends = zip(upstreams[:count], results[:count], floating, strict=True)
        last = [zeros_like(y) if upstream is None and is_float else upstream for upstream, y, is_float in ends]
        totals = [zeros_like(x) if has else None for x, has in zip(constants, self.parts(found)[2], strict=True)]
        walked = (list(upstreams[count:]), list(residuals), sequences)
        (of_starts, of_constants), of_sequences = traced_scan(step, (last, totals), walked, not self.reverse)
        return [*of_starts, *of_sequences, *of_constants]


def _depending_on(graph: Graph, sources: Sequence[Tensor]) -> set[Tensor]:
    reached = set(sources)
    for node in graph.nodes:
        if not reached.isdisjoint(node.inputs):
            reached.update(node.outputs)
    return reached


def item_type(sequence: Tensor) -> TensorType:
    if sequence.type.shape == ():
        raise ShapeError("scan: a sequence needs at least one axis, but one is a scalar.")
    return sequence.type.with_shape(sequence.type.shape and sequence.type.shape[1:])


def check_carried(op: str, before: Sequence[TensorType], after: Sequence[TensorType]) -> None:
    for old, new in zip(before, after, strict=True):
        if old.dtype is not new.dtype or not shapes.compatible(old.shape, new.shape):
            kind = DTypeError if old.dtype is not new.dtype else ShapeError
            raise kind(f"{op}: a value enters the loop as {old}, but is {new} after one step.")


def carried_like(op: str, model: Any, values: Any) -> Any:
    """What a loop's body gave, nested as what it took, with Python numbers taking the types of those tensors."""
    old, new = leaves_of(model), leaves_of(values)
    if len(old) != len(new):
        raise ShapeError(f"{op}: the body takes {len(old)} values, but gives {len(new)}.")

    def like(before: Any, after: Any) -> Any:
        if not isinstance(before, Carried) and not isinstance(after, Carried):
            return convert_together(before, after)[1]
        if type(before) is not type(after):
            kinds = type(before).__name__, type(after).__name__
            raise DTypeError(f"{op}: a value enters the loop as a {kinds[0]}, but is a {kinds[1]} after one step.")
        return after

    remaining = map(like, old, new)
    return nest.map_structure(lambda leaf: None if leaf is None else next(remaining), model)


def traced_scan(step: Step, start: Any, sequences: Any, reverse: bool = False) -> tuple[Any, Any]:
    """`scan` as one op, whose body is traced even outside a graph."""
    starts, walked = tensors_of(start), tensors_of(sequences)
    if not walked:
        raise ShapeError("scan needs at least one sequence.")
    count, returned = len(starts), []

    def flat(*inputs: Tensor) -> list[Tensor]:
        carried = packed(start, inputs[:count])
        following, item = step(carried, packed(sequences, inputs[count:]))
        returned.append(item)
        return [*tensors_of(carried_like("scan", carried, following)), *tensors_of(item)]

    traced = bodies([flat], [*(x.type for x in starts), *map(item_type, walked)])
    (graph,), state = traced.graphs, [variable.as_tensor() for variable in traced.assigned]
    # The variables that the body assigns are carried too.
    own, given = count + len(walked), len(graph.outputs) - len(state)
    inputs = (*graph.inputs[own : own + len(state)], *graph.inputs[:own], *graph.inputs[own + len(state) :])
    body = Graph(inputs, graph.nodes, (*graph.outputs[given:], *graph.outputs[:given]))
    loop = Scan(body, len(state) + count, len(walked), reverse)
    results = apply_holder(loop, [*state, *starts, *walked, *traced.captured])
    traced.assign(results[: len(state)])
    return packed(start, results[len(state) : loop.carries]), packed(returned[0], results[loop.carries :])


def scan(step: Step, start: Any, sequences: Any, reverse: bool = False) -> tuple[Any, Any]:
    """The last carried values, and the steps' results stacked in the order of the sequences.

    Outside a graph this is a Python loop, so `step` may hold any code.
    """
    starts, walked = tensors_of(start), tensors_of(sequences)
    is_eager = context.trace is None and all(x.array is not None for x in starts + walked)
    lengths = {x.dims[:1] for x in walked} if is_eager else set()
    if len(lengths) != 1 or lengths & {(), (0,)}:  # The op finds the shapes of no steps, and reports misfits.
        return traced_scan(step, start, sequences, reverse)
    carried, items = packed(start, starts), {}
    for i in range(len(walked[0]))[:: -1 if reverse else 1]:
        following, items[i] = step(carried, packed(sequences, [x[i] for x in walked]))
        carried = carried_like("scan", carried, following)
    columns = zip(*(tensors_of(items[i]) for i in sorted(items)), strict=True)
    return carried, packed(items[0], [stack(column) for column in columns])
