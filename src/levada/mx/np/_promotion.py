"""NumPy's rules for mixing element types, as MXNet has them."""

import functools
from typing import Any

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import like


def as_tensor(x: Any) -> Tensor:
    return x if isinstance(x, Tensor) else Tensor.of(np.array(x, np.float32))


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
