"""Tensors that a loop fills row by row, and that may have to grow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from levada.core import sizes
from levada.core.deferred import Deferred, defer, needs_rank
from levada.core.dispatch import apply_all, context
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias, Primitive
from levada.core.rewriting import rewrite
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.ops.branches import Cond
from levada.ops.creation import zeros
from levada.ops.elementwise import Cast, Elementwise, Select
from levada.ops.gathering import Scatter, scatter
from levada.ops.shaping import Reshape
from levada.ops.sizes import integer
from levada.ops.slicing import pad


@dataclass(frozen=True)
class Reserve(Primitive):
    """Its first input, with as many rows of zeros added as make at least the second. It may add more."""

    def infer(self, buffer: TensorType, rows: TensorType) -> TensorType:
        return buffer.with_shape(buffer.shape and (None, *buffer.shape[1:]))

    def reference(self, buffer: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return buffer if len(buffer) >= rows else enlarged(buffer, max(int(rows), 2 * len(buffer)))

    def rebuild(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        buffer, rows = inputs
        if context.trace is not None and buffer.type.is_static and rows.is_known:
            return [with_rows(buffer, integer(rows))]
        return apply_all(self, inputs)

    def gradient(self, which: int, upstream: Tensor, result: Tensor, buffer: Tensor, rows: Tensor) -> Tensor:
        return upstream[: buffer.dims[0]]


def enlarged(buffer: np.ndarray, rows: int) -> np.ndarray:
    larger = np.zeros((rows, *buffer.shape[1:]), buffer.dtype)
    if buffer.dtype == object:
        larger.fill(b"")
    larger[: len(buffer)] = buffer
    return larger


def with_rows(buffer: Tensor, rows: Any, axis: int = 0) -> Tensor:
    """A static buffer, padded to at least so many rows."""
    lacking = sizes.maximum(0, rows - buffer.dims[axis])
    return (
        buffer if sizes.same(lacking, 0) else pad(buffer, [(0, lacking * (n == axis)) for n in range(buffer.rank)])
    )


def write_row(stacked: Tensor, index: Tensor, value: Tensor, grows: bool = False, pads: bool = False) -> Tensor:
    """`stacked` with `value` at `index`. If its rows are still empty, they take the value's shape.

    If it `grows`, it gains just the rows that it lacks. That copies it, so a loop does better with `Reserve`. If it
    `pads`, the shorter of the value and the rows gains zeros along its first axis.
    """
    if not (stacked.type.is_static and value.type.is_static) or (grows and not index.is_known):
        rows = None if grows or stacked.type.shape is None else stacked.dims[0]
        shape = None if value.type.shape is None else [rows, *value.dims]
        if shape and pads and value.rank:
            width = stacked.type.shape and stacked.rank > 1 and stacked.dims[1]
            shape[1] = None if width is None or shape[1] is None else sizes.maximum(width or 0, shape[1])
        arguments = stacked, index, value, grows, pads
        return defer(write_row, arguments, value.type.with_shape(shape), index if grows else ())
    if not stacked.type.size and not (pads and stacked.rank > 1 and stacked.dims[1]):
        stacked = zeros([stacked.dims[0], *value.dims], value.dtype)
    if pads and value.rank and stacked.rank > 1:
        stacked, value = with_rows(stacked, value.dims[0], axis=1), with_rows(value, stacked.dims[1])
    return scatter(with_rows(stacked, integer(index) + 1) if grows else stacked, index, value)


@needs_rank
def cut_rows(rows: Tensor, indices: Tensor, width: Tensor) -> Tensor:
    """Rows that were gathered by `indices`, each cut to `width` along its first axis, if it has one."""
    return rows if rows.rank == indices.rank else rows[(*[slice(None)] * indices.rank, slice(width))]


def _writes(op: Primitive) -> bool:
    """Whether its result is its first input, with some rows changed or added."""
    is_write = isinstance(op, Deferred) and op.function is write_row and not op.deciding
    return is_write or isinstance(op, Reserve | Scatter | Alias)


def row_shape(buffer: Tensor) -> Dims | None:
    """The static shape of the rows that some path through the graph writes to a buffer."""
    shape, node = buffer.type.shape, buffer.node
    if shape and None not in shape[1:] and shape[1:] != (0,):
        return shape[1:]
    if node is None or not isinstance(node.primitive, Cond):
        return None
    number = next(n for n, y in enumerate(node.outputs) if y is buffer)
    found = (row_shape(graph.outputs[number]) for graph in node.primitive.graphs)
    return next((shape for shape in found if shape is not None), None)


def _one_result(op: Cond, inputs: Sequence[Tensor], node: Node, number: int) -> Node:
    """A node that computes just one result of a branch, from just the operands that this needs."""
    pruned = [graph.pruned([graph.outputs[number]], effects=False) for graph in op.graphs]
    used = {x for graph in pruned for x in (*graph.outputs, *(x for node in graph.nodes for x in node.inputs))}
    taken = [n for n in range(len(inputs) - 1) if any(graph.inputs[n] in used for graph in pruned)]
    graphs = (Graph(tuple(graph.inputs[n] for n in taken), graph.nodes, graph.outputs) for graph in pruned)
    operands = (inputs[0], *(inputs[1 + n] for n in taken))
    return Node(Cond(*graphs), operands, node.outputs[number : number + 1], node.location, node.place)


class Demands:
    """How many rows a loop's body may ask of the buffers that it carries, worked out before the step runs.

    With that much room, `body` does what the original does and changes no buffer's shape.
    """

    def __init__(self, body: Graph, buffers: Sequence[int]) -> None:
        self.numbers: list[int] = []
        """For each of the results of `rows`, the buffer that it is for."""
        self._rows: list[Tensor] = []
        self._nodes: list[Node] = []
        self._is_safe = True
        self.body, origins = self._visit(body, {body.inputs[n]: n for n in buffers}, {}, is_certain=True)
        self.rows = Graph(body.inputs, tuple(self._nodes), tuple(self._rows)).pruned(effects=False)
        self._is_safe &= all(origins[number] == number for number in self.numbers)

    @property
    def are_known(self) -> bool:
        """Whether there are any, and `rows` can be run without effects, and without errors that the step lacks."""
        is_closed = all(x.array is not None for x in self.rows.free_tensors())
        return bool(self.numbers) and self._is_safe and is_closed and not self.rows.effectful

    def _visit(
        self, graph: Graph, origins: dict[Tensor, int], outer: dict[Tensor, Tensor], is_certain: bool
    ) -> tuple[Graph, list[int | None]]:
        """The graph without its requests for rows, and which buffer each of its outputs is.

        `outer` gives a branch's operands. Of a branch, which may not be taken, only ops that cannot fail run early.
        """
        originals = iter(graph.nodes)

        def visit(node: Node) -> Sequence[Tensor] | None:
            original = next(originals)
            op, inputs = original.primitive, tuple(outer.get(x, x) for x in original.inputs)
            if is_certain and isinstance(op, Cond):
                self._nodes += (_one_result(op, inputs, original, n) for n in range(len(original.outputs)))
            elif is_certain or isinstance(op, Elementwise | Select | Cast | Reshape | Alias):
                self._nodes.append(Node(op, inputs, original.outputs, original.location, original.place))
            if isinstance(op, Cond) and not origins.keys().isdisjoint(original.inputs):
                branches, found = list[Graph](), list[list[int | None]]()
                for branch in op.graphs:
                    pairs = zip(branch.inputs, original.inputs[1:], strict=True)
                    given = {x: origins[operand] for x, operand in pairs if operand in origins}
                    operands = dict(zip(branch.inputs, inputs[1:], strict=True))
                    visited, numbers = self._visit(branch, given, operands, is_certain=False)
                    branches, found = [*branches, visited], [*found, numbers]
                triples = zip(original.outputs, *found, strict=True)
                origins.update({y: first for y, first, second in triples if first is not None and first == second})
                return apply_all(replace(op, if_true=branches[0], if_false=branches[1]), node.inputs)
            if _writes(op) and original.inputs[0] in origins:
                origins[original.outputs[0]] = origins[original.inputs[0]]
                if isinstance(op, Reserve):
                    self.numbers.append(origins[original.inputs[0]])
                    self._rows.append(inputs[1])
                    return node.inputs[:1]
            return None

        return rewrite(graph, visit), [origins.get(y) for y in graph.outputs]
