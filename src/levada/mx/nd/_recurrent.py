"""Stacks of recurrent layers, over sequences that are (time, batch, features)."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core.shapes import Dims
from levada.core.tensor import Tensor
from levada.mx._operators import operator
from levada.mx.base import choose, modes, refuse
from levada.mx.nd._images import check_weight
from levada.mx.nd._shapes import SequenceReverse, valid_steps
from levada.nn.dropout import dropout
from levada.nn.recurrent import Elman, Gru, Lstm, compiled_layer

GATE_NAMES = {"rnn_relu": ("",), "rnn_tanh": ("",), "lstm": ("_i", "_f", "_c", "_o"), "gru": ("_r", "_z", "_o")}
GATES = {mode: len(names) for mode, names in GATE_NAMES.items()}


def _one_way(mode: str, x: Tensor, weights: Sequence[Tensor], state: list[Tensor], mask: Any) -> Any:
    to_input, to_hidden, input_bias, hidden_bias = weights
    check_weight("RNN", x, to_input, (to_input.dims[0], x.dims[-1]))
    kernel = ops.transpose(to_hidden)
    bias = input_bias if mode == "gru" else input_bias + hidden_bias
    cells = {
        "rnn_relu": Elman(kernel, ops.relu),
        "rnn_tanh": Elman(kernel),
        "lstm": Lstm(kernel),
        "gru": Gru(kernel, hidden_bias, reset_first=True),
    }
    return compiled_layer(cells[mode], x, ops.transpose(to_input), bias, state, mask, zero_masked=True)


def stacked(
    x: Tensor,
    states: Sequence[Tensor],
    weights: Sequence[Sequence[Tensor]],
    lengths: Tensor | None,
    mode: str,
    directions: int,
    rate: float,
) -> list[Tensor]:
    """The outputs, and then the last states. Each direction of each layer has two weights and two biases."""
    mask, last = None if lengths is None else valid_steps(lengths, x.dims[0]), []
    for first in range(0, len(weights), directions):
        if first and rate and modes.training:
            x = dropout(ops.random.next_key(), x, rate)
        outputs = []
        for number in range(first, first + directions):
            source = x if number == first else SequenceReverse.on_tensors(x, lengths, True)
            y, state = _one_way(mode, source, weights[number], [part[number] for part in states], mask)
            outputs.append(y if number == first else SequenceReverse.on_tensors(y, lengths, True))
            last.append(state)
        x = ops.concat(outputs, -1) if directions > 1 else outputs[0]
    return [x, *map(ops.stack, zip(*last, strict=True))]


def weight_shapes(features: int, size: int, layers: int, directions: int, mode: str) -> list[list[Dims]]:
    rows = choose("mode", mode, GATES) * size
    widths = [size * directions if layer else features for layer in range(layers) for _ in range(directions)]
    return [[(rows, width), (rows, size), (rows,), (rows,)] for width in widths]


def packed_parts(size: int, layers: int, bidirectional: bool, mode: str, total: int = 0) -> dict[str, Dims]:
    """The name and the shape of each gate's part of a vector of `total` parameters, in their order there."""
    ways, without_inputs = "lr"[: 1 + bidirectional], weight_shapes(0, size, layers, 1 + bidirectional, mode)
    features = (total - sum(math.prod(part) for way in without_inputs for part in way)) // (
        len(ways) * GATES[mode] * size
    )
    return {
        f"{way}{layer}_{group}{gate}_{kind}": (size, width) if kind == "weight" else (size,)
        for kind, layer, way in itertools.product(("weight", "bias"), range(layers), ways)
        for group, width in (("i2h", size * len(ways) if layer else features), ("h2h", size))
        for gate in GATE_NAMES[mode]
    }


def _shapes(shape: Dims, state_size: int, num_layers: int, bidirectional: bool, mode: str, **_: Any) -> Any:
    parts = weight_shapes(shape[-1], state_size, num_layers, 1 + bidirectional, mode)
    states = dict.fromkeys(["state", "state_cell"][: 1 + (mode == "lstm")], (len(parts), shape[1], state_size))
    return {"parameters": (sum(math.prod(part) for way in parts for part in way),), **states}


@operator(weights=_shapes, outputs=lambda state_outputs, mode, **_: 2 + (mode == "lstm") if state_outputs else 1)
def RNN(
    data: Tensor,
    parameters: Tensor,
    state: Tensor,
    state_cell: Tensor | None = None,
    state_size: int = 0,
    num_layers: int = 1,
    bidirectional: bool = False,
    mode: str = "lstm",
    p: float = 0,
    state_outputs: bool = False,
    projection_size: int | None = None,
    lstm_state_clip_min: float | None = None,
    lstm_state_clip_max: float | None = None,
    lstm_state_clip_nan: bool = False,
    use_sequence_length: bool = False,
) -> Any:
    """`parameters` is all the weights, flattened, and then all the biases."""
    refuse("RNN", projection_size=projection_size, use_sequence_length=use_sequence_length)
    refuse("RNN", lstm_state_clip_min=lstm_state_clip_min, lstm_state_clip_max=lstm_state_clip_max)
    ways = weight_shapes(data.dims[-1], state_size, num_layers, 1 + bidirectional, mode)
    shapes = [shape for half in (slice(2), slice(2, 4)) for way in ways for shape in way[half]]
    parts = list(map(ops.reshape, ops.split(parameters, list(map(math.prod, shapes))), shapes))
    half = len(parts) // 2
    weights = [parts[n : n + 2] + parts[half + n : half + n + 2] for n in range(0, half, 2)]
    given = [state] if state_cell is None or mode != "lstm" else [state, state_cell]
    shape = len(ways), data.dims[1], state_size
    states = [ops.broadcast_to(ops.cast(x, data.dtype), shape) for x in given]
    results = stacked(data, states, weights, None, mode, 1 + bidirectional, p)
    return results if state_outputs else results[0]


@operator("_rnn_param_concat")
def join_parameters(*data: Tensor, dim: int = 0, num_args: int | None = None) -> Tensor:
    return ops.concat(data, dim)
