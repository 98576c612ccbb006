"""Random arrays."""

import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, like, operator, sizes, with_order
from levada.mx.nd._shapes import pick
from levada.nn.normalization import with_rank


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


@operator("_random_uniform", order="low high shape dtype ctx out")
def uniform(low: Any = 0, high: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Random numbers from `low` up to `high`."""
    return _drawn(draw_uniform, shape, dtype, low, high)


@operator("_random_normal", order="loc scale shape dtype ctx out")
def normal(loc: Any = 0, scale: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Random numbers from a normal distribution."""
    return _drawn(draw_normal, shape, dtype, loc, scale)


@operator("random_randn")
def randn(*shape: int, loc: float = 0, scale: float = 1, dtype: Any = None) -> Tensor:
    return normal.on_tensors(loc, scale, shape, dtype)


@operator("random_randint", order="low high shape dtype ctx out")
def randint(low: int, high: int, shape: Any = (), dtype: Any = None) -> Tensor:
    return ops.random.randint(ops.random.next_key(), sizes(shape), low, high, element_type(dtype, "int32"))


@operator(order="scale shape dtype ctx out")
def exponential(scale: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Waiting times whose mean is `scale`."""
    return _drawn(draw_exponential, shape, dtype, scale)


@operator(order="lam shape ctx dtype out")
def random_exponential(lam: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    """Waiting times whose mean is `1 / lam`."""
    return exponential.on_tensors(1 / lam, shape, dtype)


@operator("random_gamma", order="alpha beta shape dtype ctx out")
def gamma(alpha: Any = 1, beta: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("gamma"), shape, dtype, alpha, beta)


@operator("random_poisson", order="lam shape dtype ctx out")
def poisson(lam: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("poisson"), shape, dtype, lam)


@operator("random_negative_binomial", order="k p shape dtype ctx out")
def negative_binomial(k: Any = 1, p: Any = 1, shape: Any = None, dtype: Any = None) -> Tensor:
    return _drawn(by_numpy("negative_binomial"), shape, dtype, k, p)


@operator("_sample_multinomial", order="data shape get_prob out dtype")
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
    return [result, ops.reshape(ops.log(pick.on_tensors(offered, classes)), whole)]


@operator("_shuffle")
def shuffle(data: Tensor) -> Tensor:
    return ops.gather(data, ops.random.permutation(ops.random.next_key(), data.dims[0]))


# The ops above are those of `mx.nd.random`. In `mx.nd` itself they take `ctx` before `dtype`, or only by keyword.
random_uniform = with_order(uniform, "low high shape ctx dtype out")
random_normal = with_order(normal, "loc scale shape ctx dtype out")
random_randint = with_order(randint, "low high shape ctx dtype out")
random_gamma = with_order(gamma, "alpha beta shape ctx dtype out")
random_poisson = with_order(poisson, "lam shape ctx dtype out")
random_negative_binomial = with_order(negative_binomial, "k p shape ctx dtype out")
sample_uniform, sample_normal = with_order(uniform, ""), with_order(normal, "")
sample_multinomial = with_order(multinomial, "")
