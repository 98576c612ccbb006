"""What programs written for early TensorFlow 2 and its add-ons rely on."""

import numpy as np
import pytest

from levada import keras, tf
from levada.core.errors import ShapeError
from levada.interop.aliasing import resolve
from tests.layers.layer_cases import wave


def test_one_sample_needs_no_batch_axis_on_its_target():
    loss = keras.losses.categorical_crossentropy([0, 1], [[0.2, 0.8]])
    assert loss.shape == (1,)
    np.testing.assert_allclose(loss, -np.log([0.8]), rtol=1e-6)


def test_integer_labels_are_not_taken_for_one_target_of_a_larger_batch():
    with pytest.raises(ShapeError, match="sparse_categorical_crossentropy"):
        keras.losses.categorical_crossentropy([0, 1], [[0.2, 0.8], [0.5, 0.5]])


@pytest.mark.parametrize("suffix", ["h5", "keras"])
def test_instance_normalization_treats_each_channel_alone_and_is_saved(tmp_path, suffix):
    layer = resolve("tensorflow_addons.layers.InstanceNormalization")(gamma_initializer="uniform", groups=2)
    model = keras.Sequential([keras.Input((3, 5, 4)), layer])
    x = wave((2, 3, 5, 4), "images")
    expected = (x - x.mean((1, 2), keepdims=True)) / np.sqrt(x.var((1, 2), keepdims=True) + 1e-3)
    model.save(path := tmp_path / f"model.{suffix}")
    for each in model, keras.models.load_model(path):
        np.testing.assert_allclose(each(x), expected * layer.gamma.numpy(), atol=1e-6)


def test_a_missing_add_on_is_named():
    with pytest.raises(AttributeError, match=r"Levada lacks `tensorflow_addons\.layers\.CRF`"):
        _ = resolve("tensorflow_addons").layers.CRF


def test_has_arg_counts_any_keyword_only_when_asked():
    def call(inputs, *, mask=None, **rest): ...

    has_arg = keras.utils.generic_utils.has_arg
    assert [has_arg(call, name) for name in ("inputs", "mask", "rest", "training")] == [True, True, False, False]
    assert has_arg(call, "training", accept_all=True)


def test_a_triangular_operator_ignores_the_upper_triangle():
    matrix, x = wave((3, 3), "matrix") + 3 * np.eye(3, dtype="float32"), wave((3, 2), "x")
    operator, lower = tf.linalg.LinearOperatorLowerTriangular(matrix), np.tril(matrix)
    np.testing.assert_array_equal(operator.to_dense(), lower)
    np.testing.assert_allclose(operator.matmul(x, adjoint=True), lower.T @ x, atol=1e-5)
    np.testing.assert_allclose(operator.solve(x.T, adjoint_arg=True), np.linalg.solve(lower, x), atol=1e-5)


class WarmUp(keras.optimizers.schedules.LearningRateSchedule):
    def __call__(self, step):
        return tf.minimum(tf.math.rsqrt(step), step * 0.25)


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_a_schedule_may_take_the_step_for_a_float(wrap):
    weight, optimizer = tf.Variable(0.0), keras.optimizers.SGD(WarmUp())
    step = wrap(lambda: optimizer.apply_gradients([(tf.constant(-1.0), weight)]))
    for _ in range(5):
        step()
    np.testing.assert_allclose(weight, 0 + 0.25 + 0.5 + 3**-0.5 + 0.5, rtol=1e-6)


@pytest.mark.parametrize("data_format", ["channels_last", "channels_first"])
def test_a_convolution_takes_amounts_of_padding(data_format):
    pairs = [[0, 0], [1, 2], [0, 1]]
    pairs.insert(3 if data_format == "channels_last" else 1, [0, 0])
    padded, plain = (keras.layers.Conv2D(2, 3, 2, padding, data_format) for padding in (pairs, "valid"))
    x = wave((2, 4, 4, 4), "images")
    result, _ = padded(x), plain(np.pad(x, pairs))
    plain.set_weights(padded.get_weights())
    np.testing.assert_allclose(result, plain(np.pad(x, pairs)), atol=1e-6)
    with pytest.raises(ValueError, match="zero for the batch"):
        keras.layers.Conv2D(2, 3, padding=[[1, 1]] * 4)


@pytest.mark.parametrize(
    ("kind", "values"),
    [("Add", np.add), ("Multiply", np.multiply), ("Maximum", np.maximum), ("Concatenate", lambda *x: np.dstack(x))],
)
def test_with_the_masks_of_keras_2_any_input_masks_a_step(kind, values):
    with keras.dialects.speaking(keras.dialects.TF_KERAS_2):
        embed, merge = keras.layers.Embedding(4, 2, mask_zero=True), getattr(keras.layers, kind)()
    first = embed(np.array([[1, 2, 0]]))
    for second, mask in (
        (embed(np.array([[0, 3, 3]])), [False, True, False]),
        (tf.ones((1, 3, 2)), [True, True, False]),
    ):
        merged = merge([first, second])
        assert merged._keras_mask.numpy().tolist() == [mask]
        np.testing.assert_allclose(merged, values(first.numpy(), second.numpy()))


def test_an_eager_scatter_gives_something_to_scatter_into():
    variable = tf.Variable([1, 2, 3])
    tf.compat.v1.scatter_update(tf.compat.v1.scatter_update(variable, [0], 5), [1], 7)
    assert variable.numpy().tolist() == [5, 7, 3]
