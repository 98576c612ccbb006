import numpy as np
import pytest

from levada import keras
from tests.layers import function_cases
from tests.layers.answers import recorded

ANSWERS = recorded("functions")


@pytest.mark.parametrize("call", function_cases.CALLS)
def test_gives_what_keras_gives(call):
    results = function_cases.observe(keras, keras.backend, call)
    assert [result[:2] for result in results] == [answer[:2] for answer in ANSWERS[call]]
    for result, answer in zip(results, ANSWERS[call], strict=True):
        np.testing.assert_allclose(result[2].ravel(), answer[2], rtol=1e-4, atol=1e-5)
