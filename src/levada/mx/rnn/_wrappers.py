"""Cells of symbols that are made of other cells."""

from typing import Any

from levada.mx import _gates, sym
from levada.mx.rnn.rnn_cell import BaseRNNCell, RNNParams, Unrolled, arranged


class _Container(BaseRNNCell):
    def __init__(self, cells: Any, params: RNNParams | None = None) -> None:
        super().__init__("", params)
        self._cells: list[BaseRNNCell] = []
        for cell in cells:
            self.add(cell)

    def add(self, cell: BaseRNNCell) -> None:
        self._cells.append(cell)
        self.params._params.update(cell.params._params)

    def reset(self) -> None:
        for cell in self._cells:
            cell.reset()

    @property
    def state_info(self) -> list[Any]:
        return [info for cell in self._cells for info in cell.state_info]

    def begin_state(self, func: Any = sym.zeros, **kwargs: Any) -> list[Any]:
        return [state for cell in self._cells for state in cell.begin_state(func=func, **kwargs)]

    def unpack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        for cell in self._cells:
            args = cell.unpack_weights(args)
        return args

    def pack_weights(self, args: dict[str, Any]) -> dict[str, Any]:
        for cell in self._cells:
            args = cell.pack_weights(args)
        return args

    def _with_states(self, states: Any) -> list[tuple[BaseRNNCell, list[Any]]]:
        if states is None:
            self.reset()
        remaining = iter(self.begin_state() if states is None else states)
        return [(cell, [next(remaining) for _ in cell.state_info]) for cell in self._cells]


class SequentialRNNCell(_Container):
    def __init__(self, params: RNNParams | None = None) -> None:
        super().__init__((), params)

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        following = []
        for cell, own in self._with_states(states):
            inputs, own = cell(inputs, own)
            following += own
        return inputs, following

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Unrolled:
        following = []
        for cell, own in self._with_states(begin_state):
            inputs, own = cell.unroll(
                length, inputs, own, layout, merge_outputs if cell is self._cells[-1] else None
            )
            following += own
        return inputs, following


class BidirectionalCell(_Container):
    def __init__(
        self, l_cell: BaseRNNCell, r_cell: BaseRNNCell, params: RNNParams | None = None, output_prefix: str = "bi_"
    ) -> None:
        super().__init__((l_cell, r_cell), params)
        self._output_prefix = output_prefix

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Unrolled:
        """The states are a list for each direction."""
        steps = arranged(length, inputs, layout, False)
        (l_cell, l_states), (r_cell, r_states) = self._with_states(begin_state)
        left, l_states = l_cell.unroll(length, steps, l_states, layout, merge_outputs)
        right, r_states = r_cell.unroll(length, steps[::-1], r_states, layout, merge_outputs)
        if isinstance(left, sym.Symbol) and isinstance(right, sym.Symbol):
            backwards = sym.reverse(right, axis=layout.index("T"))
            return sym.Concat(left, backwards, dim=2, name=f"{self._output_prefix}out"), [l_states, r_states]
        pairs = zip(
            arranged(length, left, layout, False), arranged(length, right, layout, False)[::-1], strict=True
        )
        outputs = [
            sym.Concat(*pair, dim=1, name=f"{self._output_prefix}t{step}") for step, pair in enumerate(pairs)
        ]
        return outputs, [l_states, r_states]


class DropoutCell(BaseRNNCell):
    def __init__(self, dropout: float, prefix: str = "dropout_", params: RNNParams | None = None) -> None:
        super().__init__(prefix, params)
        self.dropout = dropout

    @property
    def state_info(self) -> list[Any]:
        return []

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        return sym.Dropout(inputs, p=self.dropout) if self.dropout > 0 else inputs, states

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Unrolled:
        inputs = arranged(length, inputs, layout, merge_outputs)
        return self(inputs, []) if isinstance(inputs, sym.Symbol) else ([self(x, [])[0] for x in inputs], [])


class ModifierCell(_Container):
    def __init__(self, base_cell: BaseRNNCell) -> None:
        super().__init__([base_cell], base_cell.params)
        self.base_cell = base_cell


class ZoneoutCell(ModifierCell):
    def __init__(self, base_cell: BaseRNNCell, zoneout_outputs: float = 0.0, zoneout_states: float = 0.0) -> None:
        super().__init__(base_cell)
        self.zoneout_outputs, self.zoneout_states = zoneout_outputs, zoneout_states
        self.prev_output: Any = None

    def reset(self) -> None:
        super().reset()
        self.prev_output = None

    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        output, following = self.base_cell(inputs, states)
        last = sym.zeros_like(output) if self.prev_output is None else self.prev_output
        self.prev_output = _gates.zoned_out(sym, output, last, self.zoneout_outputs)
        pairs = zip(following, states, strict=True)
        return self.prev_output, [_gates.zoned_out(sym, new, old, self.zoneout_states) for new, old in pairs]


def _plus(output: Any, inputs: Any) -> Any:
    return sym.elemwise_add(output, inputs, name=f"{output.name}_plus_residual")


class ResidualCell(ModifierCell):
    def __call__(self, inputs: Any, states: Any) -> Unrolled:
        output, states = self.base_cell(inputs, states)
        return _plus(output, inputs), states

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Unrolled:
        outputs, states = self.base_cell.unroll(length, inputs, begin_state, layout, merge_outputs)
        inputs = arranged(length, inputs, layout, is_merged := isinstance(outputs, sym.Symbol))
        return _plus(outputs, inputs) if is_merged else list(map(_plus, outputs, inputs)), states
