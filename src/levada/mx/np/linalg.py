"""`mx.np.linalg`."""

import math
from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx._operators import numpy_function
from levada.mx.base import choose, refuse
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


@numpy_function()
def slogdet(a: Any) -> Any:
    return tuple(ops.linalg.slogdet(a))


@numpy_function()
def svd(a: Any) -> Any:
    """Of matrices with no more rows than columns."""
    refuse("svd", a=a.dims[-2] > a.dims[-1])
    return tuple(ops.linalg.svd(a))


@numpy_function()
def pinv(a: Any, rcond: Any = 1e-15, hermitian: bool = False) -> Tensor:
    return ops.linalg.pinv(a, ops.cast(rcond, a.dtype)[..., None])


@numpy_function()
def eigh(a: Any, UPLO: str = "L") -> Any:
    return tuple(ops.linalg.eigh(ops.move_axis(a, -1, choose("UPLO", UPLO, {"L": -1, "U": -2}))))


@numpy_function()
def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return eigh.on_tensors(a, UPLO)[0]


@numpy_function()
def tensorinv(a: Tensor, ind: int = 2) -> Tensor:
    return ops.reshape(
        ops.linalg.inv(ops.reshape(a, (math.prod(a.dims[:ind]), math.prod(a.dims[ind:])))),
        a.dims[ind:] + a.dims[:ind],
    )


@numpy_function()
def tensorsolve(a: Tensor, b: Tensor, axes: Any = None) -> Tensor:
    if axes:
        a = ops.transpose(a, [*(axis for axis in range(a.rank) if axis not in axes), *axes])
    shape = a.dims[b.rank - a.rank :]
    count = math.prod(shape)
    return ops.reshape(ops.linalg.solve(ops.reshape(a, (count, count)), ops.reshape(b, (count, 1))), shape)


lazy.attach(__name__)
