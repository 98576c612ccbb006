"""How an op is declared to the tests."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

N = "n"
"""A size that is 3, and 0 in the test of empty tensors."""


class Input(NamedTuple):
    shape: tuple
    draw: Callable


def floats(*shape, low=-2.0, high=2.0):
    return Input(shape, lambda random, sizes: random.uniform(low, high, sizes))


def positive(*shape):
    return floats(*shape, low=0.3)


def fractions(*shape):
    return floats(*shape, low=-0.9, high=0.9)


def ints(*shape, low=0, high=3, dtype=np.int32):
    return Input(shape, lambda random, sizes: random.integers(low, high, sizes).astype(dtype))


def bools(*shape):
    return Input(shape, lambda random, sizes: random.random(sizes) < 0.5)


def fixed(values):
    array = np.asarray(values)
    return Input(array.shape, lambda random, sizes: array.astype(np.int32) if array.dtype.kind == "i" else array)


def regular(*shape):
    """Square matrices that are far from singular."""
    return Input(shape, lambda random, sizes: random.uniform(-1, 1, sizes) + 3 * np.eye(sizes[-1]))


class Case:
    """An op, what it means in NumPy, and its inputs. Both functions give one result or a sequence of them."""

    def __init__(self, name, op, meaning, *inputs):
        self.name, self.op, self.meaning, self.inputs = name, op, meaning, inputs

    def random(self):
        return np.random.default_rng(zlib.crc32(self.name.encode()))

    def arrays(self, dtype=np.float64, n=3):
        random = self.random()
        drawn = [
            np.asarray(x.draw(random, tuple(n if size is N else size for size in x.shape))) for x in self.inputs
        ]
        return [x.astype(dtype) if x.dtype.kind == "f" else x for x in drawn]

    @property
    def can_be_empty(self):
        return any(N in x.shape for x in self.inputs)

    @property
    def is_smooth(self):
        """Whether there are floats to take finite differences of."""
        floating = [x for x in self.arrays() if x.dtype.kind == "f"]
        return bool(floating) and all(np.isfinite(x).all() for x in floating)

    def __repr__(self):
        return self.name
