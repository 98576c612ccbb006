"""Levada against what TensorFlow 2.22 answered."""

import builtins
import json

import pytest
from numpy.testing import assert_allclose

from levada import tf
from levada.core.device import Device
from levada.core.dispatch import using
from tests.tf.answers import EXPRESSIONS, RECORD, evaluate, inputs, plain
from tests.tf.programs import PROGRAMS

ANSWERS = json.loads(RECORD.read_text(encoding="utf-8"))


def assert_same(found, expected, path="result", atol=3e-5):
    if isinstance(expected, dict) and "dtype" in expected and expected["dtype"].startswith(("float", "complex")):
        assert (found["dtype"], found["shape"]) == (expected["dtype"], expected["shape"]), path
        assert_allclose(found["values"], expected["values"], rtol=1e-4, atol=atol, err_msg=path)
    elif isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for key in expected:
            assert_same(found[key], expected[key], f"{path}[{key!r}]", atol)
    elif isinstance(expected, list):
        assert isinstance(found, list) and len(found) == len(expected), path
        for position, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{path}[{position}]", atol)
    else:
        assert found == expected, path


def eagerly(expression):
    return evaluate(tf, expression, inputs(tf))


def in_a_graph(expression):
    """With no first size known but the filters'. The ops' own tests hold compiled code to these references."""
    tensors = inputs(tf)
    specs = {name: tf.TensorSpec([None, *x.shape[1:]], x.dtype) for name, x in tensors.items()}
    specs["w"] = tf.TensorSpec.from_tensor(tensors["w"])
    with using(device=Device()):
        return tf.function(lambda tensors: evaluate(tf, expression, tensors), [specs])(tensors)


@pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")
@pytest.mark.parametrize("run", [eagerly, in_a_graph])
@pytest.mark.parametrize("expression", EXPRESSIONS, ids=lambda text: text[:60])
def test_an_expression(expression, run):
    answer = ANSWERS[expression]
    if "raises" in answer:
        with pytest.raises(getattr(builtins, answer["raises"], None) or getattr(tf.errors, answer["raises"])):
            run(expression)
    else:
        assert_same(plain(run(expression)), answer)


@pytest.mark.filterwarnings("ignore::levada.runtime.function.EagerFallbackWarning")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(name):
    assert_same(plain(PROGRAMS[name](tf)), ANSWERS[name])
