"""The values that a graph's loop carries from turn to turn, and the checks that each turn gives them back alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.autograph.errors import ControlFlowTypeError, ControlFlowValueError
from levada.autograph.state import UNDEFINED, Slot, Use, restore
from levada.autograph.syntax import RESULT
from levada.autograph.values import Snapshot, are_same, placeholder
from levada.core import nest, shapes
from levada.core.dispatch import context, tracing
from levada.core.errors import SymbolicValueError
from levada.core.shapes import Dims, TensorShape
from levada.core.tensor import Tensor
from levada.ops.subgraphs import packed, tensors_of


class LoopOptions(NamedTuple):
    maximum_iterations: Any = None
    shape_invariants: Sequence[tuple[Any, Any]] = ()
    """Pairs of a variable's value before the loop, and the shapes that it keeps."""
    replaces_none: bool = True
    """Whether a variable that is None before the loop starts as zeros, as in TensorFlow, or is refused."""


class Carry:
    """The slots that a loop carries, as a flat list of tensors and `Carried` values."""

    def __init__(self, slots: Sequence[Slot], options: LoopOptions) -> None:
        self._slots, self._before = slots, [slot.get() for slot in slots]
        self._replaces_none, self._outer = options.replaces_none, context.trace
        self._declared = {id(value): shape for value, shape in options.shape_invariants}
        self._starts: dict[Slot, Snapshot] = {}
        self._invariants: dict[Slot, list[Dims | None]] = {}
        self._blank: list[Slot] = []
        for slot, value in zip(slots, self._before, strict=True):
            is_blank = value is None or value is UNDEFINED
            if slot.use is not Use.NONE and not is_blank:
                self._add(slot, Snapshot.of(value))
            elif slot.use in (Use.AFTER, Use.NEXT_TURN):
                self._blank.append(slot)
        self.needs_a_turn: list[Slot] = []
        """Those that have a value after the loop only if it runs."""

    @property
    def start(self) -> list[Any]:
        return [x for start in self._starts.values() for x in start.carried]

    @property
    def invariants(self) -> list[Dims | None]:
        return [shape for slot in self._starts for shape in self._invariants[slot]]

    @property
    def keeps_shapes(self) -> bool:
        return self.invariants == list(map(_shape, self.start)) and all(isinstance(x, Tensor) for x in self.start)

    def _add(self, slot: Slot, start: Snapshot) -> None:
        declared = zip(start.leaves, _shapes_for(start.value, self._declared.get(id(start.value))), strict=True)
        self._starts[slot], self._invariants[slot] = start, []
        for x, shape in zip(start.carried, (shape for leaf, shape in declared if leaf.tensors), strict=True):
            self._invariants[slot].append(kept := _shape(x) if shape is None else shape.sizes)
            if not shapes.compatible(_shape(x), kept):
                raise ControlFlowValueError(
                    f"{slot} has shape {x.shape} before the loop, which does not conform with the shape "
                    f"invariant {shape}."
                )

    def define_blanks(self, turn: Callable[[], None]) -> None:
        """Trace a turn for nothing, to learn the types of the slots that have no value yet. They start as zeros."""
        if not self._blank:
            return
        with tracing() as trial:
            self.enter(packed(self.start, [trial.input(x.type) for x in tensors_of(self.start)]))
            turn()
            found = {slot: Snapshot.of(slot.get()) for slot in self._blank}
        restore(self._slots, self._before)
        for slot, like in found.items():
            if like.value is None or like.is_undefined:
                self._before[self._slots.index(slot)] = like.value
                continue
            if slot.get() is None and not self._replaces_none:
                lines = slot.assignments("Before the loop it is assigned at", "The loop assigns it at")
                raise ControlFlowValueError(f"{slot} is not allowed to be None before the loop.{lines}")
            self._add(slot, Snapshot.of(like.rebuilt(placeholder(x.type) for x in like.tensors)))
            self._invariants[slot] = list(map(_shape, like.carried))
            if slot.use is Use.AFTER and slot.name != RESULT:
                self.needs_a_turn.append(slot)

    def enter(self, carried: Sequence[Any]) -> None:
        """Give the slots these values."""
        if context.trace is not None and context.trace is not self._outer:
            context.trace.enclosing = self._outer
        restore(self._slots, self._before)
        remaining = iter(carried)
        for slot, start in self._starts.items():
            slot.set(start.with_carried(remaining))

    def leave(self) -> list[Any]:
        """The slots' values at the end of a turn."""
        ends = {slot: Snapshot.of(slot.get()) for slot in self._starts}
        for slot, end in ends.items():
            self._check(slot, self._starts[slot], end)
        return [x for end in ends.values() for x in end.carried]

    def _check(self, slot: Slot, start: Snapshot, end: Snapshot) -> None:
        lines = slot.assignments("Before the loop it is assigned at", "The loop assigns it at")
        if end.value is None or end.is_undefined:
            raise ControlFlowValueError(f"{slot} is {end.value} at the end of the iteration.{lines}")
        is_alike = start.is_nested_like(end) and all(
            a.kind is b.kind and len(a.tensors or ()) == len(b.tensors or ())
            for a, b in zip(start.leaves, end.leaves, strict=True)
        )
        if not is_alike:
            raise ControlFlowTypeError(
                f"{slot} does not have the same nested structure after one iteration: it is {start} before the "
                f"loop, and then {end}.{lines}",
                remedy="Collect a loop's results in a TensorArray.",
            )
        for a, b in zip(start.leaves, end.leaves, strict=True):
            if isinstance(a.value, ops.Traversable) and a.value is not b.value:
                raise SymbolicValueError(f"{slot} is another dataset or iterator after one iteration.{lines}")
            if a.tensors is None and not are_same(a.value, b.value):
                raise ControlFlowTypeError(
                    f"{slot} is another {a.kind.__name__} after one iteration, but a graph can only carry "
                    f"tensors.{lines}"
                )
        for x, y in zip(start.tensors, end.tensors, strict=True):
            if x.dtype is not y.dtype:
                raise ControlFlowTypeError(
                    f"{slot} has dtype {x.dtype.name} before the loop, but dtype {y.dtype.name} after one "
                    f"iteration.{lines}"
                )
        for x, y, kept in zip(start.carried, end.carried, self._invariants[slot], strict=True):
            if shapes.compatible(_shape(y), kept):
                continue
            if kept != x.type.shape:
                raise ControlFlowValueError(
                    f"{slot} has shape {y.shape} after one iteration, which does not conform with the shape "
                    f"invariant {TensorShape(kept)}.{lines}"
                )
            raise ControlFlowValueError(
                f"{slot} has shape {x.shape} before the loop, but shape {y.shape} after one iteration.{lines}",
                remedy="Use tf.autograph.experimental.set_loop_options to set shape invariants.",
            )


def _shape(x: Any) -> Dims | None:
    """A `Carried` value answers for its own shapes."""
    return x.type.shape if isinstance(x, Tensor) else None


def _shapes_for(value: Any, declared: Any) -> list[TensorShape | None]:
    """The declared shape of each of the value's leaves. A shape may itself be a list."""
    if declared is None:
        return [None] * len(nest.flatten(value))
    if not nest.is_nested(value):
        return [TensorShape(getattr(declared, "shape", declared))]
    keys = sorted(value) if isinstance(value, dict) else range(len(value))
    if not nest.is_nested(declared) or len(declared) != len(value):
        raise ControlFlowTypeError(f"The shape invariant {declared} is not nested as its variable is.")
    return [shape for key in keys for shape in _shapes_for(value[key], declared[key])]
