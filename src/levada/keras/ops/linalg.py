"""Products, norms and factorizations."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.keras.ops._arrays import _with_rank, eye, ravel
from levada.keras.ops._promotion import floating, promoted


def _product(a: Tensor, b: Tensor) -> Tensor:
    if b.rank == 1:
        return ops.squeeze(_product(a, b[:, None]), -1)
    return ops.squeeze(a[None] @ b, -2) if a.rank == 1 else a @ b


def _factors(*operands: Any) -> list[Tensor]:
    """Products of int8 alone, as in a quantized model, are added up in int32."""
    is_quantized = all(convert(x).dtype is dtypes.int8 for x in operands)
    return promoted(*operands, at_least=dtypes.int32 if is_quantized else bool)


def matmul(x1: Any, x2: Any) -> Tensor:
    """The matrix product over the last two axes."""
    a, b = convert(x1), convert(x2)
    return _product(*(promoted if 1 in (a.rank, b.rank) else _factors)(a, b))


def tensordot(x1: Any, x2: Any, axes: Any = 2) -> Tensor:
    return ops.tensordot(*promoted(x1, x2), axes=axes)  # type: ignore[misc]


def dot(x1: Any, x2: Any) -> Tensor:
    """The product over the last axis of `x` and the last but one of `y`."""
    a, b = promoted(x1, x2)
    if not a.rank or not b.rank:
        return a * b
    return _product(a, b) if b.rank <= 2 else ops.tensordot(a, b, (-1, -2))


def inner(x1: Any, x2: Any) -> Tensor:
    a, b = promoted(x1, x2)
    return ops.tensordot(a, b, (-1, -1)) if a.rank and b.rank else a * b


def vdot(x1: Any, x2: Any) -> Tensor:
    return dot(ops.conj(ravel(x1)), ravel(x2))


def outer(x1: Any, x2: Any) -> Tensor:
    return ops.multiply(*promoted(ravel(x1)[:, None], ravel(x2)))


def kron(x1: Any, x2: Any) -> Tensor:
    a, b = promoted(x1, x2)
    a, b = _with_rank(a, b.rank), _with_rank(b, a.rank)
    product = a[(slice(None), None) * a.rank] * b[(None, slice(None)) * b.rank]
    return ops.reshape(product, [m * n for m, n in zip(ops.dims_of(a), ops.dims_of(b), strict=True)])


def einsum(subscripts: str, *operands: Any) -> Tensor:
    return ops.einsum(subscripts, *_factors(*operands))


def cross(x1: Any, x2: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Tensor:
    """A vector of two elements lies in the plane z = 0. For two such, the result is only its z."""
    (a, b), (axisa, axisb, axisc) = promoted(x1, x2), (axisa, axisb, axisc) if axis is None else (axis,) * 3
    a, b = ops.move_axis(a, axisa, -1), ops.move_axis(b, axisb, -1)
    product = ops.cross(*(ops.pad(x, [(0, 0)] * (x.rank - 1) + [(0, int(x.dims[-1] == 2))]) for x in (a, b)))
    return product[..., 2] if a.dims[-1] == b.dims[-1] == 2 else ops.move_axis(product, -1, axisc)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Tensor:
    x = floating(x)
    return ops.norm(x, ord, (0, 1) if axis is None and ord is not None and x.rank == 2 else axis, keepdims)


def cdist(x: Any, y: Any) -> Tensor:
    x, y = promoted(x, y, at_least=float)
    return ops.norm(x[..., None, :] - y[..., None, :, :], axis=-1)


def inv(x: Any) -> Tensor:
    return ops.linalg.inv(floating(x))


def det(x: Any) -> Tensor:
    return ops.linalg.det(floating(x))


def slogdet(x: Any) -> tuple[Tensor, ...]:
    return tuple(ops.linalg.slogdet(floating(x)))


def logdet(x: Any) -> Tensor:
    return slogdet(x)[1]


def cholesky(x: Any, upper: bool = False) -> Tensor:
    lower = ops.linalg.cholesky(floating(x))
    return ops.linalg.adjoint(lower) if upper else lower


def eigh(x: Any) -> tuple[Tensor, ...]:
    return tuple(ops.linalg.eigh(floating(x)))


def qr(x: Any, mode: str = "reduced") -> tuple[Tensor, ...]:
    return tuple(ops.linalg.qr(floating(x), {"reduced": False, "complete": True}[mode]))


def svd(x: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    factors = ops.linalg.svd(floating(x), full_matrices and compute_uv)
    return tuple(factors) if compute_uv else factors[1]


def _rounding(x: Tensor) -> float:
    """The share of the largest singular value below which the others are noise."""
    return max(x.dims[-2:]) * float(np.finfo(x.dtype.numpy).eps)


def pinv(x: Any, rcond: float | None = None) -> Tensor:
    return ops.linalg.pinv(x := floating(x), 10 * _rounding(x) if rcond is None else rcond)


def _solved(solver: Any, a: Any, b: Any, **options: Any) -> Tensor:
    """`b` may be a vector for each matrix."""
    a, b = promoted(a, b, at_least=float)
    return solver(a, b[..., None], **options)[..., 0] if b.rank < a.rank else solver(a, b, **options)


def solve(a: Any, b: Any) -> Tensor:
    return _solved(ops.linalg.solve, a, b)


def solve_triangular(a: Any, b: Any, lower: bool = False) -> Tensor:
    return _solved(ops.linalg.triangular_solve, a, b, lower=lower)


def lstsq(a: Any, b: Any, rcond: float | None = None) -> Tensor:
    return _solved(ops.linalg.lstsq, a, b, cutoff=_rounding(floating(a)) if rcond is None else rcond)


def matrix_power(x: Any, n: int) -> Tensor:
    x = convert(x)
    if n < 0:
        return matrix_power(inv(x), -n)
    if n == 0:
        return ops.broadcast_to(eye(ops.dims_of(x)[-1], dtype=x.dtype), ops.shape(x))
    half = matrix_power(x @ x, n // 2)
    return half @ x if n % 2 else half


def eig(x: Any) -> tuple[Tensor, ...]:
    return tuple(ops.linalg.eig(floating(x)))


def cholesky_inverse(x: Any, upper: bool = False) -> Tensor:
    """The inverse of the matrix whose Cholesky factor is `x`."""
    lower = ops.linalg.adjoint(floating(x)) if upper else floating(x)
    root = ops.linalg.triangular_solve(lower, matrix_power(lower, 0))
    return ops.linalg.adjoint(root) @ root


def matrix_rank(x: Any, tol: float | None = None) -> Tensor:
    values = svd(x := floating(x), compute_uv=False)
    least = _rounding(x) * ops.reduce_max(values, -1, keepdims=True) if tol is None else tol
    return ops.reduce_sum(ops.cast(values > least, dtypes.int32), -1)
