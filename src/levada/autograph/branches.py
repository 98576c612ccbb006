"""An `if` on a tensor, as a `cond`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from levada import ops
from levada.autograph.discarding import discarded
from levada.autograph.errors import ControlFlowError, ControlFlowTypeError, ControlFlowValueError
from levada.autograph.state import UNDEFINED, Name, Slot, Use, restore
from levada.autograph.syntax import RESULT, RETURNED
from levada.autograph.values import PLAIN, Leaf, Snapshot, are_same, is_array, placeholder
from levada.core import nest
from levada.core.dispatch import context, tracing
from levada.core.errors import SymbolicValueError
from levada.core.graph import Trace
from levada.core.rewriting import replay
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor

Block = Callable[[], Any]
_NAMES = "main", "else"


class _Path(NamedTuple):
    """What one branch did. Where a constant chooses, neither branch has a trace to keep."""

    trace: Trace | None
    values: dict[Slot, Snapshot]

    @property
    def has_returned(self) -> bool:
        return any(slot.name == RETURNED and x.value is True for slot, x in self.values.items())

    def outputs(self, wanted: Sequence[Tensor | TensorType]) -> list[Tensor]:
        tensors = [x if isinstance(x, Tensor) else placeholder(x) for x in wanted]
        return tensors if self.trace is None else replay(self.trace.graph(tensors), [])


class _Merged(NamedTuple):
    """A slot's value after both branches: `model`, with its tensors chosen from `pairs`."""

    model: Snapshot
    pairs: list[tuple[Tensor | TensorType, Tensor | TensorType]]


def branch(predicate: Tensor, blocks: Sequence[Block], slots: Sequence[Slot]) -> None:
    """Trace both blocks, and leave in the slots the values of the one that the predicate chooses."""
    before = [slot.get() for slot in slots]
    taken = None if predicate.array is None else 0 if predicate.array else 1
    paths, outer = [], context.trace
    for number, block in enumerate(blocks):
        try:
            with tracing() if taken is None else nullcontext() if taken == number else discarded() as trace:
                if trace is not None:
                    trace.enclosing = outer
                paths.append(_Path(trace, _run(block, slots)))
        finally:
            restore(slots, before)
    if len(paths) == 1:
        restore(list(paths[0].values), [x.value for x in paths[0].values.values()])
        return

    merged = {slot: _merged(slot, *paths) for slot in paths[0].values}
    first, second = ([pair[side] for x in merged.values() for pair in x.pairs] for side in (0, 1))
    results: Iterator[Tensor]
    if taken is None:
        results = iter(ops.cond(predicate, lambda: paths[0].outputs(first), lambda: paths[1].outputs(second)))
    else:
        results = iter(paths[taken].outputs((first, second)[taken]))
    for slot, x in merged.items():
        slot.set(x.model.rebuilt(results) if x.pairs else x.model.value)


def chosen(predicate: Tensor, name: str, if_true: Block, if_false: Block, others: Sequence[Slot] = ()) -> Any:
    """The value of one of two expressions, which may assign `others` with `:=`."""
    slot = Slot(name)
    branch(predicate, [lambda: slot.set(if_true()), lambda: slot.set(if_false())], [slot, *others])
    return slot.get()


def _run(block: Block, slots: Sequence[Slot]) -> dict[Slot, Snapshot]:
    for slot in slots:  # What the block changes in place, as by `+=`, must be as it was for the other block.
        if is_array(value := slot.get()):
            slot.set(value._with_tensor(value._as_tensor()))
        elif type(value) is list and isinstance(slot, Name):
            slot.set(list(value))
    block()
    return {slot: Snapshot.of(slot.get()) for slot in slots if slot.use is not Use.NONE}


def _merged(slot: Slot, *paths: _Path) -> _Merged:
    first, second = values = [path.values[slot] for path in paths]
    if first.value is second.value and (slot.is_flag or first.is_undefined):
        return _Merged(first, [])
    for side, other in (0, second), (1, first):
        if values[side].is_undefined and (slot.name == RESULT or paths[side].has_returned):
            return _Merged(other, [(x.type, x) if side == 0 else (x, x.type) for x in other.tensors])
    try:
        _check(slot, first, second)
    except ControlFlowError:
        if slot.use is Use.CLOSURE:  # The function that could read it may never be called.
            return _Merged(Snapshot.of(UNDEFINED), [])
        raise
    leaves, pairs = [], []
    for a, b in zip(first.leaves, second.leaves, strict=True):
        is_same = a.value is b.value and not isinstance(a.value, PLAIN) and not is_array(a.value)
        leaves.append(Leaf(a.value, None) if is_same else a)
        pairs += [] if is_same else list(zip(a.tensors or (), b.tensors or (), strict=True))
    if first.value is not second.value and not pairs:
        first = first._replace(value=nest.unflatten(first.structure, [leaf.value for leaf in leaves]))
    return _Merged(first._replace(leaves=leaves), list(pairs))


def _check(slot: Slot, first: Snapshot, second: Snapshot) -> None:
    lines = slot.assignments("", "The main branch assigns it at", "The else branch assigns it at")
    for name, own, other in zip(_NAMES, (first, second), (second, first), strict=True):
        if slot.name == RESULT and own.value is None and other.value is not None:
            raise ControlFlowValueError(
                f"If one branch returns a value, the {name} branch must also have a return statement.{lines}"
            )
        if own.is_undefined:
            raise ControlFlowValueError(
                f"{slot} must also be initialized in the {name} branch.{lines}",
                remedy="Give it a value before the `if`, or in both branches.",
            )
    differently = (
        f"{slot} must have the same nested structure in the main and else branches, but is {first} and {second}."
    )
    if not first.is_nested_like(second):
        raise ControlFlowTypeError(differently + lines)
    for a, b in zip(first.leaves, second.leaves, strict=True):
        if (a.value is None) != (b.value is None):
            raise ControlFlowValueError(
                f"{slot} is None at the end of the {_NAMES[b.value is None]} branch.{lines}"
            )
        if isinstance(a.value, ops.Traversable) and a.value is not b.value:
            raise SymbolicValueError(f"{slot} is another dataset or iterator in each branch.{lines}")
        if a.tensors is None and a.kind is b.kind and not are_same(a.value, b.value):
            raise ControlFlowTypeError(
                f"{slot} is another {a.kind.__name__} in each branch, but a graph can only choose tensors.{lines}",
                remedy="Use each object in its own branch.",
            )
        if a.kind is not b.kind or len(a.tensors or ()) != len(b.tensors or ()):
            raise ControlFlowTypeError(differently + lines)
        for x, y in zip(a.tensors or (), b.tensors or (), strict=True):
            if x.dtype is not y.dtype:
                raise ControlFlowTypeError(
                    f"{slot} has dtype {x.dtype.name} in the main branch, but dtype {y.dtype.name} in the else "
                    f"branch.{lines}"
                )
