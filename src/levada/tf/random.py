"""Random numbers. A seeded run repeats exactly, but draws other numbers than TensorFlow."""

import functools
import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.nn import candidates, distributions
from levada.ops.seeds import GeneratorOwner, op_key
from levada.tf._conventions import op

lazy.attach(__name__)


def set_seed(seed: int | None) -> None:
    """Make the random numbers that follow repeat from run to run."""
    ops.random.set_seed(seed)


def _uniform(key: Tensor, shape: Any, minval: Any, maxval: Any, dtype: Any) -> Tensor:
    if dtypes.as_dtype(dtype).is_floating:
        low, high = convert(minval, dtype), convert(1 if maxval is None else maxval, dtype)
        return ops.random.uniform(key, shape, dtype) * (high - low) + low
    if minval is None and maxval is None:
        return ops.cast(ops.random.bits(key, shape), dtype)
    if maxval is None:
        raise ValueError("Uniform integers need a `maxval`.")
    return ops.random.randint(key, shape, convert(minval, dtype), convert(maxval, dtype), dtype)


def _scaled(draw: Callable[..., Tensor], key: Tensor, shape: Any, mean: Any, stddev: Any, dtype: Any) -> Tensor:
    return draw(key, shape, dtype) * stddev + mean


_normal = functools.partial(_scaled, ops.random.normal)
_truncated_normal = functools.partial(_scaled, ops.random.truncated_normal)


def _categorical(key: Tensor, logits: Any, count: Any, dtype: Any) -> Tensor:
    if (logits := convert(logits)).ndim not in (2, None):
        raise ShapeError(f"categorical: the logits must be a matrix, but have shape {logits.shape}.")
    # TensorFlow never draws a class whose logit is not finite. From a row of such, it draws the number of classes.
    is_finite, dtype = abs(logits) < math.inf, dtype or dtypes.int64
    classes = ops.random.categorical(key, ops.where(is_finite, logits, -math.inf), count, dtype)
    has_any = ops.reduce_max(ops.cast(is_finite, dtypes.int32), -1, keepdims=True) > 0
    return ops.where(has_any, classes, ops.cast(ops.shape(logits)[-1], dtype))


def _gamma(key: Tensor, shape: Any, alpha: Any, beta: Any, dtype: Any) -> Tensor:
    draws = distributions.standard_gamma(key, shape, convert(alpha, dtype))
    return draws if beta is None else draws / beta


@op
def uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Random numbers from `minval` up to `maxval`."""
    return _uniform(op_key(seed, "uniform", dtypes.as_dtype(dtype)), shape, minval, maxval, dtype)


@op
def normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Random numbers from a normal distribution."""
    return _normal(op_key(seed, "normal", dtypes.as_dtype(dtype)), shape, mean, stddev, dtype)


@op
def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Random numbers from a normal distribution, within two standard deviations of its mean."""
    return _truncated_normal(op_key(seed, "truncated_normal", dtypes.as_dtype(dtype)), shape, mean, stddev, dtype)


@op
def categorical(
    logits: Any, num_samples: Any, dtype: Any = None, seed: Any = None, name: str | None = None
) -> Tensor:
    """Draw `num_samples` classes for each row of logits."""
    logits = convert(logits)
    return _categorical(
        op_key(seed, "categorical", logits.dtype, dtypes.as_dtype(dtype or "int64")), logits, num_samples, dtype
    )


@op
def gamma(
    shape: Any, alpha: Any, beta: Any = None, dtype: Any = dtypes.float32, seed: Any = None, name: str | None = None
) -> Tensor:
    each = ops.shape(convert(alpha, dtype) + (0 if beta is None else beta))
    return _gamma(op_key(seed, "gamma", dtypes.as_dtype(dtype)), [shape, each], alpha, beta, dtype)


@op
def poisson(shape: Any, lam: Any, dtype: Any = dtypes.float32, seed: Any = None, name: str | None = None) -> Tensor:
    key = op_key(seed, "poisson", dtypes.as_dtype(dtype))
    return ops.random.sample("poisson", key, [shape, ops.shape(lam)], [lam], dtype)


@op
def shuffle(value: Any, seed: Any = None, name: str | None = None) -> Tensor:
    if (value := convert(value)).ndim == 0:
        return value
    return ops.gather(value, ops.random.permutation(op_key(seed, "shuffle", value.dtype), ops.shape(value)[0]))


def _key(seed: Any) -> Tensor:
    if not (seed := convert(seed)).shape.is_compatible_with([2]):
        raise ShapeError(f"A stateless seed is two integers, but this one has shape {seed.shape}.")
    return ops.random.key_from(ops.reshape(seed, [2]))


# `alg` chooses among TensorFlow's generators, whose very numbers Levada does not draw in any case.
@op
def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    name: Any = None,
    alg: Any = None,
) -> Tensor:
    return _uniform(_key(seed), shape, minval, maxval, dtype)


@op
def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = None,
) -> Tensor:
    return _normal(_key(seed), shape, mean, stddev, dtype)


@op
def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = None,
) -> Tensor:
    return _truncated_normal(_key(seed), shape, mean, stddev, dtype)


@op
def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return _categorical(_key(seed), logits, num_samples, dtype)


@op
def stateless_gamma(
    shape: Any, seed: Any, alpha: Any, beta: Any = None, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    return _gamma(_key(seed), shape, alpha, beta, dtype)


@op
def stateless_poisson(
    shape: Any, seed: Any, lam: Any, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    return ops.random.sample("poisson", _key(seed), shape, [lam], dtype)


@op
def stateless_binomial(
    shape: Any, seed: Any, counts: Any, probs: Any, output_dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    return ops.random.sample("binomial", _key(seed), shape, [ops.cast(counts, dtypes.int64), probs], output_dtype)


@op
def split(seed: Any, num: Any = 2, alg: Any = None, name: str | None = None) -> Tensor:
    return ops.cast(ops.random.bits(_key(seed), [num, 2]), convert(seed).dtype)


@op
def fold_in(seed: Any, data: Any, alg: Any = None, name: str | None = None) -> Tensor:
    first = split(seed)[0, 0]
    return ops.stack([first ^ convert(seed)[1], ops.cast(data, first.dtype)])


class Generator(GeneratorOwner):
    """A stream of random numbers whose whole state is one variable."""

    def __init__(self, copy_from: "Generator | None" = None, state: Any = None, alg: Any = None) -> None:
        self._stream = ops.random.Generator()
        if copy_from is not None or state is not None:
            self.reset(state if copy_from is None else copy_from.state)

    @classmethod
    def from_seed(cls, seed: int, alg: Any = None) -> "Generator":
        generator = cls()
        generator.reset_from_seed(seed)
        return generator

    @classmethod
    def from_state(cls, state: Any, alg: Any = None) -> "Generator":
        return cls(state=state)

    @classmethod
    def from_non_deterministic_state(cls, alg: Any = None) -> "Generator":
        return cls()

    @property
    def state(self) -> Variable:
        return self._stream.state

    def reset(self, state: Any) -> None:
        """A state of several integers, as TensorFlow's are, serves as a seed."""
        state = convert(state)
        self.state.assign(ops.random.key_from(state) if state.rank else ops.cast(state, dtypes.uint64))

    def reset_from_seed(self, seed: int) -> None:
        self._stream.reset(seed)

    def make_seeds(self, count: int = 1) -> Tensor:
        return self.uniform_full_int([2, count], dtypes.int64)

    def split(self, count: int = 1) -> list["Generator"]:
        return [Generator(state=self._stream.next_key()) for _ in range(count)]

    @op
    def normal(
        self, shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = dtypes.float32, name: str | None = None
    ) -> Tensor:
        return _normal(self._stream.next_key(), shape, mean, stddev, dtype)

    @op
    def truncated_normal(
        self, shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = dtypes.float32, name: str | None = None
    ) -> Tensor:
        return _truncated_normal(self._stream.next_key(), shape, mean, stddev, dtype)

    @op
    def uniform(
        self, shape: Any, minval: Any = 0, maxval: Any = None, dtype: Any = dtypes.float32, name: str | None = None
    ) -> Tensor:
        return _uniform(self._stream.next_key(), shape, minval, maxval, dtype)

    @op
    def uniform_full_int(self, shape: Any, dtype: Any = dtypes.uint64, name: str | None = None) -> Tensor:
        return self.uniform(shape, None, None, dtype)

    @op
    def binomial(
        self, shape: Any, counts: Any, probs: Any, dtype: Any = dtypes.int32, name: str | None = None
    ) -> Tensor:
        return stateless_binomial(shape, self.make_seeds()[:, 0], counts, probs, dtype)


_global: list[Generator] = []


def get_global_generator() -> Generator:
    if not _global:
        set_global_generator(Generator())
    return _global[0]


def set_global_generator(generator: Generator) -> None:
    _global[:] = [generator]


def _candidates(
    distribution: Callable[[int], Any], labels: Any, true: int, sampled: int, unique: bool, classes: int, seed: Any
) -> candidates.Sample:
    labels = ops.ensure_shape(labels, (None, true))
    key = op_key(seed, distribution, true, sampled, unique, classes)
    return candidates.draw(key, labels, sampled, unique, distribution(classes))


@op
def uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> candidates.Sample:
    return _candidates(candidates.uniform, true_classes, num_true, num_sampled, unique, range_max, seed)


@op
def log_uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> candidates.Sample:
    return _candidates(candidates.zipfian, true_classes, num_true, num_sampled, unique, range_max, seed)
