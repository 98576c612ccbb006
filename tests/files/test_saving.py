import io
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import keras, tf
from levada.formats.errors import DataLossError
from tests.files import models

pytestmark = pytest.mark.filterwarnings("error")


def expected(folder, when):
    return np.load(folder / "predictions.npz")[when]


def load(path, **options):
    return keras.models.load_model(path, models.custom_objects(keras), **options)


def small(units=2, name="head"):
    layers = [keras.Input((3,)), keras.layers.Dense(3, name="body"), keras.layers.Dense(units, name=name)]
    return keras.Sequential(layers)


def assert_same_weights(first, second):
    for left, right in zip(first.get_weights(), second.get_weights(), strict=True):
        assert_array_equal(left, right)


WHOLE = [(release, name, file) for release, name in models.RECORDED for file in ("model.keras", "model.h5")]
# Keras does not put a subclassed model in a .h5 file, nor the state of an old optimizer in a .keras file.
WHOLE = [
    case for case in WHOLE if case[1:] != ("subclassed", "model.h5") and case[::2] != ("keras2.10", "model.keras")
]


@pytest.mark.parametrize(("release", "name", "file"), WHOLE)
def test_training_goes_on_as_it_did_in_keras(recorded, release, name, file):
    folder = recorded / release / name
    _, x, y = models.MODELS[name](keras)
    model = load(folder / file)
    model.run_eagerly = True
    assert_allclose(models.predictions(model, x), expected(folder, "saved"), atol=1e-5)
    models.train(model, x, y)
    assert_allclose(models.predictions(model, x), expected(folder, "later"), atol=1e-4)


@pytest.mark.parametrize(("release", "name"), models.RECORDED)
def test_weights_load_from_every_file_of_keras(recorded, release, name):
    folder = recorded / release / name
    for path in [
        *folder.glob("*.h5"),
        *folder.glob("*.keras"),
        *(x.with_suffix("") for x in folder.glob("weights.index")),
    ]:
        model, x, _ = models.MODELS[name](keras)
        model.load_weights(path)
        assert_allclose(models.predictions(model, x), expected(folder, "saved"), atol=1e-5, err_msg=path.name)


@pytest.mark.parametrize("name", models.MODELS)
def test_what_is_saved_has_the_arrays_that_keras_3_saves(recorded, tmp_path, name):
    def arrays(path):
        found = {}
        with h5py.File(io.BytesIO(zipfile.ZipFile(path).read("model.weights.h5"))) as file:
            file.visititems(lambda key, x: found.update({key: x[()].tolist()} if hasattr(x, "shape") else {}))
        return found

    original = recorded / "keras3" / name / "model.keras"
    load(original).save(tmp_path / "again.keras")
    assert arrays(tmp_path / "again.keras") == arrays(original)


@pytest.mark.parametrize("name", models.MODELS)
@pytest.mark.parametrize("file", ["模型.keras", "模型.h5"])
def test_a_saved_model_comes_back_exactly(recorded, tmp_path, name, file):
    _, x, _ = models.MODELS[name](keras)
    model = load(recorded / "keras2" / name / "model.keras")
    model.layers[-1].name = "输出 层"
    model.save(tmp_path / "新" / file)
    again = load(tmp_path / "新" / file)
    assert again.layers[-1].name == "输出 层" or name == "subclassed"
    assert_array_equal(models.predictions(again, x), models.predictions(model, x))
    assert_same_weights(again.optimizer, model.optimizer)


@pytest.mark.parametrize("file", ["w.weights.h5", "w.h5", "w.hdf5", "folder/cp-0001.ckpt"])
def test_weights_alone_come_back(tmp_path, file):
    model, other = small(), small()
    model.save_weights(tmp_path / file)
    other.load_weights(tmp_path / file)
    assert_same_weights(other, model)


def test_a_sequential_is_rebuilt_for_its_input_and_not_for_a_batch_that_it_met(tmp_path):
    model = small()
    model(np.ones((5, 3)))
    model.save(tmp_path / "m.keras")
    config = json.loads(zipfile.ZipFile(tmp_path / "m.keras").read("config.json"))
    assert config.get("build_config") in (None, {"input_shape": [None, 3]})  # Keras 3 refuses any other.


def test_a_loss_of_ones_own_is_asked_for_only_to_go_on_training(tmp_path):
    def gap(y_true, y_pred):
        return abs(y_true - y_pred)

    model, path = small(), tmp_path / "m.keras"
    model.compile("adam", gap)
    model.save(path)
    with pytest.raises(ValueError, match=r"\{'gap': \.\.\.\}\)\n  Or pass compile=False"):
        load(path)
    assert load(path, compile=False).optimizer is None
    assert keras.models.load_model(path, {"gap": gap}).loss is gap


def test_plain_sgd_takes_its_count_from_keras_2_and_leaves_the_momenta(recorded, tmp_path):
    def without_momentum(members):
        return members | {"config.json": members["config.json"].replace(b'"momentum": 0.9', b'"momentum": 0.0')}

    path = rewritten(recorded / "keras2" / "branching" / "model.keras", tmp_path / "m.keras", without_momentum)
    assert load(path).optimizer.get_weights() == [2]


def test_the_optimizer_can_be_left_out(recorded, tmp_path):
    source = recorded / "keras3" / "convolutional" / "model.keras"
    assert load(source, compile=False).optimizer is None
    load(source).save(tmp_path / "m.keras", include_optimizer=False)
    assert (tmp_path / "m.keras").stat().st_size < source.stat().st_size
    assert load(tmp_path / "m.keras").optimizer is None


def test_by_name_leaves_other_layers_alone(tmp_path):
    model, other = small(), small(5, "new")
    model.save_weights(tmp_path / "w.h5")
    other.load_weights(tmp_path / "w.h5", by_name=True)
    assert_same_weights(other.layers[0], model.layers[0])


@pytest.mark.parametrize("file", ["w.weights.h5", "w.h5"])
def test_a_mismatch_changes_nothing_unless_it_is_skipped(tmp_path, file):
    model, other = small(), small(5)
    model.save_weights(tmp_path / file)
    before = other.weights[0].numpy()
    with pytest.raises(ValueError, match=rf"{file} does not fit.*'head' is \(3, 5\), not \(3, 2\)"):
        other.load_weights(tmp_path / file)
    assert_array_equal(other.weights[0], before)
    with pytest.warns(UserWarning, match="'head'"):
        other.load_weights(tmp_path / file, skip_mismatch=True)
    assert_same_weights(other.layers[0], model.layers[0])


@pytest.mark.parametrize("file", ["m.keras", "m.h5"])
def test_vocabularies_and_statistics_are_saved(tmp_path, file):
    words, scale = keras.layers.TextVectorization(output_mode="count"), keras.layers.Normalization()
    texts = np.array([["你好 世界 世界"], ["hello 世界"]], object)
    words.adapt(texts)
    scale.adapt(words(texts))
    model = keras.Sequential([keras.Input((1,), dtype="string"), words, scale])
    model.save(tmp_path / file)
    assert_array_equal(load(tmp_path / file)(texts), model(texts))


def test_a_layer_may_save_itself_and_assets(tmp_path):
    class Noted(keras.layers.Identity):
        def save_own_variables(self, store):
            store["count"] = np.int64(3)

        def load_own_variables(self, store):
            self.count = store["count"][()]

        def save_assets(self, folder):
            Path(folder, "note.txt").write_bytes(b"hello")

        def load_assets(self, folder):
            self.notes = {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    model = keras.Sequential([keras.Input((1,)), Noted(name="noted")])
    model.save(tmp_path / "m.keras")
    escaping = {f"assets/layers/noted/{'../' * 20}{tmp_path}/escaped": b""}
    path = rewritten(tmp_path / "m.keras", tmp_path / "n.keras", lambda members: members | escaping)
    (layer,) = keras.models.load_model(path, {"Noted": Noted}).layers
    assert (layer.count, layer.notes) == (3, {"note.txt": b"hello"})
    assert not (tmp_path / "escaped").exists()
    with pytest.raises(ValueError, match="assets of layer 'noted'"):
        model.save(tmp_path / "m.h5")


def test_a_file_of_keras_2_2_keeps_its_hard_sigmoid_through_another_save(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("keras2.2.zip"), tmp_path)
    answers, model = np.load(tmp_path / "answers.npz"), load(tmp_path / "model.h5")
    assert_array_equal(model.optimizer.get_slot(model.weights[0], "momentum"), answers["first_moment"])
    model.save(tmp_path / "again.keras")
    for each in model, load(tmp_path / "again.keras"):
        assert_allclose(each(answers["x"]), answers["saved"], atol=1e-6)


@pytest.mark.parametrize("release", ["keras2", "keras3"])
@pytest.mark.parametrize("file", ["model.keras", "model.h5"])
def test_code_must_come_from_the_caller(recorded, release, file):
    path = recorded / release / "with_code" / file
    with pytest.raises(ValueError, match="never runs") as caught:
        keras.models.load_model(path, safe_mode=False)
    assert f"load_model({str(path)!r}, custom_objects={{'double': ..., 'Scale': ...}})" in str(caught.value)


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, data)
    return target


@pytest.mark.parametrize("module", ["os", "keras.utils", "keras.activations"])
def test_a_config_cannot_name_a_function_to_import(recorded, tmp_path, module):
    def change(members):
        config = json.loads(members["config.json"])
        function = {"module": module, "class_name": "function", "config": "getcwd"}
        config["config"]["layers"][2]["config"]["function"] = function
        return members | {"config.json": json.dumps(config)}

    path = rewritten(recorded / "keras3" / "with_code" / "model.keras", tmp_path / "m.keras", change)
    with pytest.raises(ValueError, match="'getcwd': "):
        load(path)


@pytest.mark.parametrize("file", ["m.keras", "m.h5"])
def test_a_cut_file_is_named(tmp_path, file):
    small().save(path := tmp_path / file)
    whole = path.read_bytes()
    for length in (0, 3, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        for read in (load, small().load_weights):
            with pytest.raises(DataLossError, match=f"{file} is cut short"):
                read(path)


@pytest.mark.parametrize("kind", ["link", "storage", "virtual", "huge"])
def test_hdf5_cannot_reach_other_files_or_fill_memory(tmp_path, kind):
    small().save_weights(other := tmp_path / "other.weights.h5")
    with h5py.File(path := tmp_path / "m.weights.h5", "w") as file:
        if kind == "link":
            file["layers"] = h5py.ExternalLink(other, "layers")
        elif kind == "storage":
            file.create_dataset("layers/dense/vars/0", (3, 3), "f4", external=[(other, 0, 36)])
        elif kind == "virtual":
            layout = h5py.VirtualLayout((3, 3), "f4")
            layout[:] = h5py.VirtualSource(other, "layers/dense/vars/0", (3, 3))
            file.create_virtual_dataset("layers/dense/vars/0", layout)
        else:
            file.create_dataset("layers/dense/vars/0", (10**6, 10**6), "f4", chunks=(8, 8))
    with pytest.raises(DataLossError, match=r"is a link|another file|too many"):
        small().load_weights(path)


def test_a_zip_bomb_is_refused(tmp_path):
    small().save(path := tmp_path / "m.keras")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as file:
        file.writestr("assets/zeros", bytes(1000))
        file.getinfo("assets/zeros").file_size = 2**40
    with pytest.raises(DataLossError, match="unpacked content takes 1,099,"):
        load(path)


def test_a_killed_save_leaves_the_previous_file(tmp_path):
    model = small()
    model.save(path := tmp_path / "m.keras")
    program = f"""
import resource, signal
from levada import keras, tf
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
model = keras.Sequential([keras.Input((300,)), keras.layers.Dense(3000)])
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
model.save({os.fspath(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGXFSZ
    assert any(file.suffix == ".partial" for file in tmp_path.iterdir())
    assert_same_weights(load(path), model)


def test_mistakes_are_named(tmp_path):
    model = small()
    model.save_weights(tmp_path / "w.weights.h5")
    with pytest.raises(ValueError, match="weights only"):
        load(tmp_path / "w.weights.h5")
    with pytest.raises(ValueError, match="by_name"):
        model.load_weights(tmp_path / "w.weights.h5", by_name=True)
    with pytest.raises(FileExistsError, match=r"w\.weights\.h5"):
        model.save_weights(tmp_path / "w.weights.h5", overwrite=False)
    for read in (load, model.load_weights):
        with pytest.raises(OSError, match=r"absent\.keras"):
            read(tmp_path / "absent.keras")
    with pytest.raises(ValueError, match="save_format"):
        model.save(tmp_path / "m", save_format="pickle")


@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.cast(x * 100, tf.uint8),
        lambda x: tf.math.rsqrt(x) + tf.nn.softsign(x) + tf.math.ndtri(x),
        lambda x: tf.math.xlogy(x, x),
        lambda x: tf.nn.softmax_cross_entropy_with_logits(x, x),
    ],
)
def test_ops_with_gradients_of_their_own_survive_a_config(function):
    x, values = keras.Input((2,)), np.float32([[0.25, 0.5]])
    revived = keras.models.model_from_json(keras.Model(x, function(x)).to_json())
    np.testing.assert_allclose(revived(values), function(tf.constant(values)), rtol=1e-6)
