"""Seeded random graphs that assign and read variables under a tape, in branches and loops too.

Running them eagerly is the oracle: there, the gradient of every read goes to the variable, and none passes
through an assignment.
"""

import random

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.tape import Tape
from levada.core.variable import Variable
from levada.ops.gathering import scatter_into
from levada.runtime import Function
from tests.support import VECTORS, Watched, arrays, assert_close


class Writer:
    """Each method gives a function from a tensor to one of its shape, which is that of the variables too.

    All choices are made beforehand, since an eager run takes only one branch, and a loop's body several times.
    """

    def __init__(self, seed, variables):
        self.random, self.variables, self.depth = random.Random(seed), variables, 0

    def variable(self):
        return self.random.choice(self.variables)

    def read(self):
        v = self.variable()
        return self.random.choice([lambda x: x * ops.tanh(v), lambda x: ops.sin(x + v), lambda x: x - v[::-1] / 2])

    def assign(self):
        v, other = self.variable(), self.variable()
        change = self.random.choice(
            [
                lambda x: v.assign(x),
                lambda x: v.assign(other),
                lambda x: v.assign(ops.clip(v, -0.5, 0.5)),
                lambda x: v.assign(ops.tanh(x * other)),
                lambda x: v.assign(np.ones(v.dims)),
                lambda x: v.assign_add(ops.cos(x)),
                lambda x: scatter_into(v, [0, 0], ops.stack([x[0], x[-1]]), "sum"),
            ]
        )

        def step(x):
            change(x)
            return x

        return step

    def around(self):
        """A value that was read before the inner steps is used after them."""
        v, inner = self.variable(), self.block()
        return lambda x: ops.tanh(v) * inner(x) + ops.sin(v)

    def cond(self):
        v, first, second = self.variable(), self.block(), self.block()
        return lambda x: ops.cond(ops.reduce_sum(x - v) > 0.1, lambda: first(x), lambda: second(x))

    def scan(self):
        body, items, reverse = self.block(), np.arange(self.random.randint(1, 3)) / 2, self.random.random() < 0.5

        def step(x):
            last, stacked = ops.scan(lambda x, item: (body(x + item), x), x, convert(items), reverse)
            return last + ops.reduce_mean(stacked, 0)

        return step

    def repeat(self):
        body, count = self.block(), self.random.randrange(3)
        return lambda x: ops.while_loop(lambda s: s[0] < count, lambda s: [s[0] + 1, body(s[1])], [0, x])[1]

    def call(self):
        body = self.block()
        return lambda x: Function(body)(x)

    def block(self):
        names = ["read", "assign"] * 3 + ["around", "cond", "scan", "repeat", "call"] * (self.depth < 2)
        self.depth += 1
        steps = [getattr(self, self.random.choice(names))() for _ in range(self.random.randint(1, 5 - self.depth))]
        self.depth -= 1

        def run(x):
            for step in steps:
                x = step(x)
            return x

        return run


def results(seed, device, inside=lambda function: function, outside=lambda function: function):
    """The result, its gradients and the variables. `inside` wraps what is recorded, and `outside` the tape."""
    rng = np.random.default_rng(seed)
    start, *values = rng.standard_normal((4, *rng.integers(1, 6, rng.integers(1, 3))))
    variables = [Variable(value, trainable=number < 2) for number, value in enumerate(values)]
    writer = Writer(seed, variables)
    body, last = writer.block(), writer.read()

    def differentiated(x):
        with Tape() as tape:
            tape.watch(x)
            y = inside(lambda x: last(body(x)))(x)
        found = tape.gradients([(y, ops.cos(y))], [x, *variables])
        return y, [ops.zeros_like(x) if gradient is None else convert(gradient) for gradient in found]

    with using(device=device):
        return arrays([outside(differentiated)(convert(start)), variables])


def check(seed, device=Watched):
    """With the tape outside the function and inside it. Each is compiled for one seed in eight."""
    expected, devices = results(seed, Device()), [Device(), Device()]
    if seed % 8 < 2:
        devices[seed % 8] = device(VECTORS[seed % len(VECTORS)], 2)
    assert_close(results(seed, devices[0], inside=Function), expected)
    assert_close(results(seed, devices[1], outside=Function), expected)
