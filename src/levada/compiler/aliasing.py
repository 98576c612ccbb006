"""Buffer donation: which results are written in place, over a variable or over a loop-carried value."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from levada.compiler.materialization import storage_of
from levada.compiler.tasks import Task
from levada.core.tensor import Tensor
from levada.ops.branches import Cond
from levada.ops.gathering import Scatter
from levada.ops.subgraphs import HigherOrder


def donations(
    tasks: Sequence[Task], replaced: Mapping[Tensor, Tensor], outputs: Set[Tensor], is_nested: bool
) -> dict[Tensor, Tensor]:
    """For each tensor that can live in an input's memory, that input: nothing later needs it, and nothing can fail.

    A nested plan replaces the carried values of a loop, which are of no use after a failure anyway. There a value
    also stays in place on its way through scatters, branches and inner loops, so that a step costs what it changes.
    """
    last_read, first_write, last_fallible = dict[Tensor, int](), dict[Tensor, int](), -1
    for position, task in enumerate(tasks):
        last_read.update(dict.fromkeys(task.reads, position))
        if task.kernel is not None or (is_nested and isinstance(task.nodes[0].primitive, HigherOrder)):
            for y in task.writes:
                first_write.setdefault(y, position)
        elif not is_nested:
            last_fallible = position

    def can_overwrite(new: Tensor, old: Tensor) -> bool:
        written, read = first_write.get(new, -1), last_read.get(old, -1)
        if written <= last_fallible or read != written:
            return written > max(last_fallible, read)
        task = tasks[written]
        if task.kernel is not None:
            return old in task.overwritable
        is_handed_on = isinstance(task.nodes[0].primitive, Cond) or any(old is x for x in _sources(new))
        return is_handed_on and sum(x is old for x in task.buffers) == 1

    def chain(new: Tensor, old: Tensor) -> list[Tensor]:
        """`new`, and the earlier values of it that lead back to `old`. Empty if they cannot share its memory."""
        for source in _sources(new) if is_nested else ():
            is_earlier = -1 < first_write.get(source, -1) < first_write.get(new, -1)
            is_free = is_earlier and source not in outputs and source not in found
            if is_free and can_overwrite(new, source) and (earlier := chain(source, old)):
                return [new, *earlier]
        return [new] if can_overwrite(new, old) else []

    found: dict[Tensor, Tensor] = {}
    for new, old in replaced.items():
        found.update(dict.fromkeys(chain(new, old), old))
    return found


def _sources(y: Tensor) -> Iterator[Tensor]:
    """The stored tensors of which `y` is a later value."""
    if (node := y.node) is None:
        return
    op: Any = node.primitive
    number = next(n for n, output in enumerate(node.outputs) if output is y)
    if isinstance(op, Cond):
        for graph in op.graphs:
            origin = storage_of(graph.outputs[number])
            while (earlier := next(_sources(origin), None)) is not None:
                origin = earlier
            yield from (
                storage_of(x) for x, own in zip(node.inputs[1:], graph.inputs, strict=True) if own is origin
            )
    elif isinstance(op, Scatter) or number < getattr(op, "carries", 0):
        yield storage_of(node.inputs[number])


def nested_updates(task: Task, aliases: Mapping[Tensor, Tensor]) -> dict[int, int]:
    """For each output of a branch's or a loop's graphs that replaces an input in its memory, that input."""
    node = task.nodes[0]
    op: Any = node.primitive
    if not isinstance(op, Cond):
        return {number: number for number in range(op.carries)}
    homes = {aliases.get(x, x): number for number, x in enumerate(task.buffers[1 : len(node.inputs)])}
    return {number: homes[aliases[y]] for number, y in enumerate(node.outputs) if aliases.get(y) in homes}
