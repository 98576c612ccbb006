"""Recurrent layers."""

import re
from typing import Any

from levada.core.errors import ShapeError
from levada.mx import nd, sym
from levada.mx._arrays import invoke
from levada.mx.base import as_list, choose, refuse
from levada.mx.gluon.nn._basic import Layer
from levada.mx.gluon.parameter import Parameter
from levada.mx.gluon.rnn._cells import PARTS, first_states
from levada.mx.nd._recurrent import join_parameters, stacked, weight_shapes
from levada.mx.sym._symbol import composer


class _Stack(Layer):
    _mode: str

    def __init__(
        self,
        hidden_size: int,
        num_layers: int = 1,
        layout: str = "TNC",
        dropout: float = 0,
        bidirectional: bool = False,
        input_size: int = 0,
        i2h_weight_initializer: Any = None,
        h2h_weight_initializer: Any = None,
        i2h_bias_initializer: Any = "zeros",
        h2h_bias_initializer: Any = "zeros",
        dtype: Any = "float32",
        use_sequence_length: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._hidden_size, self._num_layers, self._dropout, self._dtype = hidden_size, num_layers, dropout, dtype
        self._layout, self._dir = choose("layout", layout, ("TNC", "NTC")), 1 + bool(bidirectional)
        self._use_sequence_length = use_sequence_length
        self._ways = [f"{side}{layer}" for layer in range(num_layers) for side in "lr"[: self._dir]]
        inits = i2h_weight_initializer, h2h_weight_initializer, i2h_bias_initializer, h2h_bias_initializer
        all_shapes = weight_shapes(input_size, hidden_size, num_layers, self._dir, self._mode)
        for way, shapes in zip(self._ways, all_shapes, strict=True):
            for part, shape, init in zip(PARTS, shapes, inits, strict=True):
                setattr(self, f"{way}_{part}", self._weight(f"{way}_{part}", shape, init, dtype=dtype))

    def _details(self) -> str:
        layers = self._num_layers > 1 and f"num_layers={self._num_layers}"
        extras = layers, self._dropout and f"dropout={self._dropout}", self._dir > 1 and "bidirectional"
        features = self._reg_params["l0_i2h_weight"].shape[1] or None
        return ", ".join(
            [f"{features} -> {self._hidden_size}", self._layout, *(str(extra) for extra in extras if extra)]
        )

    def _collect_params_with_prefix(self, prefix: str = "") -> dict[str, Parameter]:
        """Files have the paths from the time when a layer held cells."""
        path = r"_unfused.\2.\1_cell." if self._dir > 1 else r"_unfused.\2."
        start = prefix and f"{prefix}."
        return {start + re.sub(r"^([lr])(\d+)_", path, name): one for name, one in self._reg_params.items()}

    def cast(self, dtype: Any) -> None:
        super().cast(dtype)
        self._dtype = dtype

    def state_info(self, batch_size: int = 0) -> list[dict[str, Any]]:
        shape = len(self._ways), batch_size, self._hidden_size
        return [
            {"shape": shape, "__layout__": "LNC", "dtype": self._dtype} for _ in range(1 + (self._mode == "lstm"))
        ]

    def begin_state(self, batch_size: int = 0, func: Any = None, **kwargs: Any) -> list[Any]:
        return first_states(self.state_info(batch_size), func, kwargs)

    def __call__(self, inputs: Any, states: Any = None, sequence_length: Any = None) -> Any:
        """Without `states` it starts from zeros, and gives only the outputs."""
        return super().__call__(inputs, states, sequence_length if self._use_sequence_length else None)

    def _op_by_op(self, ctx: Any, args: Any) -> Any:
        if args[0].ndim != 3:
            raise ShapeError(
                f"{type(self).__name__} takes {self._layout}, of three axes, not shape {args[0].shape}."
            )
        for way in self._ways[: self._dir]:
            if not (parameter := self._reg_params[f"{way}_i2h_weight"])._arrays:
                parameter.shape = (0, args[0].shape[-1])
        return super()._op_by_op(ctx, args)

    def hybrid_forward(
        self, F: Any, inputs: Any, states: Any = None, lengths: Any = None, **parameters: Any
    ) -> Any:
        x = F.swapaxes(inputs, 0, 1) if self._layout == "NTC" else inputs
        weights = [[parameters[f"{way}_{part}"] for part in PARTS] for way in self._ways]
        y, *last = (self._of_arrays if F is nd else self._of_symbols)(x, as_list(states), weights, lengths)
        y = F.swapaxes(y, 0, 1) if self._layout == "NTC" else y
        return y if states is None else (y, last)

    def _of_arrays(self, x: Any, states: list[Any], weights: Any, lengths: Any) -> Any:
        needed = [info["shape"] for info in self.state_info(x.shape[1])]
        states = states or [nd.zeros(shape, x.context, x.dtype) for shape in needed]
        if (given := [state.shape for state in states]) != needed:
            raise ShapeError(
                f"{type(self).__name__} needs states of shapes {needed}, but got {given}.",
                remedy=f"Make them with begin_state(batch_size={x.shape[1]}).",
            )
        return invoke(stacked, (x, states, weights, lengths, self._mode, self._dir, self._dropout))

    def _of_symbols(self, x: Any, states: list[Any], weights: Any, lengths: Any) -> Any:
        refuse("Exporting a recurrent layer", use_sequence_length=lengths is not None)
        flat = (weight.reshape(-1) for half in (slice(2), slice(2, 4)) for way in weights for weight in way[half])
        if not states:
            column = sym.zeros_like(sym.slice(x, (0, None, 0), (1, None, 1)))
            states = [sym.broadcast_to(column, info["shape"]) for info in self.state_info()]
        settings = {"state_size": self._hidden_size, "num_layers": self._num_layers, "bidirectional": self._dir > 1}
        joined = composer(join_parameters, "_rnn_param_concat")(*flat, dim=0)
        return sym.RNN(x, joined, *states, mode=self._mode, p=self._dropout, state_outputs=True, **settings)


class LSTM(_Stack):
    """Layers of long short-term memory over a whole sequence."""

    _mode = "lstm"


class GRU(_Stack):
    """Layers of gated recurrent units over a whole sequence."""

    _mode = "gru"


class RNN(_Stack):
    def __init__(
        self,
        hidden_size: int,
        num_layers: int = 1,
        activation: str = "relu",
        layout: str = "TNC",
        dropout: float = 0,
        bidirectional: bool = False,
        **kwargs: Any,
    ) -> None:
        self._mode = f"rnn_{choose('activation', activation, ('relu', 'tanh'))}"
        super().__init__(hidden_size, num_layers, layout, dropout, bidirectional, **kwargs)
