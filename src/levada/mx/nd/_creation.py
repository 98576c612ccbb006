"""New arrays: constant, counted and random."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, like, operator, sizes
from levada.mx.base import ArgumentError, choose
from levada.mx.nd._shapes import pick
from levada.nn.normalization import with_rank


def _filled(shape: Any, value: Any, dtype: Any) -> Tensor:
    return ops.broadcast_to(np.array(value).astype(element_type(dtype).numpy), sizes(shape))


@operator("_zeros", "zeros", "empty")
def zeros(shape: Any, dtype: Any = None, stype: str | None = None) -> Tensor:
    """An array whose values are yet to be written."""
    choose("stype", stype, (None, "default"))
    return _filled(shape, 0, dtype)


@operator("_ones", "ones")
def ones(shape: Any, dtype: Any = None) -> Tensor:
    """An array of ones."""
    return _filled(shape, 1, dtype)


@operator()
def full(shape: Any, val: float, dtype: Any = None) -> Tensor:
    return _filled(shape, val, dtype)


@operator("_arange", "arange")
def arange(
    start: Any, stop: Any = None, step: Any = 1.0, repeat: int = 1, infer_range: Any = None, dtype: Any = None
) -> Tensor:
    """Evenly spaced numbers, up to but without `stop`."""
    start, stop = (0.0, float(start)) if stop is None else (float(start), float(stop))
    if not (step := 1.0 if step is None else float(step)):
        raise ArgumentError("arange: `step` must not be 0.")
    count, kind = max(math.ceil((stop - start) / step), 0), element_type(dtype)
    # The count goes by the exact step, but among integers the step is cut to a whole number.
    first, stride = (int(start), int(step)) if kind.is_integer else (start, step)
    return Tensor.of((first + np.arange(count) * stride).repeat(repeat).astype(kind.numpy))


@operator("_linspace", "linspace")
def linspace(start: float, stop: float, num: int = 50, endpoint: bool = True, dtype: Any = None) -> Tensor:
    return Tensor.of(np.linspace(start, stop, num, endpoint).astype(element_type(dtype).numpy))


@operator("_eye", "eye")
def eye(N: int, M: int | None = 0, k: int = 0, dtype: Any = None) -> Tensor:
    return ops.eye(N, M or N, element_type(dtype), k)


def _drawn(draw: Callable[..., Tensor], shape: Any, dtype: Any, *parameters: Any) -> Tensor:
    """Parameters that are tensors give a draw of `shape` for each of their elements."""
    outer = next((x.dims for x in parameters if isinstance(x, Tensor)), ())
    whole = (*outer, *sizes(() if shape is None else shape))
    spread = [with_rank(ops.stop_gradient(x), len(whole)) if isinstance(x, Tensor) else x for x in parameters]
    return draw(ops.random.next_key(), whole, element_type(dtype), *spread)


def _beside(parameter: Any, draws: Tensor) -> Any:
    return ops.cast(parameter, draws.dtype) if isinstance(parameter, Tensor) else like(parameter, draws)


def draw_uniform(key: Tensor, shape: Any, dtype: Any, low: Any, high: Any) -> Tensor:
    fractions = ops.random.uniform(key, shape, dtype)
    return ops.stop_gradient(_beside(low, fractions) + fractions * _beside(high - low, fractions))


def draw_normal(key: Tensor, shape: Any, dtype: Any, loc: Any, scale: Any) -> Tensor:
    noise = ops.random.normal(key, shape, dtype)
    return _beside(loc, noise) + noise * _beside(scale, noise)


def draw_exponential(key: Tensor, shape: Any, dtype: Any, scale: Any) -> Tensor:
    waits = -ops.log1p(-ops.random.uniform(key, shape, dtype))
    return waits * _beside(scale, waits)


def by_numpy(method: str) -> Callable[..., Tensor]:
    return lambda key, shape, dtype, *parameters: ops.random.sample(method, key, shape, parameters, dtype)


@operator("_random_uniform", "random_uniform", "uniform", "sample_uniform")
def uniform(low: Any = 0, high: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Random numbers from `low` up to `high`."""
    return _drawn(draw_uniform, shape, dtype, low, high)


@operator("_random_normal", "random_normal", "normal", "sample_normal")
def normal(loc: Any = 0, scale: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Random numbers from a normal distribution."""
    return _drawn(draw_normal, shape, dtype, loc, scale)


@operator("random_randn")
def randn(*shape: int, loc: float = 0, scale: float = 1, dtype: Any = None) -> Tensor:
    return normal(loc, scale, shape, dtype)


@operator("random_randint")
def randint(low: int, high: int, shape: Any = (), dtype: Any = None) -> Tensor:
    return ops.random.randint(ops.random.next_key(), sizes(shape), low, high, element_type(dtype, "int32"))


def exponential(scale: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Waiting times whose mean is `scale`."""
    return _drawn(draw_exponential, shape, dtype, scale)


@operator()
def random_exponential(lam: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Waiting times whose mean is `1 / lam`."""
    return exponential(1 / lam, shape, dtype)


@operator("random_gamma")
def gamma(alpha: Any = 1, beta: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("gamma"), shape, dtype, alpha, beta)


@operator("random_poisson")
def poisson(lam: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("poisson"), shape, dtype, lam)


@operator("random_negative_binomial")
def negative_binomial(k: Any = 1, p: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("negative_binomial"), shape, dtype, k, p)


@operator("_sample_multinomial", "sample_multinomial", "random_multinomial")
def multinomial(data: Tensor, shape: Any = (), get_prob: bool = False, dtype: Any = "int32") -> Any:
    """Classes drawn from the distributions along the last axis, and with `get_prob`, their log-probabilities."""
    rows, whole = ops.reshape(data, (-1, data.dims[-1])), (*data.dims[:-1], *sizes(shape))
    fractions = ops.random.uniform(ops.random.next_key(), (len(rows), math.prod(sizes(shape)), 1), rows.dtype)
    ends = ops.cumulative("sum", rows, 1)[:, None, :-1]  # Chances that do not add up to 1 are not rescaled.
    classes = ops.reduce_sum(ops.cast(ends <= fractions, "int32"), -1)
    result = ops.reshape(ops.cast(classes, element_type(dtype)), whole)
    if not get_prob:
        return result
    offered = ops.broadcast_to(ops.expand_dims(rows, 1), (*classes.dims, rows.dims[1]))
    return [result, ops.reshape(ops.log(pick(offered, classes)), whole)]


@operator("_shuffle", "shuffle", "random_shuffle")
def shuffle(data: Tensor) -> Tensor:
    return ops.gather(data, ops.random.permutation(ops.random.next_key(), data.dims[0]))
