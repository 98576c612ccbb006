"""A cell with one dropout mask for all its steps, and an LSTM whose output is projected."""

from typing import Any

from levada.mx import _gates
from levada.mx.gluon.nn._basic import Layer
from levada.mx.gluon.rnn import HybridRecurrentCell, ModifierCell, RecurrentCell
from levada.mx.gluon.rnn._cells import as_steps, ops_for


class VariationalDropoutCell(ModifierCell):
    """Its masks last until `reset`. Of the states, only the first is dropped."""

    def __init__(
        self,
        base_cell: RecurrentCell,
        drop_inputs: float = 0.0,
        drop_states: float = 0.0,
        drop_outputs: float = 0.0,
    ) -> None:
        super().__init__(base_cell)
        self.drop_inputs, self.drop_states, self.drop_outputs = drop_inputs, drop_states, drop_outputs
        self._masks: dict[str, Any] = {}

    def _alias(self) -> str:
        return "vardrop"

    def reset(self) -> None:
        super().reset()
        self._masks = {}

    def _dropped(self, role: str, x: Any, rate: float) -> Any:
        if rate and role not in self._masks:
            self._masks[role] = ops_for(x).Dropout(ops_for(x).ones_like(x), p=rate)
        return x * self._masks[role] if rate else x

    def forward(self, inputs: Any, states: Any) -> Any:
        """It remembers its masks between calls, so only the cell inside it is ever compiled."""
        states = [*(self._dropped("states", x, self.drop_states) for x in states[:1]), *states[1:]]
        output, states = self.base_cell(self._dropped("inputs", inputs, self.drop_inputs), states)
        return self._dropped("outputs", output, self.drop_outputs), states

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        """Without `drop_states`, the cell inside takes the whole sequence, and so may be bidirectional."""
        if self.drop_states:
            return super().unroll(length, inputs, begin_state, layout, merge_outputs, valid_length)
        self.reset()
        steps = [self._dropped("inputs", x, self.drop_inputs) for x in as_steps(inputs, length, layout)]
        outputs, states = self.base_cell.unroll(length, steps, begin_state, layout, False, valid_length)
        outputs = [self._dropped("outputs", y, self.drop_outputs) for y in outputs]
        is_merged = not isinstance(inputs, list | tuple) if merge_outputs is None else merge_outputs
        return ops_for(outputs).stack(*outputs, axis=layout.index("T")) if is_merged else outputs, states


class LSTMPCell(HybridRecurrentCell, Layer):
    def __init__(
        self,
        hidden_size: int,
        projection_size: int,
        i2h_weight_initializer: Any = None,
        h2h_weight_initializer: Any = None,
        h2r_weight_initializer: Any = None,
        i2h_bias_initializer: Any = "zeros",
        h2h_bias_initializer: Any = "zeros",
        input_size: int = 0,
        prefix: str | None = None,
        params: Any = None,
    ) -> None:
        super().__init__(prefix, params)
        self._hidden_size, self._projection_size, rows = hidden_size, projection_size, 4 * hidden_size
        self.i2h_weight = self._weight("i2h_weight", (rows, input_size), i2h_weight_initializer)
        self.h2h_weight = self._weight("h2h_weight", (rows, projection_size), h2h_weight_initializer)
        self.h2r_weight = self._weight("h2r_weight", (projection_size, hidden_size), h2r_weight_initializer)
        self.i2h_bias = self._weight("i2h_bias", (rows,), i2h_bias_initializer)
        self.h2h_bias = self._weight("h2h_bias", (rows,), h2h_bias_initializer)

    def _alias(self) -> str:
        return "lstmp"

    def state_info(self, batch_size: int = 0) -> list[dict[str, Any]]:
        return [
            {"shape": (batch_size, size), "__layout__": "NC"} for size in (self._projection_size, self._hidden_size)
        ]

    def hybrid_forward(self, F: Any, inputs: Any, states: Any, **given: Any) -> Any:
        self._counter += 1
        prefix = f"t{self._counter}_"
        i2h, h2h = _gates.projections(F, inputs, states[0], given, 4 * self._hidden_size, prefix)
        hidden, (_, memory) = _gates.lstm(F, i2h, h2h, states[1], f"{prefix}hidden_")
        output = F.FullyConnected(
            hidden, given["h2r_weight"], None, self._projection_size, True, name=f"{prefix}out"
        )
        return output, [output, memory]


def dynamic_unroll(
    cell: RecurrentCell,
    inputs: Any,
    begin_state: Any,
    drop_inputs: float = 0,
    drop_outputs: float = 0,
    layout: str = "TNC",
    valid_length: Any = None,
) -> tuple[Any, list[Any]]:
    """Unrolls over an array of any length, with one dropout mask for all the steps."""
    F, axis = ops_for(inputs), layout.index("T")
    dropped = F.Dropout(inputs, p=drop_inputs, axes=(axis,))
    outputs, states = cell.unroll(inputs.shape[axis], dropped, begin_state, layout, True, valid_length)
    return F.Dropout(outputs, p=drop_outputs, axes=(axis,)), states
