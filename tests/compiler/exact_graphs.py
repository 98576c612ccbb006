"""Seeded random graphs over every element type, with NaN, infinities, views, aliases and variables.

Every op in them is exact, or is given small whole numbers so that it is, and must give just the reference's values.
The only inexact ones come last, where nothing can magnify their error.
"""

import math
import random

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.ops.convolution import Conv
from levada.ops.slicing import Pad
from levada.ops.windows import Window
from levada.runtime import Function
from tests.compiler.random_graphs import SIZES, Builder
from tests.support import VECTORS, Watched, arrays

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = [*INTEGERS, "bool", "bool", *["float32"] * 6, *["float64"] * 2]
INEXACT = "exp expm1 log log1p sigmoid tanh erf erfc lgamma sin cos tan asin acos atan sinh cosh asinh acosh atanh"
COMMON = """
    unary binary binary binary select cast cast bitcast reduce reduce arg_extreme iota broadcast transpose transpose
    reshape slice slice pad concat tile gather scatter matmul conv conv pool cond scan repeat state state
    sort top_k cumulative
"""
MOST_ELEMENTS = 20_000


def values(rng, shape, dtype):
    """Mostly small numbers. Some arrays have a few of their type's extremes too."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind == "f":
        usual, extremes = rng.integers(-24, 25, shape) / 4, np.array([np.nan, np.inf, -np.inf, -0.0, 3e9, -129.5])
    else:
        limits = np.iinfo(dtype)
        usual, extremes = rng.integers(max(limits.min, -9), 10, shape), np.array([limits.min, limits.max], dtype)
    is_extreme = rng.random(shape) < rng.choice([0, 0, 0.002, 0.1])
    return np.where(is_extreme, rng.choice(extremes, shape).astype(dtype), np.asarray(usual).astype(dtype))


def unsigned_zeros(x):
    """The sign of a zero is not promised, and so must not decide anything."""
    return ops.where(ops.equal(x, 0), 0, x) if x.dtype.is_floating else x


def whole(x):
    """Numbers whose sums and short products are exact in any order."""
    if not x.dtype.is_floating:
        return ops.cast(x, "int32") if x.dtype.is_bool else x
    return ops.where(ops.is_finite(x), ops.clip(ops.rint(x), -4, 4), x)


def floating(x):
    return x if x.dtype.is_floating else ops.cast(x, "float32")


class ExactBuilder(Builder):
    def __init__(self, seed, inputs, variables):
        super().__init__(seed, inputs)
        self.variables = variables

    def constant(self, shape, like):
        return convert(values(np.random.default_rng(self.random.getrandbits(32)), shape, like.dtype.numpy))

    def partner(self, shape, like):
        return ops.cast(super().partner(shape, like), like.dtype)

    def beside(self, x):
        shape = [size if self.random.random() < 0.8 else 1 for size in x.dims]
        return self.partner(shape[self.random.choice([0, 0, 0, 1, x.rank]) :], x)

    def unary(self, x):
        if x.dtype.is_bool:
            return ops.invert(x)
        own = [ops.floor, ops.ceil, ops.rint, ops.sqrt, ops.is_nan] if x.dtype.is_floating else [ops.invert]
        return self.random.choice([*own, ops.negative, ops.absolute, ops.sign, ops.relu])(x)

    def binary(self, x):
        y, logic = self.beside(x), [ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor]
        if x.dtype.is_bool:
            return self.random.choice([*logic, ops.equal, ops.not_equal])(x, y)
        choices = [ops.add, ops.subtract, ops.multiply, ops.maximum, ops.minimum] * 2
        choices += [ops.equal, ops.not_equal, ops.less, ops.less_equal, ops.greater, ops.greater_equal]
        if x.dtype.is_floating:
            choices += [lambda x, y: x / unsigned_zeros(y), ops.mod]
        else:
            choices += [*logic, ops.left_shift, ops.right_shift]
            choices += [lambda x, y: x // ops.where(y == 0, 3, y), lambda x, y: x % ops.where(y == 0, 3, y)]
        return self.random.choice(choices)(*self.random.sample([x, y], 2))

    def select(self, x):
        return ops.where(ops.cast(self.beside(x), "bool"), *self.random.sample([x, self.beside(x)], 2))

    def cast(self, x):
        return ops.cast(x, self.random.choice(DTYPES))

    def bitcast(self, x):
        x = ops.where(ops.is_nan(x), 1, unsigned_zeros(x)) if x.dtype.is_floating else whole(x)
        return ops.bitcast(x, f"{self.random.choice(['', 'u'])}int{8 * x.dtype.size}")

    def rare(self, x):
        """These are the host's, and cut the graph."""
        rare = ops.cast(whole(floating(x)), self.random.choice(["float16", "bfloat16", "complex64", "complex128"]))
        return ops.cast(self.transpose(rare + rare), "float32")

    def on_host(self, x):
        if self.random.random() < 0.5:  # A shape that depends on values, for a while.
            return ops.reduce_sum(ops.nonzero(ops.cast(x, "bool")), 0)
        return ops.host_call(np.copy, [x], [x.type], pure=True)[0]

    def sort(self, x):
        x = ops.reshape(x, [-1]) if self.random.random() < 0.2 else x
        return self.random.choice([ops.sort, ops.argsort])(x, self.axis(x), self.random.random() < 0.5)

    def top_k(self, x):
        x = ops.reshape(x, [-1]) if self.random.random() < 0.3 else x
        count = min(self.random.choice([0, *SIZES]), x.dims[-1])
        return self.random.choice(ops.top_k(whole(x) if count == 1 else x, count))

    def cumulative(self, x):
        kind = self.random.choice(["sum", "prod", "max", "min"])
        x = ops.sign(x) if kind == "prod" and x.dtype.is_floating else whole(x)
        return ops.cumulative(kind, x, self.axis(x), *(self.random.random() < 0.3 for _ in range(2)))

    def reduce(self, x):
        axes = [axis for axis in range(x.rank) if self.random.random() < 0.5]
        kind = self.random.choice(["sum", "prod", "max", "min"])
        if kind == "prod" and x.dtype.is_floating:
            x = ops.sign(x)
        return ops.reduce(kind, whole(x) if kind in ("sum", "prod") else x, axes, self.random.random() < 0.5)

    def arg_extreme(self, x):
        axis = self.axis(x)
        return self.random.choice([ops.argmax, ops.argmin])(whole(x), axis) if x.dims[axis] else x

    def iota(self, x):
        return whole(x) + ops.iota(x.dims[-1], whole(x).dtype) if x.dims[-1] < 128 else x

    def draw(self, x):
        return ops.random.bits(ops.random.key_from(convert([self.random.getrandbits(20), 1])), x.dims)

    def broadcast(self, x):
        x = ops.expand_dims(x, self.random.randint(0, x.rank))
        return ops.broadcast_to(x, [self.random.choice([0, 1, 2, 3, 17]) if size == 1 else size for size in x.dims])

    def pad(self, x):
        if min(x.dims) > 1 and self.random.random() < 0.2:
            return ops.pad(
                x, [(1, self.random.randint(0, 1))] * x.rank, mode=self.random.choice(["reflect", "symmetric"])
            )
        widths = tuple(
            tuple(self.random.choice(x) for x in ([0, 0, 1, 3], [0, 0, 2], [0, 0, 0, 1])) for _ in x.dims
        )
        return Pad(widths)(x, self.partner((), x))

    def concat(self, x):
        axis = self.axis(x)
        shape = [self.random.choice([size, 3, 0]) if other == axis else size for other, size in enumerate(x.dims)]
        return ops.concat(self.random.choices([x, self.partner(shape, x)], k=3), axis)

    def indices(self, count, limit):
        """They are computed from a tensor half of the time."""
        if not limit or self.random.random() < 0.5:
            return super().indices(count, limit)
        return self.partner([count], convert(0, self.random.choice(["int32", "int64"]))) % limit

    def scatter(self, x):
        kind = "set" if x.dtype.is_bool else self.random.choice(["set", "sum", "max", "min"])
        indices = self.indices(self.random.choice(SIZES[:11]), len(x))
        updates = self.partner((len(indices), *x.dims[1:]), x)
        return (
            ops.scatter(whole(x), indices, whole(updates), kind)
            if kind == "sum"
            else ops.scatter(x, indices, updates, kind)
        )

    def matmul(self, x):
        x = whole(x if x.rank > 1 else x[None])
        batch = [self.random.choice([1, size]) for size in x.dims[:-2]] if self.random.random() < 0.3 else []
        shape, is_turned = [x.dims[-1], self.random.choice([0, *SIZES])], self.random.random() < 0.4
        if math.prod([*batch, *shape]) > MOST_ELEMENTS:
            return x
        return ops.matmul(
            x, whole(self.partner(batch + shape[:: -1 if is_turned else 1], x)), transpose_b=is_turned
        )

    def conv(self, x):
        """Or one of its two gradients. Padding times infinity is NaN or is left out, so the numbers are finite."""
        if x.rank < 3 or not x.type.size or x.dims[-1] > 65:
            return x[None]

        def finite(x):
            return ops.where(ops.is_finite(x), whole(x), 1)

        x = finite(floating(x))
        (sizes, strides, padding), channels = self.window(x), x.dims[-1]
        groups = self.random.choice([1, 1, channels, 2 - channels % 2])
        w = finite(
            self.partner(
                [*sizes, channels // groups, groups * self.random.choice([1, 2, 5, 17][: 5 - min(groups, 3)])], x
            )
        )
        conv = Conv(Window.over("conv", x.dims[1:-1], sizes, strides, 1, padding), groups)
        y, which = conv(x, w), self.random.randrange(3)
        return y if which == 2 else conv.gradient(which, finite(y), y, x, w)

    def pool(self, x):
        if x.rank < 3 or not x.type.size:
            return x[..., None]
        return self.random.choice([ops.max_pool, ops.patches])(floating(x), *self.window(x))

    def inner(self, x):
        """A few ops that keep the type, for a branch or a loop's body. They may use any tensor from outside."""
        outer = list(self.tensors)
        self.tensors.append(x)
        y = getattr(self, self.random.choice(["binary", "select", "unary", "cond"]))(x)
        self.tensors = outer
        y = ops.reshape(ops.transpose(y), y.dims) if self.random.random() < 0.3 else y
        return ops.cast(y, x.dtype)

    def body(self):
        """It makes the same ops each time that it is called."""
        seed, tensors = self.random.getrandbits(32), list(self.tensors)
        return lambda x: ExactBuilder(seed, tensors, []).inner(x)

    def cond(self, x):
        first, second = self.body(), self.random.choice([self.body(), lambda x: x])
        return ops.cond(ops.cast(self.partner((), x), "bool"), lambda: first(x), lambda: second(x))

    def scan(self, x):
        start, body = self.partner(x.dims[1:], x), self.body()

        def step(carried, item):
            return (ops.where(ops.cast(item, "bool"), body(carried[1]), item), carried[0]), carried[1]

        last, stacked = ops.scan(step, (start, start), x[:9], self.random.random() < 0.5)
        return self.random.choice([stacked, *last])

    def repeat(self, x):
        count, body = self.partner((), convert(0)) % 4, self.body()
        start = [convert(0), x, self.partner(x.dims, x)]
        return ops.while_loop(lambda s: s[0] < count, lambda s: [s[0] + 1, s[2], body(s[1])], start)[1]

    def state(self, x):
        """Gives a variable's old or new value."""
        variable = self.random.choice(self.variables)
        old = variable.as_tensor()
        self.tensors.append(old)
        change = self.random.choice([self.inner, self.scatter, lambda old: self.partner(old.dims, old)])
        variable.assign(ops.cast(change(old), old.dtype))
        return self.random.choice([old, variable.as_tensor()])

    def inexact(self, x):
        x = unsigned_zeros(floating(x))
        if self.random.random() < 0.15:
            return self.random.choice([ops.atan2, ops.power])(x, unsigned_zeros(self.beside(x)))
        return getattr(ops, self.random.choice(INEXACT.split()))(x)

    def build(self):
        names = self.some_of([*COMMON.split() * 2, "rare", "on_host", "draw"])
        for _ in range(self.random.randint(2, 9)):
            x = self.random.choice(self.tensors[-3:])
            y = getattr(self, self.random.choice(names))(x if x.rank else x[None])
            if y.type.size <= MOST_ELEMENTS and y.rank <= 5:
                self.tensors.append(y)
        kept = self.random.choices(self.tensors, k=self.random.randint(0, 3))
        return [self.inexact(self.tensors[-1]), self.tensors[-1], *kept]


def sample(seed):
    """Inputs, some of which are views or one another, and the first values of two variables."""
    choose, rng, found = random.Random(seed), np.random.default_rng(seed), []
    while len(found) < 4:
        shape = choose.choices([0, *SIZES, *SIZES], k=choose.randint(1, 4))
        if math.prod(shape) <= MOST_ELEMENTS // 2:
            found.append(values(rng, shape, choose.choice(DTYPES)))
    x = found[0]
    view = choose.choice([x, x.T, x[::-1], x[..., ::2], x[1:], np.broadcast_to(x[..., :1], x.shape)])
    return [x, view, found[1]], found[2:]


def results(seed, device, wrap=lambda function: function):
    """Those of two calls, and then the variables."""
    inputs, starts = sample(seed)
    before, variables = [x.tobytes() for x in inputs], [Variable(start) for start in starts]
    function = wrap(lambda *inputs: ExactBuilder(seed, inputs, variables).build())
    with using(device=device), np.errstate(all="ignore"):
        calls = [function(*map(Tensor.of, inputs)) for _ in range(2)]
    assert before == [x.tobytes() for x in inputs], "an input was changed"
    return [arrays(call) for call in calls], arrays([variable.as_tensor() for variable in variables])


def check(seed, device=Watched):
    """The reference's values, and the same bits on one thread and on three."""
    vectors = VECTORS[seed % len(VECTORS)]
    expected = results(seed, Device())
    alone, together = (results(seed, device(vectors, threads), Function) for threads in (1, 3))
    for got, wanted in zip([*together[0], [None, *together[1]]], [*expected[0], [None, *expected[1]]], strict=True):
        if wanted[0] is not None:
            tolerance = 2e-5 if wanted[0].dtype == dtypes.float32.numpy else 1e-12
            np.testing.assert_allclose(got[0], wanted[0], tolerance, tolerance / 10, strict=True)
        for x, y in zip(got[1:], wanted[1:], strict=True):
            np.testing.assert_array_equal(x, y, strict=True)
    assert [x.tobytes() for x in arrays(alone)] == [x.tobytes() for x in arrays(together)]
