"""What every layer does: building, tracking, passing `training` and masks, and losses."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import keras, tf
from levada.keras import layers


class Scale(layers.Layer):
    def __init__(self, start=2.0, **kwargs):
        super().__init__(**kwargs)
        self.start = start

    def build(self, input_shape):
        self.calls = self.add_weight("calls", [], initializer="zeros", trainable=False)
        self.gain = self.add_weight(
            input_shape.as_list()[-1:], keras.initializers.Constant(self.start), name="gain"
        )

    def call(self, inputs):
        return inputs * self.gain


class Spy(layers.Layer):
    def call(self, inputs, training=None, mask=None):
        self.seen = training, None if mask is None else mask.numpy().tolist()
        return inputs


def names(weights):
    return [weight.name for weight in weights]


def test_weights_are_made_on_the_first_call_and_inputs_are_cast():
    layer = Scale()
    assert not layer.built
    for inputs in (np.ones((1, 2)), [[1.0, 1.0]], tf.ones((1, 2), tf.float64)):
        assert layer(inputs).dtype == tf.float32
    assert names(layer.weights) == ["gain", "calls"]
    assert layer.get_config() == {"start": 2.0, "name": layer.name, "trainable": True, "dtype": "float32"}
    assert Scale(dtype="float64")(np.ones((1, 2), "float32")).dtype == tf.float64


def test_state_is_found_in_lists_dicts_modules_and_cycles():
    holder, shared, module = layers.Layer(), Scale(), tf.Module()
    module.inner = tf.Variable(1.0, name="inner")
    holder.parts, holder.module = [], module
    holder.parts.append({"twice": (shared, shared)})
    shared.parent = holder
    shared.build(keras.engine.symbolic.Shape((None, 1)))
    assert [name.split(":")[0] for name in names(holder.trainable_weights)] == ["inner", "gain"]
    holder.trainable = False
    assert not holder.trainable_weights and not shared.trainable and len(holder.non_trainable_weights) == 3
    holder.trainable = True
    assert names(shared.trainable_weights)[0] == "gain" and not shared.calls.trainable
    del holder.parts
    assert len(holder.weights) == 1


def test_training_and_masks_reach_inner_layers():
    spy = Spy()
    model = keras.Sequential([layers.Embedding(3, 2, mask_zero=True), layers.Dense(2), spy])
    model(np.array([[1, 0]]), training=True)
    assert spy.seen == (True, [[True, False]])
    spy(np.ones((1, 1)))
    assert spy.seen == (None, None)


def test_a_training_argument_in_a_graph_outranks_the_caller():
    x = keras.Input((50,))
    model = keras.Model(x, layers.Dropout(0.5)(x, training=False))
    assert_allclose(model(np.ones((1, 50)), training=True), 1)


def test_losses_last_for_one_call():
    class Costly(layers.Layer):
        def call(self, inputs):
            self.add_loss(tf.reduce_sum(inputs))
            return inputs

    inner = Costly()
    model = keras.Sequential([inner, layers.Dense(1, kernel_initializer="ones", kernel_regularizer="l2"), inner])
    for _ in range(2):
        model(np.full((1, 1), 3.0))
    assert_allclose(model.losses, [3, 3, 0.01])


def test_a_deep_copy_has_weights_of_its_own():
    layer = Scale()
    layer(np.ones((1, 1)))
    twin = copy.deepcopy(layer)
    twin.set_weights([[5.0], 0])
    assert (float(layer([[1.0]])), float(twin([[1.0]]))) == (2, 5)


def test_a_stateless_call_leaves_the_variables_alone():
    layer = layers.BatchNormalization(momentum=0.5)
    layer.build((None, 1))
    outputs, state = layer.stateless_call([[2.0], [1.0]], [[0.0], [1.0]], np.array([[1.0], [3.0]]), training=True)
    assert_allclose(outputs, [[-1], [3]], atol=1e-2)
    assert_allclose([state[0], layer.moving_mean], [[1], [0]])


def test_mistakes_name_their_cause():
    layer = layers.Dense(2, name="head")
    layer(np.ones((1, 3)))
    with pytest.raises(ValueError, match=r'layer "head".*value 3.*\(1, 4\)'):
        layer(np.ones((1, 4)))
    with pytest.raises(ValueError, match=r"'bias' of 'head' has shape \(2,\)"):
        layer.set_weights([np.zeros((3, 2)), np.zeros(5)])
    assert layer.kernel.numpy().any()
    with pytest.raises(ValueError, match="colour"):
        Scale(colour="red")
    with pytest.raises(AttributeError, match=r"Levada lacks `keras.losses.Nothing`"):
        keras.losses.Nothing  # noqa: B018


@pytest.mark.parametrize(
    ("name", "deviation"),
    [
        *[(f"glorot_{kind}", (2 / 270) ** 0.5) for kind in ("uniform", "normal")],
        *[(f"he_{kind}", (2 / 90) ** 0.5) for kind in ("uniform", "normal")],
        *[(f"lecun_{kind}", (1 / 90) ** 0.5) for kind in ("uniform", "normal")],
        ("random_normal", 0.05),
        ("truncated_normal", 0.05 * 0.88),
        ("uniform", 0.05 / 3**0.5),
        ("orthogonal", 90**-0.5),
    ],
)
def test_initializers_have_their_spread(name, deviation):
    initializer = type(keras.initializers.get(name))(seed=1)
    values = initializer((3, 3, 10, 20)).numpy()
    assert_allclose(values.std(), deviation, rtol=0.05)
    assert (initializer.clone()(values.shape) == values).numpy().all()


def test_the_orthogonal_initializer_is_orthogonal():
    matrix = keras.initializers.Orthogonal(gain=2)((3, 5)).numpy()
    assert_allclose(matrix @ matrix.T, 4 * np.eye(3), atol=1e-5)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("callbacks", "EarlyStopping"),
        ("models", "load_model"),
        ("metrics", "AUC"),
        ("utils", "to_categorical"),
        ("optimizers", "Adam"),
        ("losses", "mse"),
    ],
)
def test_a_star_import_gives_the_lazy_names_too(module, name):
    namespace = {}
    exec(f"from levada.keras.{module} import *", namespace)
    assert callable(namespace[name])
