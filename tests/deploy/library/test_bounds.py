"""Libraries that take their sizes at run time."""

import ctypes
import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import levada
from levada import keras, tf
from tests.deploy.library.tools import assert_raw, made, needs, noise, raw, rng, run

pytestmark = needs("cc", "c++", "make")


def tagger():
    layers = keras.layers
    words = keras.Input((None,), dtype="int32", name="words")
    x = layers.Conv1D(8, 3, padding="same")(layers.Embedding(11, 6)(words))
    x = layers.GRU(5, return_sequences=True)(layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    return keras.Model(words, layers.Dense(3, "softmax", name="tags")(x), name="tagger")


def called(folder, name, sizes, inputs, outputs):
    """The status of a call whose workspace is no larger than the header says, and whose results go to `outputs`."""
    size = int(re.search(r"WORKSPACE_BYTES (\d+)", (folder / f"{name}.h").read_text())[1])
    memory, function = (
        np.full(size + 67, 0xAB, np.uint8),
        getattr(ctypes.CDLL(folder / f"lib{name}.so"), f"{name}_run"),
    )
    status = function(*sizes, *(ctypes.c_void_p(x.ctypes.data) for x in (*inputs, *outputs, memory[3:])))
    assert {*memory[:3], *memory[-64:]} == {0xAB}
    return status


def test_one_library_serves_every_batch_and_length_within_its_bounds(tmp_path):
    net = tagger()
    example = made(net, tmp_path, bounds={"length": 21, "batch": 5}) / "example"
    everything = rng.integers(11, size=(5, 21), dtype=np.int32)
    expected = net(everything).numpy()
    for sizes in [(5, 21), (1, 1), (1, 9), (3, 1), (2, 2), (4, 17)]:
        words = everything[: sizes[0], : sizes[1]].copy()
        tags = np.empty((*sizes, 3), "f")
        assert called(tmp_path, "tagger", sizes, [words], [tags]) == 0
        assert_raw(raw(tags), net(words).numpy())
    assert_raw(run(example, "1", "21", given=raw(everything)), expected)
    for sizes, given, cause in (
        (["6", "2"], raw(everything), "batch from 1 to 5, length from 1 to 21"),
        (["1", "0"], raw(everything), "out of bounds"),
        (["1", "21"], raw(everything + 11), "some index is not in [0, 11)"),
    ):
        done = subprocess.run([example, *sizes], input=given, capture_output=True)
        assert done.returncode == 1 and cause in done.stderr.decode() and not done.stdout


def test_each_size_gets_the_plan_that_the_model_has_for_it(tmp_path):
    def best(x, y):
        return tf.math.top_k(tf.cumsum(x, 1), 3).values, tf.sort(y[: tf.minimum(tf.shape(x)[1], 5)])

    specs, shapes = [tf.TensorSpec((2, None)), tf.TensorSpec((None,))], {"x": (2, "wide"), "y": ("tall",)}
    levada.export(best, tmp_path, "c", inputs=specs, shapes=shapes, bounds={"wide": 50, "tall": (2, 7)})
    for wide, tall in itertools.product([1, 2, 3, 4, 5, 6, 50], [2, 4, 7]):
        inputs, shapes = [noise(2, wide) - 0.5, noise(tall)], np.zeros(6, np.int64)
        outputs = [np.empty((2, 3), "f"), np.empty(min(wide, tall, 5), "f")]
        assert called(tmp_path, "best", (wide, tall), inputs, outputs) == (2 if wide < 3 else 0)
        if wide >= 3:
            values = -np.sort(-inputs[0].cumsum(1))[:, :3]
            assert_raw(raw(*outputs), values, np.sort(inputs[1][: min(wide, 5)]))
            ctypes.CDLL(tmp_path / "libbest.so").best_run_shapes(wide, tall, ctypes.c_void_p(shapes.ctypes.data))
            assert list(shapes) == [2, wide, tall, 2, 3, len(outputs[1])]


def test_the_plans_share_one_copy_of_the_weights(tmp_path):
    net = keras.Sequential([keras.Input((500,)), keras.layers.Dense(1000), keras.layers.Dense(200)], name="wide")
    net.save(tmp_path / "wide.keras")
    options = ["export", str(tmp_path / "wide.keras"), "--to", "c", "--bound", "batch=64", "-o", str(tmp_path)]
    run(sys.executable, "-m", "levada", *options)
    assert (tmp_path / "libwide.so").stat().st_size < 1.1 * 4 * net.count_params()


def test_a_cpp_program_trains_on_batches_of_any_size(tmp_path):
    net = keras.Sequential([keras.Input((None, 3)), keras.layers.Dense(4, "tanh"), keras.layers.Dense(2)])
    options = {"loss": "mse", "optimizer": "sgd", "learning_rate": 0.1, "bounds": {"batch": 9, "length": (2, 6)}}
    made(net, tmp_path, train=True, **options)
    x, y = noise(4, 5, 3), noise(4, 5, 2)
    losses = run(tmp_path / "train", "4", "5", tmp_path / "state", given=raw(x, y) * 3).split()
    net.compile(keras.optimizers.SGD(0.1), "mse")
    np.testing.assert_allclose(
        np.array(losses, float), net.fit(x, y, epochs=3, verbose=0).history["loss"], rtol=1e-4
    )
    assert_raw(run(tmp_path / "example", "1", "5", tmp_path / "state", given=raw(x)), net(x).numpy())


@needs("node")
def test_javascript_names_the_sizes(tmp_path):
    levada.export(
        lambda x: tf.cumsum(x, 1)[:, ::2],
        tmp_path,
        "wasm",
        inputs=[tf.TensorSpec((None, None))],
        name="sums",
        bounds={"batch": 3, "length": 9},
    )
    x = noise(2, 7)
    assert_raw(run("node", tmp_path / "example.mjs", "2", "7", given=raw(x)), x.cumsum(1)[:, ::2])
    (tmp_path / "own.mjs").write_text("""
        import { load } from "./sums.model.mjs";
        const model = await load(), found = [model.shapes({ batch: 1 }).outputs[0].shape];
        for (const sizes of [{ batch: 4 }, { rows: 1 }, { batch: 1, length: 2 }])
          try { model.run([1], sizes); } catch (error) { found.push(error.message); }
        console.log(JSON.stringify(found));""")
    assert json.loads(run("node", tmp_path / "own.mjs")) == [
        [1, 5],
        "batch must be from 1 to 3, not 4.",
        "The model has no size rows.",
        "x needs 2 elements, not 1.",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "onnx", "bounds": {"batch": 4}}, "`bounds` does not apply"),
        ({"bounds": {"batch": 4}, "batch": 2}, "cannot both be 2 and have a bound"),
        ({"bounds": {"batch": (3, 2)}}, "must be a size"),
        ({"bounds": {"n);": 2}}, "must be a word"),
        ({"bounds": {"width": 4}}, "no free size 'width'"),
        ({"shapes": {"x": (1, "steps", 2)}}, "'steps' has no bound"),
        ({"shapes": {"x": (1, 3, "depth")}, "bounds": {"depth": 2}}, "'depth' cannot vary"),
        ({"bounds": {"batch": 2**20, "length": 2**20}}, "sets of sizes"),
    ],
)
def test_bounds_are_honoured_or_refused(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        levada.export(lambda x: -x, tmp_path, inputs=[tf.TensorSpec((None, None, 2))], **{"to": "c"} | options)


def test_a_model_that_needs_a_size_as_a_number_is_refused(tmp_path):
    model = levada.Model(lambda x: [x * float(x.dims[0])], {"x": tf.TensorSpec((None,)).type}, ["y"])
    with pytest.raises(ValueError, match="needs a plan for each"):
        levada.export(model, tmp_path, "c", bounds={"batch": 1000})
