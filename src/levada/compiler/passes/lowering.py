"""Lowering: rewrite products, checks and long reductions in the forms that kernels implement."""

from collections.abc import Container, Sequence

from levada import ops
from levada.compiler.machine import Machine
from levada.compiler.passes import gpu, products, sums
from levada.compiler.passes.rows import lower_rowwise
from levada.compiler.primitives import PRODUCTS, ROWWISE, Guard
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.tensor import Tensor
from levada.ops.checks import Check, InRange
from levada.ops.gathering import Gather, Scatter
from levada.ops.reduction import Reduce
from levada.ops.slicing import Pad
from levada.ops.windows import Overlap


def lower(graph: Graph, machine: Machine, repeated: bool = False, read_only: Container[Tensor] = ()) -> Graph:
    """Lower a graph for a machine. `repeated` says that the graph is the body of a loop."""
    lower_product = gpu.lower_product if machine.is_gpu else products.Lowering(machine, repeated, read_only)
    split = gpu.split_reduction if machine.is_gpu else sums.Lowering(graph)

    def rule(node: Node) -> Tensor | Sequence[Tensor] | None:
        if isinstance(node.primitive, ROWWISE):
            return lower_rowwise(node, machine)
        if (result := _without_elements(node)) is not None:
            return result
        if isinstance(node.primitive, PRODUCTS):
            return lower_product(node)
        match node:
            case Node(Check() as check, [x]):
                return Guard(check)(x, (gpu.any_of if machine.is_gpu else ops.reduce_max)(_failures(check, x)))
            case Node(Reduce() as reduction, [x]):
                return split(reduction, x, node.outputs[0])
        return None

    return rewrite(graph, rule)


def _without_elements(node: Node) -> Tensor | None:
    """Return the result of an op that has an empty operand, or None for any other op."""
    if len(node.outputs) != 1 or all(x.type.size for x in node.inputs):
        return None
    result = node.outputs[0]
    match node:
        case Node(Reduce(kind)):
            return ops.broadcast_to(sums.identity(kind, result), result.dims)
        case Node(Pad(), [_, value]):
            return ops.broadcast_to(value, result.dims)
        case Node(Scatter(), [target, _, _]):
            return target
        case Node(Gather(), [_, indices]):  # No index passes its check, which must still run.
            return ops.broadcast_to(ops.cast(ops.reduce_max(indices), result.dtype), result.dims)
    return ops.zeros_like(result) if isinstance(node.primitive, (Overlap, *PRODUCTS)) else None


def _failures(check: Check, x: Tensor) -> Tensor:
    if isinstance(check, InRange):
        return ops.cast(x, "uint64") >= check.limit  # A negative number becomes a huge one.
    return ops.equal(x, 0)
