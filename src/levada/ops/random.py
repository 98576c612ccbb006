"""Counter-based random numbers.

Element i of a draw is SplitMix64's hash of the draw's key plus i steps. So a draw is an elementwise op: it fuses
with its users, needs no memory, and is the same on any number of threads.
"""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dispatch import context, eagerly
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import DTypeError, InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Stateful, Variable
from levada.ops.arithmetic import clip
from levada.ops.checks import NonEmpty
from levada.ops.creation import iota
from levada.ops.elementwise import cast, log, maximum, remainder, right_shift, where
from levada.ops.host import host_call
from levada.ops.reduction import argmax
from levada.ops.shaping import expand_dims, reshape
from levada.ops.sizes import are_known, integers
from levada.ops.sizes import shape as shape_of
from levada.ops.sorting import argsort
from levada.ops.special import erfinv

_STEP = 0x9E3779B97F4A7C15
_KEY = TensorType(dtypes.uint64, ())


def _mixed(bits: Tensor) -> Tensor:
    bits = (bits ^ right_shift(bits, 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ right_shift(bits, 27)) * 0x94D049BB133111EB
    return bits ^ right_shift(bits, 31)


def key_from(seeds: Any) -> Tensor:
    """The key for a vector of integers: equal seeds give equal draws."""
    seeds = cast(reshape(seeds, [-1]), dtypes.uint64)
    key = convert(_STEP, dtypes.uint64)
    for seed in seeds:
        key = _mixed((key ^ seed) + _STEP)
    return key


class NextKey(Stateful):
    def infer(self) -> list[TensorType]:
        return [_KEY]

    def step(self, current: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, Sequence[Tensor]]:
        return current + _STEP, [_mixed(current)]


def stream_offset(number: int) -> int:
    """What to add to a generator's state for the stream of one of many replicas. No two streams meet."""
    return (number << 44) * _STEP % 2**64


class Generator:
    """A stream of keys. `state` is all that must be saved to resume it."""

    def __init__(self, *seeds: int) -> None:
        with eagerly():
            self.state = Variable(np.uint64(0), trainable=False, name="random_state")
        self.state.aggregation = "stream"
        self.reset(*seeds)

    def reset(self, *seeds: int) -> None:
        """Start again from these seeds; with none, from the system's entropy."""
        words = [int(seed) % 2**64 for seed in seeds or [secrets.randbits(64)]]
        with eagerly():
            self.state.assign(key_from(np.array(words, np.uint64)))

    def next_key(self) -> Tensor:
        return NextKey(self.state).rebuild(())[0]


_global_seed: list[int] = []
_generators: dict[int | None, Generator] = {}


def generator(seed: int | None = None) -> Generator:
    """The shared generator, or the one of all ops that were given this seed."""
    if seed not in _generators:
        _generators[seed] = Generator(*_global_seed, *([] if seed is None else [seed]))
    return _generators[seed]


def is_seeded() -> bool:
    return bool(_global_seed)


def shared_states() -> list[tuple[int | None, int]]:
    """The seed and the state of each shared generator."""
    return [(seed, int(stream.state)) for seed, stream in _generators.items()]


def set_seed(seed: int | None) -> None:
    """Restart every shared generator, also for graphs that are already built."""
    _global_seed[:] = [] if seed is None else [seed]
    for own, stream in _generators.items():
        stream.reset(*_global_seed, *([] if own is None else [own]))


def next_key(seed: int | None = None) -> Tensor:
    """A graph that outlives its trace keeps generators of its own."""
    key = None if context.graph is None else context.graph.next_key(seed)
    return generator(seed).next_key() if key is None else key


@dataclass(frozen=True)
class Draw(Composite):
    """`kind` is bits, uniform, normal or truncated_normal."""

    kind: str
    shape: tuple[int, ...]
    dtype: DType

    @property
    def name(self) -> str:
        return f"random_{self.kind}"

    def body(self, key: Tensor) -> Tensor:
        if min(self.shape, default=0) < 0:
            raise ShapeError(f"Sizes cannot be negative, as in {self.shape}.")
        if self.kind != "bits" and not self.dtype.is_floating:
            raise DTypeError(f"{self.name} draws floats, not {self.dtype.name}.")
        bits = _mixed(key + reshape(iota(math.prod(self.shape), dtypes.uint64), self.shape) * _STEP)
        if self.kind == "bits":
            return bits
        if self.kind == "uniform":
            return cast(_fraction(bits, self.dtype), self.dtype)
        exact = dtypes.float64 if self.dtype is dtypes.float64 else dtypes.float32
        # The quantile function of a value that is symmetric about 0, and never -1 or 1.
        centred = 2 * _fraction(bits, exact) - 1 + 2.0 ** -_digits(exact)
        if self.kind == "truncated_normal":
            return cast(clip(math.sqrt(2) * erfinv(centred * math.erf(math.sqrt(2))), -2, 2), self.dtype)
        return cast(math.sqrt(2) * erfinv(centred), self.dtype)


def _digits(dtype: DType) -> int:
    return {"float16": 11, "bfloat16": 8, "float32": 24, "float64": 53}[dtype.name]


def _fraction(bits: Tensor, dtype: DType) -> Tensor:
    """In [0, 1), with as many bits as `dtype` holds exactly."""
    top = right_shift(bits, 64 - _digits(dtype))
    whole = cast(top, dtype) if dtype is dtypes.float64 else cast(cast(top, dtypes.int32), dtypes.float32)
    return whole * 2.0 ** -_digits(dtype)


def _draw(kind: str, key: Tensor, shape: Any, dtype: Any) -> Tensor:
    sizes = integers(shape)
    if sizes is None or None in sizes:
        return defer(_draw, (kind, key, shape, dtype), TensorType(as_dtype(dtype), sizes), deciders=shape)
    return Draw(kind, sizes, as_dtype(dtype))(key)


def uniform(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """In [0, 1)."""
    return _draw("uniform", key, shape, dtype)


def normal(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    return _draw("normal", key, shape, dtype)


def truncated_normal(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """The standard normal, given that it lies in [-2, 2]."""
    return _draw("truncated_normal", key, shape, dtype)


def bits(key: Tensor, shape: Any) -> Tensor:
    """Uniform over all of uint64."""
    return _draw("bits", key, shape, dtypes.uint64)


def randint(key: Tensor, shape: Any, low: Any, high: Any, dtype: Any = dtypes.int32) -> Tensor:
    """In [low, high)."""
    low, high = cast(low, dtypes.int64), cast(high, dtypes.int64)
    span = NonEmpty("randint")(where(low < high, high - low, 0))
    return cast(cast(low, dtypes.uint64) + remainder(bits(key, shape), cast(span, dtypes.uint64)), dtype)


def sample(method: str, key: Tensor, shape: Any, parameters: Sequence[Any], dtype: Any) -> Tensor:
    """From a method of NumPy's Generator, for the distributions that need rejection, such as gamma and Poisson."""
    sizes = integers(shape)
    result = TensorType(as_dtype(dtype), sizes)
    if not are_known(sizes):
        return defer(sample, (method, key, shape, parameters, dtype), result, deciders=shape)

    def draw(key: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        try:
            return np.asarray(getattr(np.random.default_rng(int(key)), method)(*arrays, sizes))
        except ValueError as error:
            raise InvalidArgumentError(f"random {method}: {error}.") from error

    return host_call(draw, [key, *parameters], [result], pure=True)[0]


def permutation(key: Tensor, length: Any) -> Tensor:
    return argsort(bits(key, [length]))


def categorical(key: Tensor, logits: Any, count: Any, dtype: Any = dtypes.int64) -> Tensor:
    """`count` classes for each row of logits, as the largest logit after adding Gumbel noise."""
    logits = convert(logits)
    sizes, exact = shape_of(logits), dtypes.float64 if logits.dtype is dtypes.float64 else dtypes.float32
    fractions = maximum(uniform(key, [sizes[:-1], count, sizes[-1]], exact), 2.0 ** (-1 - _digits(exact)))
    return argmax(expand_dims(cast(logits, exact), -2) - log(-log(fractions)), -1, dtype)
