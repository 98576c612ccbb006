"""Models of each front end give their own answers in ONNX Runtime, as the ops that it optimizes."""

import numpy as np
import pytest

from levada import keras, mx, ops, tf
from levada.interop.loading import as_model, load
from tests.caffe.published import TRAINED, needs_published
from tests.deploy.onnx_out.exported import Exported, noise, rng

layers = keras.layers


def trained(net):
    """Weights that are not the initial zeros and ones. Variances stay positive."""
    net.set_weights([w + abs(noise(*w.shape)) * 0.1 for w in net.get_weights()])
    return as_model(net)


def chain(shape, *stack, dtype="float32"):
    return trained(keras.Sequential([keras.Input(shape, dtype=dtype, name="data"), *stack]))


def test_a_keras_cnn_turns_its_images_once(tmp_path):
    images = keras.Input((16, 16, 3), name="images")
    x = layers.Conv2D(8, 3, padding="same", use_bias=False, name="stem")(layers.Rescaling(0.5)(images))
    x = layers.ReLU(6)(layers.BatchNormalization()(x))
    y = layers.DepthwiseConv2D(3, padding="same", activation="gelu")(x)
    gate = layers.Dense(8, activation="sigmoid")(layers.GlobalAveragePooling2D()(y))
    x = layers.Add()([x, layers.Multiply()([y, layers.Reshape((1, 1, 8))(gate)])])
    x = layers.Concatenate()([layers.MaxPooling2D(3, 2, "same")(x), layers.AveragePooling2D()(x)])
    x = layers.LeakyReLU(0.1)(layers.Conv2DTranspose(4, 3, 2, "same")(layers.Dropout(0.5)(x)))
    x = layers.Conv2D(6, 3, 2, groups=2, activation="relu")(layers.UpSampling2D()(layers.ZeroPadding2D()(x)))
    scores = layers.Dense(5, activation="softmax", name="scores")(layers.GlobalAveragePooling2D()(x))
    exported = Exported(trained(keras.Model(images, scores)), tmp_path)
    for batch in 1, 3, 8:
        exported.agrees(noise(batch, 16, 16, 3))
    expected = {"Transpose": 1, "Conv": 3, "ConvTranspose": 1, "Gemm": 2, "GlobalAveragePool": 2}
    expected |= dict.fromkeys(["MaxPool", "AveragePool", "Clip", "Gelu", "LeakyRelu", "Relu", "Softmax"], 1)
    assert {op: exported.counts[op] for op in expected} == expected
    assert exported.ops.index("Transpose") < exported.ops.index("Conv")
    assert exported.shapes() == {"images": ["batch", 16, 16, 3], "scores": ["batch", 5]}
    assert {"stem/Conv", "scores/Gemm"} <= {node.name for node in exported.proto.graph.node}


def test_a_convolutional_net_takes_images_of_any_size(tmp_path):
    stack = [layers.Conv2D(4, 3, 2, "same"), layers.MaxPooling2D(3, 2, "same"), layers.Conv2D(4, 4, 3, "same")]
    stack += [layers.UpSampling2D(), layers.Conv2DTranspose(2, 3, 2, "same"), layers.GlobalAveragePooling2D()]
    exported = Exported(chain((None, None, 3), *stack), tmp_path)
    for height in range(1, 26):
        exported.agrees(noise(2, height, 40 - height, 3))
    assert exported.shapes()["data"] == ["batch", "data_1", "data_2", 3]


def test_a_net_that_halves_and_doubles_takes_the_sizes_that_it_took(tmp_path):
    images = keras.Input((None, None, 2))
    small = layers.Conv2D(3, 3, padding="same")(layers.MaxPooling2D(4)(images))
    joined = layers.Concatenate()([images, layers.UpSampling2D(4)(small)])
    exported = Exported(trained(keras.Model(images, layers.Conv2D(1, 1)(joined))), tmp_path)
    exported.agrees(noise(3, 8, 28, 2))
    exported.agrees(noise(1, 4, 4, 2))


def test_a_sum_that_broadcasts_on_the_smallest_images_needs_no_branch(tmp_path):
    skips = [x := keras.Input((None, None, 2))]
    skips.append(layers.Conv2D(2, 3, 2, "same")(x))
    y = layers.Conv2D(2, 3, 2, "same")(skips[1])
    for skip in skips[::-1]:
        y = layers.UpSampling2D()(y) + skip
    exported = Exported(trained(keras.Model(x, y)), tmp_path)
    for shape in (2, 8, 12), (1, 1, 4):
        exported.agrees(noise(*shape, 2))
    assert not exported.counts["If"]


RECURRENT = {
    "lstm": (lambda **options: layers.LSTM(4, **options), ["LSTM"]),
    "hard": (lambda **options: layers.LSTM(4, recurrent_activation="hard_sigmoid", **options), ["LSTM"]),
    "backwards": (lambda **options: layers.LSTM(4, go_backwards=True, use_bias=False, **options), ["LSTM"]),
    "both_ways": (lambda **options: layers.Bidirectional(layers.LSTM(4, **options)), ["LSTM", "LSTM"]),
    "gru": (lambda **options: layers.GRU(4, **options), ["GRU"]),
    "old_gru": (lambda **options: layers.GRU(4, reset_after=False, **options), ["GRU"]),
    "simple": (lambda **options: layers.SimpleRNN(4, activation="relu", **options), ["RNN"]),
    "unusual": (lambda **options: layers.LSTM(4, activation="softsign", **options), None),
}


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("kind", RECURRENT)
def test_recurrent_layers(kind, masked, tmp_path):
    make, expected = RECURRENT[kind]
    stack = [layers.Embedding(4, 3, mask_zero=masked), make(return_sequences=True), make()]
    exported = Exported(chain((None,), *stack, dtype="int32"), tmp_path)
    words = rng.integers(0, 4, (6, 8), "int32")
    words[0], words[1, :3], words[2, 5:] = 0, 0, 0
    for part in words, words[3:4, :1], words[:3, :3]:
        exported.agrees(part)
    loops = [op for op in exported.ops if op in ("LSTM", "GRU", "RNN", "Scan")]
    assert loops == expected * 2 if expected else set(loops) == {"Scan"}


def test_masked_sequences_with_given_states(tmp_path):
    x, *states = keras.Input((None, 3)), keras.Input((4,)), keras.Input((4,))
    results = layers.LSTM(4, return_sequences=True, return_state=True)(layers.Masking()(x), initial_state=states)
    exported = Exported(trained(keras.Model([x, *states], results)), tmp_path)
    valid = np.array([[0, 0, 0, 0], [0, 1, 0, 1], [1, 1, 0, 0]], "f")[..., None]
    exported.agrees(noise(3, 4, 3) * valid, noise(3, 4), noise(3, 4))
    assert exported.counts["LSTM"] == 1 and not exported.counts["Scan"]


@pytest.mark.parametrize(
    ("options", "expected"), [({"use_peepholes": True}, "LSTM"), ({"num_proj": 2, "cell_clip": 0.5}, "Scan")]
)
def test_tensorflow_1_s_cells(options, expected, tmp_path):
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        x, lengths = v1.placeholder(tf.float32, (None, None, 3), "x"), v1.placeholder(tf.int32, [None], "lengths")
        y, _ = v1.nn.dynamic_rnn(v1.nn.rnn_cell.LSTMCell(4, **options), x, lengths, dtype=tf.float32)
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(tmp_path / "saved"), {"x": x, "lengths": lengths}, {"y": y})
    exported = Exported(load(tmp_path / "saved"), tmp_path)
    given = {"x": noise(3, 5, 3), "lengths": np.int32([5, 0, 2])}
    exported.agrees(*map(given.get, exported.model.inputs))
    assert exported.counts[expected] == 1


def test_a_transformer_block_takes_any_length_up_to_its_positions(tmp_path):
    class Positions(layers.Layer):
        def build(self, shape):
            self.table = layers.Embedding(40, 8)

        def call(self, x):
            return x + self.table(tf.range(tf.shape(x)[1]))

    words = keras.Input((None,), dtype="int32", name="words")
    x = Positions()(layers.Embedding(9, 8)(words))
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    x = layers.LayerNormalization()(x + layers.Dense(8)(layers.Dense(16, activation="gelu")(x)))
    exported = Exported(trained(keras.Model(words, [x, layers.GlobalAveragePooling1D()(x)])), tmp_path)
    for shape in (1, 1), (3, 8), (4, 40):
        exported.agrees(rng.integers(0, 9, shape, "int32"))
    assert [exported.counts[op] for op in ("LayerNormalization", "Softmax", "Gelu", "ReduceMean")] == [2, 1, 1, 1]


def test_a_frozen_graph(tmp_path):
    v1 = tf.compat.v1
    with v1.Graph().as_default() as graph, v1.Session() as session:
        rows = v1.placeholder(tf.float32, (None, 64), name="rows")
        x = v1.nn.conv2d(v1.reshape(rows, [-1, 8, 8, 1]), v1.Variable(noise(3, 3, 1, 4)), [1] * 4, "SAME")
        x = v1.nn.max_pool(v1.nn.relu(x + v1.Variable(noise(4))), [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
        x = v1.reshape(v1.nn.lrn(x, 1, 2.0, 0.1, 0.75), [v1.shape(x)[0], -1])
        v1.nn.softmax(v1.matmul(x, v1.Variable(noise(64, 3))) + v1.Variable(noise(3)), name="classes")
        session.run(v1.global_variables_initializer())
        frozen = v1.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["classes"])
    (tmp_path / "frozen.pb").write_bytes(frozen.SerializeToString())
    exported = Exported(load(tmp_path / "frozen.pb"), tmp_path)
    exported.agrees(noise(5, 64))
    assert exported.ops == "Reshape Conv Relu MaxPool LRN Transpose Reshape Gemm Softmax".split()


def test_a_gluon_net_has_no_transposes(tmp_path):
    nn = mx.gluon.nn
    net = nn.HybridSequential()
    net.add(nn.Conv2D(4, 3), nn.BatchNorm(), nn.Activation("relu"), nn.MaxPool2D(ceil_mode=True), nn.Conv2D(6, 3))
    net.add(nn.PReLU(), nn.GlobalAvgPool2D(), nn.Dense(3))
    net.initialize(mx.init.Normal(0.5))
    net.hybridize()
    net(mx.nd.array(noise(1, 3, 11, 11)))
    net.export(str(tmp_path / "net"))
    model = load(tmp_path / "net-symbol.json", shapes={"data": (1, 3, 11, 11)})
    exported = Exported(model, tmp_path)
    exported.agrees(noise(5, 3, 11, 11))
    assert "Transpose" not in exported.ops and exported.counts["Conv"] == 2 and exported.ops[-1] == "Gemm"


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "RNN"])
def test_gluon_s_recurrent_layers(kind, tmp_path):
    net = getattr(mx.gluon.rnn, kind)(4, layout="NTC", bidirectional=True, input_size=3)
    net.initialize()
    for parameter in net.collect_params().values():
        parameter.set_data(mx.nd.array(noise(*parameter.shape) / 2))
    exported = Exported(as_model(net, [noise(2, 8, 3)]), tmp_path)
    exported.agrees(noise(3, 8, 3))
    assert exported.counts[kind] == 2


@needs_published
@pytest.mark.parametrize("name", TRAINED)
def test_trained_caffe_models(name, tmp_path):
    recorded, net, weights = TRAINED[name]
    model = load(net, weights=weights)
    exported, answers = Exported(model, tmp_path), np.load(recorded)
    (declared,) = model.inputs.values()
    batch = len(answers[f"out/{model.outputs[0]}"])
    images = np.random.RandomState(0).rand(batch, *declared.dims[1:]).astype("f")
    for name, found in zip(model.outputs, exported(images), strict=True):
        np.testing.assert_allclose(found, answers[f"out/{name}"], rtol=1e-4, atol=1e-4)
    assert "Transpose" not in exported.ops


def test_normalizing_an_axis_of_no_elements(tmp_path):
    function = tf.function(lambda x: ops.normalize(x[:, :0], -1, 0.5)[0], input_signature=[tf.TensorSpec((2, 3))])
    Exported(as_model(function), tmp_path).agrees(noise(2, 3))
