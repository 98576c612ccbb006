import pytest

from tests.compiler.random_graphs import check


@pytest.mark.parametrize("seed", range(120))
def test_a_random_graph_compiles_to_the_reference_s_results(seed):
    check(seed)
