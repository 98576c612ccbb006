"""Batch norm folding: fold a per-channel scale and shift into the weights of the preceding conv or matmul."""

from collections import Counter
from dataclasses import dataclass, replace

from levada import ops
from levada.compiler.weights import weight_work
from levada.core.dispatch import using
from levada.core.graph import Graph, Node
from levada.core.rewriting import rewrite
from levada.core.shapes import Dims
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.ops import elementwise
from levada.ops.convolution import Conv
from levada.ops.products import MatMul
from levada.ops.shaping import BroadcastTo, Transpose


@dataclass(frozen=True)
class _Affine:
    """`product(x, weights) + shift`, transposed by `order`. The channels are the last axis of both operands."""

    product: Node
    weights: Tensor
    shift: Tensor | None
    order: tuple[int, ...]

    @property
    def dims(self) -> Dims:
        return tuple(self.product.outputs[0].dims[axis] for axis in self.order)

    def written(self) -> Tensor:
        with using(location=self.product.location):
            y = self.product.primitive(self.product.inputs[0], self.weights)
            y = y if self.shift is None else y + self.shift
            return y if self.order == tuple(range(y.rank)) else ops.transpose(y, self.order)

    def per_channel(self, operand: Tensor) -> Tensor | None:
        """Return the operand as a vector over the channels, or None if it varies along another axis."""
        while operand.node is not None and isinstance(operand.node.primitive, BroadcastTo):
            operand = operand.node.inputs[0]
        sizes = (1,) * (len(self.order) - operand.rank) + operand.dims
        if len(sizes) > len(self.order) or operand.type.size not in (1, self.weights.dims[-1]):
            return None
        return ops.reshape(operand, [-1]) if sizes[self.order.index(len(sizes) - 1)] == operand.type.size else None


def fold_into_weights(graph: Graph) -> Graph:
    """This pass pays only if the work on the weights is done once: where they are frozen or prepacked."""
    uses = Counter([*graph.outputs, *(x for node in graph.nodes for x in node.inputs)])
    originals, found, is_read_only = iter(graph.nodes), dict[Tensor, _Affine](), weight_work(graph).covers

    def rule(node: Node) -> Tensor | None:
        original, op = next(originals), node.primitive
        if all(map(is_read_only, original.outputs)):
            return None
        if (affine := extended(node)) is None or not same(affine.dims, node.outputs[0].type.shape):
            return None  # The shapes differ where an operand broadcasts the product, which weights cannot do.
        is_new = affine.product is node or isinstance(op, Transpose)
        result = node.outputs[0] if is_new else affine.written()
        if uses[original.outputs[0]] == 1:
            found[result] = affine
        return None if is_new else result

    def extended(node: Node) -> _Affine | None:
        match node.primitive, node.inputs:
            case Conv() | MatMul() as op, [x, w] if is_read_only(w) and w.type.is_static and x.type.is_static:
                is_plain = w.dtype.is_floating and (isinstance(op, Conv) or w.rank == 2)
                return _Affine(node, w, None, tuple(range(x.rank))) if is_plain else None
            case Transpose(order), [x] if x in found:
                return replace(found[x], order=tuple(found[x].order[axis] for axis in order))
            case op, [x, other] if x in found and is_read_only(other):
                return _after(found[x], op, other)
            case elementwise.add | elementwise.multiply as op, [other, x] if x in found and is_read_only(other):
                return _after(found[x], op, other)
        return None

    return rewrite(graph, rule).pruned()


def _after(affine: _Affine, op: object, operand: Tensor) -> _Affine | None:
    shifts, scales = (elementwise.add, elementwise.subtract), (elementwise.multiply, elementwise.quotient)
    if (
        op not in (*shifts, *scales)
        or not operand.type.is_static
        or (vector := affine.per_channel(operand)) is None
    ):
        return None
    assert isinstance(op, elementwise.Elementwise)
    if op in scales:
        shift = None if affine.shift is None else op(affine.shift, vector)
        return replace(affine, weights=op(affine.weights, vector), shift=shift)
    if affine.shift is None:
        return replace(affine, shift=vector if op is elementwise.add else -vector)
    return replace(affine, shift=op(affine.shift, vector))
