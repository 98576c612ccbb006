"""NumPy's functions that make arrays, or move their elements."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, like, numpy_function, sizes
from levada.mx.base import choose, refuse
from levada.mx.nd import _creation, _indexing, _shapes
from levada.mx.nd._reductions import along, largest, smallest
from levada.mx.np._promotion import as_tensor, promoted


@numpy_function(order="shape dtype order ctx")
def zeros(shape: Any, dtype: Any = None, order: str = "C") -> Tensor:
    """An array of zeros."""
    refuse("zeros", order=order != "C")
    return _creation.zeros.on_tensors(shape, dtype)


@numpy_function()
def ones(shape: Any, dtype: Any = None) -> Tensor:
    """An array of ones."""
    return _creation.ones.on_tensors(shape, dtype)


@numpy_function()
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    value = fill_value if isinstance(fill_value, Tensor) else Tensor.of(np.array(fill_value))
    kind = element_type(dtype, value.dtype if isinstance(fill_value, Tensor | bool) else "float32")
    return ops.broadcast_to(ops.cast(value, kind), sizes(shape))


@numpy_function()
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Tensor:
    return full.on_tensors(a.dims, fill_value, dtype or a.dtype.numpy)


@numpy_function()
def zeros_like(a: Any, dtype: Any = None, order: str = "C", subok: bool = False, shape: Any = None) -> Tensor:
    refuse("zeros_like", order=order != "C", subok=subok, shape=shape is not None)
    return full_like.on_tensors(a, 0, dtype)


@numpy_function()
def ones_like(a: Any, dtype: Any = None) -> Tensor:
    return full_like.on_tensors(a, 1, dtype)


@numpy_function()
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Tensor:
    """Evenly spaced numbers, up to but without `stop`."""
    return _creation.arange.on_tensors(start, stop, step, dtype=dtype)


@numpy_function()
def linspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, retstep: bool = False, dtype: Any = None
) -> Any:
    points = _creation.linspace.on_tensors(start, stop, num, endpoint, dtype)
    return (points, (stop - start) / (num - 1)) if retstep else points


@numpy_function()
def eye(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Tensor:
    return ops.eye(N, N if M is None else M, element_type(dtype), k)


@numpy_function()
def identity(n: int, dtype: Any = None) -> Tensor:
    return _creation.eye.on_tensors(n, dtype=dtype)


@numpy_function()
def meshgrid(*xi: Tensor, indexing: str = "xy") -> list[Tensor]:
    return list(ops.meshgrid(xi, choose("indexing", indexing, {"xy": True, "ij": False})))


def _triangle(keeps: Callable[[Any, Any], Tensor], m: Tensor, k: int) -> Tensor:
    """A vector stands for a square matrix of such rows."""
    return ops.where(keeps(ops.iota(m.dims[-1]), ops.iota(m.dims[-2:][0])[:, None] + k), m, 0)


@numpy_function()
def tril(m: Tensor, k: int = 0) -> Tensor:
    return _triangle(ops.less_equal, m, k)


@numpy_function()
def triu(m: Tensor, k: int = 0) -> Tensor:
    return _triangle(ops.greater_equal, m, k)


def _with_rank(x: Tensor, rank: int) -> Tensor:
    return ops.reshape(x, (1,) * (rank - x.rank) + x.dims)


@numpy_function()
def concatenate(seq: Any, axis: int | None = 0) -> Tensor:
    """Join arrays along `axis`."""
    return ops.concat([along(x, axis)[0] for x in promoted(*seq)], axis or 0)


@numpy_function()
def append(arr: Any, values: Any, axis: Any = None) -> Tensor:
    return concatenate.on_tensors([arr, as_tensor(values)], axis)


@numpy_function()
def stack(arrays: Any, axis: Any = 0) -> Tensor:
    return ops.stack(promoted(*arrays), axis)


@numpy_function()
def hstack(tup: Any) -> Tensor:
    return concatenate.on_tensors([_with_rank(x, 1) for x in tup], int(tup[0].rank > 1))


@numpy_function()
def vstack(tup: Any) -> Tensor:
    return concatenate.on_tensors([_with_rank(x, 2) for x in tup])


def _split(ary: Tensor, indices_or_sections: Any, axis: int = 0, evenly: bool = True) -> list[Tensor]:
    cut = np.split if evenly else np.array_split
    return list(ops.split(ary, [len(part) for part in cut(np.arange(ary.dims[axis]), indices_or_sections)], axis))


@numpy_function()
def split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Tensor]:
    return _split(ary, indices_or_sections, axis)


@numpy_function()
def array_split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Tensor]:
    return _split(ary, indices_or_sections, axis, False)


@numpy_function()
def where(condition: Tensor, x: Any = None, y: Any = None) -> Any:
    holds = ops.cast(condition, "bool")
    return (
        tuple(ops.unstack(ops.nonzero(_with_rank(holds, 1)), 1)) if x is None else ops.where(holds, *promoted(x, y))
    )


@numpy_function()
def nonzero(a: Any) -> Any:
    return where.on_tensors(a)


@numpy_function()
def pad(x: Tensor, pad_width: Any, mode: str = "constant", constant_values: float = 0) -> Tensor:
    widths = np.broadcast_to(pad_width, (x.rank, 2)).tolist()
    if (
        choose("mode", mode, ("constant", "edge", "reflect", "symmetric", "wrap", "minimum", "maximum"))
        == "constant"
    ):
        return ops.pad(x, widths, like(constant_values, x))
    for axis, width in enumerate(widths):
        places = np.arange(x.dims[axis])
        if mode in ("minimum", "maximum"):
            extreme = (smallest if mode == "minimum" else largest)(x, axis, True)
            x = ops.gather(ops.concat([x, extreme], axis), np.pad(places, width, constant_values=len(places)), axis)
        else:
            x = ops.gather(x, np.pad(places, width, cast(Any, mode)), axis)
    return x


@numpy_function()
def broadcast_to(array: Any, shape: Any) -> Tensor:
    """A size of -2 is the array's own."""
    wanted = sizes(shape)
    return ops.broadcast_to(
        array, [array.dims[axis] if n == -2 else n for axis, n in enumerate(wanted, -len(wanted))]
    )


@numpy_function()
def copy(a: Any) -> Tensor:
    return ops.identity(a)


@numpy_function()
def diag(v: Any, k: int = 0) -> Tensor:
    return _shapes.diag.on_tensors(v, k)


@numpy_function()
def expand_dims(a: Any, axis: Any) -> Tensor:
    return ops.expand_dims(a, axis)


@numpy_function()
def flip(m: Any, axis: Any = None) -> Tensor:
    return ops.reverse(m, range(m.rank) if axis is None else sizes(axis))


@numpy_function()
def moveaxis(a: Any, source: Any, destination: Any) -> Tensor:
    return _shapes.moveaxis.on_tensors(a, source, destination)


@numpy_function()
def ravel(x: Any) -> Tensor:
    return ops.reshape(x, [-1])


@numpy_function()
def repeat(a: Any, repeats: Any, axis: Any = None) -> Tensor:
    return _shapes.repeat.on_tensors(a, repeats, axis)


@numpy_function()
def reshape(a: Any, newshape: Any) -> Tensor:
    return ops.reshape(a, sizes(newshape))


@numpy_function()
def roll(a: Any, shift: Any, axis: Any = None) -> Tensor:
    return ops.reshape(ops.roll(along(a, axis)[0], sizes(shift), sizes(axis or 0)), a.dims)


@numpy_function()
def squeeze(x: Any, axis: Any = None) -> Tensor:
    return ops.squeeze(x, None if not x.rank and axis in (0, -1) else axis)


@numpy_function()
def swapaxes(a: Any, axis1: int, axis2: int) -> Tensor:
    return _shapes.swapaxes.on_tensors(a, axis1, axis2)


@numpy_function()
def take(a: Any, indices: Any, axis: Any = None, mode: str = "raise") -> Tensor:
    return _shapes.take.on_tensors(along(a, axis)[0], as_tensor(indices), axis or 0, mode)


@numpy_function()
def tile(A: Any, reps: Any) -> Tensor:
    return _shapes.tile.on_tensors(A, reps)


@numpy_function()
def transpose(a: Any, axes: Any = None) -> Tensor:
    return ops.transpose(a, axes)


def _one_or_all(results: list[Tensor]) -> Any:
    return results[0] if len(results) == 1 else results


def _in_3d(x: Tensor) -> Tensor:
    return x if x.rank >= 3 else _with_rank(x, 2)[..., None]


@numpy_function()
def atleast_1d(*arys: Tensor) -> Any:
    return _one_or_all([_with_rank(x, 1) for x in arys])


@numpy_function()
def atleast_2d(*arys: Tensor) -> Any:
    return _one_or_all([_with_rank(x, 2) for x in arys])


@numpy_function()
def atleast_3d(*arys: Tensor) -> Any:
    return _one_or_all(list(map(_in_3d, arys)))


@numpy_function()
def dstack(arrays: Any) -> Tensor:
    return concatenate.on_tensors(list(map(_in_3d, arrays)), 2)


@numpy_function()
def column_stack(tup: Any) -> Tensor:
    return concatenate.on_tensors([x if x.rank >= 2 else ops.reshape(x, (x.type.size, 1)) for x in tup], 1)


@numpy_function()
def vsplit(ary: Tensor, indices_or_sections: Any) -> list[Tensor]:
    return _split(ary, indices_or_sections, 0)


@numpy_function()
def hsplit(ary: Tensor, indices_or_sections: Any) -> list[Tensor]:
    return _split(ary, indices_or_sections, int(ary.rank > 1))


@numpy_function()
def dsplit(ary: Tensor, indices_or_sections: Any) -> list[Tensor]:
    return _split(ary, indices_or_sections, 2)


@numpy_function()
def broadcast_arrays(*args: Tensor) -> list[Tensor]:
    return [ops.broadcast_to(x, np.broadcast_shapes(*(y.dims for y in args))) for x in args]


@numpy_function()
def flipud(m: Tensor) -> Tensor:
    return ops.reverse(m, [0])


@numpy_function()
def fliplr(m: Tensor) -> Tensor:
    return ops.reverse(m, [1])


@numpy_function()
def rot90(m: Tensor, k: int = 1, axes: Any = (0, 1)) -> Tensor:
    for _ in range(k % 4):
        m = _shapes.swapaxes.on_tensors(ops.reverse(m, axes[1:]), *axes)
    return ops.identity(m)


@numpy_function()
def diagflat(v: Tensor, k: int = 0) -> Tensor:
    return ops.diag(ops.reshape(v, [-1]), k)


@numpy_function()
def diagonal(a: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return ops.diagonal(_shapes.moveaxis.on_tensors(a, (axis1, axis2), (-2, -1)), offset)


@numpy_function()
def resize(a: Tensor, new_shape: Any) -> Tensor:
    """The elements are repeated as often as it takes."""
    if not a.type.size:
        return ops.zeros(sizes(new_shape), a.dtype)
    return ops.gather(ops.reshape(a, [-1]), np.resize(np.arange(a.type.size), new_shape))


@numpy_function()
def delete(arr: Tensor, obj: Any, axis: int | None = None) -> Tensor:
    source, places = along(arr, axis)[0], obj if isinstance(obj, slice) else np.asarray(obj, int)
    return ops.gather(source, np.delete(np.arange(source.dims[axis or 0]), places), axis or 0)


@numpy_function()
def indices(dimensions: Any, dtype: Any = None) -> Tensor:
    return Tensor.of(np.indices(dimensions, dtype or "int32"))


@numpy_function()
def diag_indices_from(arr: Tensor) -> Any:
    return tuple(Tensor.of(places) for places in np.diag_indices_from(np.broadcast_to(0, arr.dims)))


@numpy_function()
def unravel_index(indices: Any, shape: Any, order: str = "C") -> Any:
    choose("order", order, ("C",))
    return tuple(ops.unstack(_indexing.unravel_index.on_tensors(ops.cast(indices, "int64"), shape)))


@numpy_function()
def logspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> Tensor:
    choose("axis", axis, (0,))
    return Tensor.of(np.logspace(start, stop, num, endpoint, base).astype(element_type(dtype).numpy))


@numpy_function()
def hanning(M: int, dtype: Any = None) -> Tensor:
    return Tensor.of(np.hanning(M).astype(element_type(dtype).numpy))


@numpy_function()
def hamming(M: int, dtype: Any = None) -> Tensor:
    return Tensor.of(np.hamming(M).astype(element_type(dtype).numpy))


@numpy_function()
def blackman(M: int, dtype: Any = None) -> Tensor:
    return Tensor.of(np.blackman(M).astype(element_type(dtype).numpy))
