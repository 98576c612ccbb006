"""The array of `mx.nd`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.mx._arrays import Array, converted, invoke
from levada.mx._operators import KINDS, element_type
from levada.mx.base import refuse
from levada.mx.context import usable
from levada.mx.nd import _elementwise, _images, _indexing, _layers, _reductions, _shapes

COMPARISONS = ("eq", "ne", "gt", "ge", "lt", "le")
OPERATORS = {
    "add": _elementwise.add,
    "sub": _elementwise.subtract,
    "mul": _elementwise.multiply,
    "truediv": _elementwise.divide,
    "mod": _elementwise.modulo,
    "pow": _elementwise.power,
    "eq": _elementwise.equal,
    "ne": _elementwise.not_equal,
    "gt": _elementwise.greater,
    "ge": _elementwise.greater_equal,
    "lt": _elementwise.lesser,
    "le": _elementwise.lesser_equal,
}
"""The ops of Python's operators, for arrays and for symbols."""


def listed(arguments: tuple[Any, ...]) -> Any:
    """Sizes or axes that were passed either one by one or as one sequence."""
    return arguments[0] if len(arguments) == 1 and not isinstance(arguments[0], int | np.integer) else arguments


class NDArray(Array):
    __slots__ = ()
    has_scalars = has_masks = False

    # The ops that are also methods, of arrays and of symbols.
    abs, arccos, arccosh = _elementwise.abs, _elementwise.arccos, _elementwise.arccosh
    arcsin, arcsinh, arctan = _elementwise.arcsin, _elementwise.arcsinh, _elementwise.arctan
    arctanh, cbrt, ceil, clip = _elementwise.arctanh, _elementwise.cbrt, _elementwise.ceil, _elementwise.clip
    cos, cosh, degrees, exp = _elementwise.cos, _elementwise.cosh, _elementwise.degrees, _elementwise.exp
    expm1, fix, floor, log = _elementwise.expm1, _elementwise.fix, _elementwise.floor, _elementwise.log
    log10, log1p, log2 = _elementwise.log10, _elementwise.log1p, _elementwise.log2
    negative, ones_like, radians = _elementwise.negative, _elementwise.ones_like, _elementwise.radians
    rcbrt, reciprocal, relu = _elementwise.rcbrt, _elementwise.reciprocal, _elementwise.relu
    rint, round, rsqrt, sigmoid = _elementwise.rint, _elementwise.round, _elementwise.rsqrt, _elementwise.sigmoid
    sign, sin, sinh, sqrt = _elementwise.sign, _elementwise.sin, _elementwise.sinh, _elementwise.sqrt
    square, tan, tanh, trunc = _elementwise.square, _elementwise.tan, _elementwise.tanh, _elementwise.trunc
    zeros_like, depth_to_space = _elementwise.zeros_like, _images.depth_to_space
    space_to_depth, log_softmax, softmax = _images.space_to_depth, _layers.log_softmax, _layers.softmax
    softmin, argmax, argmax_channel = _layers.softmin, _reductions.argmax, _reductions.argmax_channel
    argmin, argsort, max, mean = _reductions.argmin, _reductions.argsort, _reductions.max, _reductions.mean
    min, nanprod, nansum, norm = _reductions.min, _reductions.nanprod, _reductions.nansum, _reductions.norm
    prod, sort, sum, topk = _reductions.prod, _reductions.sort, _reductions.sum, _reductions.topk
    broadcast_axes, broadcast_like = _shapes.broadcast_axis, _shapes.broadcast_like
    broadcast_to, diag, split_v2 = _shapes.broadcast_to, _shapes.diag, _indexing.split_v2
    flip, one_hot, pad = _shapes.reverse, _shapes.one_hot, _shapes.pad
    pick, repeat, reshape_like = _shapes.pick, _shapes.repeat, _shapes.reshape_like
    shape_array, size_array, slice = _shapes.shape_array, _shapes.size_array, _shapes.slice
    slice_axis, slice_like, split = _shapes.slice_axis, _shapes.slice_like, _shapes.split
    swapaxes, take, tile = _shapes.swapaxes, _shapes.take, _shapes.tile
    __neg__, __abs__, __pos__ = _elementwise.negative, _elementwise.abs, _elementwise.identity

    @property
    def dtype(self) -> Any:
        return self._store.type.dtype.numpy.type

    @property
    def T(self) -> Any:
        return self.transpose() if self.ndim > 1 else self

    def transpose(self, *order: Any, axes: Any = None) -> Any:
        return invoke(_shapes.transpose.on_tensors, (self, axes or listed(order)))

    def reshape(self, *sizes: Any, shape: Any = None, reverse: bool = False) -> Any:
        return self._view(
            ..., lambda x: _shapes.reshape.on_tensors(x, listed(sizes) if shape is None else shape, reverse)
        )

    def _reshaped(self, op: Any, inplace: bool, *args: Any) -> Any:
        """`inplace` asks for a view."""
        return self._view(..., lambda x: op.on_tensors(x, *args)) if inplace else op(self, *args)

    def flatten(self, inplace: bool = False) -> Any:
        return self._reshaped(_shapes.flatten, inplace)

    def squeeze(self, axis: Any = None, inplace: bool = False) -> Any:
        return self._reshaped(_shapes.squeeze, inplace, axis)

    def expand_dims(self, axis: int, inplace: bool = False) -> Any:
        return self._reshaped(_shapes.expand_dims, inplace, axis)

    def tostype(self, stype: str) -> Any:
        refuse("tostype", stype=stype != "default")
        return self.copy()

    def as_nd_ndarray(self) -> Any:
        return self

    def as_np_ndarray(self) -> Any:
        from levada.mx.np import ndarray

        return ndarray(self._store, self._ctx, self._origin)

    def __repr__(self) -> str:
        values = self._store.read().array
        return (
            f"\n{'(traced)' if values is None else values}\n<NDArray {'x'.join(map(str, self.shape))} @{self._ctx}>"
        )


def install_operators(kind: type[Array], functions: dict[str, Callable[..., Any]]) -> None:
    """`functions` are of two tensors or numbers, by the names of Python's operators."""

    def install(name: str, function: Callable[..., Any]) -> None:
        def plain(self: Array, other: Any) -> Any:
            return name == "ne" if other is None and name in ("eq", "ne") else invoke(function, (self, other))

        setattr(kind, f"__{name}__", plain)
        if name not in COMPARISONS:
            setattr(kind, f"__r{name}__", lambda self, other: invoke(function, (other, self)))
        if name not in (*COMPARISONS, "pow"):  # In MXNet, `x **= y` makes a new array.
            setattr(kind, f"__i{name}__", lambda self, other: self._become(plain(self, other)))

    for name, function in functions.items():
        install(name, function)


KINDS["nd"] = NDArray
install_operators(NDArray, {name: op.on_tensors for name, op in OPERATORS.items()})


def copied(kind: type[Array], source: Any, dtype: Any, ctx: Any) -> Any:
    if isinstance(source, Array):
        return invoke(lambda x: ops.identity(converted(x, element_type(dtype))), (source,), None, kind, usable(ctx))
    try:
        return kind._of(np.asarray(source).astype(element_type(dtype).numpy, order="C"), usable(ctx))
    except ValueError as error:
        raise ShapeError(f"Cannot make an array of this {type(source).__name__}: {error}") from None


def array(source_array: Any, ctx: Any = None, dtype: Any = None) -> Any:
    """Of float32, unless the source is an NDArray."""
    dtype = source_array.dtype if dtype is None and isinstance(source_array, Array) else dtype
    return copied(NDArray, source_array, dtype, ctx)
