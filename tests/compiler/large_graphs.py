"""Seeded reductions of millions of elements, and now and then a search through more than 2^31.

The large tensors are views of small ones, so they take no memory, and the right answers follow from the small ones.
"""

import math
import random

import numpy as np

from levada import ops
from tests.support import VECTORS, Watched, compiled


def check_sum(seed, device):
    """All terms have one sign, and few values, which is when the errors of a long sum add up."""
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    small = [choose.choice([1, 1, 2, 3, 17, 64]) for _ in range(choose.randint(1, 3))]
    axes = choose.sample(range(len(small)), choose.randint(1, len(small)))
    repeats, left = [1] * len(small), max(1, round(10 ** choose.uniform(4, 6.7) / math.prod(small)))
    for axis in axes:
        repeats[axis] = left if axis == axes[-1] else round(left ** choose.random())
        left //= repeats[axis]
    x = rng.uniform(0.05, 1, small).astype("float32")
    is_inner = choose.random() < 0.5

    def function(x):
        pairs = [(size, count) if is_inner else (count, size) for size, count in zip(small, repeats, strict=True)]
        spread = ops.reshape(x, [size for size in small for size in ((size, 1) if is_inner else (1, size))])
        large = ops.reshape(ops.broadcast_to(spread, np.ravel(pairs)), np.prod(pairs, 1))
        return ops.reduce_mean(large, axes), ops.reduce_sum(large * large, axes), ops.reduce_max(large, axes)

    vectors, wide = VECTORS[seed % len(VECTORS)], x.astype("float64")
    alone, together = (compiled(function, x, device=device(vectors, threads)) for threads in (1, 3))
    expected = wide.mean(tuple(axes)), (wide * wide).sum(tuple(axes)) * math.prod(repeats), wide.max(tuple(axes))
    for found, wanted in zip(together, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=6e-6)
    assert [y.tobytes() for y in alone] == [y.tobytes() for y in together]


def check_search(seed, device):
    choose = random.Random(seed)
    position, after = 2**31 + choose.randint(-2, 5000), choose.randint(1, 5000)
    search, extreme = choose.choice([(ops.argmax, 9.0), (ops.argmin, 0.0)])

    def function(position, length=position + after):
        return search(ops.where(ops.iota(length, "int64") >= position, extreme, 5.0))

    assert compiled(function, np.int64(position), device=device(None, 2)) == [position]


def check(seed, device=Watched):
    (check_sum if seed % 400 else check_search)(seed, device)
