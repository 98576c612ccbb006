"""Converted functions against TensorFlow 2.22: results, errors, and how often the Python runs."""

import json

import pytest

from levada import tf
from tests.autograph.programs import PROGRAMS, RECORD, outcome
from tests.tf.test_answers import assert_same

ANSWERS = json.loads(RECORD.read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(name):
    found, expected = outcome(tf, name), ANSWERS[name]
    if "error" in found and expected.get("raises", [None])[0] not in found["raises"]:
        raise found["error"]
    if "raises" in expected:
        assert "raises" in found
    else:
        assert_same(found, expected)
