"""`mx.nd.linalg`: BLAS and LAPACK, on batches of matrices."""

import math

import numpy as np

from levada import ops
from levada.core import lazy
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.mx._operators import operator


@operator("_linalg_gemm2")
def gemm2(
    A: Tensor, B: Tensor, transpose_a: bool = False, transpose_b: bool = False, alpha: float = 1, axis: int = -2
) -> Tensor:
    """`axis` is that of the matrices' rows."""
    product = ops.matmul(ops.move_axis(A, axis, -2), ops.move_axis(B, axis, -2), transpose_a, transpose_b)
    return ops.move_axis(product * alpha, -2, axis)


@operator("_linalg_gemm")
def gemm(
    A: Tensor,
    B: Tensor,
    C: Tensor,
    transpose_a: bool = False,
    transpose_b: bool = False,
    alpha: float = 1,
    beta: float = 1,
    axis: int = -2,
) -> Tensor:
    return gemm2.on_tensors(A, B, transpose_a, transpose_b, alpha, axis) + C * beta


@operator("_linalg_syrk")
def syrk(A: Tensor, transpose: bool = False, alpha: float = 1) -> Tensor:
    return ops.matmul(A, A, transpose, not transpose) * alpha


def _transposed(x: Tensor, is_wanted: bool = True) -> Tensor:
    return ops.move_axis(x, -1, -2) if is_wanted else x


def _triangle(x: Tensor, lower: bool) -> Tensor:
    return ops.band_part(x, -1, 0) if lower else ops.band_part(x, 0, -1)


@operator("_linalg_trmm")
def trmm(
    A: Tensor, B: Tensor, transpose: bool = False, rightside: bool = False, lower: bool = True, alpha: float = 1
) -> Tensor:
    factor = _transposed(_triangle(A, lower), transpose)
    return (ops.matmul(B, factor) if rightside else ops.matmul(factor, B)) * alpha


@operator("_linalg_trsm")
def trsm(
    A: Tensor, B: Tensor, transpose: bool = False, rightside: bool = False, lower: bool = True, alpha: float = 1
) -> Tensor:
    """What `trmm` would turn into `alpha * B`."""
    flips = bool(transpose) != bool(rightside)
    solved = ops.linalg.triangular_solve(
        _transposed(A, flips), _transposed(B * alpha, rightside), bool(lower) != flips
    )
    return _transposed(solved, rightside)


@operator("_linalg_potrf")
def potrf(A: Tensor, lower: bool = True) -> Tensor:
    """The Cholesky factor."""
    return _transposed(ops.linalg.cholesky(_transposed(A, not lower)), not lower)


@operator("_linalg_potri")
def potri(A: Tensor, lower: bool = True) -> Tensor:
    """The inverse of the matrix whose Cholesky factor is `A`."""
    identity = ops.broadcast_to(ops.eye(A.dims[-1], dtype=A.dtype), A.dims)
    return syrk.on_tensors(ops.linalg.triangular_solve(A, identity, lower), lower)


@operator("_linalg_sumlogdiag")
def sumlogdiag(A: Tensor) -> Tensor:
    return ops.reduce_sum(ops.log(ops.diagonal(A)), -1)


@operator("_linalg_gelqf", outputs=2)
def gelqf(A: Tensor) -> list[Tensor]:
    """Q and L, where A = L Q."""
    if A.dims[-2] > A.dims[-1]:
        raise ShapeError(f"gelqf: a matrix must have no more rows than columns, but the shape is {A.dims}.")
    return list(map(_transposed, ops.linalg.qr(_transposed(A))))


@operator("_linalg_syevd", outputs=2)
def syevd(A: Tensor) -> list[Tensor]:
    """The eigenvectors as rows, each with its largest element positive, and the rising eigenvalues."""
    values, columns = ops.linalg.eigh(A)
    rows = _transposed(columns)
    largest = ops.take_along_axis(rows, ops.argmax(abs(rows), -1)[..., None], -1)
    return [rows * ops.sign(largest), values]


@operator("_linalg_inverse")
def inverse(A: Tensor) -> Tensor:
    return ops.linalg.inv(A)


@operator("_linalg_det")
def det(A: Tensor) -> Tensor:
    return ops.linalg.det(A)


@operator("_linalg_slogdet", outputs=2)
def slogdet(A: Tensor) -> list[Tensor]:
    return list(ops.linalg.slogdet(A))


@operator("_linalg_extractdiag")
def extractdiag(A: Tensor, offset: int = 0) -> Tensor:
    return ops.diagonal(A, offset)


@operator("_linalg_makediag")
def makediag(A: Tensor, offset: int = 0) -> Tensor:
    return ops.diag(A, offset)


def _in_triangle(size: int, offset: int) -> np.ndarray:
    """A mask of the lower triangle of a flattened matrix."""
    return np.tri(size, k=-abs(offset), dtype=bool).ravel()


def _is_upper(offset: int, lower: bool) -> bool:
    """An `offset` other than 0 decides. The upper triangle goes column by column, as the lower goes row by row."""
    return offset > 0 if offset else not lower


@operator("_linalg_extracttrian")
def extracttrian(A: Tensor, offset: int = 0, lower: bool = True) -> Tensor:
    places = np.flatnonzero(_in_triangle(int(A.dims[-1]), offset))
    return ops.gather(ops.flatten(_transposed(A, _is_upper(offset, lower)), A.rank - 2), places, A.rank - 2)


@operator("_linalg_maketrian")
def maketrian(A: Tensor, offset: int = 0, lower: bool = True) -> Tensor:
    size = math.isqrt(2 * int(A.dims[-1])) + abs(offset)
    if (mask := _in_triangle(size, offset)).sum() != A.dims[-1]:
        raise ShapeError(f"maketrian: {A.dims[-1]} elements do not make a triangle.")
    spread = ops.where(mask, ops.gather(A, (mask.cumsum() - 1).clip(0), A.rank - 1), 0)
    return _transposed(ops.reshape(spread, (*A.dims[:-1], size, size)), _is_upper(offset, lower))


lazy.attach(__name__)
