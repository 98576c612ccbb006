import ctypes
import re
import runpy
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import levada
from levada import keras, mx, tf
from levada.backends.cpu.target import host_targets
from levada.deploy.model import ExportError
from tests.caffe.published import TRAINED, needs_published
from tests.deploy.library.tools import assert_raw, cnn, made, needs, noise, raw, rng, run

pytestmark = needs("cc", "c++", "make")

ROOT = Path(__file__).parents[3]


def assert_all_agree(path, folder, batch=3, **options):
    """Levada, ONNX Runtime and the C library, on two batches."""
    model = levada.load(path, **options)
    batch = batch if all(x.shape[0] is None for x in model.inputs.values()) else None
    levada.export(path, folder / "model.onnx", **options)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    given, wanted = [], []
    for _ in range(2):
        inputs = dict(zip(model.inputs, (noise(*x.dims) for x in model.types(batch or 1)), strict=True))
        outputs = list(model.predict(inputs).values())
        assert_raw(raw(*session.run(None, inputs)), *outputs)
        given, wanted = [*given, *inputs.values()], wanted + outputs
    assert_raw(run(made(path, folder, batch=batch, **options) / "example", given=raw(*given)), *wanted)


def lstm():
    recurrent = keras.layers.Bidirectional(keras.layers.LSTM(6, return_sequences=True))
    return keras.Sequential([keras.Input((5, 4)), recurrent, keras.layers.LSTM(9), keras.layers.Dense(2)])


@pytest.mark.parametrize("network", [cnn, lstm])
def test_keras(network, tmp_path):
    network().save(tmp_path / "net.keras")
    assert_all_agree(tmp_path / "net.keras", tmp_path)


def test_frozen_graph(tmp_path):
    v1 = tf.compat.v1
    with v1.Graph().as_default() as graph, v1.Session() as session:
        x = v1.layers.conv2d(v1.placeholder(tf.float32, [None, 8, 8, 2], "x"), 4, 3, activation=v1.nn.relu)
        v1.nn.softmax(v1.layers.dense(v1.layers.flatten(x), 5), name="y")
        session.run(v1.global_variables_initializer())
        frozen = v1.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
    (tmp_path / "frozen.pb").write_bytes(frozen.SerializeToString())
    assert_all_agree(tmp_path / "frozen.pb", tmp_path)


def test_gluon(tmp_path):
    nn = mx.gluon.nn
    net = nn.HybridSequential()
    net.add(nn.Conv2D(5, 3), nn.BatchNorm(), nn.Activation("relu"), nn.AvgPool2D(), nn.Dense(4))
    net.initialize(mx.init.Xavier())
    net.hybridize()
    net(mx.nd.ones((1, 2, 8, 8)))
    net.export(str(tmp_path / "net"))
    assert_all_agree(tmp_path / "net-symbol.json", tmp_path, shapes={"data": (3, 2, 8, 8)})


@needs_published
@pytest.mark.parametrize("name", TRAINED)
def test_trained_caffe_models(name, tmp_path):
    _, net, weights = TRAINED[name]
    assert_all_agree(net, tmp_path, batch=1, weights=weights)
    if name == "lenet":
        assert (tmp_path / "liblenet.so").stat().st_size < weights.stat().st_size + 200_000


@pytest.mark.parametrize("vectors", host_targets())
def test_threads_share_a_library_that_needs_nothing(vectors, tmp_path):
    net = cnn()
    header = (made(net, tmp_path, vectors=vectors, batch=2) / "cnn.h").read_text()
    assert set(re.findall(rb" U (\w+)", run("nm", tmp_path / "libcnn.a"))) <= {b"memmove", b"memcpy", b"memset"}
    assert not re.search(rb" [bBdD] (?!cnn_run\.program|\$)", run("nm", tmp_path / "libcnn.a")), (
        "nothing is writable"
    )
    function, size = (
        ctypes.CDLL(tmp_path / "libcnn.so").cnn_run,
        int(re.search(r"WORKSPACE_BYTES (\d+)", header)[1]),
    )

    def predict(x):
        y, memory = np.empty((2, 7), "f"), np.full(size + 67, 0xAB, np.uint8)
        for _ in range(20):
            assert function(*(ctypes.c_void_p(array.ctypes.data) for array in (x, y, memory[3:]))) == 0
        assert {*memory[:3], *memory[-64:]} == {0xAB}
        return y

    batches = noise(16, 2, 11, 9, 3)
    with ThreadPoolExecutor(4) as threads:
        assert_raw(raw(*threads.map(predict, batches)), net(batches.reshape(32, 11, 9, 3)).numpy())


def test_branches_loops_several_types_and_failed_checks(tmp_path):
    table = tf.Variable(noise(5, 3))

    def pick(index, is_doubled):
        rows = tf.gather(table, index)
        grown = tf.while_loop(lambda x: tf.reduce_sum(x) < 100, lambda x: [x * 1.5], [rows])[0]
        return tf.cond(is_doubled, lambda: 2 * grown, lambda: tf.sin(grown)), tf.argmax(rows, 1)

    index = np.array([4, 0], np.int32)
    example = made(pick, tmp_path, inputs=[index, np.array(True)]) / "example"
    for flag in np.array(True), np.array(False):
        assert_raw(run(example, given=raw(index, flag)), *(y.numpy() for y in pick(index, flag)))
    for given, cause in (
        (raw(index + 1, flag), "gather: some index is not in [0, 5)"),
        (raw(index), "middle of a batch"),
    ):
        done = subprocess.run([example], input=given, capture_output=True)
        assert done.returncode == 1 and cause in done.stderr.decode() and not done.stdout


def trained(folder, x, y, steps):
    losses = run(folder / "train", folder / "state", given=raw(x, y) * steps).split()
    return np.array(losses, float), run(folder / "example", folder / "state", given=raw(x))


def test_a_cpp_program_trains_as_keras_does(tmp_path):
    net = keras.Sequential([layer for layer in cnn().layers if not isinstance(layer, keras.layers.Dropout)])
    net.build((None, 11, 9, 3))
    net.compile(keras.optimizers.SGD(0.05, 0.9), "sparse_categorical_crossentropy")
    net.save(tmp_path / "net.keras")
    x, y = noise(8, 11, 9, 3), rng.integers(7, size=8, dtype=np.int32)
    losses, outputs = trained(made(tmp_path / "net.keras", tmp_path, train=True, batch=8), x, y, 10)
    expected = [net.fit(x, y, verbose=0).history["loss"][0] for _ in range(10)]
    np.testing.assert_allclose(losses, expected, rtol=1e-3)
    assert_raw(outputs, net(x).numpy())


def test_any_model_trains_by_a_named_loss(tmp_path):
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.nn.Dense(16, "tanh"), mx.gluon.nn.Dropout(0.1), mx.gluon.nn.Dense(3))
    net.initialize()
    x, y = np.eye(6, dtype="f"), np.arange(6, dtype=np.int32) % 3
    options = {"loss": "sparse_categorical_crossentropy", "learning_rate": 0.05, "batch": 6}
    losses, outputs = trained(made(net, tmp_path, inputs=[x], train=True, **options), x, y, 40)
    assert losses[0] == pytest.approx(np.log(3), abs=0.05) and losses[-1] < 0.05
    assert list(np.frombuffer(outputs, "f").reshape(6, 3).argmax(1)) == list(y)


def test_a_custom_op_is_linked_in(tmp_path):
    smooth, x = runpy.run_path(ROOT / "examples" / "cpp" / "smooth.py")["smooth"], noise(2, 9)
    example = made(lambda x: tf.tanh(smooth(x)), tmp_path, inputs=[x], batch=2, name="smoothed") / "example"
    assert_raw(run(example, given=raw(x)), np.tanh(smooth(x)))
    assert ctypes.CDLL(tmp_path / "libsmoothed.so").smoothed_run


def test_names_stay_text(tmp_path):
    names = ['"); abort(); /* */ \\\n??/', "int", "INT", "naïve \0 @{name} %s"]
    spec = tf.TensorSpec((1, 2))
    model = levada.Model(
        lambda *xs: [sum(xs), xs[0] > 0], dict.fromkeys(names, spec.type), names[:2], "9 $(x)", names
    )
    folder = made(model, tmp_path)
    (folder / "own.cpp").write_text(
        '#include <cstdio>\n#include "model_9_x.hpp"\nint main() { std::vector<float> x{1, -2};'
        'auto y = model_9_x_model().run(x, x, x, x); std::printf("%s|%g", model_9_x_label(0), y.out_abort[1]); }'
    )
    run("c++", "-std=c++11", "-Wall", "-Werror", "own.cpp", "libmodel_9_x.a", cwd=folder)
    assert run(folder / "a.out").decode() == f"{names[0]}|-8"


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (
            keras.layers.Lambda(lambda x: tf.linalg.inv(tf.linalg.diag(x / 2)), name="undo"),
            r'of layer "undo" \(Lambda\).*needs Python',
        ),
        (keras.layers.Hashing(3, name="bins"), r'of layer "bins" \(Hashing\) cannot be exported'),
    ],
)
def test_what_cannot_be_exported_is_named_before_anything_is_written(layer, cause, tmp_path):
    with pytest.raises(ExportError, match=cause):
        levada.export(keras.Sequential([keras.Input((4,), dtype="int32"), layer]), tmp_path / "out", "c")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "tflite"}, "`to` must be"),
        ({"to": "c", "target": "riscv64-linux-gnu"}, "cannot make a library for 'riscv64-linux-gnu'"),
        ({"to": "c", "target": "arm64-apple-ios", "vectors": "avx2"}, "are neon, not 'avx2'"),
        ({"to": "wasm", "target": "x86_64-linux"}, "`target` does not apply"),
        ({"to": "onnx", "train": True}, "`train` does not apply"),
        ({"to": "c", "loss": "mse"}, "`loss` does not apply"),
        ({"to": "c", "train": True}, "needs a `loss`"),
        ({"to": "c", "batch": 2, "shapes": {"image": (3, 11, 9, 3)}}, "the batch cannot be 2"),
    ],
)
def test_options_are_honoured_or_refused(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        levada.export(cnn(), tmp_path / "out", **options)
