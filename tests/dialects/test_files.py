"""A file brings its dialect, and predicts the same in any program."""

import copy
import json
import pickle
import shutil

import numpy as np
import pytest

from levada import keras, tf
from levada.keras import dialects
from levada.keras.dialects import Dialect, speaking
from levada.keras.saving.origin import writer_of
from tests.dialects.record_files import FILES, INPUTS, in_a_graph, model_of

WRITERS = ["2", "tf1", "tf2", "3", "levada-0.1"]


def predictions(model):
    return np.concatenate([np.ravel(y) for y in model(INPUTS)])


@pytest.fixture(scope="module", params=WRITERS)
def folder(request, tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("files") / request.param
    shutil.unpack_archive(FILES / f"{request.param}.tar.xz", unpacked, filter="data")
    return unpacked


def assert_predicts(model, folder):
    np.testing.assert_allclose(predictions(model), np.load(folder / "predictions.npy"), atol=1e-5)


@pytest.mark.parametrize("program", [dialects.KERAS_2, dialects.KERAS_3, dialects.NATIVE], ids=lambda x: x.name)
def test_a_file_predicts_as_its_writer_did(folder, program):
    with speaking(program):
        for path in (*folder.glob("*.h5"), *folder.glob("*.keras")):
            assert_predicts(keras.models.load_model(path), folder)


def test_a_config_and_weights_do_too(folder):
    with speaking(dialects.TF_KERAS_2):
        model = keras.models.model_from_json((folder / "model.json").read_text())
        model.load_weights(folder / "model.h5")
        assert_predicts(model, folder)


def test_weights_fit_the_same_program_in_its_dialect(folder):
    with speaking(Dialect.parse(folder.name)):
        model = model_of(keras)
    model.load_weights(folder / "model.h5")
    assert_predicts(model, folder)


@pytest.mark.parametrize("name", ["again.keras", "again.h5"])
def test_the_dialect_survives_saving_inside_another_model(folder, tmp_path, name):
    inputs = [keras.Input((4,), dtype="int32"), keras.Input((2, 2, 1))]
    keras.Model(inputs, keras.models.load_model(folder / "model.h5")(inputs)).save(tmp_path / name)
    with speaking(dialects.TF_KERAS_1):
        assert_predicts(keras.models.load_model(tmp_path / name), folder)


def test_the_dialect_survives_copies(folder):
    model = keras.models.load_model(folder / "model.h5")
    twins = [keras.models.clone_model(model), keras.Model.from_config(model.get_config())]
    for twin in twins:
        for own, theirs in zip(twin._flatten_layers(), model._flatten_layers(), strict=True):
            for weight, source in zip(own._own_weights(), theirs._own_weights(), strict=True):
                weight.assign(source)
    for twin in *twins, copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert_predicts(twin, folder)


def test_the_first_release_merged_masks_by_the_program(tmp_path, monkeypatch):
    shutil.unpack_archive(FILES / "levada-0.1.tar.xz", tmp_path, filter="data")
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    model = keras.models.load_model(tmp_path / "model.keras")
    assert {type(x).__name__ for x in model.layers if x._dialect != dialects.UNMARKED} == {"Add"}


@pytest.mark.parametrize("dialect", [dialects.KERAS_2, dialects.TF_KERAS_1], ids=str)
def test_the_first_release_s_names_of_layers_are_still_found(tmp_path, dialect):
    shutil.unpack_archive(FILES / "levada-0.1.tar.xz", tmp_path, filter="data")
    for load in (
        lambda model, session: model.load_weights(tmp_path / "by_name.hdf5", by_name=True),
        lambda model, session: tf.compat.v1.train.Saver().restore(session, tmp_path / "saver"),
    ):
        with speaking(dialect):
            found = in_a_graph(keras, tf.compat.v1, load)
        np.testing.assert_allclose(found, np.load(tmp_path / "by_name.npy"), atol=1e-6)


def test_a_dialect_s_own_names_are_kept_in_new_files(tmp_path):
    with speaking(dialects.KERAS_2):
        saved = in_a_graph(keras, tf.compat.v1, lambda model, _: model.save_weights(tmp_path / "a.h5"))
        found = in_a_graph(
            keras, tf.compat.v1, lambda model, _: model.load_weights(tmp_path / "a.h5", by_name=True)
        )
    np.testing.assert_array_equal(found, saved)


def test_keras_3_is_not_left_to_misread_the_old_hard_sigmoid():
    with speaking(dialects.KERAS_2):
        model = keras.Sequential([keras.layers.Activation("hard_sigmoid", input_shape=(1,))])
    assert model.layers[0].get_config()["activation"] == "hard_sigmoid"
    assert json.loads(model.to_json())["config"]["layers"][1]["config"]["activation"] == "keras2_hard_sigmoid"


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("1.2.2", "1.2"),
        ("2.2.4", "2.2"),
        ("2.2.4-tf", "tf1.14"),
        ("2.3.0-tf", "tf2.2"),
        ("2.10.0", "tf2.10"),
        ("3.8.0", "3.8"),
    ],
)
def test_a_version_tells_the_writer(version, name):
    assert writer_of(version).name == name
