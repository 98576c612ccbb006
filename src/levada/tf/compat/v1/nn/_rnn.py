"""Running a cell over a sequence. `parallel_iterations` and `swap_memory` change no result."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops, tf
from levada.core import nest
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Operand, Tensor
from levada.nn import recurrent
from levada.nn.normalization import with_rank
from levada.tf._conventions import graph_op
from levada.tf.compat.v1._scopes import variable_scope
from levada.tf.compat.v1.layers._base import as_operand
from levada.tf.compat.v1.nn._wrappers import checked_cell, takes_sequences


def _operands(values: Any) -> Any:
    """Nested lists of numbers are one tensor."""
    is_plain = all(isinstance(x, int | float) for x in nest.flatten(values))
    return as_operand(values) if is_plain else nest.map_structure(as_operand, values)


@graph_op("transpose")
def swapped(values: Any) -> Any:
    """With time and batch exchanged. An unknown rank is taken to be 3."""

    def swap(x: Tensor) -> Tensor:
        return ops.move_axis(ops.ensure_shape(x, (None,) * 3) if x.ndim is None else x, 0, 1)

    return nest.map_structure(swap, values)


@graph_op("sequence_mask")
def _mask(lengths: Any, times: Any) -> Tensor:
    """Of shape (time, batch)."""
    lengths = ops.cast(lengths, "int32")
    if lengths.ndim not in (1, None):
        raise ShapeError(f"sequence_length must be a vector of length batch_size, but saw shape: {lengths.shape}")
    return ops.expand_dims(ops.iota(times), 1) < ops.ensure_shape(lengths, (None,))


@graph_op("Select")
def where_valid(valid: Any, new: Any, old: Any = None) -> Any:
    """`valid` has the leading axes. Without `old`, zeros stand in."""
    old = nest.map_structure(lambda _: 0, new) if old is None else old
    return nest.map_structure(lambda a, b: ops.where(with_rank(valid, convert(a).rank), a, b), new, old)


_size = graph_op("Shape")(lambda x, axis: ops.shape(x)[axis])
_scanned = graph_op("scan")(lambda step, x, state, mask: recurrent.recur(step, x, state, mask, zero_masked=True))


def _size_along(x: Any, axis: int) -> Any:
    return _size(x, axis) if x.type.shape is None or x.type.shape[axis] is None else x.type.shape[axis]


def _starting_state(cell: Any, initial_state: Any, batch_size: Callable[[], Any], dtype: Any) -> Any:
    if initial_state is not None:
        return initial_state
    if not dtype:
        raise ValueError("If there is no initial_state, you must give a dtype.")
    return cell.zero_state(batch_size(), dtype)


def _over_time(cell: Any, inputs: Any, state: Any, lengths: Any) -> tuple[Any, Any]:
    """Past a sample's length its state stays, and its outputs are zero."""
    mask = None if lengths is None else _mask(lengths, _size_along(nest.flatten(inputs)[0], 0))
    if not takes_sequences(cell):
        return _scanned(lambda x, state: cell(x, state), inputs, state, mask)
    outputs, state = cell._over_time(inputs, state, mask)
    return outputs if mask is None else where_valid(mask, outputs), state


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Run a cell over the steps of a batch. Gives the outputs and the last state."""
    checked_cell(cell)
    with variable_scope(scope or "rnn"):
        inputs = _operands(inputs) if time_major else swapped(_operands(inputs))
        state = _starting_state(cell, initial_state, lambda: _size_along(nest.flatten(inputs)[0], 1), dtype)
        outputs, state = _over_time(cell, inputs, state, sequence_length)
        numbers = itertools.count(3)  # TensorFlow's loop gives two counters and the outputs before the state.
        state = nest.map_structure(lambda x: tf.identity(x, name=f"while/Exit_{next(numbers)}"), state)
        return outputs if time_major else swapped(outputs), state


def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Only a program's own cell is unrolled, since it may count its calls."""
    checked_cell(cell)
    if not nest.is_nested(inputs) or not inputs:
        raise (ValueError if nest.is_nested(inputs) else TypeError)(
            "`inputs` must be a list of one tensor or more."
        )
    with variable_scope(scope or "rnn") as own:
        inputs = list(map(_operands, inputs))
        state = _starting_state(cell, initial_state, lambda: _size_along(nest.flatten(inputs)[0], 0), dtype)
        if takes_sequences(cell) and isinstance(inputs[0], Operand):
            stacked, state = _over_time(cell, tf.stack(inputs), state, sequence_length)
            return tf.unstack(stacked, len(inputs)), state
        outputs, mask = [], None if sequence_length is None else _mask(sequence_length, len(inputs))
        for time, x in enumerate(inputs):
            output, following = cell(x, state)
            own.reuse_variables()
            outputs.append(output if mask is None else where_valid(mask[time], output))
            state = following if mask is None else where_valid(mask[time], following, state)
        return outputs, state


@graph_op("ReverseSequence")
def _reversed(values: Any, lengths: Any, time: int) -> Any:
    if lengths is None:
        return nest.map_structure(lambda x: ops.reverse(x, time), values)
    return nest.map_structure(lambda x: tf.reverse_sequence(x, lengths, time, 1 - time), values)


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    inputs, time = _operands(inputs), 0 if time_major else 1
    with variable_scope(scope or "bidirectional_rnn"):
        options = {"sequence_length": sequence_length, "dtype": dtype, "time_major": time_major}
        forward, state_fw = dynamic_rnn(cell_fw, inputs, initial_state=initial_state_fw, scope="fw", **options)
        inputs = _reversed(inputs, sequence_length, time)
        backward, state_bw = dynamic_rnn(cell_bw, inputs, initial_state=initial_state_bw, scope="bw", **options)
    return (forward, _reversed(backward, sequence_length, time)), (state_fw, state_bw)


def _reversed_list(items: Sequence[Any], lengths: Any) -> list[Any]:
    return list(items)[::-1] if lengths is None else tf.unstack(_reversed(tf.stack(items), lengths, 0), len(items))


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any, Any]:
    with variable_scope(scope or "bidirectional_rnn"):
        forward, state_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length, "fw")
        inputs = _reversed_list(inputs, sequence_length)
        backward, state_bw = static_rnn(cell_bw, inputs, initial_state_bw, dtype, sequence_length, "bw")
    pairs = zip(forward, _reversed_list(backward, sequence_length), strict=True)
    return [tf.concat(pair, -1) for pair in pairs], state_fw, state_bw


def _stacked(run: Callable[..., Any], cells: Sequence[Any], starts: Sequence[Any], x: Any, scope: Any) -> Any:
    """`cells` and `starts` each hold a forward and a backward list."""
    starts, states = [start or [None] * len(cells[0]) for start in starts], []
    if not cells[0] or len({len(items) for items in (*cells, *starts)}) > 1:
        raise ValueError("Each layer needs a forward and a backward cell, and a state for each if any is given.")
    with variable_scope(scope or "stack_bidirectional_rnn"):
        for number, layer in enumerate(zip(*cells, *starts, strict=True)):
            with variable_scope(f"cell_{number}"):
                x, *pair = run(x, *layer)
            states.append(pair)
    return x, *zip(*states, strict=True)


def stack_bidirectional_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Sequence[Any],
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    def run(x: Any, forward: Any, backward: Any, first: Any, last: Any) -> Any:
        return static_bidirectional_rnn(forward, backward, x, first, last, dtype, sequence_length)

    return _stacked(run, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), inputs, scope)


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, Any, Any]:
    def run(x: Any, forward: Any, backward: Any, first: Any, last: Any) -> Any:
        outputs, states = bidirectional_dynamic_rnn(
            forward, backward, x, sequence_length, first, last, dtype, time_major=time_major
        )
        return tf.concat(outputs, 2), *states

    return _stacked(run, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), inputs, scope)
