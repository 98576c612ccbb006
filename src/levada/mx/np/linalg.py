"""`mx.np.linalg`."""

from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx._operators import numpy_function
from levada.mx.nd._reductions import euclidean_norm
from levada.mx.np._promotion import floating


@numpy_function()
def norm(x: Tensor, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    if ord is None:
        return euclidean_norm(floating(x), axis, keepdims)
    return ops.norm(floating(x), ord, (0, 1) if axis is None and x.rank == 2 else axis, keepdims)


@numpy_function()
def cholesky(a: Any, strict: bool = True) -> Tensor:
    return ops.linalg.cholesky(a, strict)


@numpy_function()
def det(a: Any) -> Tensor:
    return ops.linalg.det(a)


@numpy_function()
def inv(a: Any) -> Tensor:
    return ops.linalg.inv(a)


@numpy_function()
def solve(a: Any, b: Any) -> Tensor:
    return ops.linalg.solve(a, b)


lazy.attach(__name__)
