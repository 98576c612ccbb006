"""Cells that add one step of a recurrent network to a symbol."""

from typing import Any

from levada.core.errors import ShapeError
from levada.mx import _gates, initializer, nd, sym
from levada.mx.nd._recurrent import GATE_NAMES

Unrolled = tuple[Any, list[Any]]


def arranged(length: int, inputs: Any, layout: str, merge: bool | None) -> Any:
    """A sequence as one symbol, or as a list of its steps. With a `merge` of None it stays as it is."""
    axis = layout.index("T")
    if isinstance(inputs, sym.Symbol):
        return (
            list(sym.split(inputs, num_outputs=length, axis=axis, squeeze_axis=True)) if merge is False else inputs
        )
    if len(inputs) != length:
        raise ShapeError(f"unroll: `length` is {length}, but the sequence has {len(inputs)} steps.")
    return sym.Concat(*(sym.expand_dims(x, axis=axis) for x in inputs), dim=axis) if merge else list(inputs)


class RNNParams:
    """The variables of the cells that share it."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._params: dict[str, Any] = {}

    def get(self, name: str, **kwargs: Any) -> Any:
        if (name := self._prefix + name) not in self._params:
            self._params[name] = sym.var(name, **kwargs)
        return self._params[name]


class BaseRNNCell:
    """Calling it with one step's inputs and the states gives an output and the next states."""

    _gate_names: tuple[str, ...] = ()

    def __init__(self, prefix: str = "", params: RNNParams | None = None) -> None:
        self._prefix, self._params = prefix, RNNParams(prefix) if params is None else params
        self._init_counter = self._counter = -1

    def reset(self) -> None:
        self._init_counter = self._counter = -1

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        raise NotImplementedError(f"{type(self).__name__} cannot take one step. Call its unroll method.")

    @property
    def params(self) -> RNNParams:
        return self._params

    @property
    def state_info(self) -> list[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define state_info.")

    @property
    def state_shape(self) -> list[Any]:
        return [info["shape"] for info in self.state_info]

    def begin_state(self, func: Any = sym.zeros, **kwargs: Any) -> list[Any]:
        states = []
        for info in self.state_info:
            self._init_counter += 1
            states.append(func(name=f"{self._prefix}begin_state_{self._init_counter}", **kwargs | (info or {})))
        return states

    def _packed_names(self) -> list[tuple[str, list[str]]]:
        return [
            (f"{self._prefix}{group}_{kind}", [f"{self._prefix}{group}{gate}_{kind}" for gate in self._gate_names])
            for group in (("i2h", "h2h") if self._gate_names else ())
            for kind in ("weight", "bias")
        ]

    def unpack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        """With an array for each gate."""
        args = dict(args)
        for whole, parts in self._packed_names():
            packed = args.pop(whole)
            rows = len(packed) // len(parts)
            args |= {name: packed[number * rows : (number + 1) * rows].copy() for number, name in enumerate(parts)}
        return args

    def pack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        args = dict(args)
        for whole, parts in self._packed_names():
            args[whole] = nd.concatenate([args.pop(name) for name in parts])
        return args

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Unrolled:
        self.reset()
        steps = arranged(length, inputs, layout, False)
        states, outputs = self.begin_state() if begin_state is None else begin_state, []
        for step in steps:
            output, states = self(step, states)
            outputs.append(output)
        return arranged(length, outputs, layout, merge_outputs), states


class _Dense(BaseRNNCell):
    _states = 1

    def __init__(self, num_hidden: int, prefix: str, params: RNNParams | None, bias: Any = None) -> None:
        super().__init__(prefix, params)
        self._num_hidden = num_hidden
        self._iW, self._iB = self.params.get("i2h_weight"), self.params.get("i2h_bias", init=bias)
        self._hW, self._hB = self.params.get("h2h_weight"), self.params.get("h2h_bias")

    @property
    def state_info(self) -> list[Any]:
        return [{"shape": (0, self._num_hidden), "__layout__": "NC"} for _ in range(self._states)]

    def _projected(self, inputs: Any, last: Any) -> tuple[Any, Any, str]:
        self._counter += 1
        step, width = f"{self._prefix}t{self._counter}_", self._num_hidden * len(self._gate_names)
        i2h = sym.FullyConnected(inputs, self._iW, self._iB, num_hidden=width, name=f"{step}i2h")
        return i2h, sym.FullyConnected(last, self._hW, self._hB, num_hidden=width, name=f"{step}h2h"), step


class RNNCell(_Dense):
    _gate_names = GATE_NAMES["rnn_tanh"]

    def __init__(
        self, num_hidden: int, activation: Any = "tanh", prefix: str = "rnn_", params: RNNParams | None = None
    ) -> None:
        super().__init__(num_hidden, prefix, params)
        self._activation = activation

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        i2h, h2h, step = self._projected(inputs, states[0])
        return _gates.elman(sym, i2h, h2h, step, self._activation)


class LSTMCell(_Dense):
    _gate_names, _states = GATE_NAMES["lstm"], 2

    def __init__(
        self, num_hidden: int, prefix: str = "lstm_", params: RNNParams | None = None, forget_bias: float = 1.0
    ) -> None:
        super().__init__(num_hidden, prefix, params, initializer.LSTMBias(forget_bias))

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        i2h, h2h, step = self._projected(inputs, states[0])
        return _gates.lstm(sym, i2h, h2h, states[1], step)


class GRUCell(_Dense):
    _gate_names = GATE_NAMES["gru"]

    def __init__(self, num_hidden: int, prefix: str = "gru_", params: RNNParams | None = None) -> None:
        super().__init__(num_hidden, prefix, params)

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        i2h, h2h, step = self._projected(inputs, states[0])
        return _gates.gru(sym, i2h, h2h, states[0], step)
