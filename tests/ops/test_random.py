import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.shapes import TensorType
from levada.ops import random
from levada.runtime import Function
from tests.ops.meanings import each

KEY, COUNT = random.key_from([1, 2]), 20_000


def phi(x):
    return (1 + each(math.erf)(x / math.sqrt(2))) / 2


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("draw", "cumulative"),
    [
        (random.uniform, np.copy),
        (random.normal, phi),
        (random.truncated_normal, lambda x: (phi(x) - phi(-2)) / (phi(2) - phi(-2))),
    ],
)
def test_draws_have_their_distribution_and_no_pattern(draw, cumulative, dtype):
    values = draw(KEY, [COUNT], dtype).numpy()
    ranks = cumulative(np.sort(values))
    assert values.dtype == dtype and ranks[0] >= 0 and ranks[-1] <= 1
    assert abs(ranks - np.arange(COUNT) / COUNT).max() < 1.95 / math.sqrt(COUNT)  # Kolmogorov's test, at 0.1%.
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.03


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_rounding_never_gives_one(dtype):
    assert float(ops.reduce_max(random.uniform(KEY, [COUNT], dtype))) < 1


def test_integers_and_classes_come_in_their_proportions():
    assert_allclose(np.bincount(random.randint(KEY, [COUNT], -2, 3) + 2) / COUNT, [0.2] * 5, atol=0.01)
    classes = random.categorical(KEY, ops.log([[0.2, 0.0, 0.8]]), COUNT)
    assert_allclose(np.bincount(classes[0]) / COUNT, [0.2, 0, 0.8], atol=0.01)


def test_a_permutation_moves_everything_once():
    order = random.permutation(KEY, 100).numpy().tolist()
    assert sorted(order) == list(range(100)) != order


def test_numpy_s_distributions_follow_the_key():
    first, second = (random.sample("poisson", KEY, [COUNT, 2], [[1.0, 9.0]], "int32") for _ in range(2))
    assert_array_equal(first, second)
    assert_allclose(first.numpy().mean(0), [1, 9], rtol=0.03)


def test_a_seed_gives_one_stream_eagerly_and_compiled():
    def draws(like):
        return [draw(random.next_key(), ops.shape(like)) for draw in (random.uniform, random.normal, random.normal)]

    like, runs = ops.zeros([3, 5]), []
    for function in draws, Function(draws), Function(draws, [TensorType(dtypes.float32, None)]):
        random.set_seed(7)
        runs.append(np.array([function(like), function(like)]))
    assert len(np.unique(runs[0])) == runs[0].size
    assert_allclose(runs[1:], [runs[0]] * 2, atol=1e-5)


def test_a_generator_resumes_from_its_state():
    stream = random.Generator(3)
    saved = convert(stream.state)
    keys = [int(stream.next_key()) for _ in range(3)]
    stream.state.assign(saved)
    assert [int(stream.next_key()) for _ in range(3)] == keys
