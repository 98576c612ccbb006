"""The array of `mx.np`."""

import operator
from typing import Any

import numpy as np

from levada import ops
from levada.mx._arrays import invoke
from levada.mx._operators import KINDS, sizes
from levada.mx.base import choose
from levada.mx.nd._array import NDArray, copied, install_operators, listed
from levada.mx.np import _arrays, _math, _statistics


class ndarray(NDArray):
    __slots__ = ()
    has_scalars = has_masks = True

    all, any, nonzero, ravel = _statistics.all, _statistics.any, _arrays.nonzero, _arrays.ravel
    cumsum, dot, std, var = _statistics.cumsum, _statistics.dot, _statistics.std, _statistics.var
    # These take other arguments than an NDArray's.
    repeat: Any = _arrays.repeat
    squeeze: Any = _arrays.squeeze
    swapaxes: Any = _arrays.swapaxes
    take: Any = _arrays.take
    round: Any = _math.around
    argmax: Any = _statistics.argmax
    argmin: Any = _statistics.argmin
    argsort: Any = _statistics.argsort
    max: Any = _statistics.max
    mean: Any = _statistics.mean
    min: Any = _statistics.min
    prod: Any = _statistics.prod
    sum: Any = _statistics.sum

    @property
    def dtype(self) -> np.dtype:
        return self._store.type.dtype.numpy

    @property
    def T(self) -> Any:
        return self.transpose()

    def transpose(self, *axes: Any) -> Any:  # type: ignore[override]
        return invoke(ops.transpose, (self, listed(axes) or None))

    def reshape(self, *shape: Any, order: str = "C") -> Any:  # type: ignore[override]
        choose("order", order, ("C",))
        return invoke(ops.reshape, (self, sizes(listed(shape))))

    def flatten(self, order: str = "C") -> Any:  # type: ignore[override]
        return self.reshape(-1, order=order)

    def clip(self, min: Any = None, max: Any = None, out: Any = None) -> Any:  # type: ignore[override]
        clipped = invoke(_math.clip.on_tensors, (self, min, max))
        return clipped if out is None else out._become(clipped)

    def item(self, *args: Any) -> Any:
        return self._values("item()").item(*args)

    def tolist(self) -> Any:
        return self._values("tolist()").tolist()

    def as_np_ndarray(self) -> Any:
        return self

    def as_nd_ndarray(self) -> Any:
        return NDArray(self._store, self._ctx, self._origin)

    def __index__(self) -> int:
        return operator.index(self.asscalar())

    def __invert__(self) -> Any:
        return invoke(ops.invert, (self,))

    def __format__(self, specification: str) -> str:
        if self.ndim and specification:
            raise TypeError(f"An array of shape {self.shape} cannot take the format {specification!r}.")
        return format(self.item() if self.ndim == 0 else str(self), specification)

    def __str__(self) -> str:
        values = self._store.read().array
        return f"(traced {self._store.type})" if values is None else str(values)

    def __repr__(self) -> str:
        values = self._store.read().array
        text = str(self) if values is None else np.array2string(values, separator=", ", prefix="array(")
        text += f", shape={self.shape}" if not self.size and self.ndim > 1 else ""
        dtype = "" if self.dtype in (np.float32, np.bool_) else f", dtype={self.dtype}"
        return f"array({text}{dtype}{'' if self._ctx.device_type == 'cpu' else f', ctx={self._ctx}'})"


_OPERATORS = {
    "add": _math.add,
    "sub": _math.subtract,
    "mul": _math.multiply,
    "mod": _math.mod,
    "pow": _math.power,
    "floordiv": _math.floor_divide,
    "and": _math.bitwise_and,
    "or": _math.bitwise_or,
    "xor": _math.bitwise_xor,
    "eq": _math.equal,
    "ne": _math.not_equal,
    "gt": _math.greater,
    "ge": _math.greater_equal,
    "lt": _math.less,
    "le": _math.less_equal,
    "truediv": _math.divide,
    "matmul": _math.matmul,
}
KINDS["np"] = ndarray
install_operators(ndarray, {name: op.on_tensors for name, op in _OPERATORS.items()})


def array(object: Any, dtype: Any = None, ctx: Any = None) -> Any:
    """Of float32, unless the source has an element type of its own."""
    return copied(ndarray, object, getattr(object, "dtype", None) if dtype is None else dtype, ctx)


def asarray(a: Any, dtype: Any = None) -> Any:
    return a.astype(dtype or a.dtype, copy=False) if isinstance(a, ndarray) else array(a, dtype)


def shape(a: Any) -> tuple[int, ...]:
    return a.shape if isinstance(a, ndarray) else np.shape(a)
