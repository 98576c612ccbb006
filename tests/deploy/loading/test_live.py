"""`as_model`, on objects in memory."""

from pathlib import Path

import numpy as np
import pytest

from levada import caffe, keras, mx, tf
from levada.core.variable import assigned_variables
from levada.deploy.adapting import OptionError
from levada.interop.loading import as_model

X = np.random.default_rng(0).random((4, 3, 6, 6), np.float32)
ROWS = X.reshape(-1, 4)[:6]


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def shapes_of(model):
    return {name: type.shape for name, type in model.inputs.items()}


def test_a_function_is_named_by_its_arguments_and_results():
    weight = tf.Variable([1.0, 2.0])

    def f(x, extra):
        return {"sum": x * weight + extra["bias"], "top": tf.reduce_max(x, 1)}

    model = as_model(f, [np.ones((3, 2)), {"bias": np.ones(2)}])
    assert (shapes_of(model), model.outputs, model.variables[0] is weight) == (
        {"x": (None, 2), "bias": (2,)},
        ["sum", "top"],
        True,
    )
    weight.assign([3.0, 4.0])
    close(model(x=[[1, 1]], bias=[10, 20])["sum"], [[13, 24]])
    close(as_model(model, outputs="sum", feeds={"bias": [1, 1]})([[1, 1]]), [[4, 5]])


def test_a_first_size_that_is_no_batch_stays_fixed():
    assert shapes_of(as_model(lambda x: tf.reshape(x, [2, 3]), np.ones((3, 2)))) == {"x": (3, 2)}
    assert shapes_of(as_model(lambda x: tf.reduce_sum(x, 0), np.ones((3, 2)))) == {"x": (3, 2)}


def test_a_tf_function_brings_its_signature():
    f = tf.function(lambda x: x + 1, input_signature=[tf.TensorSpec([None, None], tf.int32, "ids")])
    for thing in f, f.get_concrete_function():
        model = as_model(thing, shapes={"ids": (1, 2)})
        assert shapes_of(model) == {"ids": (None, 2)}
        assert model([[1, 2]]).numpy().tolist() == [[2, 3]]


@pytest.mark.parametrize(
    ("thing", "options", "message"),
    [
        (3, {}, "not a model"),
        (tf.nn.relu, {}, "does not know its inputs"),
        (lambda x: x, {"inputs": "x"}, "example arrays or TensorSpecs"),
        (lambda x: None, {"inputs": X}, "must return tensors"),
        (lambda x: x, {"inputs": X, "training": True}, "`training` does not apply"),
        (lambda x: x, {"inputs": X, "weights": "w"}, "`weights` does not apply"),
        (lambda x: x, {"inputs": X, "outputs": "y"}, "no output 'y'. It has 'output'"),
        (lambda x: x, {"inputs": X, "feeds": {"x": "many"}}, "cannot be 'many'"),
    ],
)
def test_refusals(thing, options, message):
    with pytest.raises(OptionError, match=message):
        as_model(thing, **options)


def test_keras_with_dicts():
    inputs = {"b": keras.Input((1,)), "a": keras.Input((1,))}
    model = as_model(keras.Model(inputs, {"less": inputs["a"] - inputs["b"], "first": inputs["a"] * 1}))
    assert {name: y.item() for name, y in model.predict(a=[[5]], b=[[2]]).items()} == {"first": 5, "less": 3}


def test_a_keras_subclass_needs_inputs_until_it_is_built():
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(2)

        def call(self, x):
            return self.dense(x)

    net = Net()
    with pytest.raises(OptionError, match="does not know the shapes"):
        as_model(net)
    close(as_model(net, ROWS)(ROWS[:2]), net(ROWS[:2]))
    assert list(shapes_of(as_model(net)).values()) == [(None, 4)]


class OwnStep(keras.Sequential):
    def train_step(self, data):
        return super().train_step(data)


@pytest.mark.parametrize("kind", [keras.Sequential, OwnStep])
def test_a_keras_step_is_its_own_training(kind):
    def built():
        keras.utils.set_random_seed(0)
        layers = [keras.layers.BatchNormalization(), keras.layers.Dense(3, "softmax", name="y")]
        made = kind([keras.Input((4,)), *layers])
        made.compile(keras.optimizers.Adam(0.1), keras.losses.SparseCategoricalCrossentropy(name="wrongness"))
        return made

    ours, theirs, y = built(), built(), np.arange(6, dtype=np.int32) % 3
    model = as_model(ours, training=True)
    assert {name: str(type) for name, type in model.step.targets.items()} == {"y_target": "int32(None,)"}
    step = tf.function(model.step.function)
    close([step(ROWS, y) for _ in range(3)], [theirs.train_on_batch(ROWS, y) for _ in range(3)])
    close(model.inference(tf.constant(ROWS))[0], theirs(ROWS))


def test_a_caffe_net_in_either_mode_whatever_its_phase(net):
    training = caffe.Net("tiny_deploy.prototxt", caffe.TRAIN, weights="tiny_iter_5.caffemodel")
    expected = net.forward(data=X)["prob"]
    close(as_model(training)(X), expected)
    model = as_model(net, outputs=["prob", "drop", "norm"], training=True)
    assert 0.2 < np.mean(model(X)["drop"] == 0) < 0.8
    assert net.params["norm"][2].data == 1
    close(model.inference(tf.constant(X))[0], expected)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(model(X)["prob"] ** 2)
    assert [x.name for x in model.trainable_variables] == ["conv/0", "conv/1", "fc/0", "fc/1"]
    assert all(np.any(gradient) for gradient in tape.gradient(loss, model.trainable_variables))


def test_a_recurrent_caffe_net_keeps_its_time_axis_and_no_state():
    Path("n.prototxt").write_text("""
        layer { name: "in" type: "Input" top: "x" top: "go"
                input_param { shape { dim: [3, 1, 2] } shape { dim: [3, 1] } } }
        layer { name: "l" type: "LSTM" bottom: "x" bottom: "go" top: "y"
                recurrent_param { num_output: 2 weight_filler { type: "xavier" } } }
    """)
    net, inputs = caffe.Net("n.prototxt", caffe.TEST), {"x": X[:3, :1, 0, :2], "go": np.ones((3, 1))}
    model, expected = as_model(net), net.forward(**inputs)["y"]
    assert shapes_of(model) == {"x": (3, 1, 2), "go": (3, 1)}
    close([model(inputs), model(inputs)], [expected, expected])


def test_a_caffe_layer_that_python_runs_may_end_a_net():
    Path("n.prototxt").write_text("""
        layer { name: "in" type: "Input" top: "x" top: "keep"
                input_param { shape { dim: [3, 2] } shape { dim: 3 } } }
        layer { name: "f" type: "Filter" bottom: "x" bottom: "keep" top: "kept" }
        layer { name: "r" type: "ReLU" bottom: "kept" top: "y" }
    """)
    net = caffe.Net("n.prototxt", caffe.TEST)
    close(as_model(net, outputs="kept")([[1, 2], [3, 4], [5, 6]], [1, 0, 1]), [[1, 2], [5, 6]])
    with pytest.raises(ValueError, match=r'Layer "r" .* follows a layer that Python runs'):
        as_model(net)(np.ones((3, 2)), np.ones(3))


def test_a_gluon_block_in_either_mode():
    block = mx.gluon.nn.Sequential()
    block.add(mx.gluon.nn.Dense(3, prefix="first_"), mx.gluon.nn.BatchNorm(), mx.gluon.nn.Dropout(0.5))
    block.initialize()
    with pytest.raises(OptionError, match="does not know the shapes"):
        as_model(block)
    model = as_model(block, mx.nd.array(ROWS))
    close(model(ROWS[:2]), block(mx.nd.array(ROWS[:2])).asnumpy())
    assert "first" in {node.location.layer.name for node in model.graph(model.types()).nodes}
    assert not assigned_variables(model.graph(model.types()))
    training = as_model(block, ROWS, training=True)
    training(ROWS)
    assert block[1].running_mean.data().asnumpy().any()
    close(training.inference(tf.constant(ROWS))[0], model(ROWS))


def test_a_gluon_block_with_open_sizes():
    for block, shape, x in (
        (mx.gluon.rnn.LSTM(2), (None, None, 4), ROWS.reshape(3, 2, 4)),
        (mx.gluon.nn.Conv2D(2, 5), (None, 3, None, None), X),
    ):
        block.initialize()
        model = as_model(block, tf.TensorSpec(shape))
        assert shapes_of(model) == {"data": shape}
        close(model(x), block(mx.nd.array(x)).asnumpy())


def test_a_hybridized_block_recalls_its_inputs():
    block = mx.gluon.nn.Dense(2)
    block.initialize()
    block.hybridize()
    expected = block(mx.nd.array(ROWS)).asnumpy()
    close(as_model(block)(ROWS[:1]), expected[:1])
    with mx.autograd.record():  # It trains as it did before.
        y = block(mx.nd.array(ROWS))
    y.backward()
    close(block.bias.grad().asnumpy(), [6, 6])


def test_a_session_lends_its_variables_and_tables():
    v1 = tf.compat.v1
    with v1.Graph().as_default():
        words, weights = v1.placeholder(tf.string, [None], "words"), v1.Variable([1.0, 2.0], name="weights")
        table = v1.lookup.StaticHashTable(v1.lookup.KeyValueTensorInitializer(["a", "b"], [0, 1]), 0)
        y, session = tf.gather(weights, table.lookup(words), name="y"), v1.Session()
        with pytest.raises(tf.errors.FailedPreconditionError, match="weights"):
            as_model(session, outputs=y)
        session.run([v1.global_variables_initializer(), v1.tables_initializer()])
        model = as_model(session, {"text": words}, outputs={"score": y})
        session.run(weights.assign([5.0, 7.0]))
    close(model.predict(text=["b", "a"])["score"], [7, 5])
    assert repr(as_model(session, outputs="y")) == "<levada.Model graph(words: string(None,)) -> y>"
