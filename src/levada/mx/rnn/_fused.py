"""A stack of recurrent layers as one op, with all its weights in one vector."""

import math
from typing import Any

from levada.core.shapes import Dims
from levada.mx import initializer, nd, sym
from levada.mx.base import choose
from levada.mx.nd._recurrent import GATE_NAMES, packed_parts
from levada.mx.rnn._wrappers import BidirectionalCell, DropoutCell, SequentialRNNCell
from levada.mx.rnn.rnn_cell import BaseRNNCell, GRUCell, LSTMCell, RNNCell, RNNParams, Unrolled, arranged


class FusedRNNCell(BaseRNNCell):
    def __init__(
        self,
        num_hidden: int,
        num_layers: int = 1,
        mode: str = "lstm",
        bidirectional: bool = False,
        dropout: float = 0.0,
        get_next_state: bool = False,
        forget_bias: float = 1.0,
        prefix: str | None = None,
        params: RNNParams | None = None,
    ) -> None:
        super().__init__(f"{mode}_" if prefix is None else prefix, params)
        self._gate_names, self._dropout, self._get_next_state = (
            choose("mode", mode, GATE_NAMES),
            dropout,
            get_next_state,
        )
        self._num_hidden, self._num_layers, self._mode, self._bidirectional = (
            num_hidden,
            num_layers,
            mode,
            bidirectional,
        )
        start = initializer.FusedRNN(None, num_hidden, num_layers, mode, bidirectional, forget_bias)
        self._parameter = self.params.get("parameters", init=start)

    @property
    def state_info(self) -> list[Any]:
        shape = (1 + self._bidirectional) * self._num_layers, 0, self._num_hidden
        return [{"shape": shape, "__layout__": "LNC"} for _ in range(1 + (self._mode == "lstm"))]

    def _parts(self, **known: int) -> dict[str, Dims]:
        parts = packed_parts(self._num_hidden, self._num_layers, self._bidirectional, self._mode, **known)
        return {self._prefix + name: shape for name, shape in parts.items()}

    def unpack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        args, start = dict(args), 0
        packed = args.pop(self._parameter.name)
        for name, shape in self._parts(total=packed.size).items():
            args[name] = packed[start : (start := start + math.prod(shape))].reshape(shape).copy()
        return args

    def pack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        args = dict(args)
        args[self._parameter.name] = nd.concatenate([args.pop(name).reshape(-1) for name in self._parts()])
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
        inputs, is_time_major = arranged(length, inputs, layout, True), layout.index("T") == 0
        outputs, *states = sym.RNN(
            inputs if is_time_major else sym.swapaxes(inputs, dim1=0, dim2=1),
            self._parameter,
            *(self.begin_state() if begin_state is None else begin_state),
            state_size=self._num_hidden,
            num_layers=self._num_layers,
            bidirectional=self._bidirectional,
            p=self._dropout,
            state_outputs=self._get_next_state,
            mode=self._mode,
            name=f"{self._prefix}rnn",
        )
        outputs = outputs if is_time_major else sym.swapaxes(outputs, dim1=0, dim2=1)
        return arranged(length, outputs, layout, merge_outputs), states

    def _cell(self, name: str) -> BaseRNNCell:
        if self._mode.startswith("rnn_"):
            return RNNCell(self._num_hidden, self._mode.removeprefix("rnn_"), self._prefix + name)
        return (LSTMCell if self._mode == "lstm" else GRUCell)(self._num_hidden, self._prefix + name)

    def unfuse(self) -> SequentialRNNCell:
        """The same network, of cells that can take one step."""
        stack = SequentialRNNCell()
        for layer in range(self._num_layers):
            cell = self._cell(f"l{layer}_")
            if self._bidirectional:
                cell = BidirectionalCell(
                    cell, self._cell(f"r{layer}_"), output_prefix=f"{self._prefix}bi_l{layer}_"
                )
            stack.add(cell)
            if self._dropout > 0 and layer < self._num_layers - 1:
                stack.add(DropoutCell(self._dropout, f"{self._prefix}_dropout{layer}_"))
        return stack
