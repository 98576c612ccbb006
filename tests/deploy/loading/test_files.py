"""`levada.load`, on each format."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import levada
from levada import keras, mx, tf
from levada.core.errors import LevadaError
from levada.core.variable import assigned_variables
from levada.deploy.adapting import OptionError
from tests.caffe.published import TRAINED, needs_published

TESTS = Path(__file__).absolute().parents[2]
GLUON = TESTS / "mx" / "saved"
X = np.random.default_rng(0).random((5, 3, 6, 6), np.float32)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def layers_of(model, sizes=None):
    return {node.location.layer.name for node in model.graph(model.types(1, sizes)).nodes if node.location.layer}


@pytest.fixture
def dense():
    stack = [keras.Input((4,), name="x"), keras.layers.Dense(3, name="hidden"), keras.layers.Dropout(0.5)]
    return keras.Sequential([*stack, keras.layers.Dense(2, name="y")])


@pytest.mark.parametrize("name", ["m.keras", "m.h5"])
def test_keras(dense, name):
    dense.save(name)
    model, x = levada.load(name), np.ones((3, 4))
    assert isinstance(model, levada.Model)
    assert repr(model).endswith("(x: float32(None, 4)) -> y>")
    close(model(x), dense(x))
    close(levada.load(name, outputs="hidden")(x), dense.layers[0](x))


def test_keras_with_other_weights(dense):
    dense.save("m.keras")
    dense.set_weights([w + 1 for w in dense.get_weights()])
    dense.save_weights("later.weights.h5")
    close(levada.load("m.keras", weights="later.weights.h5")(np.ones((1, 4))), dense(np.ones((1, 4))))
    with pytest.raises(LevadaError, match=r"later\.weights\.h5 holds weights only"):
        levada.load("later.weights.h5")


def test_keras_code_comes_only_from_the_caller():
    keras.Sequential([keras.Input((2,)), keras.layers.Lambda(lambda x: x * 2, name="twice")]).save("m.keras")
    with pytest.raises(LevadaError, match=r"m\.keras needs code of your own"):
        levada.load("m.keras")
    close(levada.load("m.keras", custom_objects={"twice": lambda x: x * 2})([[1, 2]]), [[2, 4]])


@pytest.mark.parametrize("name", ["version_1.pb", "version_1.pbtxt"])
def test_a_graph_that_tensorflow_1_froze(saved, name):
    recorded = np.load(saved / "version_1.npz")
    model = levada.load(saved / name)
    assert (list(model.inputs), model.outputs) == (["x", "keep_prob"], ["y"])
    model = levada.load(saved / name, feeds={"keep_prob": 1.0})
    close(model(recorded["x"]), recorded["y"])
    assert {"conv", "y"} <= layers_of(model)


def test_a_graph_is_cut_at_any_tensors(saved):
    recorded = np.load(saved / "version_1.npz")
    close(levada.load(saved / "version_1.pb", outputs="features:0")(recorded["x"]), recorded["features"])
    head = levada.load(saved / "version_1.pb", inputs="features", feeds={"keep_prob": 1})
    close(head(recorded["features"]), recorded["y"])
    with pytest.raises(OptionError, match=r"version_1\.pb has no node 'feature'. The nearest are 'features'"):
        levada.load(saved / "version_1.pb", outputs="feature")


def test_a_graph_that_tensorflow_2_froze(saved):
    recorded = np.load(saved / "version_2.npz")
    close(levada.load(saved / "version_2.pb")(recorded["x"]), recorded["frozen"])


def test_levadas_own_graph_frozen_and_not():
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 2], "x")
        y = tf.nn.softmax(v1.layers.dense(x, 3), name="y")
        session.run(v1.global_variables_initializer())
        expected = session.run(y, {x: [[1, 2]]})
        frozen = v1.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
        v1.train.write_graph(frozen, ".", "frozen.pb", as_text=False)
        v1.train.write_graph(session.graph, ".", "plain.pbtxt")
    close(levada.load("frozen.pb")([[1, 2]]), expected)
    with pytest.raises(LevadaError, match=r"plain\.pbtxt is not frozen: it has no values for 'dense/kernel'"):
        levada.load("plain.pbtxt")


def test_caffe_by_either_file_at_any_batch_size(net, capsys):
    expected = net.forward_all(data=X)["prob"]
    capsys.readouterr()
    for name in "tiny_deploy.prototxt", "tiny_iter_5.caffemodel":
        model = levada.load(name)
        close(model(X), expected)
    assert layers_of(model) == {"conv", "fc", "prob"}
    assert not assigned_variables(model.graph(model.types()))
    assert not capsys.readouterr().err


def test_caffe_at_another_size_up_to_a_blob(net):
    model = levada.load("tiny_deploy.prototxt", outputs="conv", shapes={"data": (1, 3, 4, 5)})
    assert model.inputs["data"].shape == (None, 3, 4, 5)
    close(model(X[:4, :, :4, :5]), net.forward(["conv"], data=X[:4])["conv"][..., :2, :3])


def test_caffe_never_guesses_among_weights_nor_does_without(net):
    net.save("tiny_iter_9.caffemodel")
    with pytest.raises(OptionError, match=r"any of 'tiny_iter_5\.caffemodel', 'tiny_iter_9\.caffemodel'"):
        levada.load("tiny_deploy.prototxt")
    Path("other").mkdir()
    Path("other/net.prototxt").write_text(
        Path("tiny_deploy.prototxt").read_text().replace('name: "fc"', 'name: "f"')
    )
    with pytest.raises(LevadaError, match=r"no \.caffemodel file beside it"):
        levada.load("other/net.prototxt")
    with pytest.raises(LevadaError, match=r"tiny_iter_9\.caffemodel has no weights for these layers: f\."):
        levada.load("other/net.prototxt", weights="tiny_iter_9.caffemodel")


def test_a_training_net_opens_no_database(net):
    lines = Path("tiny_deploy.prototxt").read_text().splitlines()
    lines[2] = 'layer { name: "d" type: "Data" top: "data" top: "label" data_param { source: "absent" } }'
    lines.append('layer { name: "loss" type: "SoftmaxWithLoss" bottom: "fc" bottom: "label" top: "loss" }')
    Path("train.prototxt").write_text("\n".join(lines))
    with pytest.raises(
        LevadaError, match=r'(?s)does not give the shape of "data".*train\.prototxt:3.*--shape data='
    ):
        levada.load("train.prototxt")
    model = levada.load("train.prototxt", outputs="prob", shapes={"data": (1, 3, 6, 6)})
    close(model(X), net.forward_all(data=X)["prob"])


def test_a_python_layer_is_never_imported(net, monkeypatch, tmp_path):
    Path("own_layer.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    with open("tiny_deploy.prototxt", "a") as file:
        file.write(
            'layer { name: "p" type: "Python" bottom: "prob" top: "p" python_param { module: "own_layer" } }'
        )
    with pytest.raises(LevadaError, match=r'Layer "p" \(Python\): it would run the code of the module own_layer'):
        levada.load("tiny_deploy.prototxt")
    assert levada.load("tiny_deploy.prototxt", outputs="prob").outputs == ["prob"]
    assert not Path("ran").exists()


@needs_published
@pytest.mark.parametrize("name", ["lenet_v0_net_v1_weights", "cifar10_quick_h5", "mtcnn_det1"])
def test_published_caffe_models_give_caffes_answers(name):
    from levada.formats.caffe import prototxt

    answers, net, weights = TRAINED[name]
    shape = prototxt.read_net(net)[0].layer[0].input_param.shape[0].dim
    model = levada.load(net, weights=weights)
    for blob, y in model.predict(np.random.RandomState(0).rand(*shape)).items():
        close(y, np.load(answers)[f"out/{blob}"])


def test_what_mxnet_exported():
    x = np.random.RandomState(0).uniform(-1, 1, (4, 2, 7, 7))
    model = levada.load(GLUON / "net-0000.params")
    assert model.inputs["data"].shape == (None, 2, None, None)
    close(model(x), mx.nd.load(GLUON / "answers.nd")["net"].asnumpy())
    assert "net_softmax0" in layers_of(model, {"data": x.shape})
    classifier = levada.load(GLUON / "module-symbol.json")
    assert list(classifier.inputs) == ["data"]
    close(np.sum(classifier(x[:3]), 1), [1, 1, 1])


def test_levadas_gluon_export_knows_its_shapes():
    block = mx.gluon.nn.HybridSequential()
    block.add(mx.gluon.nn.Conv2D(2, 3, prefix="c_"), mx.gluon.nn.BatchNorm(), mx.gluon.nn.Dense(2))
    block.initialize()
    block.hybridize()
    expected = block(mx.nd.array(X)).asnumpy()
    block.export("g")
    model = levada.load("g-symbol.json")
    assert model.inputs["data"].shape == (None, 3, 6, 6)
    assert (len(model.variables), len(model.trainable_variables)) == (8, 6)
    close(model(X[:2]), expected[:2])
    assert (
        levada.load("g-symbol.json", outputs="c_fwd", shapes={"data": (1, 3, 4, 4)})(X[..., :4, :4]).shape[2] == 2
    )
    with pytest.raises(LevadaError, match=r"net-0000\.params has no values for 'c_weight'"):
        levada.load("g-symbol.json", weights=GLUON / "net-0000.params")


def test_onnx_and_saved_models(dense):
    x = np.ones((3, 4), np.float32)
    dense.export("served")
    for name in "served", "served/saved_model.pb":
        close(levada.load(name, signature="serving_default")(x), dense(x))
    pytest.importorskip("onnx")
    levada.export(dense, "m.onnx", to="onnx")
    close(levada.load("m.onnx", outputs="y")(x), dense(x))
    close(levada.load("m.onnx", training=True).inference(tf.constant(x))[0], dense(x))


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("text.keras", {"signature": "a"}),
        ("text.keras", {"inputs": "a"}),
        ("version_1.pb", {"weights": "a"}),
        ("version_1.pb", {"training": True}),
        ("version_1.pb", {"custom_objects": {"a": abs}}),
    ],
)
def test_an_option_that_does_not_apply_is_named(saved, name, option):
    with pytest.raises(OptionError, match=f"`{next(iter(option))}` does not apply to .*{name}, which is a"):
        levada.load(saved / name, **option)


def test_cut_and_foreign_files_are_named(saved, net, dense):
    dense.save("m.h5")
    for source in saved / "table.keras", saved / "version_1.pb", saved / "version_1.pbtxt", *GLUON.glob("net-*"):
        shutil.copy(source, ".")
    foreign = [b"", b"<html>Not found</html>", b"{}", (saved / "photo.png").read_bytes()]
    for path in sorted(Path().iterdir()):
        whole = path.read_bytes()
        for content in whole[:40], whole[: len(whole) // 2], whole[:-20], *foreign:
            path.write_bytes(content)
            with pytest.raises(LevadaError, match=path.name):
                levada.load(path)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.onnx", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("m.pt", "PK", "export the model as ONNX"),
        ("m.txt", "a", r"Levada opens \.keras"),
    ],
)
def test_files_that_are_no_models(name, content, message):
    with pytest.raises(LevadaError, match=f"There is no file {name}"):
        levada.load(name)
    Path(name).write_text(content)
    with pytest.raises(LevadaError, match=f"(?s){name}.*{message}"):
        levada.load(name)
    with pytest.raises(LevadaError, match=r"has no saved_model\.pb"):
        levada.load(".")
