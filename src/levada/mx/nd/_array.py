"""The array of `mx.nd`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from levada import ops
from levada.core.errors import ShapeError
from levada.mx._arrays import Array, converted, invoke
from levada.mx._operators import OPERATORS, element_type, exposed
from levada.mx.base import choose
from levada.mx.context import usable
from levada.mx.nd import _creation, _elementwise, _heads, _images, _layers, _recurrent, _reductions, _shapes

FAMILIES = _creation, _elementwise, _heads, _images, _layers, _recurrent, _reductions, _shapes
"""Importing them fills the table of ops."""

METHODS = [
    *_elementwise.UNARY,
    *_reductions.REDUCTIONS,
    *"""argmax argmax_channel argmin argsort broadcast_axes broadcast_like broadcast_to clip depth_to_space diag
    expand_dims flatten flip log_softmax norm one_hot ones_like pad pick rcbrt relu repeat reshape_like rint round
    rsqrt shape_array sigmoid size_array slice slice_axis slice_like softmax softmin sort space_to_depth
    split squeeze swapaxes take tile topk zeros_like""".split(),
]
"""The ops that are also methods, of arrays and of symbols."""

ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "mod": "mod", "pow": "power"}
COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "lt": "lesser",
    "le": "lesser_equal",
}


def listed(arguments: tuple[Any, ...]) -> Any:
    """Sizes or axes that were passed either one by one or as one sequence."""
    return arguments[0] if len(arguments) == 1 and not isinstance(arguments[0], int | np.integer) else arguments


class NDArray(Array):
    __slots__ = ()
    has_scalars = has_masks = False

    @property
    def dtype(self) -> Any:
        return self._store.type.dtype.numpy.type

    @property
    def T(self) -> Any:
        return self.transpose() if self.ndim > 1 else self

    def transpose(self, *order: Any, axes: Any = None) -> Any:
        return invoke(_shapes.transpose, (self, axes or listed(order)))

    def reshape(self, *sizes: Any, shape: Any = None, reverse: bool = False) -> Any:
        return self._view(..., lambda x: _shapes.reshape(x, listed(sizes) if shape is None else shape, reverse))

    def tostype(self, stype: str) -> Any:
        choose("stype", stype, ("default",))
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
    for name, unary in {"neg": "negative", "abs": "abs", "pos": "identity"}.items():
        setattr(kind, f"__{name}__", exposed(OPERATORS[unary], name, kind))


install_operators(NDArray, {k: OPERATORS[f"broadcast_{v}"].function for k, v in (ARITHMETIC | COMPARISONS).items()})
for _name in METHODS:
    setattr(NDArray, _name, exposed(OPERATORS[_name], _name, NDArray))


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
