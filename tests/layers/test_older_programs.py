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
