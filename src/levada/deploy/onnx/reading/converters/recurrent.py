"""RNN, GRU and LSTM. Their weights, biases and states have a first axis for the directions."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.registry import Floats, converter_of, converts
from levada.nn.recurrent import Activation, Elman, Gru, Lstm, layer

Direction = Literal["forward", "reverse", "bidirectional"]
ActivationName = Literal[
    "Relu",
    "Tanh",
    "Sigmoid",
    "Affine",
    "LeakyRelu",
    "ThresholdedRelu",
    "ScaledTanh",
    "HardSigmoid",
    "Elu",
    "Softsign",
    "Softplus",
]
Names = tuple[ActivationName, ...]


def _activations(names: Sequence[str], alphas: Floats, betas: Floats) -> list[Activation]:
    """Each takes the next alpha and the next beta, if it has such a parameter and one is left."""
    remaining = {"alpha": list(alphas), "beta": list(betas)}
    found: list[Activation] = []
    for name in names:
        converter = converter_of(name)
        assert converter is not None
        settings = {key: values.pop(0) for key, values in remaining.items() if values and key in converter.kinds}
        found.append(functools.partial(converter.function, **settings))
    return found


def _clipped(activation: Activation, limit: float | None) -> Activation:
    return activation if limit is None else lambda x: activation(ops.clip(x, -limit, limit))


def _biases(b: Tensor | None, way: int) -> Sequence[Tensor | None]:
    """That of the input's product, and that of the state's."""
    return (None, None) if b is None else ops.split(b[way], 2)


def _total(b: Tensor | None, way: int) -> Tensor | None:
    return None if b is None else ops.add_n(_biases(b, way))


def _run(
    cell_of: Callable[[int], tuple[Any, Tensor | None]],
    x: Tensor,
    w: Tensor,
    r: Tensor,
    lengths: Tensor | None,
    starts: Sequence[Tensor | None],
    direction: Direction,
    layout: int,
    hidden_size: int | None,
) -> tuple[Tensor, ...]:
    """All outputs, and the last states. `cell_of` gives a direction's cell, and the bias of its input's product."""
    backwards = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}[direction]
    if len(r) != len(backwards) or hidden_size not in (None, r.dims[-1]):
        raise ShapeError(f"weights of shape {r.dims} do not fit a {direction} layer of {hidden_size} units.")
    x = ops.move_axis(x, 1, 0) if layout else x
    mask = None if lengths is None else ops.iota(x.dims[0], lengths.dtype)[:, None] < lengths
    zeros = ops.zeros([x.dims[1], r.dims[-1]], x.dtype)
    outputs, ends = [], []
    for way, is_backward in enumerate(backwards):
        cell, bias = cell_of(way)
        turned = functools.partial(_turned, is_backward)
        state = [zeros if start is None else start[:, way] if layout else start[way] for start in starts]
        y, state = layer(cell, turned(x), ops.transpose(w[way]), bias, state, turned(mask), zero_masked=True)
        outputs.append(turned(y))
        ends.append(state)
    y = ops.stack(outputs, 1)
    return ops.move_axis(y, 2, 0) if layout else y, *(ops.stack(end, layout) for end in zip(*ends, strict=True))


def _turned(is_backward: bool, x: Any) -> Any:
    return ops.reverse(x, 0) if is_backward and x is not None else x


@converts("RNN")
def rnn(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    b: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
    *,
    activations: Names = ("Tanh",) * 2,
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
    clip: float | None = None,
    direction: Direction = "forward",
    hidden_size: int | None = None,
    layout: Literal[0, 1] = 0,
    output_sequence: int = 1,
) -> tuple[Tensor, ...]:
    """As in the others, the first opset's `output_sequence` says only whether the first output may be left out."""
    functions = _activations(activations, activation_alpha, activation_beta)

    def cell_of(way: int) -> tuple[Elman, Tensor | None]:
        return Elman(ops.transpose(r[way]), _clipped(functions[way], clip)), _total(b, way)

    return _run(cell_of, x, w, r, lengths, [hidden], direction, layout, hidden_size)


@converts("GRU")
def gru(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    b: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
    *,
    activations: Names = ("Sigmoid", "Tanh") * 2,
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
    clip: float | None = None,
    direction: Direction = "forward",
    hidden_size: int | None = None,
    layout: Literal[0, 1] = 0,
    linear_before_reset: int = 0,
    output_sequence: int = 1,
) -> tuple[Tensor, ...]:
    functions = _activations(activations, activation_alpha, activation_beta)

    def cell_of(way: int) -> tuple[Gru, Tensor | None]:
        gate, activation = (_clipped(function, clip) for function in functions[2 * way : 2 * way + 2])
        outer, inner = _biases(b, way) if linear_before_reset else (_total(b, way), None)
        return Gru(ops.transpose(r[way]), inner, activation, gate, reset_after=bool(linear_before_reset)), outer

    return _run(cell_of, x, w, r, lengths, [hidden], direction, layout, hidden_size)


@converts("LSTM")
def lstm(
    x: Tensor,
    w: Tensor,
    r: Tensor,
    b: Tensor | None = None,
    lengths: Tensor | None = None,
    hidden: Tensor | None = None,
    memory: Tensor | None = None,
    p: Tensor | None = None,
    *,
    activations: Names = ("Sigmoid", "Tanh", "Tanh") * 2,
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
    clip: float | None = None,
    direction: Direction = "forward",
    hidden_size: int | None = None,
    input_forget: Literal[0] = 0,
    layout: Literal[0, 1] = 0,
    output_sequence: int = 1,
) -> tuple[Tensor, ...]:
    functions = _activations(activations, activation_alpha, activation_beta)

    def cell_of(way: int) -> tuple[Lstm, Tensor | None]:
        gate, candidate, output = functions[3 * way : 3 * way + 3]
        peepholes = None if p is None else ops.gather(ops.reshape(p[way], (3, -1)), [0, 2, 1])  # From i, o, f.
        cell = Lstm(
            ops.transpose(r[way]),
            _clipped(candidate, clip),
            _clipped(gate, clip),
            order="iofc",
            peepholes=peepholes,
            output_activation=output,
        )
        return cell, _total(b, way)

    return _run(cell_of, x, w, r, lengths, [hidden, memory], direction, layout, hidden_size)
