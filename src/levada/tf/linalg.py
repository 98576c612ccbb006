"""Products, diagonals, norms and decompositions of the matrices in the last two axes."""

from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert, convert_together
from levada.core.tensor import Tensor
from levada.tf._conventions import op, refuse
from levada.tf.math import l2_normalize as l2_normalize

lazy.attach(__name__)


class _LogMatrixDeterminant(NamedTuple):
    sign: Tensor
    log_abs_determinant: Tensor


class _Qr(NamedTuple):
    q: Tensor
    r: Tensor


def _adjoint_if(wanted: bool, matrix: Any) -> Any:
    return ops.linalg.adjoint(matrix) if wanted else matrix


@op
def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    return ops.linalg.adjoint(matrix)


@op
def band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    return ops.band_part(input, num_lower, num_upper)


@op
def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    return ops.cross(a, b)


@op
def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    return ops.tensordot(a, b, axes)


@op
def trace(x: Any, name: str | None = None) -> Tensor:
    return ops.reduce_sum(ops.diagonal(x), -1)


@op
def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    return ops.global_norm(t_list)


@op
def det(input: Any, name: str | None = None) -> Tensor:
    return ops.linalg.det(input)


@op
def slogdet(input: Any, name: str | None = None) -> _LogMatrixDeterminant:
    return _LogMatrixDeterminant(*ops.linalg.slogdet(input))


@op
def logdet(matrix: Any, name: str | None = None) -> Tensor:
    return ops.real(ops.linalg.slogdet(matrix)[1])


@op
def cholesky(input: Any, name: str | None = None) -> Tensor:
    return ops.linalg.cholesky(input, strict=False)


@op
def expm(input: Any, name: str | None = None) -> Tensor:
    return ops.linalg.expm(input)


@op
def eig(tensor: Any, name: str | None = None) -> tuple[Tensor, ...]:
    return tuple(ops.linalg.eig(tensor))


@op
def eigvals(tensor: Any, name: str | None = None) -> Tensor:
    return eig(tensor)[0]


@op
def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> _Qr:
    return _Qr(*ops.linalg.qr(input, full_matrices))


@op
def inv(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    return ops.linalg.inv(_adjoint_if(adjoint, input))


@op
def solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    return ops.linalg.solve(_adjoint_if(adjoint, matrix), rhs)


@op
def matrix_transpose(a: Any, name: str | None = None, conjugate: bool = False) -> Tensor:
    return ops.linalg.adjoint(a) if conjugate else ops.move_axis(a, -1, -2)


@op
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    name: str | None = None,
) -> Tensor:
    """The matrix product over the last two axes."""
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("matmul: an operand can be transposed or adjoint, but not both.")
    if output_type is not None:
        a, b = ops.cast(a, output_type), ops.cast(b, output_type)
    return ops.matmul(_adjoint_if(adjoint_a, a), _adjoint_if(adjoint_b, b), transpose_a, transpose_b)


@op
def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    a, b = convert_together(a, b)
    return ops.squeeze(matmul(a, ops.expand_dims(b, -1), transpose_a, adjoint_a=adjoint_a), -1)


@op
def einsum(equation: str, *inputs: Any, optimize: str = "greedy", name: str | None = None) -> Tensor:
    return ops.einsum(equation, *inputs)


@op
def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    matrix = ops.eye(num_rows, num_columns, dtype)
    return matrix if batch_shape is None else ops.broadcast_to(matrix, [batch_shape, ops.shape(matrix)])


def _one_diagonal(function: str, k: Any) -> int:
    """`padding_value` and `align` only lay out a band of several diagonals."""
    first, *others = ops.integers(k) or ()
    refuse(f"linalg.{function}", **{"k=(low, high)": any(other != first for other in others)})
    return int(first)


@op
def diag(
    diagonal: Any,
    name: str | None = None,
    k: Any = 0,
    num_rows: int = -1,
    num_cols: int = -1,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    values, k = convert(diagonal), _one_diagonal("diag", k)
    *batch, length = ops.dims_of(values)
    least = (abs(k), abs(k)) if num_rows == num_cols == -1 else (max(-k, 0), max(k, 0))
    sides = [
        length + extra if side == -1 else side for side, extra in zip((num_rows, num_cols), least, strict=True)
    ]
    return ops.set_diagonal(ops.broadcast_to(ops.cast(padding_value, values.dtype), [*batch, *sides]), values, k)


@op
def diag_part(
    input: Any, name: Any = None, k: Any = 0, padding_value: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    return ops.diagonal(input, _one_diagonal("diag_part", k))


@op
def set_diag(input: Any, diagonal: Any, name: Any = None, k: Any = 0, align: str = "RIGHT_LEFT") -> Tensor:
    return ops.set_diagonal(input, diagonal, _one_diagonal("set_diag", k))


@op
def tensor_diag(diagonal: Any, name: str | None = None) -> Tensor:
    return ops.reshape(ops.diag(ops.reshape(diagonal, [-1])), [ops.shape(diagonal)] * 2)


@op
def tensor_diag_part(input: Any, name: str | None = None) -> Tensor:
    half = ops.shape(input)[: convert(input).rank // 2]
    return ops.reshape(ops.diagonal(ops.reshape(input, [ops.reduce_prod(half)] * 2)), half)


@op
def norm(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, keepdims: bool | None = None, name: str | None = None
) -> Tensor:
    if not isinstance(ord, str) and ord <= 0:
        raise ValueError(f"norm: `ord` must be positive, not {ord}.")
    tensor = convert(tensor)
    is_matrix = isinstance(axis, list | tuple) and len(axis) == 2
    if ord in ("euclidean", "fro" if is_matrix else 2):
        return ops.cast(ops.euclidean_norm(tensor, axis, bool(keepdims)), tensor.dtype)
    return ops.norm(tensor, ord, axis, bool(keepdims))


@op
def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    length = norm(tensor, ord, axis, keepdims=True)
    return tensor / length, length


@op
def triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    return ops.linalg.triangular_solve(_adjoint_if(adjoint, matrix), rhs, lower != adjoint)


@op
def eigh(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    values, vectors = ops.linalg.eigh(tensor)
    return ops.cast(values, vectors.dtype), vectors


@op
def svd(tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None) -> Any:
    u, s, vt = ops.linalg.svd(tensor, full_matrices and compute_uv)
    return (s, u, ops.linalg.adjoint(vt)) if compute_uv else s


def _rounding(a: Tensor) -> Tensor:
    """The fraction of the largest singular value below which the others are noise."""
    real = a.dtype.real_dtype
    return ops.cast(ops.reduce_max(ops.shape(a)[-2:]), real) * float(np.finfo(real.numpy).eps)


@op
def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    a = convert(a)
    return ops.linalg.pinv(a, 10 * _rounding(a) if rcond is None else ops.expand_dims(convert(rcond, a.dtype), -1))


@op
def matrix_rank(a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    a = convert(a)
    s = svd(a, compute_uv=False)
    floor = _rounding(a) * ops.reduce_max(s, -1, keepdims=True) if tol is None else tol
    return ops.reduce_sum(ops.cast(s > floor, dtypes.int32), -1)


@op
def lstsq(matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None) -> Tensor:
    """As in TensorFlow, only the fast way is regularized."""
    matrix, rhs = convert_together(matrix, rhs)
    if fast:
        return ops.linalg.normal_solve(matrix, rhs, l2_regularizer)
    return ops.linalg.lstsq(matrix, rhs, _rounding(matrix))


class LinearOperatorLowerTriangular:
    """The lower triangle of a matrix. Programs mostly use it to make a causal mask."""

    def __init__(self, tril: Any, name: str = "LinearOperatorLowerTriangular") -> None:
        self._tril, self.name = tril, name

    def to_dense(self, name: str | None = None) -> Tensor:
        return band_part(self._tril, -1, 0, name=name)

    def matmul(self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str | None = None) -> Tensor:
        return matmul(self.to_dense(), x, adjoint_a=adjoint, adjoint_b=adjoint_arg, name=name)

    def solve(self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str | None = None) -> Tensor:
        return triangular_solve(self._tril, _adjoint_if(adjoint_arg, rhs), adjoint=adjoint, name=name)


@op
def eigvalsh(tensor: Any, name: str | None = None) -> Tensor:
    return eigh(tensor)[0]


@op
def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True)
