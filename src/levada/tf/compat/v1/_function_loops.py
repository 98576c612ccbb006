"""TensorFlow's While op, whose condition and body are functions. A loop that counts its steps becomes a scan.

A list of tensors is one stacked tensor. Until something is written to it, its shape is `(length, 0)`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from levada import ops
from levada.core import shapes, sizes
from levada.core.conversion import convert
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.tf.compat.v1._list_op_types import is_blank
from levada.tf.compat.v1._translating import attribute
from levada.tf.compat.v1._wiring import Output

if TYPE_CHECKING:
    from levada.tf.compat.v1._functions import Function


def loop(condition: Function, body: Function, inputs: Sequence[Any]) -> list[Any]:
    sources = zip(body.arguments, map(body.source, body.results), strict=True)
    fixed = {at: inputs[at] for at, (argument, source) in enumerate(sources) if argument == source}
    changing = [at for at in range(len(inputs)) if at not in fixed]

    def every(carried: Sequence[Tensor]) -> list[Any]:
        values = fixed | dict(zip(changing, carried, strict=True))
        return [values[at] for at in range(len(inputs))]

    def step(carried: Sequence[Tensor]) -> list[Tensor]:
        results = body(every(carried))
        return [convert(results[at]) for at in changing]

    starts, types = _settled(step, [convert(inputs[at]) for at in changing])
    keeps_shapes = all(type.is_static for type in types)
    counters = {at: int(x) for at, x in zip(changing, starts, strict=True) if _counts(body, at, x)}
    if keeps_shapes and (steps := _steps(condition, counters, fixed)):
        return _scanned(body, every(starts), list(fixed), counters, steps)
    invariants = [type.shape for type in types]
    return every(ops.while_loop(lambda carried: condition(every(carried))[0], step, starts, invariants))


def _settled(step: Callable[..., list[Tensor]], starts: list[Tensor]) -> tuple[list[Tensor], list[TensorType]]:
    """The starting values, with room in blank lists for what a step writes; and the types that every step has."""
    types = [x.type for x in starts]
    while True:
        following = [y.type for y in trace(lambda *carried: step(carried), types).outputs]
        relaxed = []
        for at, (old, new) in enumerate(zip(types, following, strict=True)):
            if is_blank(old) and new.is_static and new.dims[:1] == old.dims[:1]:
                starts[at], old = ops.zeros(new.dims, new.dtype), new
            relaxed.append(old.with_shape(shapes.relax(old.shape, new.shape)))
        if relaxed == types:
            return starts, types
        types = relaxed


def _counts(body: Function, at: int, start: Tensor) -> bool:
    """Whether a loop's variable starts at a known integer, and goes up by one."""
    node, sources = body.made_by(body.results[at])
    if start.array is None or start.type.shape != () or not start.dtype.is_integer:
        return False
    if node.op not in ("Add", "AddV2") or sources[0] != body.arguments[at]:
        return False
    increment, _ = body.made_by(sources[1])
    return increment.op == "Const" and attribute(increment, "value").tolist() == 1


def _steps(condition: Function, counters: dict[int, int], fixed: dict[int, Any]) -> int | None:
    """How often the loop runs, if its condition only holds counters below limits that are known now."""
    starts = {condition.arguments[at]: start for at, start in counters.items()}
    known = {condition.arguments[at]: x for at, x in fixed.items()}
    changing = {argument[0] for argument in condition.arguments if argument not in known}
    counts, terms = [], [] if condition.effects else condition.results[:1]
    while terms:
        node, sources = condition.made_by(terms.pop())
        if node.op == "LogicalAnd":
            terms += sources
            continue
        if node.op != "Less" or sources[0] not in starts or changing & condition.needed(sources[1:]):
            return None
        if (limit := ops.integer(condition.evaluate(known, sources[1:])[0])) is None:
            return None
        counts.append(sizes.maximum(0, limit - starts[sources[0]]))
    return functools.reduce(sizes.minimum, counts) if counts else None


def _scanned(
    body: Function, inputs: list[Any], fixed: list[int], counters: dict[int, int], steps: int
) -> list[Any]:
    """Lists that step i reads at i are the scan's sequences, and those that it writes at i are its results."""
    indexes = [body.arguments[at] for at, start in counters.items() if start == 0]
    sequences: dict[Output, Tensor] = {
        body.arguments[at]: ops.iota(steps, inputs[at].dtype) + start for at, start in counters.items()
    }
    lists = {body.arguments[at]: inputs[at] for at in fixed}
    for name in body.wiring.order:
        node, sources = body.made_by((name, 0))
        if node.op == "TensorListGetItem" and sources[0] in lists and sources[1] in indexes:
            read = convert(lists[sources[0]])
            if read.type.is_static and not is_blank(read.type) and read.dims[0] >= steps:
                sequences[node.name, 0] = read[:steps]

    changing = [at for at in range(len(inputs)) if at not in fixed and at not in counters]
    written = {}
    for at in changing:
        node, sources = body.made_by(body.results[at])
        if node.op == "TensorListSetItem" and sources[0] == body.arguments[at] and sources[1] in indexes:
            others = [sources[2], *(body.results[other] for other in changing if other != at)]
            if inputs[at].dims[0] == steps and body.arguments[at][0] not in body.needed(others):
                written[at] = sources[2]
    carried = [at for at in changing if at not in written]

    def step(values: list[Tensor], items: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        known = lists | dict(
            zip([*(body.arguments[at] for at in carried), *sequences], values + items, strict=True)
        )
        results = body.evaluate(known, [*(body.results[at] for at in carried), *written.values()])
        return results[: len(carried)], results[len(carried) :]

    last, stacked = ops.traced_scan(step, [inputs[at] for at in carried], list(sequences.values()))
    results = dict(zip([*carried, *written], last + stacked, strict=True))
    return [x + steps if at in counters else results.get(at, x) for at, x in enumerate(inputs)]
