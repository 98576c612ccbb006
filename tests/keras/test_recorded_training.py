"""Losses, metrics, optimizers and whole runs give the numbers that Keras gave."""

import json

import pytest
from numpy.testing import assert_allclose

from levada import keras, tf
from levada.keras import dialects
from levada.runtime import Function
from tests.keras.training_cases import ANSWERS, CASES, KERAS_2, plain

RECORDED = json.loads(ANSWERS.read_text())


def assert_same(found, expected, place=""):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_same(found[key], expected[key], f"{place}/{key}")
    elif isinstance(expected, str):
        assert found == expected, place
    elif all(isinstance(item, float) for item in expected):
        assert_allclose(found, expected, rtol=1e-4, atol=1e-5, err_msg=place)
    else:
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{place}/{at}")


@pytest.mark.filterwarnings("ignore:.*cuts its weights to integers")
@pytest.mark.parametrize("name", CASES)
def test_matches_keras(name, monkeypatch):
    monkeypatch.setattr(Function, "run_eagerly", name.startswith("optimizer"))  # Each would compile for 3 steps.
    with dialects.speaking(dialects.TF_KERAS_2 if name in KERAS_2 else dialects.KERAS_3):
        assert_same(plain(CASES[name](keras, tf)), RECORDED[name])
