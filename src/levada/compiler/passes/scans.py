"""Loop optimizations for scans: dead code elimination, loop-invariant code motion, and code sinking."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from levada import ops
from levada.compiler.passes.constant_folding import is_all, uniform_value
from levada.compiler.primitives import STRIDED, Guard
from levada.core.dispatch import apply_all
from levada.core.graph import Graph, Node
from levada.core.rewriting import close, replay, rewrite
from levada.core.shapes import compatible
from levada.core.sizes import estimate
from levada.core.tensor import Tensor
from levada.ops import elementwise
from levada.ops.checks import Check
from levada.ops.custom import NativeCall
from levada.ops.gathering import Scatter
from levada.ops.loops import Scan
from levada.ops.products import MatMul
from levada.ops.repetition import While
from levada.ops.shaping import Reshape, Transpose
from levada.ops.subgraphs import HigherOrder


def prune_scans(graph: Graph) -> Graph:
    """Drop each scan's unused results, with the loop-carried values and the inputs that only they need."""
    needed: set[Tensor] = set(graph.outputs)
    trimmed: dict[Node, tuple[Scan, list[int], list[int]]] = {}
    for node in reversed(graph.nodes):
        inputs: Sequence[Tensor] = node.inputs
        if needed.isdisjoint(node.outputs):
            continue
        if isinstance(node.primitive, Scan):
            trimmed[node] = _trim(node.primitive, [j for j, y in enumerate(node.outputs) if y in needed])
            inputs = [inputs[i] for i in trimmed[node][1]]
        needed.update(inputs)
    originals = iter(graph.nodes)

    def trim(node: Node) -> Sequence[Tensor] | None:
        if (original := next(originals)) not in trimmed:
            return None
        loop, taken, given = trimmed[original]
        results = dict(zip(given, apply_all(loop, [node.inputs[i] for i in taken]), strict=True))
        return [results.get(j, unused) for j, unused in enumerate(node.outputs)]

    return rewrite(graph, trim).pruned() if trimmed else graph


def _trim(loop: Scan, given: list[int]) -> tuple[Scan, list[int], list[int]]:
    """Return the scan that computes the results `given`, and the numbers of the inputs and results it keeps."""
    while True:
        body = loop.body.pruned([loop.body.outputs[j] for j in given])
        used = {*body.outputs, *(x for node in body.nodes for x in node.inputs)}
        carried = [i for i in range(loop.carries) if body.inputs[i] in used or i in given]
        if set(carried) <= set(given):
            break
        given = sorted({*carried, *given})
    _, sequences, constants = loop.parts(range(len(body.inputs)))
    sequences = [i for i in sequences if body.inputs[i] in used] or sequences[:1]  # One must give the length.
    taken = [*carried, *sequences, *(i for i in constants if body.inputs[i] in used)]
    body = Graph(tuple(body.inputs[i] for i in taken), body.nodes, body.outputs)
    return Scan(body, len(carried), len(sequences), loop.reverse), taken, given


def sink_products(graph: Graph) -> Graph:
    """Replace the small matmul that a weight's gradient adds in each step by one large matmul after the loop."""
    return rewrite(graph, _sink_products)


def _addends(loop: Scan) -> dict[int, Tensor]:
    """For each loop-carried value that is only an accumulator, find the tensor that one step adds to it."""
    body, found = loop.body, {}
    uses = Counter([*body.outputs, *(x for step in body.nodes for x in step.inputs)])
    for number, (total, following) in enumerate(zip(body.inputs[: loop.carries], body.outputs, strict=False)):
        match following.node:
            case Node(elementwise.add, [old, addend]):
                if old is total and uses[total] == uses[following] == 1 and compatible(addend.dims, total.dims):
                    found[number] = addend
    return found


def _keeping(node: Node, loop: Scan, wanted: Iterable[Tensor]) -> tuple[list[Tensor], dict[Tensor, Tensor]]:
    """Apply the scan with the `wanted` tensors of its body stacked too. Return its results, and those stacks."""
    body = loop.body
    stacked = dict(zip(loop.parts(body.inputs)[1], loop.parts(node.inputs)[1], strict=True))
    given = set(body.outputs[loop.carries :])
    kept = [x for x in dict.fromkeys(wanted) if x not in stacked and x not in given]
    keeping = Graph(body.inputs, body.nodes, (*body.outputs, *kept))
    results = list(apply_all(replace(loop, body=keeping), node.inputs))
    stacked.update(zip(keeping.outputs[loop.carries :], results[loop.carries :], strict=True))
    return results[: len(node.outputs)], stacked


def _joined(steps: Tensor) -> Tensor:
    return ops.reshape(steps, (steps.dims[0] * steps.dims[1], *steps.dims[2:]))


def _sink_products(node: Node) -> Sequence[Tensor] | None:
    loop = node.primitive
    if not isinstance(loop, Scan):
        return None
    sunk: dict[int, tuple[Tensor, Tensor]] = {}
    for number, addend in _addends(loop).items():
        match addend.node:
            case Node(MatMul(), [Tensor(node=Node(Transpose((1, 0)), [left])), right]) if addend.rank == 2:
                sunk[number] = left, right
    if not sunk:
        return None
    results, stacked = _keeping(node, loop, (x for pair in sunk.values() for x in pair))
    for number, factors in sunk.items():
        left, right = (_joined(stacked[x]) for x in factors)
        results[number] = node.inputs[number] + ops.matmul(left, right, transpose_a=True)
    return results


def sink_scatters(graph: Graph) -> Graph:
    """Replace the dense sum that the gradient of `x[i]` makes in each step by one scatter after the loop.

    The rows are added in the order of the steps, so every sum keeps its bits.
    """
    return rewrite(graph, _sink_scatters)


def _sink_scatters(node: Node) -> Sequence[Tensor] | None:
    loop = node.primitive
    if not isinstance(loop, Scan):
        return None
    given = dict(zip(loop.parts(loop.body.inputs)[2], loop.parts(node.inputs)[2], strict=True))
    steps = node.inputs[loop.carries].dims[0]
    sunk: dict[int, tuple[Node, list[Node]]] = {}
    for number, addend in _addends(loop).items():
        source, views = addend.node, []
        while source is not None and isinstance(source.primitive, Reshape | Transpose):
            views.append(source)
            source = source.inputs[0].node
        match source:
            case Node(Scatter("sum"), [target, index, _]) if (fill := uniform_value(target)) is not None:
                # With more steps than rows, what is kept would outgrow the total.
                is_sparse = index.type.size == 1 and estimate(steps) <= estimate(target.dims[0])
                if is_sparse and is_all(given.get(fill, fill), 0) and is_all(node.inputs[number], 0):
                    sunk[number] = source, views
    if not sunk:
        return None
    results, stacked = _keeping(node, loop, (x for scatter, _ in sunk.values() for x in scatter.inputs[1:]))
    for number, (scatter, views) in sunk.items():
        target, *updates = scatter.inputs
        in_order = (_joined(stacked[x][::-1] if loop.reverse else stacked[x]) for x in updates)
        total = scatter.primitive(ops.zeros_like(target), *in_order)
        for view in reversed(views):
            total = view.primitive(total)
        results[number] = total
    return results


def hoist_invariants(graph: Graph) -> Graph:
    """Loop-invariant code motion (LICM): move what every step repeats, such as packing weights, before the loop."""
    return rewrite(graph, _hoist)


def _hoist(node: Node) -> Sequence[Tensor] | None:
    loop = node.primitive
    if not isinstance(loop, Scan | While):
        return None
    body, count = loop.body, loop.carries + (loop.sequences if isinstance(loop, Scan) else 0)
    varying = set(body.inputs[:count])
    for step in body.nodes:
        if not varying.isdisjoint(step.inputs) or isinstance(
            step.primitive, Check | Guard | HigherOrder | NativeCall
        ):
            varying.update(step.outputs)
    # A view stays in the loop, where it is fused into its user and costs nothing.
    needed, inside = set(body.outputs), []
    for step in reversed(body.nodes):
        stays = not varying.isdisjoint(step.outputs) or isinstance(step.primitive, STRIDED)
        if stays and not needed.isdisjoint(step.outputs):
            needed.update(step.inputs)
            inside.append(step)
    remainder = Graph(body.inputs, tuple(reversed(inside)), body.outputs)
    hoisted = [x for x in remainder.free_tensors() if x.array is None]
    if not hoisted:
        return None
    values = replay(Graph(body.inputs[count:], body.nodes, tuple(hoisted)).pruned(), node.inputs[count:])
    return apply_all(replace(loop, body=close(remainder, hoisted).graph), [*node.inputs, *values])
