"""NumPy's reductions, products and orders."""

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, numpy_function
from levada.mx.nd import _reductions, _shapes
from levada.mx.nd._reductions import position_of
from levada.mx.np._promotion import as_tensor, floating, promoted


def _reduced(reduce: Callable[..., Tensor], a: Any, axis: Any, dtype: Any, keepdims: bool) -> Tensor:
    x = as_tensor(a)
    counts = x.dtype.is_bool and reduce in (ops.reduce_sum, _reductions.product)
    kind = element_type(dtype, "int64" if counts else x.dtype)
    is_wide_enough = x.dtype.is_floating and (x.dtype.size >= kind.size or not kind.is_floating)
    x = x if is_wide_enough else ops.cast(x, kind)
    return ops.cast(x if axis == () else reduce(x, axis, keepdims), kind)


@numpy_function(order="a axis dtype out keepdims")
def sum(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The sum over `axis`, or over everything."""
    return _reduced(ops.reduce_sum, a, axis, dtype, keepdims)


@numpy_function(order="a axis dtype out keepdims")
def mean(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The mean over `axis`, or over everything."""
    return _reduced(ops.reduce_mean, floating(as_tensor(a)) if dtype is None else a, axis, dtype, keepdims)


@numpy_function(order="a axis dtype out keepdims")
def prod(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return _reduced(_reductions.product, a, axis, dtype, keepdims)


@numpy_function(order="a axis keepdims out")
def max(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    """The largest element along `axis`, or of all."""
    return _reduced(_reductions.largest, a, axis, dtype, keepdims)


@numpy_function(order="a axis keepdims out")
def min(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return _reduced(_reductions.smallest, a, axis, dtype, keepdims)


@numpy_function(order="a axis dtype out keepdims")
def nansum(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return _reduced(_reductions.nan_sum, a, axis, dtype, keepdims)


@numpy_function(order="a axis dtype out keepdims")
def nanprod(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tensor:
    return _reduced(_reductions.nan_product, a, axis, dtype, keepdims)


@numpy_function(order="a axis out keepdims")
def all(a: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.reduce_min(ops.cast(a, "bool"), axis, keepdims)


@numpy_function(order="a axis out keepdims")
def any(a: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return ops.reduce_max(ops.cast(a, "bool"), axis, keepdims)


def _variance(a: Tensor, axis: Any, ddof: int, keepdims: bool) -> Tensor:
    """As in MXNet, it has no gradient."""
    variance = ops.moments(ops.cast(ops.stop_gradient(a), np.promote_types(a.dtype.numpy, "f4")), axis, keepdims)[1]
    count = a.type.size // (variance.type.size or 1)
    return variance * count / builtins.max(count - ddof, 0) if ddof else variance


@numpy_function(order="a axis dtype out ddof keepdims")
def var(a: Tensor, axis: Any = None, dtype: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return ops.cast(_variance(a, axis, ddof, keepdims), element_type(dtype, a.dtype))


@numpy_function(order="a axis dtype out ddof keepdims")
def std(a: Tensor, axis: Any = None, dtype: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return ops.cast(ops.sqrt(_variance(a, axis, ddof, keepdims)), element_type(dtype, a.dtype))


@numpy_function()
def cumsum(a: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    return _reductions.cumsum.on_tensors(a, axis, "int64" if dtype is None and a.dtype.is_bool else dtype)


@numpy_function()
def dot(a: Any, b: Any) -> Tensor:
    """The product of two arrays, as `numpy.dot` defines it."""
    a, b = map(as_tensor, promoted(a, b))
    if a.rank >= 2 and b.rank == 2:
        return ops.matmul(a, b)
    return ops.tensordot(a, b, [[a.rank - 1], [builtins.max(b.rank - 2, 0)]]) if a.rank and b.rank else a * b


@numpy_function()
def argmax(a: Any, axis: Any = None) -> Tensor:
    return position_of(ops.argmax, a, axis, False)


@numpy_function()
def argmin(a: Any, axis: Any = None) -> Tensor:
    return position_of(ops.argmin, a, axis, False)


@numpy_function()
def argsort(a: Any, axis: Any = -1) -> Tensor:
    return _reductions.argsort.on_tensors(a, axis, dtype="int64")


@numpy_function()
def sort(a: Any, axis: Any = -1) -> Tensor:
    return _reductions.sort.on_tensors(a, axis)


@numpy_function()
def outer(a: Any, b: Any) -> Tensor:
    return ops.reshape(a, (-1, 1)) * ops.reshape(b, (1, -1))


@numpy_function()
def tensordot(a: Any, b: Any, axes: Any = 2) -> Tensor:
    return ops.tensordot(a, b, axes)


@numpy_function()
def trace(a: Any, offset: int = 0) -> Tensor:
    return ops.reduce_sum(_shapes.diag.on_tensors(a, offset), -1)


@numpy_function()
def unique(ar: Any) -> Tensor:
    return ops.sort(ops.unique(ops.reshape(ar, [-1]))[0])


@numpy_function()
def einsum(equation: str, *operands: Any) -> Tensor:
    return ops.einsum(equation, *operands)
