"""Ops that combine the elements along axes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.composite import Composite, as_one_op
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.primitive import Alias, Primitive
from levada.core.shapes import Dims, TensorType, normalize_axis
from levada.core.sizes import maximum, same
from levada.core.tensor import Tensor
from levada.ops import arithmetic, elementwise
from levada.ops.creation import iota
from levada.ops.elementwise import NUMERIC, REAL, SIZE_FUNCTIONS, cast, common_dtype, equal, where
from levada.ops.shaping import broadcast_to, reshape
from levada.ops.sizes import dims_of, integers

COMBINERS: dict[str, np.ufunc] = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}

_WIDEST = {"f": np.float64, "c": np.complex128}


def identity_of(kind: str, dtype: DType) -> Any:
    """The result of combining no elements."""
    if kind in ("sum", "prod"):
        return int(kind == "prod")
    if dtype.is_bool:
        return kind == "min"
    if dtype.is_floating:
        return math.inf if kind == "min" else -math.inf
    return dtype.max if kind == "min" else dtype.min


@dataclass(frozen=True)
class Reduce(Primitive):
    """A reduction over `axes`. `kind` is a key of COMBINERS. On booleans, max is "any" and min is "all"."""

    kind: str
    axes: tuple[int, ...]
    keepdims: bool = False

    @property
    def name(self) -> str:
        return f"reduce_{self.kind}"

    def rounds(self, dtype: DType) -> bool:
        """Whether the result depends on the order of the elements."""
        return dtype.is_inexact and self.kind in ("sum", "prod")

    def kept(self, shape: Dims) -> Dims:
        """`shape` with 1 for each reduced axis."""
        return tuple(1 if axis in self.axes else length for axis, length in enumerate(shape))

    def infer(self, x: TensorType) -> TensorType:
        common_dtype(self.name, NUMERIC if self.kind in ("sum", "prod") else REAL + "b", x)
        if self.keepdims:
            return x.with_shape(self.kept(x.dims))
        return x.with_shape(length for axis, length in enumerate(x.dims) if axis not in self.axes)

    def reference(self, x: np.ndarray) -> Any:
        dtype = as_dtype(x.dtype)
        # NumPy adds along an outer axis one row at a time, which loses most of a narrow float's digits.
        wide = _WIDEST.get(dtype.kind, x.dtype) if self.kind == "sum" else x.dtype
        initial = identity_of(self.kind, dtype)
        return COMBINERS[self.kind].reduce(x, self.axes, wide, keepdims=self.keepdims, initial=initial)

    def on_sizes(self, x: np.ndarray) -> Any:
        combiner = SIZE_FUNCTIONS[COMBINERS[self.kind].__name__]
        return combiner.reduce(x.ravel()) if x.size and len(self.axes) == x.ndim else None

    def gradient(self, which: int, upstream: Tensor, result: Tensor, x: Tensor) -> Tensor:
        upstream = reshape(upstream, self.kept(x.dims))
        if self.kind == "sum":
            return broadcast_to(upstream, x.dims)
        if self.kind == "prod":
            return upstream * ops.conj(self._product_of_others(x))
        is_extreme = cast(equal(x, reshape(result, upstream.dims)), x.dtype)
        return is_extreme * (upstream / reduce_sum(is_extreme, self.axes, keepdims=True))

    def _product_of_others(self, x: Tensor) -> Tensor:
        """For each element, the product of all the others. It does not divide, since elements may be zero."""
        others = cast(1, x.dtype)
        for axis in self.axes:
            before, after = (ops.cumulative("prod", x, axis, exclusive=True, reverse=way) for way in (False, True))
            others, x = others * before * after, reduce_prod(x, axis, keepdims=True)
        return others if self.axes else broadcast_to(others, x.dims)


def axes_of(op: str, x: Tensor, axis: Any) -> tuple[int, ...] | None:
    """The sorted axes that `axis` means, where None means all; None if they are not known yet."""
    if axis is None:
        return tuple(range(x.rank))
    if (given := integers(axis)) is None or None in given:
        return None
    axes = sorted([normalize_axis(op, axis, x.dims) for axis in given])
    if len(set(axes)) < len(axes):
        raise ShapeError(f"{op}: axes {given} name an axis of shape {x.dims} twice.")
    return tuple(axes)


def reduce(kind: str, x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    x = convert(x)
    if x.type.shape is None or (axes := axes_of(f"reduce_{kind}", x, axis)) is None:
        shape = () if axis is None and not keepdims else None
        return defer(reduce, (kind, x, axis, keepdims), x.type.with_shape(shape), deciders=axis)
    return Reduce(kind, axes, bool(keepdims))(x)


def reduce_sum(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce("sum", x, axis, keepdims)


def reduce_prod(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce("prod", x, axis, keepdims)


def reduce_max(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce("max", x, axis, keepdims)


def reduce_min(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    return reduce("min", x, axis, keepdims)


def index_dtype(count: int | None) -> DType:
    """int32, unless `count` is known to be too large for it."""
    return dtypes.int64 if count is not None and count > dtypes.int32.max else dtypes.int32


def size(x: Any, dtype: Any = dtypes.int32) -> Tensor:
    """The number of elements."""
    x, dtype = convert(x), as_dtype(dtype)
    if x.type.is_static and dtype.is_integer and x.type.size > dtype.max:
        raise InvalidArgumentError(f"size: shape {x.dims} has more elements than {dtype.name} can count.")
    return reduce_prod(ops.shape(x, dtype))


def reduce_mean(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    """The mean over `axis`. That of integers is rounded towards zero."""
    x = convert(x)
    if not x.type.is_static or (axes := axes_of("reduce_mean", x, axis)) is None:
        return defer(reduce_mean, (x, axis, keepdims), reduce_sum(x, axis, keepdims).type, deciders=axis)
    return as_one_op(_mean, (axes, bool(keepdims)), (x,))


def _mean(axes: tuple[int, ...], keepdims: bool, x: Tensor) -> Tensor:
    count = math.prod(x.dims[axis] for axis in axes)
    if x.dtype.is_integer:
        total = reduce_sum(cast(x, dtypes.int64), axes, keepdims)
        return cast(elementwise.sign(total) * (abs(total) // maximum(count, 1)), x.dtype)
    if x.dtype.is_floating and x.dtype.size < 4:  # Neither the sum nor the count need fit.
        return cast(reduce_mean(cast(x, dtypes.float32), axes, keepdims), x.dtype)
    return reduce_sum(x, axes, keepdims) / count


def moments(x: Any, axis: Any = None, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The mean and the (biased) variance."""
    x = convert(x)
    deviations = x - reduce_mean(x, axis, keepdims=True)
    return reduce_mean(x, axis, keepdims), reduce_mean(deviations * deviations, axis, keepdims)


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
    x = convert(x)

    def peak(keepdims: bool) -> Tensor:
        largest = Alias(transparent=False)(reduce_max(x, axis, keepdims))
        return where(arithmetic.is_finite(largest), largest, 0)

    return elementwise.log(reduce_sum(elementwise.exp(x - peak(True)), axis, keepdims)) + peak(keepdims)


def sum_to(x: Tensor, shape: Dims) -> Tensor:
    """Undo the broadcasting of `shape` to the shape of `x`."""
    if x.rank == len(shape) and x.dims == shape:
        return x
    added = x.rank - len(shape)
    axes = [axis for axis, length in enumerate(x.dims) if axis < added or length != shape[axis - added]]
    total = Reduce("sum", tuple(axes))(x)
    return total if same(total.dims, shape) else reshape(total, shape)


@dataclass(frozen=True)
class ArgExtreme(Composite):
    """The position of the first largest or smallest element along an axis. NaN is ignored unless `nan_wins`."""

    kind: str
    axis: int
    dtype: DType = dtypes.int32
    nan_wins: bool = False

    @property
    def name(self) -> str:
        return f"arg{self.kind}"

    def body(self, x: Tensor) -> Tensor:
        length = dims_of(x)[self.axis]
        if x.dims[self.axis] == 0:
            raise ShapeError(f"{self.name}: axis {self.axis} of shape {x.dims} is empty.")
        counter = index_dtype(x.dims[self.axis])
        if counter is dtypes.int64 and self.dtype.size < counter.size:
            raise ShapeError(
                f"{self.name}: positions along axis {self.axis} of {x.dims} do not fit {self.dtype.name}."
            )
        if x.dtype.is_floating and not self.nan_wins:
            x = where(arithmetic.is_nan(x), identity_of(self.kind, x.dtype), x)
        positions = reshape(iota(length, counter), [length, *[1] * (x.rank - self.axis - 1)])
        is_extreme = equal(x, reduce(self.kind, x, self.axis, keepdims=True))
        if x.dtype.is_floating and self.nan_wins:
            is_extreme |= arithmetic.is_nan(x)  # The extreme is then NaN too, and equals nothing.
        return cast(reduce_min(where(is_extreme, positions, length), self.axis), self.dtype)

    def differentiable(self, which: int) -> bool:
        return False


def _arg_extreme(kind: str, x: Tensor, axis: Any, dtype: DType = dtypes.int32, nan_wins: bool = False) -> Tensor:
    if x.type.shape is None:
        return defer(_arg_extreme, (kind, x, axis, dtype, nan_wins), TensorType(dtype, None))
    axis = normalize_axis(f"arg{kind}", axis, x.dims)
    is_short = x.dims[axis] is not None and index_dtype(x.dims[axis]) is dtypes.int32
    found = dtypes.int32 if is_short or dtype is dtypes.int32 else dtypes.int64
    return cast(ArgExtreme(kind, axis, found, nan_wins)(x), dtype)


def argmax(x: Any, axis: Any = -1, dtype: Any = dtypes.int64, nan_wins: bool = False) -> Tensor:
    """The index of the first maximum. NaN is ignored, as in TensorFlow, or with `nan_wins` chosen, as in NumPy."""
    return _arg_extreme("max", convert(x), axis, as_dtype(dtype), nan_wins)


def argmin(x: Any, axis: Any = -1, dtype: Any = dtypes.int64, nan_wins: bool = False) -> Tensor:
    return _arg_extreme("min", convert(x), axis, as_dtype(dtype), nan_wins)
