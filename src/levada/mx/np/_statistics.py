"""NumPy's reductions, products and orders."""

import builtins
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, numpy_function
from levada.mx.nd import _indexing, _reductions, _shapes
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


def _of_scalar(a: Tensor, axis: Any) -> Any:
    """A scalar counts as having one axis."""
    return None if not a.rank and axis in (0, -1) else axis


@numpy_function()
def argmax(a: Any, axis: Any = None) -> Tensor:
    return position_of(ops.argmax, a, _of_scalar(a, axis), False)


@numpy_function()
def argmin(a: Any, axis: Any = None) -> Tensor:
    return position_of(ops.argmin, a, _of_scalar(a, axis), False)


@numpy_function()
def argsort(a: Any, axis: Any = -1) -> Tensor:
    return _reductions.argsort.on_tensors(a, axis, dtype="int64")


@numpy_function()
def sort(a: Any, axis: Any = -1, kind: str | None = None) -> Tensor:
    """Every `kind` gives the same values."""
    return _reductions.sort.on_tensors(a, axis) if a.rank or axis is None else ops.identity(a)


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
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
) -> Any:
    """It reads the values, since the results' shapes depend on them."""
    values, first, inverse, counts = np.unique(ar.values_for("unique"), True, True, True, axis)
    wanted = compress((first, inverse.ravel(), counts), (return_index, return_inverse, return_counts))
    found = tuple(Tensor.of(x) for x in (values, *wanted))
    return found if len(found) > 1 else found[0]


@numpy_function()
def einsum(equation: str, *operands: Any, optimize: Any = False) -> Tensor:
    """`optimize` changes no result."""
    return ops.einsum(equation, *operands)


@numpy_function()
def vdot(a: Any, b: Any) -> Tensor:
    return dot.on_tensors(ops.reshape(a, [-1]), ops.reshape(b, [-1]))


@numpy_function()
def inner(a: Any, b: Any) -> Tensor:
    return ops.tensordot(a, b, [[a.rank - 1], [b.rank - 1]]) if a.rank and b.rank else a * b


@numpy_function()
def average(a: Tensor, axis: Any = None, weights: Tensor | None = None, returned: bool = False) -> Any:
    if weights is None:
        weights = ops.ones_like(a)
    elif weights.dims != a.dims:
        if not isinstance(axis, int) or weights.dims != (a.dims[axis],):
            raise ShapeError(f"average: weights of shape {weights.dims} do not fit axis {axis} of shape {a.dims}.")
        weights = ops.broadcast_to(ops.move_axis(ops.reshape(weights, (*[1] * (a.rank - 1), -1)), -1, axis), a.dims)
    a, weights = map(floating, promoted(a, weights))
    total = sum.on_tensors(weights, axis)
    result = sum.on_tensors(a * weights, axis) / total
    return (result, total) if returned else result


@numpy_function()
def diff(a: Tensor, n: int = 1, axis: int = -1) -> Tensor:
    for _ in range(n):
        a = ops.slice_axis(a, axis, 1, None) - ops.slice_axis(a, axis, 0, -1)
    return a


@numpy_function()
def histogram(a: Tensor, bins: Any = 10, range: Any = None) -> Any:
    return tuple(_indexing.histogram.on_tensors(a, bins, range))


@numpy_function()
def bincount(x: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    count = builtins.max(int(x.values_for("bincount").max(initial=-1)) + 1, minlength)
    return ops.bincount(x, count, ops.ones_like(x, "int64") if weights is None else weights)


@numpy_function()
def polyval(p: Tensor, x: Any) -> Tensor:
    total = ops.zeros_like(x := as_tensor(x))
    for coefficient in ops.unstack(ops.cast(p, x.dtype)):
        total = total * x + coefficient
    return total
