"""Making tensors, and rearranging their elements."""

import builtins
import itertools
import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dtypes import as_dtype
from levada.core.tensor import Tensor
from levada.keras.engine.settings import settings
from levada.keras.engine.symbolic import is_symbolic
from levada.keras.ops._promotion import cast, common_type, convert_to_tensor, promoted
from levada.ops.gathering import wrap_negative


def _flat_if_no_axis(x: Any, axis: Any) -> tuple[Tensor, Any]:
    return (ravel(x), 0) if axis is None else (convert(x), axis)


def shape(x: Any) -> tuple[Any, ...]:
    """A size that is not known yet is a tensor; for the symbolic tensors of a functional model, None."""
    return x.dims if is_symbolic(x) else tuple(ops.dims_of(convert(x)))


def ndim(x: Any) -> int:
    return convert(x).rank


def size(x: Any) -> Any:
    """A number if the shape is known, and else a tensor."""
    x = convert(x)
    return x.type.size if x.type.is_static and not is_symbolic(x) else ops.size(x)


def array(x: Any, dtype: Any = None) -> Tensor:
    return convert_to_tensor(x, dtype)


def zeros(shape: Any, dtype: Any = None) -> Tensor:
    return ops.zeros(shape, dtype or settings.floatx)


def ones(shape: Any, dtype: Any = None) -> Tensor:
    return ops.ones(shape, dtype or settings.floatx)


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return ops.broadcast_to(cast(fill_value, dtype or settings.floatx), shape)


def full_like(x: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return full(ops.shape(x), fill_value, dtype or convert(x).dtype)


zeros_like, ones_like, broadcast_to = ops.zeros_like, ops.ones_like, ops.broadcast_to
empty, empty_like, get_item = zeros, zeros_like, ops.index


def eye(N: Any, M: Any = None, k: int = 0, dtype: Any = None) -> Tensor:
    return ops.eye(N, M, dtype or settings.floatx, k)


def identity(n: Any, dtype: Any = None) -> Tensor:
    return eye(n, dtype=dtype)


def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Tensor:
    return cast(ops.expand_dims(ops.iota(N), 1) + k >= ops.iota(N if M is None else M), dtype or settings.floatx)


def _lower(x: Any, k: Any) -> Tensor:
    *_, rows, columns = ops.dims_of(convert(x))
    return tri(rows, columns, k, bool)


def tril(x: Any, k: Any = 0) -> Tensor:
    return ops.where(_lower(x, k), x, ops.zeros_like(x))


def triu(x: Any, k: Any = 0) -> Tensor:
    return ops.where(_lower(x, k - 1), ops.zeros_like(x), x)


def arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Tensor:
    """Evenly spaced numbers, up to but without `stop`."""
    given = *((0, start) if stop is None else (start, stop)), 1 if step is None else step
    is_wide = dtype is not None and as_dtype(dtype).size == 8
    bounds = promoted(*given, at_least=dtype if is_wide else bool)
    return cast(ops.arange(*bounds), dtype or bounds[0].dtype)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    """For an integer `dtype`, the ends are cast to it and the values between them rounded down."""
    dtype = as_dtype(dtype or common_type(promoted(start, stop)[0].dtype, float))
    start, stop = cast(start, dtype), cast(stop, dtype)
    values = ops.move_axis(ops.linspace(start, stop, num + (not endpoint))[:num], 0, axis)
    values = cast(ops.floor(values), dtype) if dtype.is_integer else values
    if not retstep:
        return values
    return values, (stop - start) / (num - endpoint) if num > endpoint else convert(math.nan)


def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10, dtype: Any = None, axis: int = 0
) -> Tensor:
    exponents = linspace(start, stop, num, endpoint, dtype=dtype, axis=axis)
    return cast(base, exponents.dtype) ** exponents


def meshgrid(*x: Any, indexing: str = "xy") -> list[Tensor]:
    return ops.meshgrid([ravel(vector) for vector in x], {"xy": True, "ij": False}[indexing])


def reshape(x: Any, newshape: Any = None, *, new_shape: Any = None) -> Tensor:
    """The same elements in another shape."""
    sizes = new_shape if newshape is None else newshape
    return ops.reshape(
        x, [-1 if size is None else size for size in sizes] if isinstance(sizes, tuple | list) else sizes
    )


def ravel(x: Any) -> Tensor:
    return ops.reshape(x, [-1])


def expand_dims(x: Any, axis: Any) -> Tensor:
    """The tensor with a new axis of size 1."""
    x, axes = convert(x), ops.integers(axis) or ()
    for position in sorted(each + (x.rank + len(axes)) * (each < 0) for each in axes):
        x = ops.expand_dims(x, position)
    return x


def squeeze(x: Any, axis: Any = None) -> Tensor:
    """In a functional model, a size that is unknown stays unless `axis` names it."""
    if axis is None and is_symbolic(x):
        axis = [place for place, length in enumerate(x.dims) if length == 1]
    return ops.squeeze(x, axis)


def transpose(x: Any, axes: Any = None) -> Tensor:
    """The tensor with its axes in reverse."""
    return ops.transpose(x, axes)


def moveaxis(x: Any, source: Any, destination: Any) -> Tensor:
    return ops.transpose(x, np.moveaxis(_axis_probe(x), source, destination).shape)


def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    return ops.transpose(x, np.swapaxes(_axis_probe(x), axis1, axis2).shape)


def _axis_probe(x: Any) -> np.ndarray:
    """An empty array whose axis i has size i, to see where NumPy takes each axis."""
    return np.empty(range(ndim(x)))


def flip(x: Any, axis: Any = None) -> Tensor:
    return ops.reverse(x, range(ndim(x)) if axis is None else axis)


def fliplr(x: Any) -> Tensor:
    return flip(x, 1)


def flipud(x: Any) -> Tensor:
    return flip(x, 0)


def rot90(array: Any, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Tensor:
    return rot90(swapaxes(flip(array, axes[1]), *axes), k - 1, axes) if k % 4 else convert(array)


def roll(x: Any, shift: Any, axis: Any = None) -> Tensor:
    """Several shifts of one axis add up."""
    if axis is None:
        return ops.reshape(roll(ravel(x), shift, 0), ops.shape(x))
    return ops.roll(x, shift, np.broadcast_arrays(axis, np.empty(convert(shift).dims))[0].ravel().tolist())


def repeat(x: Any, repeats: Any, axis: Any = None) -> Tensor:
    x, axis = _flat_if_no_axis(x, axis)
    if is_symbolic(x) and x.dims[axis] is None and convert(repeats).dims not in ((), (1,)):
        # Keras does not infer the length from the number of counts.
        return defer(ops.repeat, (x, repeats, axis), x.type, deciders=repeats)
    return ops.repeat(x, repeats, axis)


def tile(x: Any, repeats: Any) -> Tensor:
    repeats = list(repeats) if convert(repeats).rank else [repeats]
    return ops.tile(_with_rank(x, len(repeats)), [1] * (ndim(x) - len(repeats)) + repeats)


def _with_rank(x: Any, rank: int) -> Tensor:
    return expand_dims(x, range(rank - ndim(x)))


def pad(x: Any, pad_width: Any, mode: str = "constant", constant_values: Any = None) -> Tensor:
    x, widths = convert(x), convert(pad_width)
    if constant_values is not None and mode != "constant":
        raise ValueError(f"`constant_values` has no meaning for the mode {mode!r}.")
    value = None if constant_values is None else cast(constant_values, x.dtype)
    return ops.pad(
        x, pad_width if widths.dims == (x.rank, 2) else ops.broadcast_to(widths, [x.rank, 2]), value, mode
    )


def concatenate(xs: Any, axis: int = 0) -> Tensor:
    return ops.concat(promoted(*xs), axis)


def append(x1: Any, x2: Any, axis: int | None = None) -> Tensor:
    return concatenate([ravel(x1), ravel(x2)]) if axis is None else concatenate([x1, x2], axis)


def stack(x: Any, axis: int = 0) -> Tensor:
    return ops.stack(promoted(*x), axis)


def hstack(xs: Any) -> Tensor:
    return concatenate(xs, int(ndim(xs[0]) > 1))


def vstack(xs: Any) -> Tensor:
    """Unlike in NumPy, vectors alone are joined into one vector."""
    rank = max(map(ndim, xs))
    return concatenate([_with_rank(x, rank or 2) for x in xs])


def dstack(xs: Any) -> Tensor:
    return concatenate([x if ndim(x) > 2 else _with_rank(x, 2)[..., None] for x in xs], 2)


def column_stack(xs: Any) -> Tensor:
    return concatenate([x if ndim(x) > 1 else ops.reshape(x, [-1, 1]) for x in xs], 1)


def unstack(x: Any, num: int | None = None, axis: int = 0) -> list[Tensor]:
    return ops.unstack(x, axis, num)


def split(x: Any, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    if not convert(indices_or_sections).rank:
        return ops.split(x, indices_or_sections, axis)
    if convert(x).dims[axis] is None:
        lengths = np.diff(indices_or_sections, prepend=0).tolist()
        return ops.split(x, [*lengths, -1], axis)
    before = [builtins.slice(None)] * (axis % ndim(x))
    return [
        ops.index(x, (*before, builtins.slice(*ends)))
        for ends in itertools.pairwise([0, *indices_or_sections, None])
    ]


def array_split(x: Any, indices_or_sections: int, axis: int = 0) -> list[Tensor]:
    least, longer = divmod(convert(x).dims[axis], indices_or_sections)
    return ops.split(x, [least + (part < longer) for part in range(indices_or_sections)], axis)


def vsplit(x: Any, indices_or_sections: Any) -> list[Tensor]:
    return split(x, indices_or_sections, 0)


def hsplit(x: Any, indices_or_sections: Any) -> list[Tensor]:
    return split(x, indices_or_sections, int(ndim(x) > 1))


def dsplit(x: Any, indices_or_sections: Any) -> list[Tensor]:
    return split(x, indices_or_sections, 2)


def diag(x: Any, k: int = 0) -> Tensor:
    return ops.diag(x, k) if ndim(x) == 1 else ops.diagonal(x, k)


def diagflat(x: Any, k: int = 0) -> Tensor:
    return ops.diag(ravel(x), k)


def diagonal(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return ops.diagonal(moveaxis(x, (axis1, axis2), (-2, -1)), offset)


def _positions(x: Tensor, indices: Any, axis: int) -> Tensor:
    return wrap_negative(cast(indices, "int64"), ops.dims_of(x)[axis])


def take(x: Any, indices: Any, axis: Any = None) -> Tensor:
    x, axis = _flat_if_no_axis(x, axis)
    return ops.gather(x, _positions(x, indices, axis), axis)


def take_along_axis(x: Any, indices: Any, axis: Any = None) -> Tensor:
    x, axis = _flat_if_no_axis(x, axis)
    return ops.take_along_axis(x, _positions(x, indices, axis), axis)


def nonzero(x: Any) -> tuple[Tensor, ...]:
    return tuple(ops.unstack(cast(ops.nonzero(x), "int32"), 1))


def where(condition: Any, x1: Any = None, x2: Any = None) -> Any:
    return nonzero(condition) if x1 is None and x2 is None else ops.where(cast(condition, bool), *promoted(x1, x2))


def unravel_index(indices: Any, shape: Any) -> tuple[Tensor, ...]:
    return tuple(convert(indices) // int(np.prod(shape[axis + 1 :])) % size for axis, size in enumerate(shape))


def slice(inputs: Any, start_indices: Any, shape: Any) -> Tensor:
    return ops.slice_from(inputs, start_indices, shape)


def slice_update(inputs: Any, start_indices: Any, updates: Any) -> Tensor:
    """A start from which the updates would not fit is moved to the nearest from which they do."""
    grid = ops.stack(ops.meshgrid([ops.iota(size) for size in ops.dims_of(convert(updates))]), -1)
    start = ops.clip(cast(start_indices, grid.dtype), 0, ops.shape(inputs) - ops.shape(updates))
    return scatter_update(inputs, grid + start, updates)


def scatter(indices: Any, values: Any, shape: Any) -> Tensor:
    return ops.scatter_nd(ops.zeros(shape, convert(values).dtype), indices, values, "sum")


def scatter_update(inputs: Any, indices: Any, updates: Any, reduction: str | None = None) -> Tensor:
    kind = {None: "set", "add": "sum", "mul": "prod", "max": "max", "min": "min"}[reduction]
    return ops.scatter_nd(inputs, indices, cast(updates, convert(inputs).dtype), kind)


def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0
) -> Tensor:
    start, stop = promoted(start, stop, at_least=float)
    sizes = logspace(ops.log10(abs(start)), ops.log10(abs(stop)), num, endpoint, axis=axis)
    signs = ops.expand_dims(ops.sign(start), axis) if start.rank else ops.sign(start)
    return cast(sizes * cast(signs, sizes.dtype), dtype or sizes.dtype)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Tensor:
    x = convert(x)
    powers = cast(ops.iota(ops.dims_of(x)[0] if N is None else N), x.dtype)
    return ops.power(x[:, None], powers if increasing else ops.reverse(powers, 0))


def view(x: Any, dtype: Any = None) -> Tensor:
    """The same bytes as another type."""
    x = convert(x)
    if as_dtype(dtype or x.dtype).size != x.dtype.size:
        raise NotImplementedError("Levada lacks `view` as a type of another size.")
    return ops.bitcast(x, dtype or x.dtype)


def view_as_complex(x: Any) -> Tensor:
    return ops.make_complex(*ops.unstack(cast(x, "float32"), -1, 2))


def view_as_real(x: Any) -> Tensor:
    return ops.stack([ops.real(x), ops.imag(x)], -1)


def polar(abs_: Any, angle: Any) -> Tensor:
    size, angle = promoted(abs_, angle, at_least=float)
    return ops.make_complex(size * ops.cos(angle), size * ops.sin(angle))
