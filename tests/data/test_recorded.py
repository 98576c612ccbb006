"""Levada gives the answers that TensorFlow and Keras gave."""

import gzip
import json
from pathlib import Path

import pytest

from levada import keras, tf
from tests.data import cases, samples

ANSWERS = json.loads(gzip.decompress(Path(__file__).with_name("answers.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    samples.write_folder(root := tmp_path_factory.mktemp("samples"))
    return root


def assert_close(found, expected, place="result"):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_close(found[key], expected[key], f"{place}[{key!r}]")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for at, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, f"{place}[{at}]")
    else:
        assert found == (
            pytest.approx(expected, rel=2e-5, abs=2e-5) if isinstance(expected, float) else expected
        ), place


@pytest.mark.parametrize("case", cases.CASES, ids=lambda case: case[:60])
def test_case(case, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KERAS_HOME", str(folder))
    assert_close(cases.plain(eval(case, cases.namespace(tf, keras))), ANSWERS[case])
