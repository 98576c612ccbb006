"""Describing models, looking into them, and writing them as configs."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import keras, tf
from levada.keras import layers
from tests.keras.training_cases import X, two_heads


def test_a_part_of_a_model_is_a_model():
    model = keras.Sequential([layers.Dense(3, input_shape=(4,), name="first"), layers.Dense(2), layers.Dense(1)])
    front = keras.Model(model.input, model.get_layer("first").output)
    back = keras.Model(model.layers[1].input, model.output)
    assert_allclose(back(front(X)), model(X))
    assert (front.output_shape, model.compute_output_shape((7, 4))) == ((None, 3), (7, 1))
    model.pop()
    assert model.output_shape == (None, 2)


def test_inputs_come_by_name_or_position_and_are_fitted():
    a, b = keras.Input((1,), name="a"), keras.Input((1,), dtype="int32", name="b")
    model = keras.Model([a, b], {"difference": a - tf.cast(b, tf.float32)})
    assert_allclose(model({"b": np.array([1]), "a": np.array([3])})["difference"], [[2]])
    assert_allclose(model([np.array([[3]]), np.array([[1.0]])])["difference"], [[2]])
    with pytest.raises(ValueError, match=r"missing the inputs \['b'\]"):
        model({"a": np.ones(1)})
    with pytest.raises(ValueError, match=r'"a".*expected shape=\(None, 1\), found shape=\(1, 2\)'):
        model([np.ones((1, 2)), np.ones(1)])
    with pytest.raises(ValueError, match=r"disconnected.*'b'"):
        keras.Model(a, model.output)


def test_a_random_op_on_symbols_draws_anew_in_each_call():
    x = keras.Input((4,))
    model = keras.Model(x, x + tf.random.normal(tf.shape(x)))
    assert not np.allclose(model(X), model(X))


def test_a_model_may_be_deeper_than_the_python_stack():
    x = start = keras.Input((1,))
    for _ in range(1500):
        x = x + 1
    assert float(keras.Model(start, x)(np.zeros((1, 1)))) == 1500


def test_a_subclass_builds_from_a_shape_and_has_a_summary():
    class Net(keras.Model):
        def __init__(self):
            super().__init__(name="net")
            self.body = keras.Sequential([layers.Dense(3), layers.BatchNormalization()], name="body")
            self.outputs = layers.Dense(2, name="head")

        def call(self, x):
            return self.outputs(self.body(x))

    model, lines = Net(), []
    model.build(input_shape=(None, 4))
    model.summary(print_fn=lines.append, show_trainable=True)
    rows = [" ".join(line.split()) for line in lines]
    assert {"body (Sequential) (None, 3) 27 Y", "head (Dense) (None, 2) 8 Y", "Non-trainable params: 6"} <= set(
        rows
    )


def with_ops():
    x = keras.Input((4,))
    y = tf.reshape(layers.Dense(6)(x), (tf.shape(x)[0], 2, 3))
    y = tf.concat([tf.reduce_mean(y, 1), tf.nn.softmax(y[:, 0, ::-1]) * np.arange(3, dtype="float32")], -1)
    model = keras.Model({"x": x}, tf.where(y > 0, abs(y) ** 0.5, tf.pad(x, [[0, 0], [1, 1]])))
    model.add_loss(tf.reduce_sum(y))
    return model


def shared_at_two_depths():
    x, shared = keras.Input((4,)), layers.Dense(4)
    return keras.Model(x, shared(layers.Dropout(0.5)(layers.Dense(4)(shared(x)), training=False)))


@pytest.mark.parametrize("make", [with_ops, shared_at_two_depths, lambda: two_heads(keras)])
@pytest.mark.parametrize("copy", [keras.models.clone_model, lambda m: keras.models.model_from_json(m.to_json())])
def test_a_copy_computes_the_same_with_weights_of_its_own(make, copy):
    model = make()
    twin, inputs = copy(model), [X] * len(model.inputs)
    assert not np.allclose(twin.weights[0], model.weights[0])
    twin.set_weights(model.get_weights())
    for found, expected in zip(*(tf.nest.flatten([m(inputs), m.losses]) for m in (twin, model)), strict=True):
        assert_allclose(found, expected)


def test_a_class_of_the_users_must_be_supplied_to_load_but_not_to_clone():
    class Shift(layers.Layer):
        def __init__(self, by):
            super().__init__()
            self.by = by

        def call(self, x):
            return x + self.by

    model = keras.Sequential([keras.Input((4,)), Shift(3), layers.Activation(lambda x: -x)])
    assert_allclose(keras.models.clone_model(model)(X), -X - 3)
    model.pop()
    with pytest.raises(ValueError, match=r"(?s)custom_objects.*Shift"):
        keras.models.model_from_json(model.to_json())
    assert_allclose(keras.models.model_from_json(model.to_json(), {"Shift": Shift})(X), X + 3)


@pytest.mark.parametrize(
    ("module", "name"), [("os", "system"), ("keras.models", "load_model"), ("builtins", "eval")]
)
def test_a_config_reaches_no_other_function(module, name):
    with pytest.raises(ValueError, match=f"'{name}' is not a name in keras"):
        keras.utils.deserialize_keras_object({"module": module, "class_name": "function", "config": name})


def test_a_subclass_of_a_standard_layer_extends_its_config():
    class Tagged(layers.Dense):
        def __init__(self, tag, **kwargs):
            super().__init__(**kwargs)
            self.tag = tag

        def get_config(self):
            return super().get_config() | {"tag": self.tag}

    twin = Tagged.from_config(Tagged("t", units=3, activation="relu").get_config())
    assert (twin.tag, twin.units, twin.activation) == ("t", 3, keras.activations.relu)


def test_a_layer_that_needs_values_can_be_described():
    class Flip(layers.Layer):
        def call(self, x):
            return x[:, :2] if tf.reduce_sum(x) > 0 else -x[:, :2]

    model = keras.Sequential([keras.Input((4,)), Flip()])
    assert model.output_shape == (None, 2)
    assert_allclose(model(-abs(X)), abs(X)[:, :2])


def test_a_trained_model_can_be_pickled():
    model = keras.Sequential([keras.Input((4,)), layers.Dense(1, "sigmoid")])
    model.compile("adam", "mse", ["accuracy"], run_eagerly=True)
    model.fit(X, X[:, 0], verbose=0)
    assert pickle.loads(pickle.dumps(model)).train_on_batch(X, X[:, 0]) == model.train_on_batch(X, X[:, 0])


def test_a_declared_batch_size_does_not_bind_later_calls():
    inputs = keras.Input(batch_shape=(32, 3))
    model = keras.Model(inputs, keras.layers.Dense(2)(inputs))
    assert model.predict(np.ones((5, 3)), verbose=0).shape == (5, 2)


def test_an_optional_input_may_be_none():
    class AddIfGiven(keras.layers.Layer):
        def call(self, x, y=None):
            return x if y is None else x + y

    inputs = [keras.Input((2,)), keras.Input((2,), optional=True)]
    model, ones = keras.Model(inputs, AddIfGiven()(*inputs)), np.ones((1, 2), "f")
    assert [model([ones, other]).numpy().tolist() for other in (None, ones)] == [[[1, 1]], [[2, 2]]]


@pytest.mark.parametrize("batch", [None, 1])
def test_dropout_as_an_op_of_a_functional_model_draws_anew_in_each_call(batch):
    x = keras.Input((200,), batch_size=batch)
    model = keras.Model(x, keras.random.dropout(x, 0.5))
    assert (model(np.ones((1, 200))).numpy() != model(np.ones((1, 200))).numpy()).any()
