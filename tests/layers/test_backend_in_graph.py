"""`keras.backend` beside a graph of TensorFlow 1, where Keras 2.3.1 computes nothing until it is asked."""

import numpy as np
import pytest

from levada import keras
from levada.keras import backend as K, dialects
from levada.tf.compat import v1 as tf

ZEROS = np.zeros(40, "float32")


@pytest.fixture(autouse=True)
def graph():
    np.random.seed(0)
    with dialects.speaking(dialects.KERAS_2), tf.Graph().as_default():
        yield


def test_a_function_draws_anew_at_each_call():
    x = K.placeholder((40,))
    noisy = K.function([x], x + K.random_normal((40,)))
    assert (noisy([ZEROS]) != noisy([ZEROS])).all()


@pytest.mark.parametrize("noisy", [lambda x: x + K.random_normal((40,)), lambda x: K.dropout(x + 1, 0.5, seed=1)])
def test_a_session_draws_anew_at_each_run(noisy):
    y = noisy(x := tf.placeholder("float32", [None]))
    first, second = (K.get_session().run(y, {x: ZEROS}) for _ in range(2))
    assert (first != second).any()


def test_a_variable_can_start_from_a_draw():
    values = K.eval(K.variable(K.random_uniform((40,), 1, 2)))
    assert 1 <= values.min() < values.max() < 2


def test_numpy_s_seed_repeats_a_model_s_weights_and_noise():
    def predictions():
        np.random.seed(1)
        noise = keras.layers.Lambda(lambda x: x + K.random_normal(K.shape(x)))
        model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2), noise])
        return [model.predict(np.ones((1, 2)), verbose=0) for _ in range(2)]

    first, second = predictions()
    assert (first != second).all()
    np.testing.assert_array_equal(predictions(), [first, second])


def test_a_choice_by_phase_follows_the_phase_that_is_fed():
    x = K.placeholder((1,))
    chosen = K.function([x, K.learning_phase()], K.in_train_phase(x, -x))
    assert [chosen([[2.0], phase]).item() for phase in (0, 1)] == [-2, 2]


def test_a_function_without_updates_leaves_a_batch_norm_as_it_was():
    x, norm = keras.Input((1,)), keras.layers.BatchNormalization()
    normalized = K.function([x, K.learning_phase()], norm(x))([[[10.0], [30.0]], 1])
    np.testing.assert_allclose(normalized, [[-1], [1]], 1e-3)
    assert K.get_value(norm.moving_mean) == 0
