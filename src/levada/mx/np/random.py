"""`mx.np.random`: arrays of random numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, numpy_function, sizes
from levada.mx.nd import _draws
from levada.mx.random import seed as seed


def _draw(draw: Callable[..., Tensor], size: Any, dtype: Any, *parameters: Any) -> Tensor:
    shape = np.broadcast_shapes(*(getattr(x, "dims", ()) for x in parameters)) if size is None else sizes(size)
    return draw(ops.random.next_key(), shape, element_type(dtype), *parameters)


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
def randn(*size: int) -> Tensor:
    return _draws.normal.on_tensors(shape=size)


@numpy_function()
def beta(a: Any, b: Any, size: Any = None, dtype: Any = None) -> Tensor:
    return _draw(_draws.by_numpy("beta"), size, dtype, a, b)


@numpy_function()
def exponential(scale: Any = 1.0, size: Any = None) -> Tensor:
    return _draw(_draws.draw_exponential, size, None, scale)


@numpy_function()
def gamma(shape: Any, scale: Any = 1.0, size: Any = None, dtype: Any = None) -> Tensor:
    return _draw(_draws.by_numpy("gamma"), size, dtype, shape, scale)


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


def shuffle(x: Any) -> None:
    """In place, along the first axis."""
    x[...] = _draws.shuffle(x)


lazy.attach(__name__)
