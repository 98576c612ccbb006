"""Recurrent layers. Sequences are (time, streams, ...), and a `cont` of 0 starts a stream afresh."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import check_rank, fitted, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn import recurrent
from levada.nn.dense import dense

_GATES = "ifoc"


def _kernel(layer: Call, inputs: int, outputs: int) -> Tensor:
    return ops.transpose(layer.weight([outputs, inputs], layer.param.weight_filler))


def _unrolled(
    layer: Call, make_cell: Callable[[Tensor], Any], gates: int, states: int, bottoms: Sequence[Tensor]
) -> list[Tensor]:
    """The output at each time, and then the last states if they are exposed. No gradient passes through those."""
    param, (x, cont, *rest) = layer.param, bottoms
    if x.rank < 2 or cont.dims != x.dims[:2]:
        raise ShapeError(f"its bottoms must be (T, N, ...) and (T, N), but are {x.dims} and {cont.dims}.")
    exposed, width, shape = states * param.expose_hidden, gates * param.num_output, (x.dims[1], param.num_output)
    require(len(rest) - exposed in (0, 1), f"it takes {2 + exposed} bottoms, or one more that is static.")
    rows = ops.reshape(x, [*cont.dims, math.prod(x.dims[2:])])
    kernel, bias = _kernel(layer, rows.dims[-1], width), layer.weight([width], param.bias_filler)
    if len(rest) > exposed:
        static = ops.flatten(rest.pop(0), 1)
        require(len(static) == shape[0], f"its static bottom has {len(static)} rows, for {shape[0]} streams.")
        bias = bias + static @ _kernel(layer, static.dims[-1], width)
    cell = make_cell(_kernel(layer, param.num_output, width))
    first = [fitted(ops.stop_gradient(state), shape, "states") for state in rest] or [
        layer.carried(shape) for _ in range(states)
    ]
    outputs, last = recurrent.layer(cell, rows, kernel, bias, first, carry=ops.stop_gradient(cont))
    if not exposed:
        layer.carry(last)
    return [outputs, *(ops.expand_dims(ops.stop_gradient(state), 0) for state in last[:exposed])]


@register_layer("LSTM", "recurrent_param")
def lstm(layer: Call, x: Tensor, cont: Tensor, *rest: Tensor) -> list[Tensor]:
    return _unrolled(layer, lambda kernel: recurrent.Lstm(kernel, order=_GATES), 4, 2, [x, cont, *rest])


@register_layer("RNN", "recurrent_param")
def rnn(layer: Call, x: Tensor, cont: Tensor, *rest: Tensor) -> list[Tensor]:
    (hidden, *states), units = _unrolled(layer, recurrent.Elman, 1, 1, [x, cont, *rest]), layer.param.num_output
    kernel = _kernel(layer, units, units)
    return [ops.tanh(dense(hidden, kernel, layer.weight([units], layer.param.bias_filler))), *states]


@register_layer("LSTMUnit")
def lstm_unit(layer: Call, memory: Tensor, gates: Tensor, cont: Tensor) -> list[Tensor]:
    check_rank(memory, 3, "1, streams, units")
    gates = fitted(gates, [*memory.dims[:2], 4 * memory.dims[2]], "gates")
    cont = fitted(ops.stop_gradient(cont), [*memory.dims[:2], 1], "of cont")
    cell = recurrent.Lstm(ops.zeros(()), order=_GATES)  # The layers before this one have applied the kernel.
    return cell.gated(gates, memory * cont)[1][::-1]
