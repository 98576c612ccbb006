"""Cells that are made of other cells. Over a sequence, each part takes all times before the next begins."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from levada import tf
from levada.core import nest
from levada.core.tensor import Operand
from levada.nn.dense import dense
from levada.tf._conventions import graph_op, refuse
from levada.tf.compat.v1 import initializers, nn
from levada.tf.compat.v1._scopes import variable_scope
from levada.tf.compat.v1.layers._base import activated
from levada.tf.compat.v1.nn._cells import LSTMStateTuple, RNNCell


def checked_cell(cell: Any) -> Any:
    if not (callable(cell) and hasattr(cell, "state_size") and hasattr(cell, "output_size")):
        raise TypeError(
            f"{cell!r} is not an RNNCell: it must be callable, with a `state_size` and an `output_size`."
        )
    return cell


def takes_sequences(cell: Any) -> bool:
    return isinstance(cell, RNNCell) and cell._takes_sequences()


class MultiRNNCell(RNNCell):
    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not nest.is_nested(cells) or not cells:
            raise (ValueError if not cells else TypeError)(f"MultiRNNCell takes a list of cells, not {cells!r}.")
        self._cells, self._state_is_tuple = list(map(checked_cell, cells)), state_is_tuple
        self._sizes = tuple(cell.state_size for cell in cells)
        if not state_is_tuple and any(map(nest.is_nested, self._sizes)):
            raise ValueError(
                f"With `state_is_tuple=False`, no cell's state may be a tuple, but they are {self._sizes}."
            )

    state_size = property(lambda self: self._sizes if self._state_is_tuple else sum(self._sizes))
    output_size = property(lambda self: self._cells[-1].output_size)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        if not self._state_is_tuple:
            return super().zero_state(batch_size, dtype)
        with tf.name_scope("MultiRNNCellZeroState"):
            return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)

    def _through(self, run: Callable[..., Any], x: Any, state: Any) -> tuple[Any, Any]:
        states = state if self._state_is_tuple else tf.split(state, list(self._sizes), 1)
        if not nest.is_nested(states) or len(states) != len(self._cells):
            raise ValueError(f"Expected state to be a tuple of length {len(self._cells)}, but received: {state!r}")
        following = []
        for number, (cell, own) in enumerate(zip(self._cells, states, strict=True)):
            with variable_scope(f"cell_{number}"):
                x, own = run(cell, x, own)
            following.append(own)
        return x, tuple(following) if self._state_is_tuple else tf.concat(following, 1)

    def call(self, inputs: Any, state: Any) -> Any:
        return self._through(lambda cell, *pair: cell(*pair), inputs, state)

    def _takes_sequences(self) -> bool:
        return self._is_stock() and all(map(takes_sequences, self._cells))

    def _over_time(self, inputs: Any, state: Any, mask: Any) -> tuple[Any, Any]:
        with self._entered(inputs, skip=1):
            return self._through(lambda cell, *pair: cell._over_time(*pair, mask), inputs, state)


class _Wrapper(RNNCell):
    """`_around` changes what goes into a cell or comes out, alike for one time and for all. It opens no scope."""

    def __init__(self, cell: Any, reuse: Any = None) -> None:
        super().__init__(_reuse=reuse)
        self._cell = self.wrapped_cell = checked_cell(cell)

    state_size = property(lambda self: self._cell.state_size)
    output_size = property(lambda self: self._cell.output_size)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            return self._cell.zero_state(batch_size, dtype)

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        return run(inputs)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        return self._around(lambda x: self._cell(x, state, *[scope] * bool(scope)), inputs)

    def _takes_sequences(self) -> bool:
        return self._is_stock() and takes_sequences(self._cell)

    def _over_time(self, inputs: Any, state: Any, mask: Any) -> tuple[Any, Any]:
        return self._around(lambda x: self._cell._over_time(x, state, mask), inputs)


class DeviceWrapper(_Wrapper):
    def __init__(self, cell: Any, device: Any) -> None:
        super().__init__(cell)
        self._device = device

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        with tf.device(self._device):
            return run(inputs)


class ResidualWrapper(_Wrapper):
    def __init__(self, cell: Any, residual_fn: Any = None) -> None:
        super().__init__(cell)
        self._residual_fn = residual_fn

    def _takes_sequences(self) -> bool:
        return self._residual_fn is None and super()._takes_sequences()

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        outputs, state = run(inputs)
        if self._residual_fn is not None:
            return self._residual_fn(inputs, outputs), state
        return nest.map_structure(tf.add, inputs, outputs), state


def _keeps_all(keep_prob: Any) -> bool:
    return not isinstance(keep_prob, Operand) and keep_prob == 1


class DropoutWrapper(_Wrapper):
    """An LSTM's memory is never dropped. `input_size` and `dtype` serve only `variational_recurrent`."""

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Any = None,
    ) -> None:
        super().__init__(cell)
        refuse("nn.rnn_cell.DropoutWrapper", dropout_state_filter_visitor=dropout_state_filter_visitor)
        self._keep = {"input": input_keep_prob, "output": output_keep_prob, "state": state_keep_prob}
        for part, keep in self._keep.items():
            if not isinstance(keep, Operand) and not 0 <= keep <= 1:
                raise ValueError(f"Parameter {part}_keep_prob must be between 0 and 1: {keep}")
        self._seed, self._masks = seed, {}
        sizes = {"input": input_size, "output": self.output_size, "state": self.state_size}
        for part in (x for x in sizes if variational_recurrent and not _keeps_all(self._keep[x])):
            if dtype is None or sizes[part] is None:
                raise ValueError("`variational_recurrent` needs `dtype`, and `input_size` to drop inputs.")
            ones = nest.map_structure(lambda size: tf.ones(tf.TensorShape(size), dtype), sizes[part])
            self._masks[part] = self._dropped(part, ones)

    def _dropped(self, part: str, values: Any) -> Any:
        """With `variational_recurrent`, one mask serves every sample and time of a run."""
        if _keeps_all(self._keep[part]):
            return values
        if part in self._masks:
            return nest.map_structure(tf.multiply, values, self._masks[part])
        seeds = self._seeds(part)
        return nest.map_structure(lambda x: nn.dropout(x, self._keep[part], seed=next(seeds)), values)

    def _seeds(self, part: str) -> Iterator[int | None]:
        """One for each tensor of a part. Every call of the cell has the same, and so drops alike."""
        if self._seed is None:
            return itertools.repeat(None)
        return itertools.count(self._seed * 1009 + list(self._keep).index(part), len(self._keep))

    def _takes_sequences(self) -> bool:
        return _keeps_all(self._keep["state"]) and super()._takes_sequences()

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        outputs, state = run(self._dropped("input", inputs))
        return self._dropped("output", outputs), _with_memory(self._dropped("state", state), state)


def _with_memory(dropped: Any, whole: Any) -> Any:
    if isinstance(whole, LSTMStateTuple):
        return LSTMStateTuple(whole.c, dropped.h)
    if type(whole) in (list, tuple):
        return type(whole)(map(_with_memory, dropped, whole))
    return dropped


class _Weighted(_Wrapper):
    """A wrapper with weights, and so with a scope."""

    __call__ = RNNCell.__call__

    def call(self, inputs: Any, state: Any) -> Any:
        return _Wrapper.__call__(self, inputs, state)

    def _over_time(self, inputs: Any, state: Any, mask: Any) -> tuple[Any, Any]:
        with self._entered(inputs, skip=1):
            return super()._over_time(inputs, state, mask)

    def _projected(self, x: Any, units: int, activation: Any) -> Any:
        if not self._weights:
            self.add_weight("kernel", [int(x.shape[-1]), units], x.dtype)
            self.add_weight("bias", [units], x.dtype, initializers.zeros)
        return activated(activation, graph_op("BiasAdd")(dense)(x, *self._weights))


class OutputProjectionWrapper(_Weighted):
    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(cell, reuse)
        self._output_size, self._activation = output_size, activation

    output_size = property(lambda self: self._output_size)

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        outputs, state = run(inputs)
        return self._projected(outputs, self.output_size, self._activation), state


class InputProjectionWrapper(_Weighted):
    def __init__(
        self, cell: Any, num_proj: int, activation: Any = None, input_size: Any = None, reuse: Any = None
    ) -> None:
        """TensorFlow does not use `input_size` either."""
        super().__init__(cell, reuse)
        self._num_proj, self._activation = num_proj, activation

    def _around(self, run: Callable[[Any], Any], inputs: Any) -> tuple[Any, Any]:
        return run(self._projected(inputs, self._num_proj, self._activation))
