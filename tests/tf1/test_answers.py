"""Every case gives the answer that TensorFlow 1.14 gave."""

import json

import pytest

from levada.tf.compat import v1 as tf
from tests.tf1.cases.kit import ANSWERS, answer, cases_of

RECORDED = {path.stem: json.loads(path.read_text()) for path in sorted(ANSWERS.glob("*.json"))}


def differences(actual, expected, place="answer"):
    if type(actual) is type(expected) is dict and actual.keys() == expected.keys():
        return [x for key in expected for x in differences(actual[key], expected[key], f"{place}[{key!r}]")]
    if type(actual) is type(expected) is list and len(actual) == len(expected):
        return [x for n, item in enumerate(expected) for x in differences(actual[n], item, f"{place}[{n}]")]
    near = pytest.approx(expected, rel=1e-4, abs=1e-5, nan_ok=True) if type(expected) is float else expected
    return [] if type(actual) is type(expected) and actual == near else [f"{place}: {actual!r} is not {expected!r}"]


@pytest.mark.parametrize(("module", "name"), [(module, name) for module in RECORDED for name in cases_of(module)])
def test_case(module, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = differences(answer(cases_of(module)[name], tf), RECORDED[module][name])
    assert not found, "\n".join(found)
