import numpy as np
import pytest

from levada import keras, tf
from levada.keras import backend as K, dialects, layers
from tests.layers.layer_cases import wave

X = wave((4, 3), "x")


def test_a_function_gives_gradients_by_inputs_activations_and_weights():
    inputs = keras.Input((3,))
    hidden = (layer := layers.Dense(2, use_bias=False))(inputs)
    loss = K.sum(K.square(hidden))
    function = K.function([inputs], [loss, *K.gradients(loss, [inputs, hidden, layer.kernel])])
    kernel = layer.kernel.numpy()
    expected = np.square(X @ kernel).sum(), 2 * X @ kernel @ kernel.T, 2 * X @ kernel, 2 * X.T @ X @ kernel
    for result, value in zip(function([X]), expected, strict=True):
        np.testing.assert_allclose(result, value, atol=1e-5)


def test_a_function_is_fed_the_learning_phase():
    inputs = K.placeholder((None, 3))
    function = K.function([inputs, K.learning_phase()], layers.Dropout(0.5, seed=0)(inputs))
    np.testing.assert_array_equal(function([X, 0]), X)
    assert set((function([X, 1]) / X).ravel()) == {0, 2}


def test_a_function_applies_its_updates():
    inputs, last = K.placeholder(ndim=2), K.variable(0)
    assert K.function([inputs], [K.max(inputs)], updates=[(last, K.sum(inputs))])([[[1, 2]]]) == [2]
    assert K.get_value(last) == 3


def test_gradients_of_values_point_to_the_tape():
    with pytest.raises(TypeError, match="GradientTape"):
        K.gradients(K.constant(1), [K.variable(1)])


def test_the_learning_phase_is_the_default_for_training():
    with K.learning_phase_scope(1):
        assert K.in_train_phase(1, 2) == K.learning_phase() == 1
        assert not np.array_equal(layers.Dropout(0.5, seed=0)(X), X)
    assert K.in_train_phase(1, lambda: 2) == 2


def test_variables():
    variable = K.variable([1, 2])
    K.set_value(variable, np.array([3.0, 4.0]))
    K.moving_average_update(variable, [5.0, 8.0], 0.5)
    assert K.get_value(variable).tolist() == [4, 6]


def test_settings_reach_new_layers(monkeypatch):
    for name in "floatx", "image_data_format":
        monkeypatch.setattr(keras.engine.settings.settings, name, getattr(K, name)())
    K.set_floatx("float64")
    K.set_image_data_format("channels_first")
    outputs = layers.Conv1D(5, 1)(X[None])
    assert (outputs.shape, outputs.dtype) == ((1, 5, 3), tf.float64)


def test_shapes_are_numbers_where_they_are_known():
    @tf.function(input_signature=[tf.TensorSpec((None, 3))])
    def regrouped(x):
        rows, columns = keras.ops.shape(x)
        assert type(columns) is int
        return keras.ops.tile(keras.ops.reshape(x, (columns, rows)), [1, rows]) * keras.ops.tri(1, rows * rows)

    assert regrouped(X).shape == (3, 16)


@dialects.speaking(dialects.TF_KERAS_2)
def test_a_cross_entropy_sees_through_a_saturated_activation():
    assert float(K.binary_crossentropy(1.0, K.sigmoid(K.constant(-50.0)))) == pytest.approx(50)
    assert float(K.categorical_crossentropy([1.0, 0.0], K.softmax(K.constant([0.0, 50.0])))) == pytest.approx(50)


def test_a_custom_gradient():
    @keras.ops.custom_gradient
    def rounded(x):
        return keras.ops.round(x), lambda upstream: 3 * upstream

    with tf.GradientTape() as tape:
        tape.watch(x := tf.constant(0.7))
        y = rounded(x)
    assert (y, tape.gradient(y, x)) == (1, 3)
