"""Reading a loop's body as one of the cells of `nn.recurrent` that ONNX has an op for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from levada.core.graph import Graph, Node
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.pointwise import number
from levada.ops import elementwise as each
from levada.ops.activations import Relu
from levada.ops.products import MatMul
from levada.ops.shaping import Reshape, Transpose
from levada.ops.slicing import WHOLE, Slice


class Unrecognized(Exception):
    """The loop is something else."""


def expect(holds: object) -> None:
    if not holds:
        raise Unrecognized


def operands(x: Tensor, op: object) -> Sequence[Tensor]:
    """The inputs of the node that made `x`, whose primitive must be `op` or of that class."""
    if x.node is None or not (x.node.primitive is op or type(x.node.primitive) is op):
        raise Unrecognized
    return x.node.inputs


class Activation(NamedTuple):
    name: str
    line: tuple[float, float] | None = None
    """The slope and the offset of a hard sigmoid."""


class Sum(NamedTuple):
    """A bias, plus some columns of the loop's item, plus `source @ kernel`. The last two may be absent."""

    bias: np.ndarray
    columns: np.ndarray | None = None
    source: Tensor | None = None
    kernel: np.ndarray | None = None


class Cell(NamedTuple):
    op: str
    gates: list[Sum]
    """In ONNX's order."""
    activations: list[Activation]
    resets_product: bool = False


class Reader:
    def __init__(self, body: Graph, item: Tensor, constants: dict[Tensor, np.ndarray]) -> None:
        self._item, self._known = item, constants | {x: x.array for x in body.free_tensors() if x.array is not None}
        for node in body.nodes:
            if isinstance(node.primitive, Slice | Transpose | Reshape) and node.inputs[0] in self._known:
                self._known[node.outputs[0]] = node.primitive.reference(self._known[node.inputs[0]])

    def cell(self, state: Sequence[Tensor], following: Sequence[Tensor]) -> Cell:
        expect(len(state) in (1, 2) and state[0].rank == 2 and all(x.type == state[0].type for x in state))
        if len(state) == 2:
            cell = self._lstm(state, following)
        elif following[0].node and following[0].node.primitive is each.add:
            cell = self._gru(state[0], following[0])
        else:
            activation, gate = self._gate(following[0], state[0])
            cell = Cell("RNN", [gate], [activation])
        expect(all(gate.columns is not None and gate.bias.shape == state[0].dims[1:] for gate in cell.gates))
        return cell

    def _lstm(self, state: Sequence[Tensor], following: Sequence[Tensor]) -> Cell:
        (hidden, memory), (next_hidden, next_memory) = state, following
        kept, added = (operands(term, each.multiply) for term in operands(next_memory, each.add))
        output, shown = operands(next_hidden, each.multiply)
        last, source = self._activated(shown)
        activations, gates = zip(
            *(self._gate(x, hidden) for x in (added[0], output, kept[0], added[1])), strict=True
        )
        expect(kept[1] is memory and source is next_memory and len(set(activations[:3])) == 1)
        return Cell("LSTM", list(gates), [*activations[2:], last])

    def _gru(self, hidden: Tensor, following: Tensor) -> Cell:
        (update, old), (rest, new) = (operands(term, each.multiply) for term in operands(following, each.add))
        one, again = operands(rest, each.subtract)
        activation, total = self._activated(new)
        fed, recalled = operands(total, each.add)
        resets_product = not (recalled.node and isinstance(recalled.node.primitive, MatMul))
        if resets_product:
            reset, product = operands(recalled, each.multiply)
            inner = self._sum(product)
            source = inner.source
        else:
            inner = self._sum(recalled)
            reset, source = operands(operands(recalled, MatMul)[0], each.multiply)
        (first, updating), (second, resetting), outer = (
            self._gate(update, hidden),
            self._gate(reset, hidden),
            self._sum(fed),
        )
        expect(old is hidden and source is hidden and again is update and number(one) == 1 and first == second)
        expect(inner.columns is None and outer.source is None and not outer.bias.any())
        gates = [updating, resetting, inner._replace(columns=outer.columns)]
        return Cell("GRU", gates, [first, activation], resets_product)

    def _gate(self, x: Tensor, hidden: Tensor) -> tuple[Activation, Sum]:
        activation, total = self._activated(x)
        terms = self._sum(total)
        expect(terms.source is hidden)
        return activation, terms

    def _activated(self, x: Tensor) -> tuple[Activation, Tensor]:
        match x.node:
            case Node(each.sigmoid | each.tanh | Relu() as op, [source]):
                return Activation(op.name.title()), source
            case Node(each.quotient, [capped, width]) if number(width) == 6:  # relu6(x + 3) / 6
                is_over, top, rectified = operands(capped, each.Select)
                line, limit = operands(is_over, each.greater_equal)
                source, shift = operands(line, each.add)
                expect(operands(rectified, Relu)[0] is line and list(map(number, (top, limit, shift))) == [6, 6, 3])
                return Activation("HardSigmoid", (1 / 6, 0.5)), source
        capped, low = operands(x, each.maximum)
        line, high = operands(capped, each.minimum)
        scaled, shift = operands(line, each.add)
        source, factor = operands(scaled, each.multiply)
        slope, offset = number(factor), number(shift)
        if slope is None or offset is None or (number(low), number(high)) != (0, 1):
            raise Unrecognized
        return Activation("HardSigmoid", (slope, offset)), source

    def _sum(self, x: Tensor) -> Sum:
        if x in self._known and x.rank == 1:
            return Sum(self._known[x])
        expect(x.rank == 2)
        nothing = np.zeros(x.dims[1], x.dtype.numpy)
        if x is self._item:
            return Sum(nothing, np.arange(x.dims[1]))
        match x.node:
            case Node(MatMul(), [source, kernel]) if kernel in self._known:
                return Sum(nothing, None, source, self._known[kernel])
            case Node(Slice((rows, bounds)), [whole]) if rows == WHOLE:
                terms, cut = self._sum(whole), slice(*bounds)
                columns, matrix = (
                    None if part is None else part[..., cut] for part in (terms.columns, terms.kernel)
                )
                return Sum(terms.bias[cut], columns, terms.source, matrix)
        a, b = map(self._sum, operands(x, each.add))
        expect(a.bias.shape == b.bias.shape and (a.columns is None or b.columns is None))
        expect(a.source is None or b.source is None)
        product = b if a.source is None else a
        return Sum(a.bias + b.bias, b.columns if a.columns is None else a.columns, product.source, product.kernel)
