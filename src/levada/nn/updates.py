"""Update rules: pure functions from a weight, its gradient and its state to the next weight and state.

A gradient may be `ops.Rows`. A rule gives what its dense form would give.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.tensor import Operand, Tensor

Update = tuple[Tensor, Sequence[Tensor]]


class SeparateRows(ops.Rows):
    """Rows whose powers and sizes are taken one by one, before those of one index are summed."""

    __slots__ = ()

    def __pow__(self, exponent: Any) -> Any:
        return ops.Rows(self.values**exponent, self.indices, self.length)

    def __abs__(self) -> Tensor:
        return ops.Rows(abs(self.values), self.indices, self.length).as_tensor()


class Rule:
    """A rule's state is a sequence of tensors, which are of the weight's shape and start at 0 unless it says so."""

    def __call__(self, weight: Tensor, gradient: Operand, state: Sequence[Tensor], rate: Any, step: Any) -> Update:
        """`step` counts from 1."""
        rate, step = ops.cast(rate, weight.dtype), ops.cast(step, weight.dtype)
        if not isinstance(gradient, SeparateRows):
            gradient = ops.cast(gradient, weight.dtype)
        return self._dense(weight, gradient, rate, step, *state)

    def _dense(self, *args: Any, **kwargs: Any) -> Update:
        raise NotImplementedError


def on_rows(
    rule: Rule, weight: Tensor, gradient: ops.Rows, state: Sequence[Tensor], rate: Any, step: Any
) -> Update:
    """Apply a rule to the gradient's rows alone. All others keep their weights and their state."""
    rows, values = gradient.indices, gradient.values
    # Of the places that name one row, the last collects the sum, and all write the same result.
    places = ops.iota(ops.shape(rows)[0])
    last = ops.gather(ops.scatter(ops.zeros([gradient.length], places.dtype), rows, places), rows)
    sums = ops.gather(ops.scatter(ops.zeros_like(values), last, values, "sum"), last)
    moved, following = rule(ops.gather(weight, rows), sums, [ops.gather(x, rows) for x in state], rate, step)
    return ops.scatter(weight, rows, moved), [
        ops.scatter(x, rows, y) for x, y in zip(state, following, strict=True)
    ]


def moving_average(average: Tensor, value: Operand, keep: Any) -> Tensor:
    if isinstance(value, ops.Rows):  # Making it dense would cost two more passes over the table.
        return ops.scatter(average * keep, value.indices, value.values * (1 - keep), "sum")
    return average + (value - average) * (1 - keep)


def _raised(base: Any, step: Tensor) -> Tensor:
    return ops.power(ops.cast(base, step.dtype), step)


def _root(square: Tensor, epsilon: Any, outside: bool) -> Tensor:
    return ops.sqrt(square) + epsilon if outside else ops.sqrt(square + epsilon)


def _norm(*parts: Any) -> Tensor:
    return ops.sqrt(ops.add_n(ops.reduce_sum(ops.square(part)) for part in parts))


def clip_by_global_norm(gradients: Sequence[Any], limit: Any, measured: Sequence[Any] = ()) -> list[Tensor]:
    """Scale the gradients alike, so that their joint norm, or that of `measured`, is at most `limit`."""
    scale = limit / ops.maximum(_norm(*(measured or gradients)), limit)
    return [gradient * scale for gradient in gradients]


@dataclass(frozen=True)
class Descent(Rule):
    """No state."""

    def __call__(self, weight: Tensor, gradient: Operand, state: Sequence[Tensor], rate: Any, step: Any) -> Update:
        rate = ops.cast(rate, weight.dtype)
        if isinstance(gradient, ops.Rows):
            return ops.scatter(weight, gradient.indices, -rate * gradient.values, "sum"), ()
        return weight - rate * ops.cast(gradient, weight.dtype), ()


@dataclass(frozen=True)
class Momentum(Rule):
    """The state is a velocity, which has the rate in it."""

    momentum: Any
    nesterov: bool = False

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, velocity: Tensor) -> Update:
        velocity = velocity * self.momentum - gradient * rate
        return weight + (velocity * self.momentum - gradient * rate if self.nesterov else velocity), [velocity]


@dataclass(frozen=True)
class Accumulation(Momentum):
    """Momentum whose state is a decaying sum of gradients, so that a new rate acts at once."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, velocity: Tensor) -> Update:
        total = velocity * self.momentum + gradient
        return weight - rate * (total * self.momentum + gradient if self.nesterov else total), [total]


@dataclass(frozen=True)
class Proximal(Rule):
    """Descent, and then shrinking by two penalties. With a state, the sum of squares, it adapts as Adagrad does."""

    l1: Any
    l2: Any

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        totals = [total + gradient**2 for total in state]
        rate = rate * ops.rsqrt(totals[0]) if totals else rate
        moved = weight - rate * gradient
        return ops.sign(moved) * ops.maximum(abs(moved) - rate * self.l1, 0) / (1 + rate * self.l2), totals


@dataclass(frozen=True)
class _Moments(Rule):
    """The state starts with the moving averages of the gradient and of its square."""

    beta_1: Any
    beta_2: Any
    epsilon: Any

    def _moved(self, gradient: Tensor, mean: Tensor, square: Tensor) -> tuple[Tensor, Tensor]:
        return moving_average(mean, gradient, self.beta_1), moving_average(square, gradient**2, self.beta_2)

    def _deviation(self, square: Tensor, step: Tensor) -> Tensor:
        return ops.sqrt(square / (1 - _raised(self.beta_2, step))) + self.epsilon


class Adam(_Moments):
    """Epsilon is added before the bias correction. A third state, the largest square so far, makes it AMSGrad."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        mean, square = self._moved(gradient, *state[:2])
        peak = [ops.maximum(earlier, square) for earlier in state[2:]]
        first, second = self._powers(step)
        rate = rate * ops.sqrt(1 - second) / (1 - first)
        return weight - mean * rate / (ops.sqrt(peak[0] if peak else square) + self.epsilon), [mean, square, *peak]

    def _powers(self, step: Tensor) -> Sequence[Tensor]:
        return _raised(self.beta_1, step), _raised(self.beta_2, step)


@dataclass(frozen=True)
class AdamByPowers(Adam):
    """For a caller that keeps the two betas' powers rather than the step."""

    powers: tuple[Any, Any]

    def _powers(self, step: Tensor) -> Sequence[Tensor]:
        return [ops.cast(power, step.dtype) for power in self.powers]


class Adamax(_Moments):
    """The second state is a decaying maximum of the gradient's size."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        mean = moving_average(state[0], gradient, self.beta_1)
        peak = ops.maximum(state[1] * self.beta_2, abs(gradient))
        return weight - rate / (1 - _raised(self.beta_1, step)) * mean / (peak + self.epsilon), [mean, peak]


@dataclass(frozen=True)
class Nadam(_Moments):
    """`product` is that of `momentum_at` over all steps, this one included."""

    product: Any
    pace: Any = 1
    """How fast the momentum rises to `beta_1`."""

    def momentum_at(self, step: Tensor) -> Tensor:
        return self.beta_1 * (1 - 0.5 * _raised(0.96, step * self.pace))

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        mean, square = self._moved(gradient, *state)
        now, following = self.momentum_at(step), self.momentum_at(step + 1)
        product = ops.cast(self.product, weight.dtype)
        ahead = following / (1 - product * following) * mean + (1 - now) / (1 - product) * gradient
        return weight - rate * ahead / self._deviation(square, step), [mean, square]


class Ftml(_Moments):
    """Follow the moving leader. The state is the mean square, the last divisor and the linear term."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        square = moving_average(state[0], gradient**2, self.beta_2)
        divisor = (1 - _raised(self.beta_1, step)) / rate * self._deviation(square, step)
        linear = moving_average(state[2], gradient, self.beta_1) - (divisor - self.beta_1 * state[1]) * weight
        return -linear / divisor, [square, divisor, linear]


@dataclass(frozen=True)
class Lamb(_Moments):
    """`decay` times the weight is part of the direction, and the weight's norm counts as within `bounds`."""

    decay: Any = None
    bounds: tuple[float, float] | None = None

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        mean, square = self._moved(gradient, *state)
        direction = mean / (1 - _raised(self.beta_1, step)) / self._deviation(square, step)
        direction = direction if self.decay is None else direction + self.decay * weight
        size, length = _norm(weight), _norm(direction)
        size = size if self.bounds is None else ops.clip(size, *self.bounds)
        trust = ops.where((size > 0) & (length > 0), size / length, 1)
        return weight - trust * rate * direction, [mean, square]


@dataclass(frozen=True)
class Lion(Rule):
    """The state is the gradient's moving average."""

    beta_1: Any
    beta_2: Any

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, mean: Tensor) -> Update:
        direction = ops.sign(moving_average(mean, gradient, self.beta_1))
        return weight - rate * direction, [moving_average(mean, gradient, self.beta_2)]


@dataclass(frozen=True)
class RMSprop(Rule):
    """The state is the mean square, then a velocity if there is momentum, then the mean if `centered`."""

    rho: Any
    epsilon: Any
    momentum: Any = None
    centered: bool = False
    epsilon_outside: bool = False
    """Whether epsilon is added to the root, rather than under it."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        square = moving_average(state[0], gradient**2, self.rho)
        mean = [moving_average(state[-1], gradient, self.rho)] if self.centered else []
        change = (
            rate * gradient / _root(square - mean[0] ** 2 if mean else square, self.epsilon, self.epsilon_outside)
        )
        if self.momentum is None:
            return weight - change, [square, *mean]
        velocity = state[1] * self.momentum + change
        return weight - velocity, [square, velocity, *mean]


@dataclass(frozen=True)
class Adagrad(Rule):
    """The state is the sum of squares, which may start above 0."""

    epsilon: Any
    epsilon_outside: bool = False

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, total: Tensor) -> Update:
        total = total + gradient**2
        return weight - rate * gradient / _root(total, self.epsilon, self.epsilon_outside), [total]


@dataclass(frozen=True)
class Adadelta(Rule):
    """The state is the mean square of the gradient, and that of the change."""

    rho: Any
    epsilon: Any

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        square = moving_average(state[0], gradient**2, self.rho)
        gain = (state[1] + self.epsilon) / (square + self.epsilon)
        return weight - rate * ops.sqrt(gain) * gradient, [
            square,
            moving_average(state[1], gain * gradient**2, self.rho),
        ]


@dataclass(frozen=True)
class Ftrl(Rule):
    """The state is the sum of squares, which may start above 0, and the linear term."""

    power: Any
    l1: Any
    l2: Any
    shrinkage: Any
    beta: Any

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        total = state[0] + gradient**2
        before, after = state[0] ** -self.power, total**-self.power
        linear = state[1] + gradient + 2 * self.shrinkage * weight - (after - before) / rate * weight
        quadratic = (after + self.beta) / rate + 2 * self.l2
        return (ops.clip(linear, -self.l1, self.l1) - linear) / quadratic, [total, linear]


@dataclass(frozen=True)
class Adafactor(Rule):
    """The state is the mean square by row, by column and by element. Below rank 2, only the last is used."""

    decay: Any
    epsilon_1: Any
    epsilon_2: Any
    clip_threshold: Any

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        (rows, columns, square), keep = state, 1 - step**self.decay
        latest = gradient**2 + self.epsilon_1
        if weight.rank < 2:
            square = moving_average(square, latest, keep)
        else:
            rows = moving_average(rows, ops.reduce_mean(latest, -1), keep)
            columns = moving_average(columns, ops.reduce_mean(latest, -2), keep)
            square = ops.expand_dims(rows / ops.reduce_mean(rows, -1, True), -1) * ops.expand_dims(columns, -2)
        direction = gradient / ops.sqrt(square)
        size, length = (ops.sqrt(ops.reduce_mean(x)) for x in (weight**2, gradient**2 / square))
        scale = ops.maximum(size, self.epsilon_2) * ops.minimum(rate, ops.rsqrt(step))
        return weight - scale / ops.maximum(length / self.clip_threshold, 1) * direction, [rows, columns, square]


@dataclass(frozen=True)
class Muon(Rule):
    """Momentum, made nearly orthogonal by steps of a Newton-Schulz polynomial. The weight is a matrix."""

    momentum: Any
    nesterov: bool
    coefficients: tuple[float, float, float]
    steps: int
    rms_rate: float | None
    """With it, the step is scaled to about this root mean square."""

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, velocity: Tensor) -> Update:
        velocity = velocity * self.momentum + gradient
        x = gradient + self.momentum * velocity if self.nesterov else velocity
        is_tall, (a, b, c) = weight.dims[0] > weight.dims[1], self.coefficients
        x = (ops.transpose(x) if is_tall else x) / (ops.norm(x) + 1e-7)
        for _ in range(self.steps):
            gram = x @ ops.transpose(x)
            x = a * x + (b * gram + c * gram @ gram) @ x
        scale = 1 if self.rms_rate is None else max(weight.dims) ** 0.5 * self.rms_rate
        return weight - rate * scale * (ops.transpose(x) if is_tall else x), [velocity]


@dataclass(frozen=True)
class ScheduleFree(_Moments):
    """The first state, which starts as the weight, takes RMSprop's steps. The weight follows its average."""

    warmup_steps: int

    def _dense(self, weight: Tensor, gradient: Tensor, rate: Tensor, step: Tensor, *state: Tensor) -> Update:
        rate = rate * ops.minimum(step / self.warmup_steps, 1) if self.warmup_steps else rate
        square = moving_average(state[1], gradient**2, self.beta_2)
        fast = state[0] - rate * gradient / (ops.sqrt(square / (1 - _raised(self.beta_2, step))) + self.epsilon)
        average = (weight - (1 - self.beta_1) * fast) / self.beta_1  # Keras on TensorFlow reads it after its step.
        average += (fast - average) / step
        return (1 - self.beta_1) * fast + self.beta_1 * average, [fast, square]
