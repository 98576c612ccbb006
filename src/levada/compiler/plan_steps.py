"""Walk a plan at given addresses, and yield the steps that a back end must carry out."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from levada.compiler.planning import Plan
from levada.compiler.primitives import Guard
from levada.compiler.scheduling import Wave
from levada.compiler.tasks import Task
from levada.core.graph import Node
from levada.core.shapes import TensorType
from levada.core.sizes import Extent
from levada.core.tensor import Tensor
from levada.ops.branches import Cond
from levada.ops.loops import Scan, item_type
from levada.ops.repetition import While

A = TypeVar("A", bound="Address")


class Address(Protocol):
    def __add__(self: A, distance: int, /) -> A: ...


@dataclass
class Kernels(Generic[A]):
    wave: Wave
    address: Callable[[Tensor], A]
    """Gives the address of any buffer that is not in its region's scratch memory."""


@dataclass
class Move(Generic[A]):
    target: A
    source: A
    type: TensorType


@dataclass
class Test(Generic[A]):
    """A run-time check. It stops the call if the boolean `failed` is set: `operand` has failed the guard `node`."""

    node: Node
    operand: A
    failed: A


@dataclass
class ForeignCall(Generic[A]):
    task: Task
    buffers: list[A]


@dataclass
class Nested(Generic[A]):
    """The plan of a branch or of a loop's body, with its arguments and its arena."""

    plan: Plan
    arguments: list[A]
    arena: A


@dataclass
class Branch(Generic[A]):
    condition: A
    then: Nested[A]
    otherwise: Nested[A]


@dataclass
class WhileLoop(Generic[A]):
    condition: A
    body: Nested[A]


@dataclass
class CountedLoop(Generic[A]):
    """A scan. `body` has the first iteration's arguments, and each then advances by its stride, in bytes."""

    length: Extent
    strides: list[Extent]
    body: Nested[A]


PlanStep = Kernels[A] | Move[A] | Test[A] | ForeignCall[A] | Branch[A] | WhileLoop[A] | CountedLoop[A]


def walk(plan: Plan, arguments: Sequence[A], arena: A, constant: Callable[[Tensor], A]) -> Iterator[PlanStep[A]]:
    def address(x: Tensor) -> A:
        if x.array is not None:
            return constant(x)
        return arguments[plan.arguments[x]] if x in plan.arguments else arena + plan.offsets.get(x, 0)

    for wave in plan.waves:
        task, own = wave[0].tasks[0], arena + plan.offsets[wave[0]]
        if task.kernel is not None:
            yield Kernels(wave, address)
            continue
        node, buffers = task.nodes[0], [address(x) for x in task.buffers]
        match node.primitive:
            case Guard():
                operand, failed, result = buffers[:3]  # A custom op's guard lists the op's results too.
                yield Test(node, operand, failed)
                yield Move(result, operand, node.outputs[0].type)
            case Cond():
                yield Branch(buffers[0], *(Nested(branch, buffers[1:], own) for branch in plan.nested[task]))
            case While() | Scan() as loop:
                pairs = zip(task.buffers[: loop.carries], node.outputs, strict=False)
                same = [n for n, (x, y) in enumerate(pairs) if plan.arguments.get(x, -1) == plan.arguments.get(y)]
                yield from _loop(node, loop, Nested(plan.nested[task][0], buffers, own), same)
            case _:
                yield ForeignCall(task, buffers)
    for y, number in plan.moves:
        yield Move(arguments[number], address(y), y.type)


def _loop(node: Node, loop: While | Scan, body: Nested[A], in_place: Container[int]) -> Iterator[PlanStep[A]]:
    """Yield a loop's steps. Its loop-carried values are updated in place, in the buffers of its results."""
    arguments, inputs = body.arguments, len(node.inputs)
    for number in range(loop.carries):
        if number not in in_place:
            yield Move(arguments[inputs + number], arguments[number], node.outputs[number].type)
        arguments[number] = arguments[inputs + number]
    if isinstance(loop, While):
        yield WhileLoop(arguments[0], body)
        return
    tensors, length = (*node.inputs, *node.outputs), node.inputs[loop.carries].dims[0]
    strides = [0] * len(tensors)
    sequences = range(loop.carries, loop.carries + loop.sequences)
    for number in (*sequences, *range(inputs + loop.carries, len(tensors))):
        item = item_type(tensors[number]).nbytes
        strides[number] = -item if loop.reverse else item
        arguments[number] += item * (length - 1) if loop.reverse else 0
    yield CountedLoop(length, strides, body)
