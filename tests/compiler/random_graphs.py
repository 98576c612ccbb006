"""Seeded random graphs of smooth ops with odd shapes, and their gradients."""

import math
import random

import numpy as np

from levada import ops
from levada.core.conversion import convert
from tests.support import VECTORS, Watched, assert_close, compiled, reference, with_gradients

SIZES = [1, 1, 2, 3, 4, 5, 7, 8, 12, 16, 17, 31, 33, 48, 65, 130]


class Builder:
    """Each method makes a tensor from `x`. Building twice from one seed gives the same ops."""

    MOST_ELEMENTS = 150_000
    NAMES = (
        *"reduce normalize transpose reshape slice pad concat split tile gather scatter pool scan cond".split() * 2,
        "repeat",
        "running",
        *["unary", "binary", "matmul", "conv"] * 3,
    )

    def __init__(self, seed, inputs):
        self.random = random.Random(seed)
        self.tensors = list(inputs)

    def constant(self, shape, like):
        rng = np.random.default_rng(self.random.getrandbits(32))
        return convert(rng.standard_normal(shape).astype(like.dtype.numpy))

    def partner(self, shape, like):
        """A tensor of this shape, made of an earlier one where one is large enough."""
        size = math.prod(shape)
        same = [y for y in self.tensors if y.dims == tuple(shape)]
        if same and self.random.random() < 0.7:
            return self.random.choice(same)
        large = [y for y in self.tensors if y.type.size >= size]
        if large and self.random.random() < 0.7:
            return ops.reshape(ops.flatten(self.random.choice(large))[:size], shape)
        return self.constant(shape, like)

    def axis(self, x):
        return self.random.randrange(x.rank)

    def unary(self, x):
        choices = [ops.tanh, ops.sigmoid, ops.relu, ops.erf, ops.softplus, ops.negative, ops.absolute]
        return self.random.choice([*choices, lambda x: ops.sin(ops.tanh(x)), lambda x: x * 0.3 + 0.1])(x)

    def binary(self, x):
        shape = [size if self.random.random() < 0.8 else 1 for size in x.dims][self.random.choice([0, 0, 1]) :]
        y = self.partner(shape, x)
        return self.random.choice([x + y, x * ops.tanh(y), x - y / 2, x / (y * y + 1), ops.where(x > 0.25, x, y)])

    def reduce(self, x):
        axes = [axis for axis in range(x.rank) if self.random.random() < 0.5]
        kind = self.random.choice([ops.reduce_mean, ops.reduce_mean, ops.logsumexp])
        return kind(x, axes, self.random.random() < 0.6) if x.type.size else ops.reduce_sum(x, axes)

    def normalize(self, x):
        return self.random.choice([ops.softmax, lambda x, axis: ops.normalize(x, axis, 0.5)[0]])(x, self.axis(x))

    def transpose(self, x):
        return ops.transpose(x, self.random.sample(range(x.rank), x.rank))

    def reshape(self, x):
        shape, left = [], x.type.size
        while left > 1 and len(shape) < 3:
            shape.append(self.random.choice([size for size in range(1, min(left, 200) + 1) if left % size == 0]))
            left //= shape[-1]
        return ops.reshape(x, [*shape, left])

    def slice(self, x):
        def end(size):
            return self.random.randint(-size, size) if self.random.random() < 0.2 else None

        return x[tuple(slice(end(size), end(size), self.random.choice([1, 1, 1, 2, 3, -1])) for size in x.dims)]

    def pad(self, x):
        widths = [[self.random.choice([0, 0, 1, 3]) for _ in "ab"] for _ in x.dims]
        return ops.pad(x, widths, self.random.choice([0, 0.7]))

    def concat(self, x):
        axis = self.axis(x)
        shape = [self.random.choice([size, 3]) if other == axis else size for other, size in enumerate(x.dims)]
        return ops.concat([x, self.partner(shape, x), ops.tanh(x)], axis)

    def split(self, x):
        axis = self.axis(x)
        third = x.dims[axis] // 3
        first, second, last, _ = ops.split(x, [third, third, third, -1], axis)
        return ops.tanh(first) * last + second

    def tile(self, x):
        return ops.tile(x, [self.random.choice([1, 1, 2]) for _ in x.dims])

    def indices(self, count, limit):
        return convert(np.array([self.random.randrange(limit) for _ in range(count if limit else 0)], np.int32))

    def gather(self, x):
        axis = self.axis(x)
        return ops.gather(x, self.indices(self.random.choice(SIZES[:11]), x.dims[axis]), axis)

    def scatter(self, x):
        indices = self.indices(self.random.choice(SIZES[:11]), len(x))
        return ops.scatter(x, indices, self.partner((len(indices), *x.dims[1:]), x), "sum")

    def matmul(self, x):
        x = x if x.rank > 1 else x[None]
        shape, is_turned = [x.dims[-1], self.random.choice(SIZES)], self.random.random() < 0.4
        batch = list(x.dims[:-2]) if self.random.random() < 0.3 and x.type.size < 3000 else []
        y = self.partner(batch + shape[:: -1 if is_turned else 1], x)
        return ops.matmul(x, y, transpose_b=is_turned) / math.sqrt(shape[0] + 1)

    def window(self, x):
        sizes, strides = (
            [self.random.choice(choices) for _ in x.dims[2:]] for choices in ([1, 2, 3, 3], [1, 1, 2])
        )
        fits = all(size <= extent for size, extent in zip(sizes, x.dims[1:], strict=False))
        return sizes, strides, self.random.choice(["same", "valid"]) if fits else "same"

    def conv(self, x):
        if x.rank < 3 or not x.type.size:
            return x[None]
        (sizes, strides, padding), channels = self.window(x), x.dims[-1]
        groups = self.random.choice([1, 1, 1, channels, 2 - channels % 2])
        w = self.partner(
            [*sizes, channels // groups, groups * self.random.choice(SIZES[: 12 if groups < 3 else 3])], x
        )
        dilation = self.random.choice([1, 1, 2]) if padding == "same" else 1
        return ops.conv(x, w, strides, padding, dilation) / math.sqrt(math.prod(w.dims[:-1]))

    def pool(self, x):
        return ops.average_pool(x, *self.window(x)) if x.rank >= 3 and x.type.size else x[..., None]

    def scan(self, x):
        weight = self.partner(x.dims[1:], x)

        def step(carried, item):
            return (ops.tanh(carried[1] * 0.5 + item * weight), carried[0]), carried[0] + item

        return ops.scan(step, (weight, ops.zeros_like(weight)), x, self.random.random() < 0.5)[1]

    def cond(self, x):
        y = self.partner(x.dims, x)
        return ops.cond(ops.reduce_sum(x) > 0.3, lambda: x * ops.tanh(y), lambda: y)

    def repeat(self, x):
        y, count = self.partner(x.dims, x), self.random.randrange(4)
        return ops.while_loop(lambda s: s[0] < count, lambda s: [s[0] + 1, ops.tanh(s[1] + y)], [convert(0), x])[1]

    def running(self, x):
        axis, flags = self.axis(x), (self.random.random() < 0.5 for _ in "ab")
        return ops.cumulative("sum", x, axis, *flags) / (x.dims[axis] + 1)

    def some_of(self, names):
        """Most graphs are made of only a few kinds of op, which then meet in ways that a full mix seldom gives."""
        return self.random.sample(names, self.random.randint(3, 7)) if self.random.random() < 0.7 else names

    def build(self):
        names = self.some_of(self.NAMES)
        for _ in range(self.random.randint(2, 12)):
            x = self.random.choice(self.tensors[-3:])
            y = getattr(self, self.random.choice(names))(x if x.rank else x[None])
            if y.type.size <= self.MOST_ELEMENTS and y.rank <= 5:
                self.tensors.append(y)
        return [self.tensors[-1], *self.random.choices(self.tensors, k=self.random.randint(0, 2))]


def sample(seed):
    """A function that gives results and gradients, its inputs, and a kind of vectors to run it on."""
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    dtype, vectors, inputs = choose.choice([np.float32, np.float64]), choose.choice(VECTORS[:1] + VECTORS), []
    while len(inputs) < 2:
        shape = choose.choices(SIZES, k=choose.randint(1, 4))
        if math.prod(shape) <= Builder.MOST_ELEMENTS // 3:
            inputs.append(rng.standard_normal(shape).astype(dtype))
    return with_gradients(lambda *inputs: Builder(seed, inputs).build()), inputs, vectors


def check(seed, device=Watched):
    """Compiled results and gradients are the reference's, and have the same bits on one thread and on three."""
    function, inputs, vectors = sample(seed)
    alone, together = (compiled(function, *inputs, device=device(vectors, n)) for n in (1, 3))
    assert_close(together, reference(function, *inputs))
    assert [x.tobytes() for x in alone] == [x.tobytes() for x in together]
    if inputs[0].dtype == np.float64:
        check_differences(
            lambda *xs: Builder(seed, xs).build(), inputs, together[-len(inputs) :], np.random.default_rng(seed)
        )


def check_differences(function, inputs, gradients, rng):
    """Along a random direction. A step may cross a kink or a jump, so one of a few lengths has to agree."""
    direction = [rng.standard_normal(x.shape) for x in inputs]
    terms = np.concatenate([(gradient * way).ravel() for gradient, way in zip(gradients, direction, strict=True)])

    def loss(step):
        """Element by element, what `with_gradients` differentiates."""
        moved = [x + step * way for x, way in zip(inputs, direction, strict=True)]
        return np.concatenate([(np.logaddexp(y, -y) + y / 2).ravel() for y in reference(function, *moved)])

    slopes = ((loss(step) - loss(-step)).sum() / (2 * step) for step in (1e-6, 1e-7, 1e-8, 1e-9))
    assert any(abs(slope - terms.sum()) < 1e-4 * (1 + np.linalg.norm(terms)) for slope in slopes)
