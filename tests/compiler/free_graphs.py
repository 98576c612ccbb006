"""Seeded random graphs with free sizes, and their gradients."""

import math
import random

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.rewriting import execute, trace
from levada.core.sizes import maximum, minimum
from levada.runtime.families import Pattern
from tests.compiler import random_graphs
from tests.support import VECTORS, Watched, arrays, assert_close, compiled, reference, with_gradients

LENGTHS = [2, 3, 4, 5, 7, 9, 16, 17, 30, 33, 64, 70]
LONG = [257, 300, 512, 700, 1031, 2048, 2500, 9001]


class Builder(random_graphs.Builder):
    """Its choices depend on no free size but through comparisons, so one seed gives one function at all sizes."""

    MOST_ELEMENTS = 400_000
    NAMES = (*random_graphs.Builder.NAMES, "reduce", "reduce", "gram", "gram", "counted", "capped", "ranked")

    def __init__(self, seed, inputs, free):
        super().__init__(seed, inputs)
        self.free = free

    def constant(self, shape, like):
        """A formula, since an array has fixed sizes."""
        positions = ops.reshape(ops.iota(math.prod(shape), like.dtype), shape)
        return ops.cast(ops.cast(positions, "int32") * self.random.randint(3, 99) % 23 - 11, like.dtype) / 8

    def partner(self, shape, like):
        y, factor = self.random.choice(self.tensors), self.constant(shape, like)
        if self.random.random() < 0.6 and y.rank == len(shape) and y.dims == tuple(shape):
            return y
        return factor * ops.reduce_mean(self.tensors[1]) if self.random.random() < 0.5 else factor

    def reshape(self, x):
        axis = self.axis(x)
        joined = ops.reshape(x, [*x.dims[:axis], math.prod(x.dims[axis : axis + 2]), *x.dims[axis + 2 :]])
        if self.random.random() < 0.5:
            return joined
        return ops.reshape(joined, [*x.dims[:axis], *x.dims[axis : axis + 2][::-1], *x.dims[axis + 2 :]])

    def slice(self, x):
        def end(size):
            return self.random.choice([None] * 6 + [1, -1, 3, size // 2, size - 1])

        return x[tuple(slice(end(size), end(size), self.random.choice([1, 1, 1, 2, 3, -1])) for size in x.dims)]

    def indices(self, count, limit):
        count = self.random.choice([count, limit])
        return ops.iota(count if limit else 0) * self.random.randint(1, 7) % maximum(limit, 1)

    def scatter(self, x):
        indices = self.indices(5, x.dims[0])
        return ops.scatter(x, indices, self.partner((*indices.dims, *x.dims[1:]), x), "sum")

    def matmul(self, x):
        x = x if x.rank > 1 else x[None]
        y = self.partner([x.dims[-1], self.random.choice([*random_graphs.SIZES, self.free])], x)
        return ops.matmul(x, y) / (x.dims[-1] + 1)

    def gram(self, x):
        x, over_rows = x if x.rank > 1 else x[None], self.random.random() < 0.6
        if x.type.size * x.dims[-1 if over_rows else -2] > 40 * self.MOST_ELEMENTS:
            return x
        return ops.matmul(x, ops.tanh(x), over_rows, not over_rows) / (x.dims[-2 if over_rows else -1] + 1)

    def conv(self, x):
        if x.rank < 3 or not x.type.size:
            return x[None]
        x = ops.tanh(x[..., :3] if x.dims[-1] > 16 else x)
        (sizes, strides, padding), channels = self.window(x), x.dims[-1]
        is_depthwise = self.random.random() < 0.25
        w = self.partner(
            [*sizes, *((1, channels) if is_depthwise else (channels, self.random.choice([1, 5, 20])))], x
        )
        return ops.conv(x, w, strides, padding) / math.prod(w.dims[:-1])

    def counted(self, x):
        """A loop with as many steps as an axis is long, up to a few."""
        count = ops.minimum(ops.shape(x)[self.axis(x)], 6)
        return ops.while_loop(lambda s: s[0] < count, lambda s: [s[0] + 1, ops.tanh(s[1] + x)], [convert(0), x])[1]

    def ranked(self, x):
        """By keys that are exact, so that rounding cannot change the order."""
        keys, axis = self.constant(x.dims, x), self.axis(x)
        if self.random.random() < 0.5 or x.dims[-1] < 2:
            return ops.take_along_axis(x, ops.argsort(keys, axis), axis)
        return ops.take_along_axis(x, ops.top_k(keys, minimum(x.dims[-1], self.random.choice([2, 9, 99])))[1], -1)

    def capped(self, x):
        axis, cap = self.axis(x), self.random.choice([4, 20])
        widths = [(0, maximum(cap - size, 0) if other == axis else 0) for other, size in enumerate(x.dims)]
        return (
            ops.pad(x, widths)
            if self.random.random() < 0.5
            else ops.slice_axis(x, axis, 0, minimum(x.dims[axis], cap))
        )


def sample(seed):
    """A function, the inputs for a pair of lengths, some such pairs, and a kind of vectors."""
    choose = random.Random(seed)
    dtype, vectors = choose.choice([np.float32] * 3 + [np.float64]), choose.choice(VECTORS[:1] + VECTORS)
    is_long = choose.random() < 0.25
    shapes = [
        choose.choices(
            [1, 2, 3, 5, 8, 17] if is_long else [1, 2, 3, 5, 8, 17, 33, "n", "m"], k=choose.randint(0, 2)
        )
        for _ in "ab"
    ]
    for shape in shapes:
        shape.insert(choose.randint(0, len(shape)), "n")

    def inputs(n, m):
        rng = np.random.default_rng(seed)
        return [rng.standard_normal([{"n": n, "m": m}.get(x, x) for x in shape]).astype(dtype) for shape in shapes]

    def function(*inputs):
        return Builder(seed, inputs, minimum(inputs[0].dims[shapes[0].index("n")], 70)).build()

    lengths = [(choose.choice(LONG if is_long and k != 1 else LENGTHS), choose.choice(LENGTHS)) for k in range(8)]
    return with_gradients(function), inputs, lengths, vectors


def check(seed, device=Watched):
    """At sizes that it was not made for, a family's plan gives the reference's results and a fixed plan's bits."""
    function, inputs, lengths, vectors = sample(seed)
    sizes = [tuple(size for x in inputs(*pair) for size in x.shape) for pair in lengths]
    pattern = Pattern(sizes)
    types = pattern.types_like([convert(x).type for x in inputs(*lengths[-1])])
    graph = trace(lambda *xs: [y for part in function(*xs) for y in part], types).pruned()
    pattern.close()
    served = [pair for pair, vector in zip(lengths, sizes, strict=True) if pattern.values(vector) is not None]
    with using(device=device(vectors, 3)):
        for pair in dict.fromkeys([served[-1], served[0]]):
            found = arrays(execute(graph, list(map(convert, inputs(*pair)))))
            assert_close(found, reference(function, *inputs(*pair)))
    fixed = compiled(function, *inputs(*served[0]), device=device(vectors, 1))
    for ours, theirs in zip(found, fixed, strict=True):
        np.testing.assert_array_equal(ours, theirs)
