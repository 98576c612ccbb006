"""A model that any release pickled predicts and trains on as it did there."""

import copy
import lzma
import pickle

import numpy as np
import pytest

from levada import keras
from tests.releases.pickles import HERE, TOKENS, numbers, outputs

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


@pytest.mark.parametrize("name", [name for name in STORED if "gluon" not in name])
def test_it_can_be_saved_as_a_file(name, tmp_path):
    data, expected = STORED[name]
    pickle.loads(data).save(tmp_path / "model.keras")
    predictions = keras.models.load_model(tmp_path / "model.keras").predict(TOKENS, verbose=0)
    np.testing.assert_allclose(predictions, expected["predictions"], rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("path", sorted(HERE.glob("*.layers.xz")), ids=lambda path: path.name)
def test_every_layer_computes_as_it_did(path):
    for name, (data, inputs, expected) in pickle.loads(lzma.decompress(path.read_bytes())).items():
        model = pickle.loads(data)
        assert model.get_config()["layers"]
        np.testing.assert_allclose(outputs(model, inputs), expected, rtol=1e-4, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_plain_ops_on_symbolic_tensors_are_copied(copied):
    x = keras.Input((5,))
    y = keras.layers.Dense(4, activity_regularizer="l2")(2 * x)
    model = keras.Model(x, keras.ops.reshape(keras.ops.exp(-(y**2))[:, 1:3], (-1, 2, 1)))
    twin = copied(model)
    np.testing.assert_array_equal(twin.predict(TOKENS, verbose=0), model.predict(TOKENS, verbose=0))
    assert twin.get_config() == model.get_config()


@pytest.mark.parametrize("name", ["batch_dot", "clip", "cumprod", "cumsum", "dropout", "sqrt"])
def test_a_lambdas_function_is_found_where_it_was(name):
    assert pickle.loads(f"clevada.keras.backend._math\n{name}\n.".encode()) is getattr(keras.backend, name)
