import numpy as np
import pytest

from levada import keras, tf
from levada.keras import layers

ONES = np.ones((40, 25, 20), np.float32)


@pytest.mark.parametrize(
    ("layer", "deviation"),
    [
        (lambda: layers.Dropout(0.2, seed=1), 0.5),
        (lambda: layers.GaussianDropout(0.2, seed=1), 0.5),
        (lambda: layers.GaussianNoise(0.3, seed=1), 0.3),
    ],
)
def test_noise_keeps_the_mean(layer, deviation):
    outputs = layer()(ONES, training=True).numpy()
    assert (outputs.mean(), outputs.std()) == pytest.approx((1, deviation), abs=0.02)


def test_alpha_dropout_keeps_inputs_standard():
    inputs = keras.random.normal(ONES.shape, seed=0)
    outputs = layers.AlphaDropout(0.3, seed=1)(inputs, training=True).numpy()
    assert (outputs.mean(), outputs.std()) == pytest.approx((0, 1), abs=0.03)
    assert np.unique(outputs, return_counts=True)[1].max() / outputs.size == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(("data_format", "spatial"), [("channels_last", (1, 2)), ("channels_first", (2, 3))])
def test_spatial_dropout_drops_whole_channels(data_format, spatial):
    outputs = layers.SpatialDropout2D(0.5, data_format, seed=1)(ONES.reshape(40, 5, 5, 20), training=True).numpy()
    assert set(outputs.mean(spatial).ravel()) == {0, 2}


def test_a_seeded_layer_repeats_its_stream_eagerly_and_compiled():
    eager, other = layers.Dropout(0.5, seed=3), layers.Dropout(0.5, seed=3)
    compiled = tf.function(lambda x: other(x, training=True), input_signature=[tf.TensorSpec((None, 20))])
    draws = [eager(ONES[0], training=True).numpy() for _ in range(2)]
    assert not np.array_equal(*draws)
    np.testing.assert_array_equal([compiled(ONES[0]) for _ in range(2)], draws)


def test_attention_drops_weights_only_in_training():
    layer, x = layers.MultiHeadAttention(2, 4, dropout=0.5), keras.random.normal((2, 5, 4), seed=0)
    np.testing.assert_array_equal(layer(x, x), layer(x, x))
    assert not np.allclose(layer(x, x, training=True), layer(x, x))


@pytest.mark.parametrize(
    ("name", "arguments", "mean", "deviation"),
    [
        ("normal", (2, 3), 2, 3),
        ("truncated_normal", (1, 2), 1, 2 * 0.8796),
        ("uniform", (1, 4), 2.5, 3 / 12**0.5),
        ("randint", (2, 4), 2.5, 0.5),
        ("gamma", (4,), 4, 2),
        ("beta", (1, 1), 0.5, 1 / 12**0.5),
        ("binomial", (16, 0.5), 8, 2),
    ],
)
def test_distributions(name, arguments, mean, deviation):
    values = getattr(keras.random, name)((20000,), *arguments, seed=0).numpy()
    assert (values.mean(), values.std()) == pytest.approx((mean, deviation), rel=0.03)


def test_an_integer_seed_repeats_and_a_generator_moves_on():
    assert keras.random.uniform((), seed=1) == keras.random.uniform((), seed=1)
    first, second = keras.random.SeedGenerator(1), keras.random.SeedGenerator(1)
    draws = [float(keras.random.uniform((), seed=stream)) for stream in (first, first, second)]
    assert draws[0] == draws[2] != draws[1]
    assert keras.backend.random_normal((), seed=1) != keras.backend.random_normal((), seed=1)


def test_shuffle_and_categorical():
    shuffled = keras.random.shuffle(np.arange(20).reshape(2, 10), axis=1, seed=0).numpy()
    assert sorted(shuffled[0]) == list(range(10)) != list(shuffled[0])
    np.testing.assert_array_equal(shuffled[1], shuffled[0] + 10)
    assert np.mean(keras.random.categorical(np.log([[0.2, 0.8]]), 4000, seed=0)) == pytest.approx(0.8, abs=0.03)
