"""Recurrent cells. A stock cell takes a whole sequence at once, and multiplies its inputs in one product."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops, tf
from levada.core import nest
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.nn import recurrent
from levada.nn.dense import dense
from levada.tf._conventions import graph_op, refuse
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1.layers._base import Layer, from_keras


class LSTMStateTuple(NamedTuple):
    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        return self.c.dtype


@graph_op("zeros")
def _zeros(batch_size: Any, size: Any, dtype: Any) -> Tensor:
    batch = ops.reshape(ops.cast(batch_size, "int32"), ()) if isinstance(batch_size, Operand) else batch_size
    return ops.zeros([batch, *(size.as_list() if hasattr(size, "as_list") else [size])], dtype)


class RNNCell(Layer):
    """A subclass has a `state_size`, an `output_size`, and `call` or `__call__` of inputs and a state."""

    state_size: Any
    output_size: Any

    def __call__(self, inputs: Any, state: Any, scope: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        return super().__call__(inputs, state, scope=scope, **kwargs)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            return nest.map_structure(lambda size: _zeros(batch_size, size, dtype), self.state_size)

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        if inputs is None:
            return self.zero_state(batch_size, dtype)
        return self.zero_state(tf.shape(inputs)[0], inputs.dtype)

    def _takes_sequences(self) -> bool:
        """Whether `_over_time` does what the steps would."""
        return False

    def _over_time(self, inputs: Any, state: Any, mask: Any) -> tuple[Any, Any]:
        """All outputs and the last state, for inputs that are (time, batch, ...). Masked outputs are undefined."""
        raise NotImplementedError

    def _is_stock(self) -> bool:
        """Whether its step is Levada's own, rather than a subclass's."""
        return all(getattr(self, method).__module__.startswith("levada.") for method in ("call", "__call__"))


class _Stock(RNNCell):
    """A subclass gives the engine's cell, whose state is a list."""

    def __init__(self, num_units: int, activation: Any, reuse: Any, **options: Any) -> None:
        super().__init__(_reuse=reuse, **options)
        self._num_units = int(num_units)
        self._activation = from_keras("activations", activation) or tf.tanh

    state_size = property(lambda self: self._num_units)
    output_size = property(lambda self: self._num_units)

    def _add_product(self, shape: Any, gates: int, prefix: str = "", kernel: Any = None, bias: Any = None) -> Any:
        rows, columns = self._size_of(TensorShape(shape), -1, 2) + self.output_size, gates * self._num_units
        return (
            self.add_weight(f"{prefix}kernel", [rows, columns], initializer=kernel),
            self.add_weight(f"{prefix}bias", [columns], initializer=bias or initializers.zeros),
        )

    def _parts(self, weights: Sequence[Tensor], activation: Any) -> tuple[Any, Tensor]:
        """The engine's cell, with the rows of the inputs still in its kernel, and the bias."""
        raise NotImplementedError

    def _listed(self, state: Any) -> list[Tensor]:
        return [convert(state, self.dtype)]

    def _packed(self, state: Sequence[Tensor]) -> Any:
        return state[0]

    def _separated(self, weights: Sequence[Any], activation: Any) -> tuple[Any, Tensor, Tensor]:
        """The engine's cell, and the kernel and the bias of the inputs."""
        cell, bias = self._parts(list(map(convert, weights)), activation)
        units = self.output_size
        return cell._replace(kernel=cell.kernel[-units:]), cell.kernel[:-units], bias

    def _step(self, x: Tensor, state: Any, weights: Sequence[Any], activation: Any) -> tuple[Tensor, Any]:
        """One product serves the input and the output before, side by side."""
        (cell, bias), (hidden, *rest) = self._parts(list(map(convert, weights)), activation), self._listed(state)
        output, following = cell(bias, [ops.concat([x, hidden], 1), *rest])
        return output, self._packed(following)

    def _steps(self, x: Tensor, state: Any, mask: Any, weights: Sequence[Any], activation: Any) -> Any:
        cell, kernel, bias = self._separated(weights, activation)
        outputs, last = recurrent.layer(cell, x, kernel, bias, self._listed(state), mask, zero_masked=True)
        return outputs, self._packed(last)

    def call(self, inputs: Any, state: Any) -> Any:
        return graph_op("step")(self._step)(inputs, state, self._weights, self._activation)

    def _takes_sequences(self) -> bool:
        return self._is_stock()

    def _over_time(self, inputs: Any, state: Any, mask: Any) -> tuple[Any, Any]:
        with self._entered(inputs, skip=1):
            return graph_op("scan")(self._steps)(inputs, state, mask, self._weights, self._activation)


class BasicRNNCell(_Stock):
    """One step of a recurrent net whose output is its next state."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_product(input_shape, 1)
        self.built = True

    def _parts(self, weights: Sequence[Tensor], activation: Any) -> tuple[Any, Tensor]:
        return recurrent.Elman(weights[0], activation), weights[1]


class GRUCell(_Stock):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)
        self._kernel_initializer, self._bias_initializer = kernel_initializer, bias_initializer

    def build(self, input_shape: Any) -> None:
        kernel, bias = self._kernel_initializer, self._bias_initializer
        self._add_product(input_shape, 2, "gates/", kernel, bias or initializers.ones)
        self._add_product(input_shape, 1, "candidate/", kernel, bias)
        self.built = True

    def _parts(self, weights: Sequence[Tensor], activation: Any) -> tuple[Any, Tensor]:
        """TensorFlow keeps the reset gate before the update gate."""
        kernel, bias = (ops.concat([*ops.split(weights[n], 2, -1)[::-1], weights[n + 2]], -1) for n in (0, 1))
        return recurrent.Gru(kernel, activation=activation, reset_after=False), bias

    def _step(self, x: Tensor, state: Any, weights: Sequence[Any], activation: Any) -> tuple[Tensor, Any]:
        cell, kernel, bias = self._separated(weights, activation)
        output, _ = cell(dense(x, kernel, bias), self._listed(state))
        return output, output


class LSTMCell(_Stock):
    _num_proj: int | None = None

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int | None = None,
        num_proj_shards: int | None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        refuse("nn.rnn_cell.LSTMCell", num_unit_shards=num_unit_shards, num_proj_shards=num_proj_shards)
        super().__init__(num_units, activation, reuse, name=name, dtype=dtype, **options)
        self._use_peepholes, self._initializer, self._num_proj = use_peepholes, initializer, num_proj
        self._forget_bias, self._state_is_tuple, self._limits = forget_bias, state_is_tuple, (cell_clip, proj_clip)

    @property
    def output_size(self) -> int:
        return self._num_proj or self._num_units

    @property
    def state_size(self) -> Any:
        sizes = LSTMStateTuple(self._num_units, self.output_size)
        return sizes if self._state_is_tuple else sum(sizes)

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_product(input_shape, 4, kernel=self._initializer)
        for gate in "fio" if self._use_peepholes else "":
            self.add_weight(f"w_{gate}_diag", [self._num_units], initializer=self._initializer)
        if self._num_proj:
            self.add_weight("projection/kernel", [self._num_units, self._num_proj], initializer=self._initializer)
        self.built = True

    def _parts(self, weights: Sequence[Tensor], activation: Any) -> tuple[Any, Tensor]:
        kernel, bias, *others = weights
        cell = recurrent.Lstm(
            kernel,
            activation,
            order="icfo",
            peepholes=ops.stack([others[1], others[0], others[2]]) if self._use_peepholes else None,
            projection=others[-1] if self._num_proj else None,
            memory_limit=self._limits[0],
            output_limit=self._limits[1],
        )
        is_forget_gate = convert(np.repeat([0, 0, 1, 0], self._num_units), bias.dtype)
        return cell, bias + is_forget_gate * self._forget_bias

    def _listed(self, state: Any) -> list[Tensor]:
        if not self._state_is_tuple:
            state = ops.split(state, [self._num_units, self.output_size], 1)
        elif isinstance(state, Operand) or len(state) != 2:
            raise TypeError(
                f"The state of {self.name!r} must be a pair of its memory and its output, not {state!r}."
            )
        return [convert(x, self.dtype) for x in state][::-1]

    def _packed(self, state: Sequence[Tensor]) -> Any:
        return LSTMStateTuple(state[1], state[0]) if self._state_is_tuple else ops.concat(state[::-1], 1)


class BasicLSTMCell(LSTMCell):
    """One step of long short-term memory, without peepholes or a projection."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        options |= {"activation": activation, "reuse": reuse, "name": name, "dtype": dtype}
        super().__init__(num_units, forget_bias=forget_bias, state_is_tuple=state_is_tuple, **options)


class LSTMBlockCell(LSTMCell):
    """TensorFlow's fused kernel, whose weights are those of `LSTMCell`."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: Any = "lstm_cell",
    ) -> None:
        limit = None if cell_clip is None or cell_clip < 0 else cell_clip
        super().__init__(
            num_units, use_peephole, limit, forget_bias=forget_bias, reuse=reuse, name=name, dtype=dtype
        )
