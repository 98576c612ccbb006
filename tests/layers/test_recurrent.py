import numpy as np
import pytest

from levada import keras, ops, tf
from levada.core.composite import inline_blocks
from levada.core.shapes import TensorType
from levada.keras import layers
from levada.runtime import Function
from tests.layers.layer_cases import wave

X = wave((2, 6, 3), "sequences")


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5)


class NormalizedCell(layers.Layer):
    """In Keras 2's style, with a sublayer that is built on its first call."""

    def __init__(self, units, **kwargs):
        super().__init__(**kwargs)
        self.state_size = self.output_size = units
        self.inner, self.norm = layers.SimpleRNNCell(units, activation=None), layers.LayerNormalization()

    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        return tf.ones([tf.shape(inputs)[0], self.state_size], dtype=dtype)

    def call(self, inputs, states):
        output = tf.tanh(self.norm(self.inner(inputs, states)[0]))
        return output, [output]


def test_a_users_cell_runs_eagerly_and_compiled():
    layer = layers.RNN(NormalizedCell(4), return_sequences=True)
    model = keras.Sequential([keras.Input((None, 3)), layer])
    state, steps = [tf.ones((2, 4))], []
    for time in range(6):
        output, state = layer.cell(X[:, time], state)
        steps.append(output)

    def gradients(x):
        with tf.GradientTape() as tape:
            outputs = model(x)
            loss = tf.reduce_sum(outputs * outputs[..., ::-1])
        return outputs, *tape.gradient(loss, model.trainable_weights)

    eager = gradients(X)
    close(eager[0], np.stack(steps, 1))
    for compiled, expected in zip(tf.function(gradients)(X), eager, strict=True):
        np.testing.assert_allclose(compiled, expected, rtol=1e-3, atol=1e-4)


def test_a_cell_may_take_nested_inputs():
    class Pair(layers.Layer):
        state_size = [3, 3]  # noqa: RUF012

        def call(self, inputs, states):
            following = [states[0] + inputs[0], states[1] - inputs[1]]
            return tuple(following), following

    total, negated = layers.RNN(Pair())((X, 2 * X))
    close(total, X.sum(1))
    close(negated, -2 * X.sum(1))


@pytest.mark.parametrize("kind", [layers.SimpleRNN, layers.GRU, layers.LSTM])
def test_the_graph_is_one_loop_with_one_product_a_step(kind):
    graph = Function(kind(4)).trace(TensorType(tf.float32, (2, 50, 3))).graph
    (loop,) = [node.primitive for node in inline_blocks(graph).nodes if isinstance(node.primitive, ops.loops.Scan)]
    inside = [node.primitive.name for node in loop.body.nodes]
    assert inside.count("matmul") == 1
    assert "select" not in inside


def test_one_graph_serves_every_batch_size_and_length():
    layer = layers.Bidirectional(layers.GRU(2, return_sequences=True))
    model = keras.Sequential(
        [keras.Input((None, 3)), layers.Masking(), layer, layers.TimeDistributed(layers.Dense(1))]
    )
    compiled = tf.function(model, input_signature=[tf.TensorSpec((None, None, 3))])
    close(compiled(X[:1, :4]), model(X[:1, :4]))


def test_a_stateful_layer_goes_on_until_it_is_reset():
    layer = layers.LSTM(4, stateful=True, batch_input_shape=(2, None, 3))
    whole = layer(X)
    layer.reset_states()
    layer(X[:, :3])
    close(layer(X[:, 3:]), whole)
    close(layer.states[0], whole)
    assert len(layer.weights) == 3
    with pytest.raises(ValueError, match="batches of 2, not 1"):
        layer(X[:1])
    with pytest.raises(ValueError, match="fixed batch size"):
        layers.GRU(2, stateful=True)(keras.Input((6, 3)))


def test_keras_2_spellings_of_the_layout_and_the_initial_state():
    layer, swapped = layers.GRU(4, return_sequences=True), layers.GRU(4, return_sequences=True, time_major=True)
    start = wave((2, 4), "start")
    expected = layer(X, initial_state=start)
    close(layer([X, start]), expected)
    swapped.build((6, 2, 3))
    swapped.set_weights(layer.get_weights())
    close(swapped(X.swapaxes(0, 1), initial_state=[start]), np.swapaxes(expected, 0, 1))


@pytest.mark.parametrize("rate", ["dropout", "recurrent_dropout"])
def test_dropout_drops_the_same_units_at_every_step(rate):
    weights = {"kernel_initializer": "identity", "recurrent_initializer": "identity"}
    layer = layers.SimpleRNN(16, None, return_sequences=True, seed=1, **weights, **{rate: 0.5})
    ones = np.ones((8, 3, 16), np.float32)
    courses = {tuple(course) for course in layer(ones, training=True).numpy().swapaxes(1, 2).reshape(-1, 3)}
    assert courses == ({(0, 0, 0), (2, 4, 6)} if rate == "dropout" else {(1, 1, 1), (1, 3, 7)})
    close(layer(ones)[:, -1], 3)


def test_the_forget_gate_starts_open():
    layer = layers.LSTM(2)
    layer.build((None, 6, 3))
    assert layer.cell.bias.numpy().tolist() == [0, 0, 1, 1, 0, 0, 0, 0]


def test_a_state_of_the_wrong_width_is_named():
    with pytest.raises(ValueError, match=r"width 4, not \[\(2, 5\)\]"):
        layers.GRU(4)(X, initial_state=np.zeros((2, 5), np.float32))


def test_the_two_directions_have_weights_of_their_own():
    layer = layers.Bidirectional(layers.LSTM(2, name="reader"))
    layer(X)
    assert (layer.forward_layer.name, layer.backward_layer.name) == ("forward_reader", "backward_reader")
    assert not np.allclose(layer.forward_layer.cell.kernel, layer.backward_layer.cell.kernel)


def test_time_distributed_keeps_the_mask_and_takes_a_model():
    inner = keras.Sequential([layers.Dense(2), layers.Dense(1)])
    outputs = layers.TimeDistributed(inner)(layers.Embedding(5, 3, mask_zero=True)(np.array([[1, 2, 0]])))
    assert outputs.shape == (1, 3, 1)
    assert outputs._keras_mask.numpy().tolist() == [[True, True, False]]
