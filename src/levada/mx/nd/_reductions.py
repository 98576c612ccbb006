"""Sums, products, extremes and orders."""

import functools
import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, operator, sizes
from levada.mx.base import choose, modes
from levada.mx.nd._elementwise import in_floats
from levada.nn.normalization import with_rank


def _extreme(reduce: Callable[..., Tensor], x: Tensor, axes: Any, keepdims: bool) -> Tensor:
    """Each of several equal extremes gets the whole gradient, where the engine would share it out."""
    value = ops.stop_gradient(reduce(x, axes, True))
    if x.dtype.is_floating or (modes.recording and x.dtype.is_integer):
        is_extreme = ops.equal(x, value)
        (value,) = ops.with_gradient([value], [x], lambda upstream: [ops.where(is_extreme, upstream, 0)])
    return value if keepdims else ops.squeeze(value, axes)


largest, smallest = functools.partial(_extreme, ops.reduce_max), functools.partial(_extreme, ops.reduce_min)


def product(x: Tensor, axes: Any, keepdims: bool) -> Tensor:
    """The gradient is the product over each factor, and so NaN for a factor of 0."""
    if not modes.recording:
        return ops.reduce_prod(x, axes, keepdims)
    product = ops.reduce_prod(x, axes, True)
    (value,) = ops.with_gradient([product], [x], lambda upstream: [ops.cast(upstream * product / x, x.dtype)])
    return value if keepdims else ops.squeeze(value, axes)


def euclidean_norm(x: Tensor, axes: Any, keepdims: bool) -> Tensor:
    """The squares are taken in units of the largest element, so that they neither overflow nor vanish."""
    largest = ops.stop_gradient(ops.reduce_max(abs(x), axes, True))
    unit = ops.where((largest > 0) & ops.is_finite(largest), largest, 1)
    length = unit * ops.sqrt(ops.reduce_sum(ops.square(x / unit), axes, True))
    return length if keepdims else ops.squeeze(length, axes)


def nan_sum(x: Tensor, axes: Any, keepdims: bool) -> Tensor:
    return ops.reduce_sum(ops.where(ops.is_nan(x), 0, x), axes, keepdims)


def nan_product(x: Tensor, axes: Any, keepdims: bool) -> Tensor:
    return product(ops.where(ops.is_nan(x), 1, x), axes, keepdims)


def axes_of(x: Tensor, axis: Any, exclude: bool = False) -> list[int]:
    """No axis means all of them, even with `exclude`."""
    named = [normalize_axis("reduce", one, x.dims) for one in sizes(() if axis is None else axis)]
    return [one for one in range(x.rank) if not named or (one in named) != bool(exclude)]


def _reduced(reduce: Callable[..., Tensor], data: Tensor, axis: Any, keepdims: bool, exclude: bool) -> Tensor:
    axes = axes_of(data, axis, exclude)
    return reduce(data, axes, bool(keepdims)) if axes else data


@operator()
def sum(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    """The sum over `axis`, or over everything."""
    return _reduced(ops.reduce_sum, data, axis, keepdims, exclude)


@operator()
def mean(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    """The mean over `axis`, or over everything."""
    return _reduced(ops.reduce_mean, data, axis, keepdims, exclude)


@operator()
def prod(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    return _reduced(product, data, axis, keepdims, exclude)


@operator()
def max(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    """The largest element along `axis`, or of all."""
    return _reduced(largest, data, axis, keepdims, exclude)


@operator()
def min(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    return _reduced(smallest, data, axis, keepdims, exclude)


@operator()
def nansum(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    return _reduced(nan_sum, data, axis, keepdims, exclude)


@operator()
def nanprod(data: Tensor, axis: Any = None, keepdims: bool = False, exclude: bool = False) -> Tensor:
    return _reduced(nan_product, data, axis, keepdims, exclude)


def position_of(find: Callable[..., Tensor], x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    """The first NaN counts as the extreme."""
    found = find(*along(x, axis), nan_wins=True)
    if axis is None:
        return ops.reshape(found, (1,) * x.rank if keepdims else ())
    return ops.expand_dims(found, axis) if keepdims else found


@operator()
def argmax(data: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The position of the largest element along `axis`, as a float."""
    return ops.cast(position_of(ops.argmax, data, axis, keepdims), data.dtype)


@operator()
def argmin(data: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return ops.cast(position_of(ops.argmin, data, axis, keepdims), data.dtype)


@operator()
def argmax_channel(data: Tensor) -> Tensor:
    return argmax.on_tensors(data, 1)


@operator()
def norm(data: Tensor, ord: int = 2, axis: Any = None, out_dtype: Any = None, keepdims: bool = False) -> Tensor:
    x, axes = ops.cast(data, element_type(out_dtype, data.dtype)), axes_of(data, axis)
    if choose("ord", ord, (1, 2)) == 1:
        return ops.reduce_sum(abs(x), axes, keepdims)
    return in_floats(lambda x: euclidean_norm(x, axes, keepdims))(x)


@operator(outputs=2)
def moments(data: Tensor, axes: Any = None, keepdims: bool = False) -> list[Tensor]:
    return list(ops.moments(data, axes_of(data, axes), keepdims))


def along(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """No axis means the flattened tensor's."""
    return (ops.reshape(x, [-1]), 0) if axis is None else (x, axis)


@operator()
def cumsum(a: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    return ops.cumulative("sum", *along(ops.cast(a, element_type(dtype, a.dtype)), axis))


def _order(x: Tensor, axis: int, is_ascend: bool) -> Tensor:
    """In MXNet no element overtakes a NaN that is first, and no other NaN gets to the front."""
    if x.dtype.is_floating:
        axis, best = normalize_axis("sort", axis, x.dims), -math.inf if is_ascend else math.inf
        is_first = with_rank(ops.equal(ops.iota(x.dims[axis]), 0), x.rank - axis)
        x = ops.where(ops.is_nan(x) & is_first, best, ops.where(ops.is_nan(x), -best, x))
    return ops.argsort(x, axis, not is_ascend)


@operator()
def sort(data: Tensor, axis: int | None = -1, is_ascend: bool = True) -> Tensor:
    x, axis = along(data, axis)
    return ops.take_along_axis(x, _order(x, axis, is_ascend), axis)


@operator()
def argsort(data: Tensor, axis: int | None = -1, is_ascend: bool = True, dtype: Any = None) -> Tensor:
    return ops.cast(_order(*along(data, axis), is_ascend), element_type(dtype))


@operator()
def topk(
    data: Tensor,
    axis: int | None = -1,
    k: int = 1,
    ret_typ: str = "indices",
    is_ascend: bool = False,
    dtype: Any = None,
) -> Any:
    x, axis = along(data, axis)
    places = ops.slice_axis(_order(x, axis, is_ascend), axis, 0, k if k > 0 else None)
    values, indices = ops.take_along_axis(x, places, axis), ops.cast(places, element_type(dtype))
    if choose("ret_typ", ret_typ, ("indices", "value", "both", "mask")) == "mask":
        marked = ops.scatter_along_axis(ops.zeros_like(x), places, ops.ones_like(values), axis)
        return ops.reshape(marked, data.dims)
    return {"indices": indices, "value": values, "both": [values, indices]}[ret_typ]


@operator()
def dot(lhs: Tensor, rhs: Tensor, transpose_a: bool = False, transpose_b: bool = False) -> Tensor:
    """The last axis of `lhs`, or its first if transposed, with the first of `rhs`, or its last."""
    if lhs.rank == rhs.rank == 2:
        return ops.matmul(lhs, rhs, transpose_a, transpose_b)
    return ops.tensordot(lhs, rhs, [[0 if transpose_a else lhs.rank - 1], [rhs.rank - 1 if transpose_b else 0]])


@operator()
def batch_dot(lhs: Tensor, rhs: Tensor, transpose_a: bool = False, transpose_b: bool = False) -> Tensor:
    return ops.matmul(lhs, rhs, transpose_a, transpose_b)
