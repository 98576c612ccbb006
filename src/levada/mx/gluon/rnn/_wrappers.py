"""Cells that are made of other cells."""

from typing import Any

from levada.mx._gates import zoned_out
from levada.mx.base import StateError
from levada.mx.gluon.nn._basic import Chain
from levada.mx.gluon.rnn._cells import HybridRecurrentCell, RecurrentCell, as_outputs, as_steps, ops_for


class _Stacked(Chain, RecurrentCell):
    def _through(self, call: Any, inputs: Any, states: Any) -> tuple[Any, list[Any]]:
        remaining, following = iter(states), []
        for cell in self:
            inputs, own = call(cell, inputs, [next(remaining) for _ in cell.state_info()])
            following += own
        return inputs, following

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        """Each cell takes the whole sequence in turn, so that one may be bidirectional."""

        def unrolled(cell: Any, x: Any, states: Any) -> Any:
            return cell.unroll(length, x, states, layout, merge_outputs if cell is self[-1] else None, valid_length)

        return self._through(unrolled, inputs, self._start(as_steps(inputs, length, layout)[0], begin_state))


class SequentialRNNCell(_Stacked):
    def forward(self, inputs: Any, states: Any) -> Any:
        return self._through(lambda cell, *args: cell(*args), inputs, states)


class HybridSequentialRNNCell(_Stacked, HybridRecurrentCell):
    def hybrid_forward(self, F: Any, inputs: Any, states: Any) -> Any:
        return self._through(lambda cell, *args: cell(*args), inputs, states)


class DropoutCell(HybridRecurrentCell):
    def __init__(self, rate: float, axes: Any = (), prefix: str | None = None, params: Any = None) -> None:
        super().__init__(prefix, params)
        self._rate, self._axes = rate, axes

    def _alias(self) -> str:
        return "dropout"

    def hybrid_forward(self, F: Any, inputs: Any, states: Any) -> Any:
        return F.Dropout(inputs, p=self._rate, axes=self._axes), states

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        """A sequence that is one array is dropped as a whole, so that `axes` may name time."""
        is_merged = not isinstance(inputs, list | tuple) if merge_outputs is None else merge_outputs
        if not is_merged:
            return super().unroll(length, inputs, begin_state, layout, False)
        outputs, states = self(as_outputs(as_steps(inputs, length, layout), layout, True, None), begin_state or [])
        return outputs, states


class ModifierCell(HybridRecurrentCell):
    def __init__(self, base_cell: RecurrentCell) -> None:
        super().__init__(base_cell.prefix + self._alias())
        self.base_cell = base_cell

    @property
    def params(self) -> Any:
        return self.base_cell.params


class ResidualCell(ModifierCell):
    def hybrid_forward(self, F: Any, inputs: Any, states: Any) -> Any:
        output, states = self.base_cell(inputs, states)
        return output + inputs, states

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        outputs, states = self.base_cell.unroll(length, inputs, begin_state, layout, merge_outputs, valid_length)
        is_merged = not isinstance(outputs, list)
        added = as_outputs(as_steps(inputs, length, layout), layout, is_merged, valid_length)
        return outputs + added if is_merged else [y + x for y, x in zip(outputs, added, strict=True)], states


class ZoneoutCell(ModifierCell):
    """In training, each element of the output and the states keeps its last value with the given probability."""

    def __init__(self, base_cell: RecurrentCell, zoneout_outputs: float = 0.0, zoneout_states: float = 0.0) -> None:
        super().__init__(base_cell)
        self.zoneout_outputs, self.zoneout_states = zoneout_outputs, zoneout_states
        self._last_output: Any = None

    def _alias(self) -> str:
        return "zoneout"

    def reset(self) -> None:
        super().reset()
        self._last_output = None

    def forward(self, inputs: Any, states: Any) -> Any:
        """It remembers an output between calls, so only the cell inside it is ever compiled."""

        F = ops_for(inputs)
        output, following = self.base_cell(inputs, states)
        last = F.zeros_like(output) if self._last_output is None else self._last_output
        self._last_output = zoned_out(F, output, last, self.zoneout_outputs)
        return self._last_output, [
            zoned_out(F, new, old, self.zoneout_states) for new, old in zip(following, states, strict=True)
        ]


class BidirectionalCell(HybridRecurrentCell):
    _output_prefix = "bi_"

    def __init__(self, l_cell: RecurrentCell, r_cell: RecurrentCell, output_prefix: str = "bi_") -> None:
        super().__init__(prefix="")
        self.l_cell, self.r_cell, self._output_prefix = l_cell, r_cell, output_prefix

    def __call__(self, *args: Any) -> Any:
        raise StateError("A bidirectional cell cannot take one step.", remedy="Call its unroll method.")

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
        valid_length: Any = None,
    ) -> tuple[Any, list[Any]]:
        def backwards(steps: list[Any]) -> list[Any]:
            return as_steps(F.SequenceReverse(F.stack(*steps), valid_length, True), length, "TNC")

        steps, F = as_steps(inputs, length, layout), ops_for(inputs)
        states, count = self._start(steps[0], begin_state), len(self.l_cell.state_info())
        left, left_states = self.l_cell.unroll(length, steps, states[:count], layout, False, valid_length)
        right, right_states = self.r_cell.unroll(
            length, backwards(steps), states[count:], layout, False, valid_length
        )
        outputs = [
            F.concat(*pair, name=f"{self._output_prefix}t{step}")
            for step, pair in enumerate(zip(left, backwards(right), strict=True))
        ]
        return as_outputs(outputs, layout, merge_outputs, valid_length), left_states + right_states
