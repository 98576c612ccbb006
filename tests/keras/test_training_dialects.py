"""What trains keeps its dialect, and gives the originals' numbers at the edges."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import keras, tf
from levada.keras import dialects, layers, metrics, optimizers


def first_step(optimizer, gradient=1.0):
    weight = tf.Variable(0.0)
    optimizer.apply_gradients([(tf.constant(-gradient), weight)])
    return float(weight)


@pytest.mark.parametrize(
    ("name", "gradient", "step"),
    [("adadelta", 1.0, 0.0014142), ("adagrad", 1.0, 0.01), ("adagrad", 0.01, 0.01), ("rmsprop", 1e-4, 0.0031523)],
)
def test_an_optimizer_keeps_the_dialect_of_its_making(name, gradient, step):
    with dialects.speaking(dialects.KERAS_2):
        optimizer = optimizers.get(name)
    assert first_step(optimizer, gradient) == pytest.approx(step, 1e-3)


def test_a_model_keeps_the_dialect_in_which_it_was_compiled(tmp_path):
    with dialects.speaking(dialects.TF_KERAS_1):
        model = keras.Sequential(
            [layers.Embedding(2, 1, mask_zero=True, embeddings_initializer="zeros", input_shape=(2,))]
        )
        model.compile("adadelta", "mse", ["accuracy"])
        model.save(tmp_path / "a.h5")
    for each in (model, keras.models.load_model(tmp_path / "a.h5")):
        assert each.evaluate(np.array([[1, 0]]), np.ones((1, 2, 1)), verbose=0, return_dict=True) == {
            "loss": 0.5,
            "acc": 0,
        }


@pytest.mark.parametrize("dialect", [dialects.TF_KERAS_2, dialects.NATIVE], ids=str)
def test_a_legacy_optimizer_stays_one_in_a_file(tmp_path, dialect):
    with dialects.speaking(dialect):
        model = keras.Sequential([keras.Input((1,)), layers.Dense(1)])
        model.compile(optimizers.legacy.RMSprop(decay=0.5), "mse")
        model.save(tmp_path / "a.keras")
        optimizer = keras.models.load_model(tmp_path / "a.keras").optimizer
    assert first_step(optimizer, 1e-4) == pytest.approx(0.0031523, 1e-3)
    assert optimizer.get_config()["decay"] == 0.5


def test_keras_3_says_what_it_ignores():
    with pytest.warns(UserWarning, match="ignores `decay`"), dialects.speaking(dialects.KERAS_3):
        optimizer = optimizers.SGD(1.0, decay=0.5)
    assert [first_step(optimizer), first_step(optimizer)] == [1, 1]
    with pytest.warns(UserWarning, match="cuts its weights to integers"):
        assert float(metrics.MeanIoU(2)([0, 1], [0, 0], sample_weight=[1.0, 0.9])) == 1


@pytest.mark.parametrize(
    ("make", "wanted"),
    [
        (lambda: optimizers.SGD(0.1, clipnorm=0.5), [0.9592, 1.9592, 2.95]),
        (lambda: optimizers.legacy.SGD(0.1, 0.9), [0.6, 1.6, 2.4]),
    ],
)
def test_rows_reach_an_eager_update_as_rows(make, wanted):
    optimizer, weight = make(), tf.Variable([1.0, 2.0, 3.0])
    for rows in ([0, 0, 1], [2]):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.gather(weight, rows) ** 2)
        optimizer.apply_gradients([(tape.gradient(loss, weight), weight)])
    assert_allclose(weight, wanted, 1e-4)


def test_a_loss_scale_skips_a_step_that_is_not_finite():
    weight = tf.Variable([1.0, 2.0])
    with dialects.speaking(dialects.TF_KERAS_2):
        optimizer = keras.mixed_precision.LossScaleOptimizer(optimizers.SGD(0.1))
    for gain in (1.0, np.inf, 1.0):
        with tf.GradientTape() as tape:
            loss = optimizer.get_scaled_loss(tf.reduce_sum(weight * weight) * gain)
        optimizer.apply_gradients(
            zip(optimizer.get_unscaled_gradients(tape.gradient(loss, [weight])), [weight], strict=True)
        )
    assert_allclose(weight, [0.64, 1.28], 1e-5)
    assert float(optimizer.loss_scale) == 16384


def test_keras_2_takes_the_threshold_nearest_to_the_sensitivity():
    with dialects.speaking(dialects.KERAS_2):
        metric = metrics.SpecificityAtSensitivity(0.9)
    assert float(metric([1, 1, 1, 1, 0, 0, 0], [0.2, 0.2, 0.6, 0.8, 0.1, 0.3, 0.4])) == 0


@pytest.mark.parametrize(
    ("activation", "loss", "labels", "clipped"),
    [
        ("sigmoid", "binary_crossentropy", [[0.0, 1.0]], 16.03024),
        ("softmax", "categorical_crossentropy", [[0.0, 1.0]], 16.1181),
        ("softmax", "sparse_categorical_crossentropy", [1], 16.1181),
    ],
)
def test_cross_entropy_goes_back_to_saturated_logits(activation, loss, labels, clipped):
    model, x = keras.Sequential([keras.Input((2,)), layers.Activation(activation)]), np.float32([[60, -60]])
    model.compile("sgd", loss)
    assert model.evaluate(x, np.array(labels), verbose=0) == pytest.approx(60 if activation == "sigmoid" else 120)
    assert_allclose(keras.losses.get(loss)(labels, model.predict(x, verbose=0)), [clipped], 1e-4)


def test_the_accuracy_of_scores_that_are_not_numbers():
    scores = np.float32([[np.nan] * 3, [0.2, np.nan, 0.7], [0.1, 0.6, 0.3]])
    assert_allclose(metrics.sparse_categorical_accuracy([0, 2, 1], scores), [1, 1, 1])


def test_weights_for_each_pixel_beside_an_ignored_class():
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=255)
    found = loss([[[0, 255], [1, 255]]], np.zeros((1, 2, 2, 2), np.float32), [[[1.0, 9.0], [3.0, 9.0]]])
    assert float(found) == pytest.approx(2 * np.log(2))
