"""Seeded long chains of the ops that only move elements, on tensors of up to a million of them."""

import math
import random

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.ops.slicing import Pad
from tests.support import VECTORS, Watched, compiled, reference

FACTORS = [2, 2, 2, 3, 3, 5, 7, 10, 27, 37, 101, 1000]


class Chain:
    """Each method gives a view of `x` of about its size, in which few elements are padding or repeated."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def axis(self, x):
        return max(self.random.choices(range(x.rank), k=2), key=lambda axis: x.dims[axis])

    def reshape(self, x):
        shape, left = [], x.type.size
        for _ in range(self.random.choice([1, 1, 2, 3])):
            shape.append(self.random.choice([size for size in FACTORS if left % size == 0] or [1]))
            left //= shape[-1]
        return ops.reshape(x, self.random.sample([*shape, left], len(shape) + 1))

    def transpose(self, x):
        return ops.transpose(x, self.random.sample(range(x.rank), x.rank))

    def shuffle(self, x):
        rows = self.random.choice([size for size in FACTORS if x.type.size % size == 0])
        return ops.transpose(ops.reshape(x, (rows, -1)))

    def reverse(self, x):
        return ops.reverse(x, self.axis(x))

    def shift(self, x):
        axis, is_forward = self.axis(x), self.random.random() < 0.5
        widths = [(is_forward, 1 - is_forward) if other == axis else (0, 0) for other in range(x.rank)]
        return ops.slice_axis(ops.pad(x, np.int32(widths), -1), axis, *((0, -1) if is_forward else (1, None)))

    def spread(self, x):
        """Gaps between the elements, which a slice skips again on the way back."""
        axis = self.axis(x)
        gaps = Pad(tuple((0, 0, int(other == axis)) for other in range(x.rank)))(x, convert(-2, x.dtype))
        return gaps[(slice(None),) * axis + (slice(None, None, -2),)]

    def gather(self, x):
        axis = self.axis(x)
        order = np.random.default_rng(self.random.getrandbits(32)).permutation(x.dims[axis])
        return ops.gather(x, order, axis)

    def broadcast(self, x):
        return ops.reshape(ops.broadcast_to(x, (2, *x.dims)), [-1])[x.type.size // 3 :][: x.type.size]

    def pointwise(self, x):
        return x + 1

    def join(self, x):
        return ops.maximum(x, self.reverse(x))

    def build(self, x):
        names = [
            *"reshape transpose reverse shift spread gather broadcast pointwise join".split(),
            *["shuffle"] * 4,
        ]
        names = self.random.sample(names, self.random.choice([1, 1, 2, 3, 4]))
        for _ in range(self.random.choice([4, 8, 12, 30] * 3 + [250] * (x.type.size < 10_000))):
            x = getattr(self, self.random.choice(names))(x)
        return x


def check(seed, device=Watched):
    choose = random.Random(seed)
    most, shape = choose.choice([100, 100, 3000, 3000, 50_000, 10**6, 10**6]), []
    while not most / 10 < math.prod(shape) <= most:
        shape = choose.choices(FACTORS, k=choose.randint(1, 4))
    x = np.arange(math.prod(shape), dtype=choose.choice(["int32", "float32", "int64"])).reshape(shape)

    def function(x):
        return Chain(seed).build(x)

    (found,) = compiled(function, x, device=device(VECTORS[seed % len(VECTORS)], 1 + seed % 2))
    np.testing.assert_array_equal(found, reference(function, x)[0], strict=True)
