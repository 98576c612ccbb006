"""`while` and `for` on tensors, as a graph's loops."""

from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.autograph.carrying import Carry, LoopOptions
from levada.autograph.sequences import Indexed
from levada.autograph.state import UNDEFINED, Slot, Use
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.iteration import Traversable

SCANNED_RANGE = 1 << 16
"""The longest range that is stored for a scan to walk, whose gradient needs no count of its turns."""

Turn = Callable[[Tensor], Tensor]
"""Runs the body for the turn with this number, and says whether there is to be another."""


def while_loop(
    going: Tensor,
    test: Callable[[], Tensor],
    body: Callable[[], None],
    slots: Sequence[Slot],
    options: LoopOptions,
) -> None:
    """`going` is the first result of the test."""

    def turn(position: Tensor) -> Tensor:
        body()
        return test()

    carry = Carry(slots, options)
    carry.define_blanks(body)
    _repeat(going, turn, carry, options)


def for_loop(
    items: Indexed,
    body: Callable[[Any], None],
    slots: Sequence[Slot],
    is_stopped: Callable[[], Any] | None,
    options: LoopOptions,
    target: str | None,
) -> None:
    """`target` names the variable that takes the items. After an empty range it has the range's start."""
    for slot in slots:
        if slot.name == target and slot.use is Use.AFTER and items.first is not None and slot.get() is UNDEFINED:
            slot.set(items.first)

    def run(position: Tensor) -> None:
        body(items.item(position, [x[position] for x in items.tensors]))

    def turn(position: Tensor) -> Tensor:
        run(position)
        has_more = position + 1 < items.length
        return has_more if is_stopped is None else has_more & ~convert(is_stopped())

    carry = Carry(slots, options)
    carry.define_blanks(lambda: run(_unknown(TensorType(dtypes.int32, ()))))
    length = ops.integer(items.length)
    is_plain = is_stopped is None and options.maximum_iterations is None and carry.keeps_shapes
    is_short = length is not None and (bool(items.tensors) or length <= SCANNED_RANGE)
    if not is_short or not is_plain or any(x.type.shape is None or x.dims[0] != length for x in items.tensors):
        _repeat(items.length > 0, turn, carry, options)
        return

    def step(carried: list[Tensor], rows: list[Tensor]) -> tuple[list[Tensor], None]:
        carry.enter(carried)
        body(items.item(rows[0], rows[1:]))
        return carry.leave(), None

    _require_a_turn(carry, items.length > 0)
    carry.enter(ops.scan(step, carry.start, [ops.iota(length, dtypes.int32), *items.tensors])[0])


def traversal(
    items: Traversable,
    body: Callable[[Any], None],
    slots: Sequence[Slot],
    is_stopped: Callable[[], Any] | None,
    options: LoopOptions,
) -> None:
    """A loop over a dataset or an iterator."""

    def step(carried: list[Any], item: Any) -> list[Any]:
        _, count, *values = carried
        carry.enter(values)
        body(item)
        return [convert(True if is_stopped is None else ~convert(is_stopped())), count + 1, *carry.leave()]

    def trial() -> None:
        """Only a loop can give an item. What the body assigns stays in the slots, where only types are read."""
        items.for_each(lambda nothing, item: body(item), None)

    carry = Carry(slots, options)
    carry.define_blanks(trial)
    ends_early = is_stopped is not None or options.maximum_iterations is not None
    going = (lambda carried: _allowed(carried[0], carried[1], options)) if ends_early else None
    _, count, *values = items.for_each(
        step, [convert(True), convert(0), *carry.start], going, [(), (), *carry.invariants]
    )
    _require_a_turn(carry, count > 0)
    carry.enter(values)


def _unknown(type: TensorType) -> Tensor:
    assert context.trace is not None
    return context.trace.input(type)


def _allowed(going: Tensor, position: Tensor, options: LoopOptions) -> Tensor:
    limit = options.maximum_iterations
    return going if limit is None else going & (position < ops.cast(limit, dtypes.int32))


def _repeat(going: Tensor, turn: Turn, carry: Carry, options: LoopOptions) -> None:
    def step(carried: list[Any]) -> list[Any]:
        _, position, *values = carried
        carry.enter(values)
        following = position + 1
        return [_allowed(turn(position), following, options), following, *carry.leave()]

    zero = convert(0, dtypes.int32)
    going = _allowed(going, zero, options)
    _require_a_turn(carry, going)
    start, invariants = [going, zero, *carry.start], [(), (), *carry.invariants]
    carry.enter(ops.while_loop(lambda carried: carried[0], step, start, invariants)[2:])


def _require_a_turn(carry: Carry, going: Tensor) -> None:
    if carry.needs_a_turn:
        names = ", ".join(slot.name for slot in carry.needs_a_turn)
        ops.require(going, f"The loop must iterate at least once to initialize {names}.")
