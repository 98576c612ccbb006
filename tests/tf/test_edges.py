"""Levada against what TensorFlow 2.22 answered at the edges. Small values must be right in their own digits."""

import functools
import json

import pytest

from levada import tf
from tests.tf.answers import plain
from tests.tf.edges import CASES, CONVERSIONS, RECORD, evaluate, tensors
from tests.tf.test_answers import assert_same

ANSWERS = json.loads(RECORD.read_text(encoding="utf-8"))


@pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")
@pytest.mark.parametrize("compiled", [False, True], ids=["eager", "compiled"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:60])
def test_an_edge(case, compiled):
    function = functools.partial(evaluate, tf, case[0])
    function = tf.function(function) if compiled else function
    assert_same(plain(function(*tensors(tf, case))), ANSWERS[case[0]], atol=0)


def test_xlogy_has_its_true_second_derivative_where_x_is_zero():
    (found,) = evaluate(tf, "slopes(x, lambda x: slopes(x, lambda x: M.xlogy(x, x + 4))[0])", tf.constant(0.0))
    assert float(found) == 0.5


@pytest.mark.parametrize("expression", CONVERSIONS, ids=lambda text: text[:60])
def test_a_conversion(expression):
    assert_same(plain(evaluate(tf, expression)), ANSWERS[expression], atol=0)
