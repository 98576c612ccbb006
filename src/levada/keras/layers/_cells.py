"""The cells of recurrent layers: their weights, and one step or a whole run of each."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import activations, constraints, initializers, regularizers
from levada.keras.dialects import Dialect, differences
from levada.keras.engine.converting import converted
from levada.keras.engine.layer import Layer
from levada.keras.engine.serialization import is_builtin
from levada.keras.engine.signatures import Signature
from levada.keras.engine.symbolic import map_shapes
from levada.keras.layers._arguments import count, data_format_of, fraction, listed
from levada.keras.layers._base import BuiltinLayer, Seeded
from levada.keras.layers._convolution import Sliding
from levada.nn import convolution, recurrent
from levada.nn.dense import dense, over_time
from levada.nn.dropout import dropout
from levada.runtime import Function


@functools.cache
def _compiled(loop: Callable[..., Any], dialect: Dialect) -> Function:
    """Each dialect has its own traces, since an activation such as `hard_sigmoid` depends on it."""
    return Function(loop)


class _Cell(Seeded):
    """It multiplies its input by `kernel`, and then takes a step of one of `nn.recurrent`'s cells."""

    _gates = 1
    _states = 1

    def __init__(
        self,
        units: int,
        activation: Any,
        use_bias: bool,
        dropout: float,
        recurrent_dropout: float,
        seed: int | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.activation, self.use_bias = units, activations.get(activation), use_bias
        self.dropout = fraction("dropout", dropout)
        self.recurrent_dropout = fraction("recurrent_dropout", recurrent_dropout)
        self._set_seed(seed)

    def _set_recurrent_options(self, initializer: Any, regularizer: Any, constraint: Any) -> None:
        self.recurrent_initializer = initializers.get(initializer)
        self.recurrent_regularizer = regularizers.get(regularizer)
        self.recurrent_constraint = constraints.get(constraint)

    @property
    def state_size(self) -> Any:
        return self.units if self._states == 1 else [self.units] * self._states

    @property
    def output_size(self) -> int:
        return self.units

    def build(self, input_shape: Any) -> None:
        self._make_weights((), self._fix_size(input_shape, -1))

    def _make_weights(self, window: tuple[int, ...], features: int) -> None:
        width = self._gates * self.units
        self.kernel = self._weight("kernel", *window, features, width)
        shape, initial = (*window, self.units, width), self.recurrent_initializer
        if isinstance(initial, initializers.Identity) and differences.IDENTITY_FILLS_EVERY_GATE(self._dialect):
            initial = initializers.Constant(np.tile(initial((self.units, self.units)), self._gates))
        self.recurrent_kernel = self._weight("recurrent_kernel", *shape, role="recurrent", initializer=initial)
        self.bias = self._make_bias(width) if self.use_bias else None

    def _make_bias(self, width: int) -> Any:
        return self._weight("bias", width)

    def get_initial_state(self, batch_size: Any = None, *, inputs: Any = None, dtype: Any = None) -> Any:
        batch_size = ops.dims_of(inputs)[0] if batch_size is None else batch_size
        return [ops.zeros([batch_size, self.units], dtype or self._compute_type) for _ in range(self._states)]

    def _input_bias(self) -> Tensor | None:
        return None if self.bias is None else self.bias.as_tensor()

    def _project(self, inputs: Tensor) -> Tensor:
        return dense(inputs, self.kernel, self._input_bias())

    def _loop(self, step: Any, inputs: Tensor, state: list[Tensor], **options: Any) -> Any:
        run = _compiled(recurrent.layer, self._dialect)
        return run(step, inputs, self.kernel.as_tensor(), self._input_bias(), state, **options)

    def _step(self, kernel: Tensor, keep: Tensor | None) -> Any:
        raise NotImplementedError

    def _started(
        self, inputs: Tensor, state: list[Tensor], training: Any, timed: bool = True
    ) -> tuple[recurrent.Cell, Tensor]:
        """The step, and the inputs after dropout. If the first axis is `timed`, that is the same all along it."""
        keep = None
        if training and self.dropout:
            inputs = dropout(self._key(), inputs, self.dropout, [None] * (inputs.rank - timed))
        if training and self.recurrent_dropout:
            keep = dropout(self._key(), ops.ones_like(state[0]), self.recurrent_dropout)
        if len(state) != self._states or any(part.shape[-1] not in (self.units, None) for part in state):
            found = [part.dims for part in state]
            raise ShapeError(f"The state of '{self.name}' is {self._states} of width {self.units}, not {found}.")
        return self._step(self.recurrent_kernel.as_tensor(), keep), inputs

    def _run_over(self, inputs: Tensor, state: Any, training: Any, **options: Any) -> tuple[Any, Any]:
        state = [part.as_tensor() for part in nest.flatten(state)]
        step, inputs = self._started(ops.cast(inputs, self._compute_type), state, training)
        return self._loop(step, inputs, state, **options)

    def call(self, inputs: Tensor, states: Any, training: Any = False) -> tuple[Tensor, Any]:
        step, inputs = self._started(inputs, state := nest.flatten(states), training, timed=False)
        output, following = step(self._project(inputs), state)
        return output, following if nest.is_nested(states) else following[0]


class SimpleRNNCell(_Cell):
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
        **kwargs: Any,
    ) -> None:
        super().__init__(count("units", units), activation, use_bias, dropout, recurrent_dropout, seed, **kwargs)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_recurrent_options(recurrent_initializer, recurrent_regularizer, recurrent_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def _step(self, kernel: Tensor, keep: Tensor | None) -> Any:
        return recurrent.Elman(kernel, self.activation, keep)


class GRUCell(_Cell):
    """With `reset_after`, the bias has a row for the input and one for the state."""

    implementation: int | None = None  # Pickles of release 0.1 lack it.
    _gates = 3
    _omitted_when_off = ("implementation",)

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
        **kwargs: Any,
    ) -> None:
        super().__init__(count("units", units), activation, use_bias, dropout, recurrent_dropout, seed, **kwargs)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_recurrent_options(recurrent_initializer, recurrent_regularizer, recurrent_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        self.recurrent_activation = activations.get(recurrent_activation)
        self.reset_after, self.implementation = reset_after, implementation

    def _make_bias(self, width: int) -> Any:
        return self._weight("bias", 2, width) if self.reset_after else self._weight("bias", width)

    def _input_bias(self) -> Tensor | None:
        return self.bias[0] if self.bias is not None and self.reset_after else super()._input_bias()

    def _step(self, kernel: Tensor, keep: Tensor | None) -> Any:
        bias = self.bias[1] if self.bias is not None and self.reset_after else None
        carries_dropped = keep is not None and differences.GRU_CARRIES_ITS_DROPPED_STATE.decide(
            lambda implementations: self.implementation in implementations, self._dialect
        )
        gate = self.recurrent_activation
        return recurrent.Gru(kernel, bias, self.activation, gate, keep, self.reset_after, False, carries_dropped)


class _Lstm(_Cell):
    recurrent_activation: Any
    unit_forget_bias: bool

    _gates, _states = 4, 2

    def _make_bias(self, width: int) -> Any:
        def initial(shape: Any, dtype: Any) -> Tensor:
            before, after = (self.bias_initializer((n * self.units,), dtype=dtype) for n in (1, 2))
            return ops.concat([before, ops.ones([self.units], dtype), after], 0)

        return self._weight("bias", width, initializer=initial if self.unit_forget_bias else self.bias_initializer)

    def _step(self, kernel: Tensor, keep: Tensor | None) -> Any:
        return recurrent.Lstm(kernel, self.activation, self.recurrent_activation, keep)


class LSTMCell(_Lstm):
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
        **kwargs: Any,
    ) -> None:
        super().__init__(count("units", units), activation, use_bias, dropout, recurrent_dropout, seed, **kwargs)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_recurrent_options(recurrent_initializer, recurrent_regularizer, recurrent_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        self.recurrent_activation, self.unit_forget_bias = activations.get(recurrent_activation), unit_forget_bias


class ConvLSTMCell(Sliding, _Lstm):
    """It runs only inside a ConvLSTM layer."""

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
        rank: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            count("filters", filters), activation, use_bias, dropout, recurrent_dropout, seed, **kwargs
        )
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_recurrent_options(recurrent_initializer, recurrent_regularizer, recurrent_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        self.recurrent_activation, self.unit_forget_bias = activations.get(recurrent_activation), unit_forget_bias
        self.filters, self.rank, self.data_format = self.units, rank, data_format_of(data_format)
        self.channel_axis = -1 - rank * (self.data_format == "channels_first")
        self._set_window(kernel_size, strides, padding, dilation_rate)

    def build(self, input_shape: Any) -> None:
        self._make_weights(self.kernel_size, self._fix_size(input_shape, self.channel_axis))
        self._sample_shape = tuple(input_shape[1:])

    def get_initial_state(self, batch_size: Any = None, *, inputs: Any = None, dtype: Any = None) -> Any:
        images = ops.zeros([batch_size, *self._sample_shape], dtype) if inputs is None else inputs
        gates = self._convolved(ops.move_axis(images, self.channel_axis, -1)[:0])  # Only their shape is wanted.
        zeros = ops.zeros([batch_size, *ops.dims_of(gates)[1:-1], self.filters], dtype)
        return [ops.move_axis(zeros, -1, self.channel_axis)] * 2

    def _convolved(self, images: Tensor) -> Tensor:
        return convolution.conv(images, self.kernel, *self._movement)

    def _project(self, inputs: Tensor) -> Tensor:
        return convolution.add_bias(over_time(self._convolved, inputs), self.bias)

    def _loop(self, step: Any, inputs: Tensor, state: list[Tensor], **options: Any) -> Any:
        return _compiled(recurrent.recur, self._dialect)(step, self._project(inputs), state, **options)

    def _run_over(self, inputs: Tensor, state: Any, training: Any, **options: Any) -> tuple[Any, Any]:
        inputs, state = nest.map_structure(lambda x: ops.move_axis(x, self.channel_axis, -1), (inputs, state))
        results = super()._run_over(inputs, state, training, **options)
        return nest.map_structure(lambda x: ops.move_axis(x, -1, self.channel_axis), results)


class AbstractRNNCell(Layer):
    """Keras 2's base for a cell, which has `state_size` and `call(inputs, states)`."""


class StackedRNNCells(BuiltinLayer):
    def __init__(self, cells: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cells = list(map(checked, cells))

    @property
    def state_size(self) -> Any:
        sizes = [cell.state_size for cell in self.cells]
        return tuple(nest.flatten(sizes)) if differences.STACKED_STATES_ARE_FLAT.value_in(self._dialect) else sizes

    @property
    def output_size(self) -> Any:
        return _output_size(self.cells[-1])

    def build(self, input_shape: Any) -> None:
        for cell in self.cells:
            build_cell(cell, input_shape)
            input_shape = (input_shape[0], *listed(_output_size(cell)))

    def get_initial_state(self, batch_size: Any = None, *, inputs: Any = None, dtype: Any = None) -> Any:
        def own(cell: Any) -> Any:
            state = initial_state(cell, batch_size, inputs, dtype or self._compute_type)
            return state if hasattr(cell, "get_initial_state") or nest.is_nested(cell.state_size) else state[0]

        return list(map(own, self.cells))

    def call(self, inputs: Any, states: Any, training: Any = False) -> tuple[Any, Any]:
        following = []
        for cell, state in zip(self.cells, states, strict=True):
            inputs, state = _step(cell, inputs, state, training)
            following.append(state)
        return inputs, following

    def _run_over(self, inputs: Any, state: Any, training: Any, only_last: bool, **options: Any) -> tuple[Any, Any]:
        """One cell after another over the whole sequence, so that each projects its input in one product."""
        following = []
        for position, (cell, own) in enumerate(zip(self.cells, state, strict=True), 1):
            options["only_last"] = only_last and position == len(state)
            inputs, own = run(cell, inputs, own, training, **options)
            following.append(own)
        return inputs, following


def checked(cell: Any) -> Any:
    if not hasattr(cell, "call") or not hasattr(cell, "state_size"):
        raise ValueError(f"A cell needs a `call` method and a `state_size`, which {cell!r} lacks.")
    return cell


def check_takes_constants(cell: Any) -> None:
    if is_builtin(type(cell).call):
        raise NotImplementedError(f"Levada lacks `constants` for {type(cell).__name__}.")


def _output_size(cell: Any) -> Any:
    return getattr(cell, "output_size", None) or nest.flatten(cell.state_size)[0]


def build_cell(cell: Any, input_shape: Any) -> None:
    if isinstance(cell, Layer) and not cell.built:
        cell.build(map_shapes(lambda shape: shape, input_shape))


def initial_state(cell: Any, batch_size: Any, inputs: Any, dtype: Any) -> list[Any]:
    """A cell's own method is given those of Keras 2's and Keras 3's arguments that it takes."""
    if hasattr(cell, "get_initial_state"):
        offered = {"inputs": inputs, "batch_size": batch_size, "dtype": dtype}
        taken = Signature.of(type(cell).get_initial_state).defaults
        state = cell.get_initial_state(**{name: value for name, value in offered.items() if name in taken})
    else:
        state = nest.map_structure(lambda size: ops.zeros([batch_size, *listed(size)], dtype), cell.state_size)
    return list(state) if nest.is_nested(state) else [state]


def _step(cell: Any, inputs: Any, state: Any, training: Any, **extras: Any) -> tuple[Any, Any]:
    """A cell always takes a list of states. What it gives is nested here as `state` was."""
    states = list(state) if nest.is_nested(state) else [state]
    output, following = (
        cell(inputs, states, training=training, **extras)
        if isinstance(cell, Layer)
        else converted(cell.call)(inputs, states, **extras)
    )
    return output, nest.pack_like(state, nest.flatten(following))


def run(
    cell: Any, inputs: Any, state: Any, training: Any, constants: Any = None, **options: Any
) -> tuple[Any, Any]:
    """`nn.recurrent.recur` for any cell."""
    extras = {} if constants is None else {"constants": tuple(nest.flatten(constants))}
    if is_builtin(type(cell).call):
        if extras:
            check_takes_constants(cell)
        return cell._run_over(inputs, state, training, **options)
    return recurrent.recur(lambda x, state: _step(cell, x, state, training, **extras), inputs, state, **options)
