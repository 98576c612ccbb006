"""Probability distributions, as tuples of their parameters. The shape that `draw` takes ends with theirs."""

import math
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.ops.differentiation import with_gradient
from levada.ops.seeds import mixed

_LOG_ROOT_TAU = math.log(math.tau) / 2


def _times_log(factor: Tensor, x: Tensor) -> Tensor:
    return factor * ops.log(ops.where(ops.equal(factor, 0), 1, x))


def _gamma_slopes(concentration: np.ndarray, x: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """How samples move with the concentration a while their quantiles stay: -(dF/da) / (dF/dx).

    F is summed as its power series. `offset` is digamma(a + 1) - log(x).
    """
    term = x / concentration
    total, count = term * offset, 0
    while (term > 1e-16 * abs(total)).any():
        count += 1
        term, offset = term * x / (concentration + count), offset + 1 / (concentration + count)
        total = total + term * offset
    return total


def standard_gamma(key: Tensor, shape: Any, concentration: Tensor) -> Tensor:
    """Samples of rate 1, with the gradients of implicit reparameterization (Figurnov et al., 2018)."""
    dtype = concentration.dtype
    drawn = ops.random.sample("standard_gamma", key, shape, [concentration], dtype)
    drawn = ops.maximum(drawn, np.finfo(dtype.numpy).tiny)
    spread = concentration + ops.zeros_like(drawn)

    def gradient(upstream: Tensor) -> list[Tensor]:
        a, x = ops.cast(spread, "float64"), ops.cast(drawn, "float64")
        (slopes,) = ops.host_call(_gamma_slopes, [a, x, ops.digamma(a + 1) - ops.log(x)], [x.type], pure=True)
        return [upstream * ops.cast(slopes, dtype)]

    return with_gradient([drawn], [spread], gradient)[0]


class Normal(NamedTuple):
    loc: Tensor
    scale: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        return self.loc + self.scale * ops.random.normal(key, shape, self.loc.dtype)

    def log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * ops.square((x - self.loc) / self.scale) - ops.log(self.scale) - _LOG_ROOT_TAU

    def cdf(self, x: Tensor) -> Tensor:
        return ops.erfc((self.loc - x) / (self.scale * math.sqrt(2))) / 2

    def log_cdf(self, x: Tensor) -> Tensor:
        """Far to the left, where the cdf underflows, by its asymptotic series."""
        z = (x - self.loc) / self.scale
        far = ops.minimum(z, -10)
        small = 1 / ops.square(far)
        series = 1 - small * (1 - 3 * small * (1 - 5 * small * (1 - 7 * small * (1 - 9 * small))))
        left = ops.log(series / -far) - ops.square(far) / 2 - _LOG_ROOT_TAU
        tail = ops.erfc(ops.minimum(ops.where(z > 0, z, -z), 10) / math.sqrt(2)) / 2
        return ops.where(z < -10, left, ops.where(z > 0, ops.log1p(-tail), ops.log(tail)))

    def entropy(self) -> Tensor:
        return ops.log(self.scale) + (0.5 + _LOG_ROOT_TAU)

    def mean(self) -> Tensor:
        return self.loc

    def mode(self) -> Tensor:
        return self.loc

    def variance(self) -> Tensor:
        return ops.square(self.scale)

    def divergence(self, other: "Normal") -> Tensor:
        ratio = ops.square(self.scale / other.scale)
        return (ops.square((self.loc - other.loc) / other.scale) + ratio - 1 - ops.log(ratio)) / 2


class Laplace(NamedTuple):
    loc: Tensor
    scale: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        signed = 2 * ops.random.uniform(key, shape, self.loc.dtype) - 1
        return self.loc + self.scale * ops.sign(signed) * ops.log(ops.maximum(1 - abs(signed), 2.0**-53))

    def log_prob(self, x: Tensor) -> Tensor:
        return -abs(x - self.loc) / self.scale - ops.log(2 * self.scale)

    def cdf(self, x: Tensor) -> Tensor:
        return 0.5 - 0.5 * ops.sign(x - self.loc) * ops.expm1(-abs(x - self.loc) / self.scale)

    def log_cdf(self, x: Tensor) -> Tensor:
        z = (x - self.loc) / self.scale
        return ops.where(z < 0, z - math.log(2), ops.log1p(-ops.exp(-abs(z)) / 2))

    def entropy(self) -> Tensor:
        return 1 + ops.log(2 * self.scale)

    def mean(self) -> Tensor:
        return self.loc

    def mode(self) -> Tensor:
        return self.loc

    def variance(self) -> Tensor:
        return 2 * ops.square(self.scale)


class Uniform(NamedTuple):
    low: Tensor
    high: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        return self.low + (self.high - self.low) * ops.random.uniform(key, shape, self.low.dtype)

    def log_prob(self, x: Tensor) -> Tensor:
        return ops.where((x < self.low) | (x >= self.high), -math.inf, -self.entropy())

    def cdf(self, x: Tensor) -> Tensor:
        return ops.clip((x - self.low) / (self.high - self.low), 0, 1)

    def entropy(self) -> Tensor:
        return ops.log(self.high - self.low)

    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    def variance(self) -> Tensor:
        return ops.square(self.high - self.low) / 12


class Bernoulli(NamedTuple):
    logits: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        return ops.random.uniform(key, shape, self.logits.dtype) < self.mean()

    def log_prob(self, x: Tensor) -> Tensor:
        return -ops.where(ops.equal(x, 0), 0, x * ops.softplus(-self.logits)) - ops.where(
            ops.equal(x, 1), 0, (1 - x) * ops.softplus(self.logits)
        )

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean())

    def mean(self) -> Tensor:
        return ops.sigmoid(self.logits)

    def mode(self) -> Tensor:
        return self.logits > 0

    def variance(self) -> Tensor:
        return self.mean() * (1 - self.mean())

    def divergence(self, other: "Bernoulli") -> Tensor:
        return self.log_prob(self.mean()) - other.log_prob(self.mean())


class Categorical(NamedTuple):
    """The classes lie along the last axis."""

    logits: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        classes = ops.shape(self.logits)[-1:]
        rows = ops.reshape(ops.broadcast_to(self.logits, ops.concat([shape, classes], 0)), [-1, classes[0]])
        return ops.reshape(ops.random.categorical(key, rows, 1), shape)

    def log_prob(self, x: Tensor) -> Tensor:
        chosen = ops.equal(ops.expand_dims(ops.cast(x, "int32"), -1), ops.iota(ops.shape(self.logits)[-1]))
        return ops.reduce_sum(ops.where(chosen, ops.log_softmax(self.logits), 0), -1)

    def _expected(self, values: Tensor) -> Tensor:
        chances = ops.softmax(self.logits)
        return ops.reduce_sum(chances * ops.where(chances > 0, values, 0), -1)

    def entropy(self) -> Tensor:
        return -self._expected(ops.log_softmax(self.logits))

    def mode(self) -> Tensor:
        return ops.argmax(self.logits, -1)

    def divergence(self, other: "Categorical") -> Tensor:
        return self._expected(ops.log_softmax(self.logits) - ops.log_softmax(other.logits))


class Gamma(NamedTuple):
    concentration: Tensor
    rate: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        return standard_gamma(key, shape, self.concentration) / self.rate

    def log_prob(self, x: Tensor) -> Tensor:
        a, rate = self
        return _times_log(a - 1, x) - rate * x + a * ops.log(rate) - ops.lgamma(a)

    def entropy(self) -> Tensor:
        a, rate = self
        return a - ops.log(rate) + ops.lgamma(a) + (1 - a) * ops.digamma(a)

    def mean(self) -> Tensor:
        return self.concentration / self.rate

    def variance(self) -> Tensor:
        return self.mean() / self.rate

    def divergence(self, other: "Gamma") -> Tensor:
        (a, rate), (b, other_rate) = self, other
        shapes = (a - b) * ops.digamma(a) + ops.lgamma(b) - ops.lgamma(a)
        return shapes + b * ops.log(rate / other_rate) + a * (other_rate / rate - 1)


class Beta(NamedTuple):
    concentration1: Tensor
    concentration0: Tensor

    def draw(self, key: Tensor, shape: Any) -> Tensor:
        first, second = (
            standard_gamma(own, shape, ops.cast(a, "float64"))
            for own, a in zip((key, mixed(key)), self, strict=True)
        )
        return ops.cast(first / (first + second), self[0].dtype)

    def _log_normalizer(self) -> Tensor:
        return ops.lgamma(self[0]) + ops.lgamma(self[1]) - ops.lgamma(self[0] + self[1])

    def _expected_log_prob(self, other: "Beta") -> Tensor:
        whole = ops.digamma(self[0] + self[1])
        first, second = ((b - 1) * (ops.digamma(a) - whole) for a, b in zip(self, other, strict=True))
        return first + second - other._log_normalizer()

    def log_prob(self, x: Tensor) -> Tensor:
        return _times_log(self[0] - 1, x) + _times_log(self[1] - 1, 1 - x) - self._log_normalizer()

    def entropy(self) -> Tensor:
        return -self._expected_log_prob(self)

    def mean(self) -> Tensor:
        return self[0] / (self[0] + self[1])

    def variance(self) -> Tensor:
        return self.mean() * (1 - self.mean()) / (1 + self[0] + self[1])

    def divergence(self, other: "Beta") -> Tensor:
        return self._expected_log_prob(self) - self._expected_log_prob(other)
