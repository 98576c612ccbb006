"""`mx.np.random`: arrays of random numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, numpy_function, sizes
from levada.mx.base import ArgumentError
from levada.mx.nd import _draws


def _draw(draw: Callable[..., Tensor], size: Any, dtype: Any, *parameters: Any) -> Tensor:
    shape = np.broadcast_shapes(*(getattr(x, "dims", ()) for x in parameters)) if size is None else sizes(size)
    return draw(ops.random.next_key(), shape, element_type(dtype), *parameters)


def seed(seed: int, ctx: Any = "all") -> None:
    ops.random.set_seed(seed)


def _positive(name: str, value: Any, allows_zero: bool = False) -> Any:
    holds = value >= 0 if allows_zero else value > 0
    if isinstance(value, Tensor):
        ops.require(holds, f"`{name}` must be positive.")
    elif not holds:
        raise ArgumentError(f"`{name}` must be positive, not {value}.")
    return value


def _standard(draw: Callable[..., Tensor], size: Any, *parameters: Any) -> list[Any]:
    """What `draw` gives in the shape that the parameters imply, and then the parameters in its type."""
    noise = _draw(lambda key, shape, dtype, *_: draw(key, shape, dtype), size, None, *parameters)
    return [noise, *(ops.cast(x, noise.dtype) for x in parameters)]


def _waits(key: Tensor, shape: Any, dtype: Any) -> Tensor:
    return _draws.draw_exponential(key, shape, dtype, 1)


@numpy_function()
def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None, dtype: Any = None) -> Tensor:
    """Random numbers from `low` up to `high`."""
    return _draw(_draws.draw_uniform, size, dtype, low, high)


@numpy_function()
def normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None, dtype: Any = None) -> Tensor:
    """Normally distributed numbers."""
    return _draw(_draws.draw_normal, size, dtype, loc, scale)


@numpy_function()
def rand(*size: int) -> Tensor:
    return _draws.uniform.on_tensors(shape=size)


@numpy_function()
def randn(*size: int, dtype: Any = None) -> Tensor:
    return _draws.normal.on_tensors(shape=size, dtype=dtype)


@numpy_function()
def beta(a: Any, b: Any, size: Any = None, dtype: Any = None) -> Tensor:
    return _draw(_draws.by_numpy("beta"), size, dtype, a, b)


@numpy_function()
def exponential(scale: Any = 1.0, size: Any = None) -> Tensor:
    return _draw(_draws.draw_exponential, size, None, _positive("scale", scale, allows_zero=True))


@numpy_function()
def gamma(shape: Any, scale: Any = 1.0, size: Any = None, dtype: Any = None) -> Tensor:
    return _draw(_draws.by_numpy("gamma"), size, dtype, _positive("shape", shape), _positive("scale", scale))


@numpy_function()
def randint(low: int, high: int | None = None, size: Any = None, dtype: Any = None) -> Tensor:
    bounds = (0, low) if high is None else (low, high)
    return _draws.randint.on_tensors(*bounds, () if size is None else size, dtype or "int64")


def _generator() -> np.random.Generator:
    return np.random.default_rng(int(ops.random.next_key()))


@numpy_function()
def multinomial(n: int, pvals: Any, size: Any = None) -> Tensor:
    chances = np.asarray(pvals, np.float64)
    return Tensor.of(_generator().multinomial(n, chances / max(chances.sum(), 1), size))


@numpy_function()
def choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Tensor:
    chances = None if p is None else np.asarray(p, np.float64) / np.asarray(p, np.float64).sum()
    places = Tensor.of(np.asarray(_generator().choice(a if isinstance(a, int) else len(a), size, replace, chances)))
    return places if isinstance(a, int) else ops.gather(a, places)


@numpy_function()
def lognormal(mean: Any = 0.0, sigma: Any = 1.0, size: Any = None, dtype: Any = None) -> Tensor:
    return ops.exp(normal.on_tensors(mean, _positive("sigma", sigma, allows_zero=True), size, dtype))


@numpy_function()
def chisquare(df: Any, size: Any = None, dtype: Any = None) -> Tensor:
    return gamma.on_tensors(df / 2, 2.0, size, dtype)


@numpy_function()
def rayleigh(scale: Any = 1.0, size: Any = None) -> Tensor:
    waits, scale = _standard(_waits, size, _positive("scale", scale, allows_zero=True))
    return ops.sqrt(2 * waits) * scale


@numpy_function()
def weibull(a: Any, size: Any = None) -> Tensor:
    waits, a = _standard(_waits, size, _positive("a", a))
    return ops.power(waits, 1 / a)


@numpy_function()
def pareto(a: Any, size: Any = None) -> Tensor:
    waits, a = _standard(_waits, size, _positive("a", a))
    return ops.expm1(waits / a)


@numpy_function()
def power(a: Any, size: Any = None) -> Tensor:
    waits, a = _standard(_waits, size, _positive("a", a))
    return ops.exp(-waits / a)


@numpy_function()
def gumbel(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
    waits, loc, scale = _standard(_waits, size, loc, scale)
    return ops.subtract(loc, scale * ops.log(waits))


@numpy_function()
def logistic(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Tensor:
    waits, loc, scale = _standard(_waits, size, loc, scale)
    return ops.add(loc, scale * ops.log(ops.expm1(waits)))


@numpy_function()
def multivariate_normal(mean: Tensor, cov: Tensor, size: Any = None) -> Tensor:
    batch = np.broadcast_shapes(mean.dims[:-1], cov.dims[:-2])
    shape = (*sizes(() if size is None else size), *batch, 1, mean.dims[-1])
    noise = ops.random.normal(ops.random.next_key(), shape, cov.dtype)
    factor = ops.linalg.cholesky(ops.cast(cov, np.promote_types(cov.dtype.numpy, "f4")))
    return mean + ops.reduce_sum(ops.cast(factor, cov.dtype) * noise, -1)


def shuffle(x: Any) -> None:
    """In place, along the first axis."""
    x[...] = _draws.shuffle(x)


lazy.attach(__name__)
