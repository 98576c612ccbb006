"""A Keras model that any release pickled predicts and trains on as it did there."""

import lzma
import pickle

import numpy as np
import pytest

from levada import keras
from tests.releases.pickles import HERE, TOKENS, numbers

STORED = {
    f"{path.name.removesuffix('.pickle.xz')} {name}": entry
    for path in sorted(HERE.glob("*.pickle.xz"))
    for name, entry in pickle.loads(lzma.decompress(path.read_bytes())).items()
}


@pytest.mark.parametrize("name", STORED)
def test_it_goes_on(name):
    data, expected = STORED[name]
    found = numbers(pickle.loads(pickle.dumps(pickle.loads(data))))
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        np.testing.assert_allclose(found[key], values, rtol=1e-4, atol=1e-6, err_msg=key)


@pytest.mark.parametrize("name", STORED)
def test_it_can_be_saved_as_a_file(name, tmp_path):
    data, expected = STORED[name]
    pickle.loads(data).save(tmp_path / "model.keras")
    predictions = keras.models.load_model(tmp_path / "model.keras").predict(TOKENS, verbose=0)
    np.testing.assert_allclose(predictions, expected["predictions"], rtol=1e-4, atol=1e-6)
