"""Decoders, which run a cell until every sample has finished, and the helpers that choose each step's input."""

import functools
from typing import Any, NamedTuple

from levada.core import nest
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1.nn._rnn import swapped, where_valid
from levada.tf.compat.v1.nn._wrappers import checked_cell


class Helper:
    """A subclass has a `batch_size`, and `initialize` and `next_inputs`, which also say who has finished."""

    batch_size: Any
    sample_ids_dtype = tf.int32

    def sample(self, time: Any, outputs: Any, state: Any, name: Any = None) -> Any:
        return tf.argmax(outputs, -1, output_type=tf.int32)


class TrainingHelper(Helper):
    """Gives the steps of `inputs`, whatever the cell has put out."""

    def __init__(self, inputs: Any, sequence_length: Any, time_major: bool = False, name: Any = None) -> None:
        self.inputs, self.sequence_length = inputs, tf.convert_to_tensor(sequence_length)
        if self.sequence_length.shape.ndims != 1:
            raise ValueError(f"sequence_length must be a vector, but has shape {self.sequence_length.shape}.")
        steps = nest.map_structure(tf.convert_to_tensor, inputs)
        self._steps, self.batch_size = steps if time_major else swapped(steps), tf.size(self.sequence_length)

    def _at(self, time: Any) -> tuple[Any, Any]:
        finished = time >= tf.cast(self.sequence_length, tf.int32)
        step = tf.where(tf.reduce_all(finished), 0, time)
        return finished, nest.map_structure(lambda x: tf.gather(x, step), self._steps)

    def initialize(self, name: Any = None) -> tuple[Any, Any]:
        return self._at(0)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any = None, name: Any = None) -> Any:
        return *self._at(time + 1), state


class GreedyEmbeddingHelper(Helper):
    """Gives the embedding of the likeliest token. `embedding` is a table, or a function of the tokens."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._embed = embedding if callable(embedding) else functools.partial(tf.nn.embedding_lookup, embedding)
        self._start, self._end = (tf.convert_to_tensor(x, tf.int32) for x in (start_tokens, end_token))
        if (self._start.shape.ndims, self._end.shape.ndims) != (1, 0):
            raise ValueError("start_tokens must be a vector, and end_token a scalar.")
        self.batch_size = tf.size(self._start)

    def initialize(self, name: Any = None) -> tuple[Any, Any]:
        return tf.zeros_like(self._start, tf.bool), self._embed(self._start)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Any = None) -> Any:
        return tf.equal(sample_ids, self._end), self._embed(sample_ids), state


class BasicDecoderOutput(NamedTuple):
    rnn_output: Any
    sample_id: Any


class BasicDecoder:
    def __init__(self, cell: Any, helper: Any, initial_state: Any, output_layer: Any = None) -> None:
        self._cell, self._helper = checked_cell(cell), helper
        self._initial_state, self._output_layer = initial_state, output_layer
        self.batch_size = helper.batch_size
        self.output_dtype = BasicDecoderOutput(nest.flatten(initial_state)[0].dtype, helper.sample_ids_dtype)

    def initialize(self, name: Any = None) -> tuple[Any, ...]:
        return *self._helper.initialize(), self._initial_state

    def step(self, time: Any, inputs: Any, state: Any, name: Any = None) -> tuple[Any, Any, Any, Any]:
        """The outputs, the next state, the next inputs, and who has finished."""
        outputs, state = self._cell(inputs, state)
        outputs = outputs if self._output_layer is None else self._output_layer(outputs)
        ids = self._helper.sample(time=time, outputs=outputs, state=state)
        finished, inputs, state = self._helper.next_inputs(time=time, outputs=outputs, state=state, sample_ids=ids)
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


def dynamic_decode(
    decoder: Any,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """The outputs, the last state and each sample's length.

    With `impute_finished`, a sample that has finished keeps its state and gives zeros.
    """
    shapes: list[Any] = []

    def step(time: Any, arrays: Any, state: Any, inputs: Any, finished: Any, lengths: Any) -> tuple[Any, ...]:
        outputs, following, inputs, ends = decoder.step(time, inputs, state)
        if impute_finished:
            outputs, following = where_valid(~finished, outputs), where_valid(~finished, following, state)
        shapes[:] = [y.shape for y in nest.flatten(outputs)]
        arrays = nest.map_structure(lambda array, y: array.write(time, y), arrays, outputs)
        return time + 1, arrays, following, inputs, finished | ends, lengths + tf.cast(~finished, tf.int32)

    with tf.variable_scope(scope, "decoder"):
        finished, inputs, state = decoder.initialize()
        arrays = nest.map_structure(lambda dtype: tf.TensorArray(dtype, 0, dynamic_size=True), decoder.output_dtype)
        start = 0, arrays, state, inputs, finished, tf.zeros_like(finished, tf.int32)
        _, arrays, state, _, _, lengths = tf.while_loop(
            lambda *values: ~tf.reduce_all(values[4]), step, start, maximum_iterations=maximum_iterations
        )
        stacked = [array.stack() for array in nest.flatten(arrays)]
        for y, shape in zip(stacked, shapes, strict=True):
            y.set_shape(tf.TensorShape([None]).concatenate(shape))
        outputs = nest.pack_like(decoder.output_dtype, stacked)
        return outputs if output_time_major else swapped(outputs), state, lengths
