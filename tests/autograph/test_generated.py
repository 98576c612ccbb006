"""Random nests of control flow, converted, against plain Python."""

import pytest

from tests.autograph import generated


@pytest.mark.parametrize("seed", range(6))
def test_values_and_gradients_are_those_of_an_eager_run(seed):
    generated.check_on_tensors(seed)


@pytest.mark.parametrize("first", range(0, 40, 10))
def test_code_on_python_values_keeps_its_meaning(first):
    for seed in range(first, first + 10):
        generated.check_in_python(seed)
