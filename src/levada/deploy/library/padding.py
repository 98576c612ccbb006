"""Loops whose values grow, in a library, which has room for a fixed number of elements.

A loop that has a bound on its steps gets that much room. A value whose length then depends on the data is padded
with zeros, and the length goes along with it.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import dtypes
from levada.core.deferred import Deferred
from levada.core.dispatch import tracing, using
from levada.core.graph import Graph, Node
from levada.core.rewriting import replay, specialize
from levada.core.shapes import Dims
from levada.core.sizes import maximum, same
from levada.core.tensor import Tensor
from levada.deploy.library.trip_counts import Limits, limits_of
from levada.deploy.model import ExportError
from levada.ops.buffers import with_rows
from levada.ops.checks import InRange
from levada.ops.elementwise import Cast
from levada.ops.indexing import one_for_each_axis, subscript
from levada.ops.repetition import While
from levada.ops.shaping import Transpose
from levada.ops.slicing import Concat
from levada.ops.subgraphs import knowledge

MOST_UNROLLED = 512
"""The most steps of a loop whose shapes change, each of which is compiled on its own."""


class Length(NamedTuple):
    """How much of one axis of a padded tensor is in use."""

    axis: int
    used: Tensor


def with_fixed_room(graph: Graph) -> tuple[Graph, dict[int, int]]:
    """The graph with static shapes, as far as padding gives them, and the padded axis of each output that has one.

    The lengths of those outputs follow all of the outputs, in their order.
    """
    if graph.is_static:
        return graph, {}
    values: dict[Tensor, Tensor] = {}
    lengths: dict[Tensor, Length] = {}
    with tracing() as built:
        values.update((x, built.input(x.type)) for x in graph.inputs)
        for node in graph.nodes:
            inputs = [values.get(x, x) for x in node.inputs]
            with using(location=node.location):
                values.update(zip(node.outputs, _padded(node, inputs, lengths), strict=True))
        outputs = [values.get(y, y) for y in graph.outputs]
        axes = {number: lengths[y].axis for number, y in enumerate(outputs) if y in lengths}
        results = [_cleared(y, lengths[y]) if y in lengths else y for y in outputs]
        results += [lengths[outputs[number]].used for number in axes]
    return built.graph(results).pruned(), axes


def _cleared(x: Tensor, length: Length) -> Tensor:
    is_used = ops.iota(x.dims[length.axis]) < length.used
    return ops.where(ops.reshape(is_used, [-1, *[1] * (x.rank - length.axis - 1)]), x, ops.zeros_like(x))


def _padded(node: Node, inputs: list[Tensor], lengths: dict[Tensor, Length]) -> Sequence[Tensor]:
    op = node.primitive
    if not lengths.keys().isdisjoint(inputs):
        result, lengths[result] = _following(node, inputs, lengths)
        return [result]
    if isinstance(op, Deferred) and op.function is subscript and (found := _prefix(*op.arguments(inputs)[0])):
        result, lengths[result] = found
        return [result]
    results = op.rebuild(inputs)
    made = results[0].node if _is_growing(results) else None
    return results if made is None else _bounded(made, lengths)


def _refusal(node: Node, reason: str, remedy: str) -> ExportError:
    return ExportError.of(node, "a library", reason, remedy)


def _prefix(x: Tensor, key: list[Any]) -> tuple[Tensor, Length] | None:
    """`x[..., :n]`, for an `n` that only the running library knows, and that may count from the end."""
    items = one_for_each_axis(x, key) if x.type.is_static else []
    cut = [(axis, item) for axis, item in enumerate(items) if not _is_whole(item)]
    if len(cut) != 1 or not isinstance(item := cut[0][1], tuple) or item[0] is not None or item[2] is not None:
        return None
    if ops.integer(item[1]) is not None:
        return None
    axis, stop = cut[0][0], ops.reshape(ops.cast(item[1], dtypes.int32), ())
    used = ops.where(stop < 0, ops.maximum(stop + x.dims[axis], 0), ops.minimum(stop, x.dims[axis]))
    return ops.identity(x), Length(axis, used)


def _is_whole(item: Any) -> bool:
    return isinstance(item, tuple) and all(bound is None for bound in item)


def _following(node: Node, inputs: list[Tensor], lengths: dict[Tensor, Length]) -> tuple[Tensor, Length]:
    """An op of a padded tensor, if it only moves or converts the elements."""
    op, padded = node.primitive, [x for x in inputs if x in lengths]
    x, (axis, used), function = padded[0], lengths[padded[0]], getattr(op, "function", None)
    if len(padded) == 1 and isinstance(op, Concat) and op.axis == axis and inputs[-1] is x:
        result = op.rebuild(inputs)[0]
        return result, Length(axis, used + (result.dims[axis] - x.dims[axis]))
    if isinstance(op, Transpose | Cast):
        return op.rebuild(inputs)[0], Length(op.order.index(axis) if isinstance(op, Transpose) else axis, used)
    if function is ops.ensure_shape:
        return ops.identity(x), lengths[x]
    if function in (ops.expand_dims, ops.squeeze) and len(inputs) == 1:
        shape = node.outputs[0].type.shape or ()
        if len(free := [n for n, size in enumerate(shape) if size is None]) == 1:
            return ops.reshape(x, [x.dims[axis] if size is None else size for size in shape]), Length(free[0], used)
    remedy = "Return the value itself, transposed or cast if need be, and do the rest in your own program."
    raise _refusal(node, "a shape depends on values", remedy)


def _bounded(node: Node, lengths: dict[Tensor, Length]) -> Sequence[Tensor]:
    loop, inputs = node.primitive, list(node.inputs)
    assert isinstance(loop, While)
    if (limits := limits_of(loop, inputs)) is None:
        remedy = "Bound it by a constant, as `for i in tf.range(100)` and `maximum_iterations` do."
        raise _refusal(node, "its shapes change, and only the data limit its steps", remedy)
    if loop.demands is not None and limits.rows is not None:
        for number in set(loop.demands.numbers):
            inputs[number] = (
                with_rows(inputs[number], limits.rows) if inputs[number].type.is_static else inputs[number]
            )
        loop = While(loop.demands.body, loop.buffers)
        if not _is_growing(results := loop.rebuild(inputs)):
            return results
    if limits.steps > MOST_UNROLLED:
        reason = f"its shapes change in each of {limits.steps} steps, and at most {MOST_UNROLLED} are compiled"
        raise _refusal(node, reason, "Keep what grows in a TensorArray, or in a tensor of its final size.")
    return _unrolled(node, loop, inputs, limits, lengths)


def _is_growing(results: Sequence[Tensor]) -> bool:
    """Whether they are those of a loop that has shapes which are not static."""
    node = results[0].node if results else None
    return node is not None and isinstance(node.primitive, While) and not node.primitive.body.is_static


def _unrolled(
    node: Node, loop: While, inputs: list[Tensor], limits: Limits, lengths: dict[Tensor, Length]
) -> list[Tensor]:
    """One branch for each step, which is taken while the condition holds. Between them, values are padded."""
    constants, history, steps = inputs[loop.carries :], [inputs[: loop.carries]], list[Graph]()
    for _ in range(limits.steps):
        steps.append(step := specialize(loop.body, [knowledge(x) for x in (*history[-1], *constants)]))
        if not step.is_static:
            remedy = "Let its shapes follow from the number of the step, as a growing cache's do."
            raise _refusal(node, "a shape in it depends on values", remedy)
        history.append(list(step.outputs))
    rooms = [_room(node, [x.dims for x in column]) for column in zip(*history, strict=True)]

    def padded(values: Sequence[Tensor]) -> list[Tensor]:
        widths = (
            [(0, a - b) for a, b in zip(room, x.dims, strict=True)] for x, room in zip(values, rooms, strict=True)
        )
        return [
            x if same(x.dims, room) else ops.pad(x, own) for x, room, own in zip(values, rooms, widths, strict=True)
        ]

    def taken(step: Graph, carried: Sequence[Tensor]) -> list[Tensor]:
        given = (x[tuple(map(slice, own.dims))] for x, own in zip(carried, step.inputs, strict=False))
        return padded(replay(step, [*given, *constants]))

    carried = padded(history[0])
    for step in steps:
        carried = ops.cond(carried[0], functools.partial(taken, step, carried), functools.partial(list, carried))
    # The bound held for the greatest sizes. A loop that goes on at others is an error.
    count = InRange("while_loop", len(history), "number of steps")(carried[1] + ops.cast(carried[0], dtypes.int32))
    for number, column in enumerate(zip(*history, strict=True)):
        changing = [
            axis for axis, size in enumerate(rooms[number]) if not all(same(x.dims[axis], size) for x in column)
        ]
        if len(changing) > 1:
            raise _refusal(node, "a value grows along several axes", "Give all but one their final sizes.")
        for axis in changing if number not in loop.buffers else ():
            lengths[carried[number]] = Length(axis, ops.gather([x.dims[axis] for x in column], count))
    return carried


def _room(node: Node, shapes: Sequence[Dims]) -> Dims:
    if len(set(map(len, shapes))) > 1:
        raise _refusal(node, "the rank of a value changes", "Start the value with the rank that it has later.")
    return tuple(functools.reduce(maximum, sizes) for sizes in zip(*shapes, strict=True))
