"""New arrays: constant and counted."""

import math
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import element_type, operator, sizes
from levada.mx.base import ArgumentError, refuse


def _filled(shape: Any, value: Any, dtype: Any) -> Tensor:
    return ops.broadcast_to(np.array(value).astype(element_type(dtype).numpy), sizes(shape))


@operator("_zeros", order="shape ctx dtype")
def zeros(shape: Any, dtype: Any = None, stype: str | None = None) -> Tensor:
    """An array whose values are yet to be written."""
    refuse("zeros", stype=stype not in (None, "default"))
    return _filled(shape, 0, dtype)


@operator("_ones", order="shape ctx dtype")
def ones(shape: Any, dtype: Any = None) -> Tensor:
    """An array of ones."""
    return _filled(shape, 1, dtype)


@operator(order="shape val ctx dtype out")
def full(shape: Any, val: float, dtype: Any = None) -> Tensor:
    return _filled(shape, val, dtype)


@operator("_arange", order="start stop step repeat infer_range ctx dtype")
def arange(
    start: Any, stop: Any = None, step: Any = 1.0, repeat: int = 1, infer_range: Any = None, dtype: Any = None
) -> Tensor:
    """Evenly spaced numbers, up to but without `stop`."""
    start, stop = (0.0, float(start)) if stop is None else (float(start), float(stop))
    if not (step := 1.0 if step is None else float(step)):
        raise ArgumentError("arange: `step` must not be 0.")
    count, kind = max(math.ceil((stop - start) / step), 0), element_type(dtype)
    # The count goes by the exact step, but among integers the step is cut to a whole number.
    first, stride = (int(start), int(step)) if kind.is_integer else (start, step)
    return Tensor.of((first + np.arange(count) * stride).repeat(repeat).astype(kind.numpy))


@operator("_linspace", order="start stop num endpoint ctx dtype")
def linspace(start: float, stop: float, num: int = 50, endpoint: bool = True, dtype: Any = None) -> Tensor:
    return Tensor.of(np.linspace(start, stop, num, endpoint).astype(element_type(dtype).numpy))


@operator("_eye", order="N M k ctx dtype")
def eye(N: int, M: int | None = 0, k: int = 0, dtype: Any = None) -> Tensor:
    return ops.eye(N, M or N, element_type(dtype), k)
