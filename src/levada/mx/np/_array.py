"""The array of `mx.np`, and NumPy's rules for mixing element types as MXNet has them."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._arrays import invoke
from levada.mx._operators import like, of_numbers, sizes
from levada.mx.base import choose, numeric_types
from levada.mx.nd import _elementwise
from levada.mx.nd._array import NDArray, copied, install_operators, listed


def floating(x: Tensor) -> Tensor:
    return x if x.dtype.is_floating else ops.cast(x, "float32")


def promoted(*values: Any) -> list[Any]:
    """Floats win over integers whatever their widths, and a number takes the type of the arrays beside it."""
    values = tuple(Tensor.of(np.array(x)) if isinstance(x, np.ndarray | list) else x for x in values)
    types = [x.dtype for x in values if isinstance(x, Tensor)]
    deciding = [dtype for dtype in types if dtype.is_floating] or types
    dtype = functools.reduce(np.promote_types, [one.numpy for one in deciding]) if types else np.dtype("float32")
    if dtype.kind == "b" and not all(isinstance(x, Tensor | bool) for x in values):
        dtype = np.dtype("int64")
    cast = [ops.cast(x, dtype) if isinstance(x, Tensor) or not types else x for x in values]
    model = next(x for x in cast if isinstance(x, Tensor))
    return [like(x, model) for x in cast]


def _binary(function: Callable[[Any, Any], Tensor], in_floats: bool = False) -> Callable[[Any, Any], Tensor]:
    def op(x1: Any, x2: Any) -> Any:
        if isinstance(x1, numeric_types) and isinstance(x2, numeric_types):
            return of_numbers(op, float(x1) if in_floats else x1, x2)
        if in_floats and not any(isinstance(x, Tensor) and x.dtype.is_floating for x in (x1, x2)):
            x1, x2 = (floating(x) if isinstance(x, Tensor) else x for x in (x1, x2))
        return function(*promoted(x1, x2))

    return op


def _comparison(function: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    """An integer is compared with a fraction itself, not with its whole part."""
    return lambda x1, x2: _binary(function, isinstance(x1, float) or isinstance(x2, float))(x1, x2)


def _or_logical(arithmetic: Callable[[Any, Any], Tensor], logical: Any) -> Callable[[Any, Any], Tensor]:
    return lambda x1, x2: (logical if isinstance(x1, Tensor) and x1.dtype.is_bool else arithmetic)(x1, x2)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    product = ops.matmul(a if a.rank > 1 else a[None], b if b.rank > 1 else b[:, None])
    lost = [axis for axis, x in ((-2, a), (-1, b)) if x.rank == 1]
    return ops.squeeze(product, lost) if lost else product


_ARITHMETIC = "add=add sub=subtract mul=multiply mod=mod pow=power floordiv=floor_divide".split()
_BITS = "and=bitwise_and or=bitwise_or xor=bitwise_xor".split()
_ORDER = "eq=equal ne=not_equal gt=greater ge=greater_equal lt=less le=less_equal".split()
_NAMES = dict(pair.split("=") for pair in (*_ARITHMETIC, *_BITS, *_ORDER, "truediv=divide", "matmul=matmul"))

BINARY = {
    **{name: _binary(getattr(ops, name)) for name in _NAMES.values()},
    **{name: _binary(getattr(_elementwise, name)) for name in ("maximum", "minimum", "power")},
    **{name: _comparison(getattr(ops, name)) for name in (pair.partition("=")[2] for pair in _ORDER)},
    "add": _binary(_or_logical(ops.add, ops.bitwise_or)),
    "multiply": _binary(_or_logical(ops.multiply, ops.bitwise_and)),
    "mod": _binary(_elementwise.modulo),
    "hypot": _binary(ops.hypot, in_floats=True),
    "divide": _binary(ops.divide, in_floats=True),
    "arctan2": _binary(ops.atan2, in_floats=True),
    "matmul": _binary(matmul),
}


def clip(a: Tensor, a_min: Any, a_max: Any) -> Tensor:
    a = a if a_min is None else BINARY["maximum"](a, a_min)
    return a if a_max is None else BINARY["minimum"](a, a_max)


class ndarray(NDArray):
    __slots__ = ()
    has_scalars = has_masks = True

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

    def flatten(self, order: str = "C") -> Any:
        return self.reshape(-1, order=order)

    def clip(self, min: Any = None, max: Any = None, out: Any = None) -> Any:
        clipped = invoke(clip, (self, min, max))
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


install_operators(ndarray, {symbol: BINARY[name] for symbol, name in _NAMES.items()})


def array(object: Any, dtype: Any = None, ctx: Any = None) -> Any:
    """Of float32, unless the source has an element type of its own."""
    return copied(ndarray, object, getattr(object, "dtype", None) if dtype is None else dtype, ctx)
