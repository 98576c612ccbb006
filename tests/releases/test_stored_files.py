"""What any release has written still opens, and gives the same numbers."""

import json
import shutil
import tarfile

import numpy as np
import pytest

from levada import keras
from levada.formats.graph_migration import upgraded_name
from tests.releases.write import HERE, STORED, graph_vocabulary
from tests.reliability.formats import IMAGES, LABELS, contents
from tests.surface.signatures import narrowings


def expected(path):
    with tarfile.open(path) as archive:
        return json.load(archive.extractfile("./expected.json"))


RELEASES = {path.name.removesuffix(".tar.xz"): expected(path) for path in sorted(HERE.glob("*.tar.xz"))}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    for release in RELEASES:
        shutil.unpack_archive(HERE / f"{release}.tar.xz", folder / release, filter="data")
    return folder


@pytest.mark.parametrize(("release", "name"), [(key, name) for key, x in RELEASES.items() for name in x["numbers"]])
def test_a_stored_file_opens(unpacked, release, name, tmp_path, monkeypatch):
    if name.startswith(("lmdb", "onnx")):
        pytest.importorskip(name.split()[0])
    monkeypatch.chdir(tmp_path)
    found = contents(STORED[name], unpacked / release / name)
    np.testing.assert_allclose(found, RELEASES[release]["numbers"][name], rtol=1e-4, atol=1e-5)


def test_every_format_has_a_stored_file():
    assert {name for release in RELEASES.values() for name in release["numbers"]} == set(STORED)


@pytest.mark.parametrize("release", RELEASES)
def test_whatever_a_graph_file_could_name_is_still_known(release):
    today, then = graph_vocabulary(), RELEASES[release]["vocabulary"]
    if "input" in then:  # Version 1 listed fields that it did not store, and has its own names.
        then = {upgraded_name(x): then[x] for x in then.keys() - {"input", "Deferred", "WithGradient"}}
    assert not then.keys() - today.keys()
    assert not {name: faults for name in then if (faults := narrowings(then[name], today[name]))}


def test_an_archive_without_a_suffix_stays_a_file(unpacked, tmp_path):
    """The first release wrote one where `model.save` now makes a folder."""
    shutil.copy(unpacked / "1-first/keras without a suffix/model", path := tmp_path / "model")
    model = keras.models.load_model(path)
    model.fit(IMAGES, LABELS, verbose=0, callbacks=[keras.callbacks.ModelCheckpoint(path)])
    trained = model.get_weights()
    model.set_weights([0 * x for x in trained])
    model.load_weights(path)
    np.testing.assert_equal(model.get_weights(), trained)
    model.save(path)
    assert path.is_file()
    np.testing.assert_equal(keras.models.load_model(path).get_weights(), trained)
