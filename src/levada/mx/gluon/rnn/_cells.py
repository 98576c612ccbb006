"""Cells: one step of a recurrent network, and the Python loop that unrolls it."""

from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx import _gates, nd, sym
from levada.mx._arrays import invoke
from levada.mx.base import choose, modes
from levada.mx.gluon.block import Block
from levada.mx.gluon.hybrid import HybridBlock
from levada.mx.gluon.nn._basic import Layer
from levada.mx.nd._layers import ACTIVATIONS
from levada.nn.recurrent import Elman, Gru, Lstm

PARTS = ("i2h_weight", "h2h_weight", "i2h_bias", "h2h_bias")


def ops_for(x: Any) -> Any:
    """`sym` or `nd`, for a sequence or for one of its steps."""
    return sym if isinstance(x[0] if isinstance(x, list | tuple) else x, sym.Symbol) else nd


def first_states(infos: list[dict[str, Any]], func: Any, kwargs: dict[str, Any]) -> list[Any]:
    states = [(func or nd.zeros)(**{k: v for k, v in info.items() if k != "__layout__"} | kwargs) for info in infos]
    return [x.as_np_ndarray() if modes.numpy and ops_for(x) is nd else x for x in states]


def as_steps(inputs: Any, length: int, layout: str) -> list[Any]:
    if isinstance(inputs, sym.Symbol):
        return list(sym.split(inputs, length, layout.index("T"), squeeze_axis=True))
    if not isinstance(inputs, list | tuple):
        axis = layout.index("T")
        parts = nd.split(inputs, inputs.shape[axis], axis, squeeze_axis=True)
        inputs = parts if isinstance(parts, list) else [parts]
    if len(inputs) != length:
        raise ShapeError(
            f"unroll: `length` is {length}, but the sequence has {len(inputs)} steps in layout {layout}."
        )
    return list(inputs)


def as_outputs(steps: list[Any], layout: str, merge: bool | None, valid_length: Any) -> Any:
    """Unless `merge` says which, they are one array if there is a `valid_length`, and else a list."""
    F = ops_for(steps)
    if valid_length is not None:
        steps = as_steps(F.SequenceMask(F.stack(*steps), valid_length, True), len(steps), "TNC")
    return (
        F.stack(*steps, axis=layout.index("T")) if (valid_length is not None if merge is None else merge) else steps
    )


class RecurrentCell(Block):
    """Calling it with one step's inputs and the states gives an output and the next states."""

    _counter = -1
    """The number of the last step, for the names of symbols."""

    def reset(self) -> None:
        self._counter = -1
        for child in self._children.values():
            if isinstance(child, RecurrentCell):
                child.reset()

    def state_info(self, batch_size: int = 0) -> list[dict[str, Any]]:
        cells = (child for child in self._children.values() if isinstance(child, RecurrentCell))
        return [info for cell in cells for info in cell.state_info(batch_size)]

    def begin_state(self, batch_size: int = 0, func: Any = None, **kwargs: Any) -> list[Any]:
        return first_states(self.state_info(batch_size), func, kwargs)

    def _start(self, step: Any, given: Any) -> Any:
        self.reset()
        if given is None and ops_for(step) is sym:
            return self.begin_state(-modes.numpy_shape, sym.zeros)
        return self.begin_state(len(step), nd.zeros, ctx=step.context, dtype=step.dtype) if given is None else given

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        """The outputs, and the states after each sample's last valid step."""
        steps = as_steps(inputs, length, layout)
        states, outputs, history = self._start(steps[0], begin_state), [], []
        for step in steps:
            output, states = self(step, states)
            outputs.append(output)
            history.append(states)
        if valid_length is not None:
            F = ops_for(steps)
            states = [F.SequenceLast(F.stack(*one), valid_length, True) for one in zip(*history, strict=True)]
        return as_outputs(outputs, layout, merge_outputs, valid_length), states


class HybridRecurrentCell(RecurrentCell, HybridBlock):
    pass


class _Cell(HybridRecurrentCell, Layer):
    _gates, _states = 1, 1

    def __init__(
        self,
        hidden_size: int,
        i2h_weight_initializer: Any = None,
        h2h_weight_initializer: Any = None,
        i2h_bias_initializer: Any = "zeros",
        h2h_bias_initializer: Any = "zeros",
        input_size: int = 0,
        prefix: str | None = None,
        params: Any = None,
    ) -> None:
        super().__init__(prefix, params)
        self._hidden_size, rows = hidden_size, self._gates * hidden_size
        self.i2h_weight = self._weight("i2h_weight", (rows, input_size), i2h_weight_initializer)
        self.h2h_weight = self._weight("h2h_weight", (rows, hidden_size), h2h_weight_initializer)
        self.i2h_bias = self._weight("i2h_bias", (rows,), i2h_bias_initializer)
        self.h2h_bias = self._weight("h2h_bias", (rows,), h2h_bias_initializer)

    def _alias(self) -> str:
        return {1: "rnn", 3: "gru", 4: "lstm"}[self._gates]

    def _details(self) -> str:
        return f"{self.i2h_weight.shape[1] or None} -> {self.i2h_weight.shape[0]}"

    def state_info(self, batch_size: int = 0) -> list[dict[str, Any]]:
        return [{"shape": (batch_size, self._hidden_size), "__layout__": "NC"} for _ in range(self._states)]

    def _step(self, projected: Tensor, states: Any, kernel: Tensor, bias: Tensor) -> Any:
        raise NotImplementedError

    def _symbolic_step(self, i2h: Any, h2h: Any, states: Any, prefix: str) -> Any:
        raise NotImplementedError

    def hybrid_forward(self, F: Any, inputs: Any, states: Any, **given: Any) -> Any:
        if F is sym:
            self._counter += 1
            prefix = f"t{self._counter}_"
            i2h, h2h = _gates.projections(F, inputs, states[0], given, self._gates * self._hidden_size, prefix)
            return self._symbolic_step(i2h, h2h, states, prefix)
        projected = nd.FullyConnected(
            inputs, given["i2h_weight"], given["i2h_bias"], self._gates * self._hidden_size
        )
        step = self._step
        return invoke(
            lambda x, s, w, b: step(x, s, ops.transpose(w), b),
            (projected, states, given["h2h_weight"], given["h2h_bias"]),
        )


def _name_of(activation: Callable[[Tensor], Tensor]) -> str:
    return next(name for name, function in ACTIVATIONS.items() if function is activation)


def _activation(argument: str, name: str) -> Callable[[Tensor], Tensor]:
    found: Callable[[Tensor], Tensor] = choose(argument, name, ACTIVATIONS)
    return found


class RNNCell(_Cell):
    def __init__(self, hidden_size: int, activation: str = "tanh", *args: Any, **kwargs: Any) -> None:
        super().__init__(hidden_size, *args, **kwargs)
        self._activation = _activation("activation", activation)

    def _step(self, projected: Tensor, states: Any, kernel: Tensor, bias: Tensor) -> Any:
        return Elman(kernel, self._activation)(projected + bias, states)

    def _symbolic_step(self, i2h: Any, h2h: Any, states: Any, prefix: str) -> Any:
        return _gates.elman(sym, i2h, h2h, prefix, _name_of(self._activation))


class LSTMCell(_Cell):
    _gates, _states = 4, 2

    def __init__(
        self, *args: Any, activation: str = "tanh", recurrent_activation: str = "sigmoid", **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._activation = _activation("activation", activation)
        self._gate = _activation("recurrent_activation", recurrent_activation)

    def _step(self, projected: Tensor, states: Any, kernel: Tensor, bias: Tensor) -> Any:
        return Lstm(kernel, self._activation, self._gate)(projected + bias, states)

    def _symbolic_step(self, i2h: Any, h2h: Any, states: Any, prefix: str) -> Any:
        return _gates.lstm(sym, i2h, h2h, states[1], prefix, _name_of(self._activation), _name_of(self._gate))


class GRUCell(_Cell):
    _gates = 3

    def _step(self, projected: Tensor, states: Any, kernel: Tensor, bias: Tensor) -> Any:
        return Gru(kernel, bias, reset_first=True)(projected, states)

    def _symbolic_step(self, i2h: Any, h2h: Any, states: Any, prefix: str) -> Any:
        return _gates.gru(sym, i2h, h2h, states[0], prefix)
