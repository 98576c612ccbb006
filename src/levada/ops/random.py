"""Counter-based random numbers.

Element i of a draw is SplitMix64's hash of the draw's key plus i steps. So a draw is an elementwise op: it fuses
with its users, needs no memory, and is the same on any number of threads.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.composite import Composite
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import DTypeError, InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.arithmetic import clip
from levada.ops.checks import NonEmpty
from levada.ops.creation import iota
from levada.ops.elementwise import cast, log, maximum, remainder, right_shift, where
from levada.ops.host import host_call
from levada.ops.reduction import argmax
from levada.ops.seeds import (
    STEP,
    Generator as Generator,
    NextKey as NextKey,
    function_body as function_body,
    generator as generator,
    is_seeded as is_seeded,
    key_from as key_from,
    mixed,
    next_key as next_key,
    op_key as op_key,
    set_seed as set_seed,
    shared_states as shared_states,
    stream_offset as stream_offset,
)
from levada.ops.shaping import expand_dims, reshape
from levada.ops.sizes import are_known, integers, shape as shape_of
from levada.ops.sorting import argsort
from levada.ops.special import erfinv


@dataclass(frozen=True)
class Draw(Composite):
    """Random values from a key. `kind` is bits, uniform, normal or truncated_normal."""

    kind: str
    shape: tuple[int, ...]
    dtype: DType

    @property
    def name(self) -> str:
        return f"random_{self.kind}"

    def body(self, key: Tensor) -> Tensor:
        if any(size < 0 for size in self.shape):
            raise ShapeError(f"Sizes cannot be negative, as in {self.shape}.")
        if self.kind != "bits" and not self.dtype.is_floating:
            raise DTypeError(f"{self.name} draws floats, not {self.dtype.name}.")
        bits = mixed(key + reshape(iota(math.prod(self.shape), dtypes.uint64), self.shape) * STEP)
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
    """Random bits as a float in [0, 1), with as many bits as `dtype` holds exactly."""
    top = right_shift(bits, 64 - _digits(dtype))
    whole = cast(top, dtype) if dtype is dtypes.float64 else cast(cast(top, dtypes.int32), dtypes.float32)
    return whole * 2.0 ** -_digits(dtype)


def _draw(kind: str, key: Tensor, shape: Any, dtype: Any) -> Tensor:
    sizes = integers(shape)
    if sizes is None or None in sizes:
        return defer(_draw, (kind, key, shape, dtype), TensorType(as_dtype(dtype), sizes), deciders=shape)
    return Draw(kind, sizes, as_dtype(dtype))(key)


def uniform(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """Uniform floats in [0, 1)."""
    return _draw("uniform", key, shape, dtype)


def normal(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    return _draw("normal", key, shape, dtype)


def truncated_normal(key: Tensor, shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """The standard normal distribution, truncated to [-2, 2]."""
    return _draw("truncated_normal", key, shape, dtype)


def bits(key: Tensor, shape: Any) -> Tensor:
    """Uniform over all of uint64."""
    return _draw("bits", key, shape, dtypes.uint64)


def randint(key: Tensor, shape: Any, low: Any, high: Any, dtype: Any = dtypes.int32) -> Tensor:
    """Uniform integers in [low, high)."""
    low, high = cast(low, dtypes.int64), cast(high, dtypes.int64)
    span = NonEmpty("randint")(where(low < high, high - low, 0))
    return cast(cast(low, dtypes.uint64) + remainder(bits(key, shape), cast(span, dtypes.uint64)), dtype)


def sample(method: str, key: Tensor, shape: Any, parameters: Sequence[Any], dtype: Any) -> Tensor:
    """Draw by a method of NumPy's Generator, for distributions that need rejection sampling, such as gamma."""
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
