"""Layers that run a cell over a sequence."""

import functools
import operator
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.variable import Variable
from levada.keras.dialects import differences
from levada.keras.engine.input_spec import InputSpec
from levada.keras.engine.settings import snake_case
from levada.keras.engine.signatures import Signature
from levada.keras.engine.symbolic import map_shapes
from levada.keras.layers import _cells
from levada.keras.layers._base import OverSequences


class RNN(OverSequences):
    """The steps are a compiled loop, whatever `unroll` says."""

    _omitted_when_off: tuple[str, ...] = ("time_major",)
    _untracked = ("states",)
    _keeps_state_in_inference = True
    _num_constants = 0
    _constant_shapes: Any = ()
    """Those of the tensors that Keras 2 lets a call give to every step of its cell."""

    def __init__(
        self,
        cell: Any,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        zero_output_for_mask: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        self._num_constants = kwargs.pop("num_constants", None) or 0
        super().__init__(**kwargs)
        self.cell: Any = _cells.StackedRNNCells(cell) if isinstance(cell, list | tuple) else _cells.checked(cell)
        self.return_sequences, self.return_state, self.go_backwards = return_sequences, return_state, go_backwards
        self.stateful, self.unroll = stateful, unroll
        self.zero_output_for_mask, self.time_major = zero_output_for_mask, time_major
        self.states: Any = None

    def _build_for(self, arguments: dict[str, Any], inputs: Any) -> None:
        inputs, _, constants = self._unpacked(inputs, None, arguments.get("constants"))
        self._expect(constants)
        super()._build_for(arguments, inputs)

    def _expect(self, constants: Any) -> None:
        if constants is not None:
            _cells.check_takes_constants(self.cell)
            self._constant_shapes = [x.dims for x in nest.flatten(constants)]
            self._num_constants = len(self._constant_shapes)

    def _unpacked(self, sequences: Any, states: Any, constants: Any) -> tuple[Any, Any, Any]:
        """Keras 2 saves a call with constants as one list: the sequences, any initial states, and the constants."""
        count = self._num_constants
        if not count or constants is not None or not isinstance(sequences, list | tuple):
            return sequences, states, constants
        return sequences[0], sequences[1:-count] or states, sequences[-count:]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"num_constants": self._num_constants} if self._num_constants else {})

    def build(self, input_shape: Any) -> None:
        step = map_shapes(lambda shape: (shape[self.time_major], *shape[2:]), input_shape)
        _cells.build_cell(self.cell, [step, *self._constant_shapes] if self._constant_shapes else step)
        if self.stateful:
            if (batch_size := nest.flatten(step)[0]) is None:
                raise ShapeError(
                    "A stateful layer needs a fixed batch size.", remedy="Give its Input a `batch_size`."
                )
            self.states = nest.map_structure(
                lambda zeros: Variable(zeros, trainable=False, name="rnn_state"), self.get_initial_state(batch_size)
            )

    def get_initial_state(self, batch_size: Any) -> list[Any]:
        """Before Keras 3, the argument is the sequences."""
        if getattr(batch_size, "shape", ()) != ():
            batch_size = ops.dims_of(batch_size)[self.time_major]
        return _cells.initial_state(self.cell, batch_size, None, self._compute_type)

    def reset_state(self, states: Any = None) -> None:
        """Set a stateful layer's states to zero, or to these values."""
        variables = nest.flatten(self.states or [])
        for variable, value in zip(
            variables, nest.flatten([0] * len(variables) if states is None else states), strict=True
        ):
            variable.assign(ops.broadcast_to(ops.cast(value, variable.dtype), variable.dims))

    reset_states = reset_state

    def _swap_time(self, x: Any) -> Any:
        return x if self.time_major else ops.move_axis(x, 0, 1)

    def _in_running_order(self, x: Any) -> Any:
        return ops.reverse(self._swap_time(x), 0) if self.go_backwards else self._swap_time(x)

    def _start(self, inputs: Any, given: Any) -> list[Any]:
        first = nest.flatten(inputs)[0]
        batch_size = ops.dims_of(first)[1]
        if given is not None and self.stateful and differences.GIVEN_STATE_ONLY_STARTS(self._dialect):
            own = nest.flatten(self.states)
            has_started = functools.reduce(operator.or_, (ops.reduce_max(ops.not_equal(x, 0)) for x in own))
            chosen = [ops.where(has_started, *pair) for pair in zip(own, nest.flatten(given), strict=True)]
            given = nest.pack_like(self.states, chosen)
        if given is None and self.stateful:
            given, kept = self.states, nest.flatten(self.states)[0].dims[0]
            if first.dims[1] not in (kept, None):
                raise ShapeError(f"Stateful layer '{self.name}' takes batches of {kept}, not {first.dims[1]}.")
        if given is None:
            example = nest.map_structure(lambda x: ops.zeros(ops.dims_of(x)[1:], x.dtype), inputs)
            return _cells.initial_state(self.cell, batch_size, example, self._compute_type)
        states = list(given) if nest.is_nested(given) else [given]
        if isinstance(self.cell, _cells.StackedRNNCells) and len(states) > len(self.cell.cells):  # Keras 2's form.
            states = nest.pack_like([cell.state_size for cell in self.cell.cells], states)
        return nest.map_structure(lambda x: ops.cast(x, self._compute_type), states)

    def call(
        self,
        sequences: Any,
        initial_state: Any = None,
        mask: Any = None,
        training: Any = False,
        constants: Any = None,
    ) -> Any:
        sequences, initial_state, constants = self._unpacked(sequences, initial_state, constants)
        inputs, mask = nest.map_structure(self._in_running_order, sequences), nest.flatten(mask)[0]
        outputs, state = _cells.run(
            self.cell,
            inputs,
            self._start(inputs, initial_state),
            training,
            constants,
            mask=None if mask is None else self._in_running_order(ops.cast(mask, bool)),
            zero_masked=self.zero_output_for_mask,
            only_last=not self.return_sequences,
        )
        if self.stateful and (training or self._keeps_state_in_inference):
            for variable, value in zip(nest.flatten(self.states), nest.flatten(state), strict=True):
                variable.assign(value)
        outputs = nest.map_structure(self._swap_time, outputs) if self.return_sequences else outputs
        if not self.return_state:
            return outputs
        is_flat = any(map(nest.is_nested, state)) and differences.STACKED_STATES_ARE_FLAT(self._dialect)
        return self._results(outputs, *nest.flatten(state) if is_flat else state)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return self._passed_on(mask) if self.return_sequences else None


class _Standard(RNN):
    """A layer that takes its cell's arguments. As in Keras 2, initial states may follow the sequences in a list."""

    activation: Any
    recurrent_activation: Any
    use_bias: bool
    recurrent_initializer: Any
    recurrent_regularizer: Any
    recurrent_constraint: Any
    dropout: float
    recurrent_dropout: float

    rank = 0

    def __init__(self, cell_type: Any, arguments: dict[str, Any], **kwargs: Any) -> None:
        """`arguments` are the locals of the subclass's constructor. Each goes to the cell, or else to `RNN`."""
        of_cell = {name: arguments[name] for name in Signature.of(cell_type.__init__).defaults}
        of_loop = {name: arguments[name] for name in Signature.of(RNN.__init__).defaults if name != "cell"}
        shared = {name: kwargs[name] for name in ("dtype", "trainable") if name in kwargs}
        cell = cell_type(**of_cell, **shared, name=snake_case(cell_type.__name__))
        for name in of_cell:
            setattr(self, name, getattr(cell, name))  # In the form that the cell gave it.
        super().__init__(cell, **of_loop, **kwargs)
        self.input_spec = InputSpec(ndim=self.rank + 3)
        if len(declared := self._batch_input_shape or ()) == 2:  # `input_dim` was given without `input_length`.
            self._batch_input_shape = (declared[0], None, declared[1])

    def build(self, input_shape: Any) -> None:
        shape = input_shape[0] if nest.is_nested(input_shape[0]) else input_shape
        super().build(shape)
        self._fix_size(shape, self.cell.channel_axis if self.rank else -1, ndim=self.rank + 3)

    def call(
        self,
        sequences: Any,
        initial_state: Any = None,
        mask: Any = None,
        training: Any = False,
        constants: None = None,
    ) -> Any:
        sequences, *states = nest.flatten(sequences)
        return super().call(sequences, states or initial_state, mask, training, constants)


class SimpleRNN(_Standard):
    """A recurrent layer whose output is its next state."""

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        *,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        seed: int | None = None,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        zero_output_for_mask: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(_cells.SimpleRNNCell, locals(), **kwargs)


class GRU(_Standard):
    """Gated recurrent units over inputs of shape (batch, steps, features)."""

    reset_after: bool
    implementation: int | None = None  # Pickles of release 0.1 lack it.

    _omitted_when_off = ("time_major", "implementation")

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        *,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        seed: int | None = None,
        reset_after: bool = True,
        implementation: int | None = None,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        zero_output_for_mask: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(_cells.GRUCell, locals(), **kwargs)


class LSTM(_Standard):
    """Long short-term memory over inputs of shape (batch, steps, features)."""

    unit_forget_bias: bool

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        *,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        seed: int | None = None,
        unit_forget_bias: bool = True,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        zero_output_for_mask: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(_cells.LSTMCell, locals(), **kwargs)


class _ConvLSTM(_Standard):
    strides: Any
    padding: str
    data_format: str
    dilation_rate: Any
    unit_forget_bias: bool

    _omitted_when_off = ("time_major", "unroll", "zero_output_for_mask")

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: Any = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = "tanh",
        recurrent_activation: Any = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        *,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        seed: int | None = None,
        unit_forget_bias: bool = True,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        zero_output_for_mask: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(_cells.ConvLSTMCell, locals() | {"rank": self.rank}, **kwargs)


class ConvLSTM1D(_ConvLSTM):
    rank = 1


class ConvLSTM2D(_ConvLSTM):
    rank = 2


class ConvLSTM3D(_ConvLSTM):
    rank = 3
