"""Custom calls: an op in C or C++ becomes a kernel that calls it, and a guard that tests its status."""

from typing import NamedTuple

from levada.compiler.machine import elements_of
from levada.compiler.materialization import storage_of
from levada.compiler.primitives import Guard
from levada.compiler.tasks import Task
from levada.core import dtypes
from levada.core.graph import Node
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.custom import NativeCall
from levada.ops.native import REPORT, Symbol


class External(NamedTuple):
    """A custom call's kernel. Its buffers are the inputs, the outputs, a report, and a bool set on failure."""

    symbol: Symbol
    inputs: tuple[TensorType, ...]
    outputs: tuple[TensorType, ...]
    attributes: tuple[tuple[TensorType, bytes], ...]


def external_tasks(node: Node) -> list[Task]:
    op = node.primitive
    assert isinstance(op, NativeCall)
    kernel = External(
        op.symbol,
        tuple(x.type for x in node.inputs),
        tuple(y.type for y in node.outputs),
        tuple((Tensor.of(array).type, array.tobytes()) for array in op.constants),
    )
    inputs, outputs = [storage_of(x) for x in node.inputs], node.outputs
    outcome, passed = (Tensor(REPORT), Tensor(TensorType(dtypes.bool_, ()))), Tensor(REPORT)
    cycles = 1 + sum(elements_of(x) for x in (*inputs, *outputs))  # No more is known of its cost.
    call = Task([node], [*inputs, *outputs, *outcome], set(inputs), {*outputs, *outcome}, kernel, cycles=cycles)
    guard = Node(Guard(op.check), outcome, (passed,), node.location)
    # The guard counts as a writer of the results, so that nothing reads those of a call that has failed.
    return [call, Task([guard], [*outcome, passed, *outputs], set(outcome), {passed, *outputs})]
