"""Recurrent cells whose states are images, and whose products are convolutions."""

from typing import Any

from levada.mx import _gates
from levada.mx.base import ArgumentError
from levada.mx.gluon.nn._basic import Layer
from levada.mx.gluon.rnn._cells import HybridRecurrentCell
from levada.mx.nd._images import is_channels_first
from levada.mx.nd._recurrent import GATES


class _ConvCell(HybridRecurrentCell, Layer):
    """`input_shape` has no batch axis."""

    _rank, _mode = 2, "rnn_tanh"

    def __init__(
        self,
        input_shape: Any,
        hidden_channels: int,
        i2h_kernel: Any,
        h2h_kernel: Any,
        i2h_pad: Any = 0,
        i2h_dilate: Any = 1,
        h2h_dilate: Any = 1,
        i2h_weight_initializer: Any = None,
        h2h_weight_initializer: Any = None,
        i2h_bias_initializer: Any = "zeros",
        h2h_bias_initializer: Any = "zeros",
        conv_layout: str | None = None,
        activation: Any = "tanh",
        prefix: str | None = None,
        params: Any = None,
    ) -> None:
        super().__init__(prefix, params)
        i2h_kernel, h2h_kernel, i2h_pad, i2h_dilate, h2h_dilate = (
            (x,) * self._rank if isinstance(x, int) else tuple(x)
            for x in (i2h_kernel, h2h_kernel, i2h_pad, i2h_dilate, h2h_dilate)
        )
        if not all(size % 2 for size in h2h_kernel):
            raise ArgumentError(f"The sizes of `h2h_kernel` must be odd, but are {h2h_kernel}.")
        self._layout, self._activation = conv_layout or f"NC{'DHW'[-self._rank :]}", activation
        first, rows = is_channels_first(self._layout), hidden_channels * GATES[self._mode]
        channels, extents = (input_shape[0], input_shape[1:]) if first else (input_shape[-1], input_shape[:-1])

        def laid_out(depth: int, sizes: Any) -> tuple[int, ...]:
            return (depth, *sizes) if first else (*sizes, depth)

        axes = zip(extents, i2h_kernel, i2h_pad, i2h_dilate, strict=True)
        self._state_shape = laid_out(
            hidden_channels, [n and n + 2 * pad - step * (k - 1) for n, k, pad, step in axes]
        )
        h2h_pad = tuple(step * (size - 1) // 2 for size, step in zip(h2h_kernel, h2h_dilate, strict=True))
        self._convolutions = {
            "i2h": {"kernel": i2h_kernel, "pad": i2h_pad, "dilate": i2h_dilate, "num_filter": rows},
            "h2h": {"kernel": h2h_kernel, "pad": h2h_pad, "dilate": h2h_dilate, "num_filter": rows},
        }
        self.i2h_weight = self._weight(
            "i2h_weight", (rows, *laid_out(channels, i2h_kernel)), i2h_weight_initializer
        )
        self.h2h_weight = self._weight(
            "h2h_weight", (rows, *laid_out(hidden_channels, h2h_kernel)), h2h_weight_initializer
        )
        self.i2h_bias = self._weight("i2h_bias", (rows,), i2h_bias_initializer)
        self.h2h_bias = self._weight("h2h_bias", (rows,), h2h_bias_initializer)

    def _alias(self) -> str:
        return f"conv_{self._mode.removesuffix('_tanh')}"

    def state_info(self, batch_size: int = 0) -> list[dict[str, Any]]:
        return [{"shape": (batch_size, *self._state_shape), "__layout__": self._layout}] * (
            1 + (self._mode == "lstm")
        )

    def hybrid_forward(self, F: Any, inputs: Any, states: Any, **given: Any) -> Any:
        self._counter += 1
        prefix, axis = f"t{self._counter}_", self._layout.index("C")
        i2h, h2h = (
            F.Convolution(
                x, given[f"{part}_weight"], given[f"{part}_bias"], layout=self._layout, name=prefix + part, **how
            )
            for x, (part, how) in zip((inputs, states[0]), self._convolutions.items(), strict=True)
        )
        if self._mode == "lstm":
            return _gates.lstm(F, i2h, h2h, states[1], prefix, self._activation, axis=axis)
        if self._mode == "gru":
            return _gates.gru(F, i2h, h2h, states[0], prefix, self._activation, axis)
        return _gates.elman(F, i2h, h2h, prefix, self._activation)


class Conv1DRNNCell(_ConvCell):
    _rank, _mode = 1, "rnn_tanh"


class Conv2DRNNCell(_ConvCell):
    _rank, _mode = 2, "rnn_tanh"


class Conv3DRNNCell(_ConvCell):
    _rank, _mode = 3, "rnn_tanh"


class Conv1DLSTMCell(_ConvCell):
    _rank, _mode = 1, "lstm"


class Conv2DLSTMCell(_ConvCell):
    _rank, _mode = 2, "lstm"


class Conv3DLSTMCell(_ConvCell):
    _rank, _mode = 3, "lstm"


class Conv1DGRUCell(_ConvCell):
    _rank, _mode = 1, "gru"


class Conv2DGRUCell(_ConvCell):
    _rank, _mode = 2, "gru"


class Conv3DGRUCell(_ConvCell):
    _rank, _mode = 3, "gru"
