"""Old spellings, subclasses, and arguments that are wrong."""

import copy
import pickle

import numpy as np
import pytest

from levada import keras, tf
from levada.keras import layers
from tests.layers.layer_cases import wave

IMAGES = wave((2, 4, 4, 3), "images")


def test_every_exported_name_exists():
    assert all(callable(getattr(layers, name)) for name in layers.__all__)
    assert layers.core.Dense is layers.Dense
    assert layers.convolutional.Convolution2D is layers.Conv2D
    assert layers.experimental.preprocessing.Rescaling is layers.Rescaling


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("LeakyReLU", {"alpha": 0.1}, {"negative_slope": 0.1}),
        ("Dense", {"output_dim": 3, "init": "uniform"}, {"units": 3, "kernel_initializer": "uniform"}),
        ("LSTM", {"output_dim": 3, "implementation": 1, "time_major": False}, {"units": 3}),
        ("Embedding", {"input_dim": 5, "output_dim": 2, "input_length": 7}, {"input_dim": 5, "output_dim": 2}),
        ("BatchNormalization", {"axis": [3], "fused": True, "renorm": False}, {"axis": 3}),
        ("DepthwiseConv2D", {"kernel_size": 3, "groups": 1, "kernel_initializer": "ones"}, {"kernel_size": 3}),
        ("MaxPooling1D", {"pool_length": 3, "border_mode": "same"}, {"pool_size": 3, "padding": "same"}),
    ],
)
def test_old_keywords_give_todays_config(kind, old, new):
    assert (
        getattr(layers, kind)(**old, name="a").get_config() == getattr(layers, kind)(**new, name="a").get_config()
    )


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        (lambda: layers.Embedding(9, 4, input_length=7), (None, 7, 4)),
        (lambda: layers.Dense(2, input_dim=3), (None, 2)),
        (lambda: layers.GRU(2, input_dim=3, return_sequences=True), (None, None, 2)),
        (lambda: layers.Reshape((-1, 2), input_shape=(None, 4)), (None, None, 2)),
        (lambda: layers.Conv2DTranspose(1, 3, 2, "same", input_shape=(None, 5, 1)), (None, None, 10, 1)),
    ],
)
def test_the_first_layer_declares_the_input(layer, shape):
    assert keras.Sequential([layer()]).output_shape == shape


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: layers.Dense(0), ValueError, "`units`"),
        (lambda: layers.Dense(), TypeError, "Dense.*units"),
        (lambda: layers.Dense(2, colour=1), ValueError, "colour"),
        (lambda: layers.Dense(2, "rulu"), ValueError, "rulu"),
        (lambda: layers.SeparableConv2D(2, 1, lora_rank=4), NotImplementedError, "lora_rank"),
        (lambda: layers.Dense(2)(keras.Input((None,))), ValueError, "size of axis -1"),
        (lambda: layers.BatchNormalization(renorm=True), NotImplementedError, "renorm"),
        (lambda: layers.Dropout(1.5), ValueError, "`rate`"),
        (lambda: layers.Conv2D(1, (3, 3, 3)), ValueError, "`kernel_size`"),
        (lambda: layers.Conv2D(1, 3, padding="causal"), ValueError, "`padding`"),
        (lambda: layers.Conv2D(1, 5)(IMAGES), ValueError, "leaves nothing"),
        (lambda: layers.Conv2D(2, 1, groups=2)(IMAGES), ValueError, "groups"),
        (lambda: layers.Conv1D(1, 1)(IMAGES), ValueError, "ndim=3"),
        (lambda: layers.Cropping2D(2)(IMAGES), ValueError, "leaves nothing"),
        (lambda: layers.MaxPooling2D(data_format="NHWC"), ValueError, "`data_format`"),
        (lambda: layers.Reshape((5, -1))(keras.Input((4, 3))), ValueError, r"\(4, 3\) to \(5, -1\)"),
        (lambda: layers.Add()(IMAGES), ValueError, "list"),
        (lambda: layers.Add()([IMAGES, IMAGES[..., :2]]), ValueError, "incompatible shapes"),
        (lambda: layers.LSTM(2)(IMAGES), ValueError, "ndim=3"),
        (
            lambda: layers.Embedding(4, 2)(np.array([[1, 4]])),
            tf.errors.InvalidArgumentError,
            r"4 is not in \[0, 4\)",
        ),
    ],
)
def test_a_mistake_is_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


def test_an_input_spec_is_made_again_from_its_config():
    spec = layers.InputSpec(ndim=2, axes={-1: 3})
    assert layers.InputSpec.from_config(spec.get_config()) == spec


def test_a_built_layer_refuses_another_width():
    layer = layers.Dense(2)
    layer(IMAGES)
    with pytest.raises(ValueError, match="axis -1 of input shape to have value 3"):
        layer(IMAGES[..., :2])


def test_given_embeddings_are_used():
    table = wave((4, 2), "table")
    for weights in table, [table]:
        layer = layers.Embedding(4, 2, weights=weights, trainable=False)
        np.testing.assert_array_equal(layer(np.array([[3.0, 0.0]])), table[None, [3, 0]])
        assert len(layer.non_trainable_weights) == len(layer.weights) == 1


def test_a_users_subclass_of_a_builtin_layer():
    class AlwaysDropout(layers.Dropout):
        gain: float = 2.0

        def __init__(self, rate, gain=1.0, **kwargs):
            super().__init__(rate, **kwargs)
            self.gain = gain

        def call(self, inputs):
            return self.gain * super().call(inputs, training=True)

    layer = AlwaysDropout.from_config(AlwaysDropout(0.5, 3.0, seed=1).get_config())
    assert set(layer(np.ones(64, np.float32)).numpy()) == {0, 6}


def test_a_subclass_may_replace_the_convolution():
    class Doubled(layers.Conv2D):
        def convolution_op(self, inputs, kernel):
            return super().convolution_op(inputs, 2 * kernel)

    outputs = Doubled(1, 1, kernel_initializer="ones")(IMAGES)
    np.testing.assert_allclose(outputs, 2 * IMAGES.sum(-1, keepdims=True), atol=1e-5)


def test_a_lambda_of_keras_2_drops_the_mask_only_from_its_own_result():
    masked = layers.Masking()(IMAGES)
    with keras.dialects.speaking(keras.dialects.KERAS_2):
        assert layers.Lambda(lambda x: x)(masked)._keras_mask is None
    assert masked._keras_mask is not None


def test_a_lambda_reports_the_variables_that_it_uses_once():
    scale, frozen = tf.Variable(2.0, name="scale"), tf.Variable(1.0, trainable=False)
    layer = layers.Lambda(lambda x: x * scale + frozen, name="scaling")
    with pytest.warns(UserWarning, match=r"'scaling' uses the variables \['scale:0'\]") as caught:
        model = keras.Sequential([keras.Input((1,)), layer])
        assert model(np.ones((1, 1))) == 3
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("activation", [tf.nn.relu, tf.tanh, tf.nn.sigmoid, keras.ops.tanh, keras.backend.relu])
def test_a_function_as_the_activation_survives_the_config(activation):
    layer = layers.Activation(activation)
    np.testing.assert_array_equal(layers.Activation.from_config(layer.get_config())(IMAGES), activation(IMAGES))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda layer: pickle.loads(pickle.dumps(layer))])
def test_layers_can_be_copied(duplicate):
    layer = layers.GRU(2)
    expected = layer(IMAGES[0])
    np.testing.assert_array_equal(duplicate(layer)(IMAGES[0]), expected)


def test_lambda():
    layer = layers.Lambda(lambda x, by, training: x * by if training else x, arguments={"by": 2})
    np.testing.assert_array_equal(layers.Lambda.from_config(layer.get_config())(IMAGES, training=True), 2 * IMAGES)
    unknown = layers.Lambda(lambda x: tf.boolean_mask(x, x[0] > 0, axis=1), output_shape=(2,))
    assert unknown(keras.Input((5,))).shape == (None, 2)


def test_attention_kernels_start_at_the_scale_of_their_matrices():
    layer = layers.MultiHeadAttention(8, 16)
    layer.build((None, 5, 64), (None, 5, 64))
    for kernel in layer._query_dense.kernel, layer._output_dense.kernel:
        assert np.abs(kernel).max() == pytest.approx((6 / (64 + 128)) ** 0.5, rel=0.01)
