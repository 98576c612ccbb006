"""What layers ask of their settings and their bottoms."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor
from levada.formats.caffe.errors import DefinitionError


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise DefinitionError(fault)


def axis_of(x: Tensor, axis: int) -> int:
    return normalize_axis("its setting", axis, x.dims)


def check_rank(x: Tensor, rank: int, axes: str) -> None:
    if x.rank != rank:
        raise ShapeError(f"it takes a bottom of ({axes}), not one of shape {x.dims}.")


def check_same(xs: Sequence[Tensor]) -> None:
    if any(x.dims != xs[0].dims for x in xs):
        raise ShapeError(f"its bottoms must have one shape, but have {', '.join(str(x.dims) for x in xs)}.")


def fitted(x: Tensor, shape: Sequence[int], what: str) -> Tensor:
    """`x` in this shape. Caffe asks only that the number of elements is right."""
    if x.type.size != math.prod(shape):
        raise ShapeError(f"it needs {math.prod(shape)} {what}, for {tuple(shape)}, but got the shape {x.dims}.")
    return ops.reshape(x, shape)


def channels_last(function: Callable[..., Tensor], *xs: Tensor) -> Tensor:
    """`function` of tensors whose axis 1 is moved to the end, where generated code wants it, and back again."""
    if xs[0].rank < 3:
        return function(*xs)
    return ops.move_axis(function(*(ops.move_axis(x, 1, -1) for x in xs)), -1, 1)
