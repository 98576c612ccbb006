"""Inverses and decompositions of the matrices in the last two axes. LAPACK computes them, through NumPy."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert, convert_together
from levada.core.deferred import defer
from levada.core.dispatch import apply_all
from levada.core.errors import DTypeError, NoGradientError, ShapeError
from levada.core.reverse import gradients_through
from levada.core.shapes import Dims, TensorType, broadcast
from levada.core.tensor import Tensor
from levada.ops.arithmetic import add_n, divide_no_nan
from levada.ops.complexes import conj, real
from levada.ops.creation import zeros_like
from levada.ops.elementwise import INEXACT, cast, common_dtype, where
from levada.ops.host import Routine
from levada.ops.matrices import band_part, check_matrix, diag, eye
from levada.ops.reduction import reduce_max, sum_to
from levada.ops.shaping import expand_dims, move_axis
from levada.ops.slicing import concat


def adjoint(a: Any) -> Tensor:
    return conj(move_axis(a, -1, -2))


def _sides(op: str, a: TensorType, square: bool) -> tuple[Dims, Any, Any]:
    """The batch shape, and the numbers of rows and columns."""
    if common_dtype(op, INEXACT, a).size < 4:
        raise DTypeError(f"{op} is not defined for {a}.", remedy="Cast it to float32 first.")
    check_matrix(op, a)
    *batch, rows, columns = a.dims
    if square and len({rows, columns} - {None}) > 1:
        raise ShapeError(f"{op}: the matrices of shape {a.dims} must be square.")
    return tuple(batch), rows, columns


def _routine(
    op: str, function: Callable[..., Any], results: str, rule: Any = None, *, square: bool = True
) -> Routine:
    """A function of one matrix. `results` spells each result's own axes: rows m, columns n, and the lesser k.

    A result that is marked with `r` is real, and one that is marked with `c` is complex.
    """

    def types(a: TensorType) -> list[TensorType]:
        batch, m, n = _sides(op, a if a.shape is not None else a.with_shape((None, None)), square)
        sizes = {"m": m, "n": n, "k": None if None in (m, n) else min(m, n)}
        marked = {"r": a.dtype.real_dtype, "c": dtypes.as_dtype(np.result_type(a.dtype.numpy, np.complex64))}
        return [
            TensorType(marked.get(axes[:1], a.dtype), a.shape and (*batch, *(sizes[c] for c in axes.lstrip("rc"))))
            for axes in results.split(",")
        ]

    return Routine(op, function, types, rule)


def _results(routine: Routine, a: Any) -> tuple[Tensor, ...]:
    return apply_all(routine, [convert(a)])


def _or_zeros(upstream: Tensor | None, result: Tensor) -> Tensor:
    return zeros_like(result) if upstream is None else upstream


def _for_reals(op: str, rule: Callable[..., list[Tensor]]) -> Callable[..., list[Tensor]]:
    """Restrict a decomposition's gradient rule to real matrices: it ignores the phases of complex vectors."""

    def checked(*arguments: Any) -> list[Tensor]:
        if arguments[-1].dtype.is_complex:
            raise NoGradientError(f"{op} has no gradient for complex matrices.", remedy="Use stop_gradient.")
        return rule(*arguments)

    return checked


def _inverse_rule(g: Tensor, inverse: Tensor, a: Tensor) -> list[Tensor]:
    return [-adjoint(inverse) @ g @ adjoint(inverse)]


def _inverse_or_pseudo(a: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.inv(a)
    except np.linalg.LinAlgError:
        return np.linalg.pinv(a, a.shape[-1] * np.finfo(a.dtype).eps)


def _find_adjugate(a: np.ndarray) -> np.ndarray:
    """The inverse times the determinant, which a singular matrix has too."""
    try:
        return np.linalg.det(a)[..., None, None] * np.linalg.inv(a)
    except np.linalg.LinAlgError:
        u, s, vt = np.linalg.svd(a)
        others = np.where(np.eye(s.shape[-1], dtype=bool), 1, s[..., None, :]).prod(-1, keepdims=True)
        return np.linalg.det(u @ vt)[..., None, None] * np.swapaxes(u @ (others * vt), -1, -2).conj()


def _adjugate_rule(g: Tensor, adjugate: Tensor, a: Tensor) -> Any:
    return gradients_through(lambda xs: [det(*xs)[..., None, None] * inv(*xs)], [a], [True], [g])


def _slogdet_rule(of_sign: Any, of_size: Any, sign: Tensor, size: Tensor, a: Tensor) -> list[Tensor]:
    """As in TensorFlow, the sign has no gradient. The log-magnitude is real, even in a complex type."""
    return [cast(real(_or_zeros(of_size, size)), a.dtype)[..., None, None] * adjoint(_lenient_inv(a))]


def _solved_type(a: TensorType, b: TensorType) -> TensorType:
    common_dtype("solve", INEXACT, a, b)
    if a.shape is None or b.shape is None:
        return b.with_shape(None)
    (batch, size, _), (other, rows, columns) = _sides("solve", a, True), _sides("solve", b, False)
    if len({size, rows} - {None}) > 1:
        raise ShapeError(f"solve: shapes {a.dims} and {b.dims} must have one number of rows.")
    return b.with_shape((*(broadcast("solve", batch, other) or ()), rows, columns))


def _solve_rule(g: Tensor, x: Tensor, a: Tensor, b: Tensor) -> list[Tensor]:
    of_b = solve(adjoint(a), g)
    return [sum_to(-of_b @ adjoint(x), a.dims), sum_to(of_b, b.dims)]


def _from_lower(a: Tensor) -> Tensor:
    """The symmetric matrix that has this lower triangle."""
    return band_part(a, -1, 0) + adjoint(band_part(a, -1, 0) - band_part(a, 0, 0))


def _cholesky_rule(g: Tensor, root: Tensor, a: Tensor) -> list[Tensor]:
    inverse = inv(root)
    return [adjoint(inverse) @ _from_lower(adjoint(root) @ g) @ inverse / 2]


def _inverse_gaps(values: Tensor) -> Tensor:
    """Element (i, j) is 1 / (values[j] - values[i]), or 0 where they are equal."""
    return divide_no_nan(1, expand_dims(values, -2) - expand_dims(values, -1))


def _eigh_rule(of_values: Any, of_vectors: Any, values: Tensor, vectors: Tensor, a: Tensor) -> list[Tensor]:
    inner = diag(_or_zeros(of_values, values))
    if of_vectors is not None:
        inner += _inverse_gaps(values) * (adjoint(vectors) @ of_vectors)
    return [vectors @ inner @ adjoint(vectors)]


def _qr_rule(of_q: Any, of_r: Any, q: Tensor, r: Tensor, a: Tensor) -> list[Tensor]:
    """In a wide matrix, the columns past the first square only give R its further columns."""
    of_q, of_r, k = _or_zeros(of_q, q), _or_zeros(of_r, r), q.dims[-1]
    of_q += a[..., k:] @ adjoint(of_r[..., k:])
    inner = _from_lower(r[..., :k] @ adjoint(of_r[..., :k]) - adjoint(of_q) @ q)
    return [concat([adjoint(solve(r[..., :k], adjoint(of_q + q @ inner))), q @ of_r[..., k:]], -1)]


def _svd_rule(of_u: Any, of_s: Any, of_vt: Any, u: Tensor, s: Tensor, vt: Tensor, a: Tensor) -> list[Tensor]:
    def through_vectors(left: Tensor, of_left: Tensor, right: Tensor) -> Tensor:
        """The gradient that comes through the vectors on one side."""
        inner, scale = adjoint(left) @ of_left, expand_dims(s, -2)
        within = left @ (_inverse_gaps(s * s) * (inner - adjoint(inner)) * scale)
        return (within + divide_no_nan(of_left - left @ inner, scale)) @ adjoint(right)

    terms = [u * expand_dims(_or_zeros(of_s, s), -2) @ vt]
    if of_u is not None:
        terms.append(through_vectors(u, of_u, adjoint(vt)))
    if of_vt is not None:
        terms.append(adjoint(through_vectors(adjoint(vt), adjoint(of_vt), u)))
    return [add_n(terms)]


def _sorted_eig(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eig(a)
    order = np.argsort(abs(values), kind="stable")
    return np.take_along_axis(values, order, -1), np.take_along_axis(vectors, order[..., None, :], -1)


def _cholesky_or_nan(a: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        return np.tril(np.full_like(a, np.nan)) if a.ndim == 2 else np.stack(list(map(_cholesky_or_nan, a)))


def _exponential(a: np.ndarray) -> np.ndarray:
    """The matrix exponential, by scaling and squaring with a Taylor series."""
    halvings = max(math.frexp(abs(a).sum(-1).max(initial=0))[1], 0)
    small, identity = a.astype(np.result_type(a, np.float64)) / 2.0**halvings, np.eye(a.shape[-1])
    total = functools.reduce(lambda later, n: identity + small @ later / n, range(18, 0, -1), identity)
    return np.linalg.matrix_power(total, 2**halvings)


def _expm_rule(g: Tensor, result: Tensor, a: Tensor) -> list[Tensor]:
    blocks = concat([concat([adjoint(a), g], -1), concat([zeros_like(a), adjoint(a)], -1)], -2)
    return [expm(blocks)[..., : a.dims[-1], a.dims[-1] :]]


_solve = Routine("solve", np.linalg.solve, _solved_type, _solve_rule)
_inv = _routine("inv", np.linalg.inv, "mn", _inverse_rule)
_lenient_inv = _routine("inv", _inverse_or_pseudo, "mn", _inverse_rule)
_adjugate = _routine("adjugate", _find_adjugate, "mn", _adjugate_rule)
_det = _routine("det", np.linalg.det, "", lambda g, r, a: [g[..., None, None] * adjoint(_adjugate(a))])
_cholesky = _routine("cholesky", np.linalg.cholesky, "mn", _cholesky_rule)
_lenient_cholesky = _routine("cholesky", _cholesky_or_nan, "mn", _cholesky_rule)
_eigh = _routine("eigh", np.linalg.eigh, "rm,mn", _for_reals("eigh", _eigh_rule))
_expm = _routine("expm", _exponential, "mn", _expm_rule)
_qr = _routine("qr", np.linalg.qr, "mk,kn", _for_reals("qr", _qr_rule), square=False)
_full_qr = _routine("full qr", functools.partial(np.linalg.qr, mode="complete"), "mm,mn", square=False)
_svd = _routine(
    "svd",
    functools.partial(np.linalg.svd, full_matrices=False),
    "mk,rk,kn",
    _for_reals("svd", _svd_rule),
    square=False,
)
_full_svd = _routine("full svd", np.linalg.svd, "mm,rk,nn", square=False)
_slogdet = _routine("slogdet", np.linalg.slogdet, ",", _slogdet_rule)
_eig = _routine("eig", _sorted_eig, "cm,cmn")


def slogdet(a: Any) -> Sequence[Tensor]:
    """The determinant's sign, and the logarithm of its absolute value."""
    return _results(_slogdet, a)


def eig(a: Any) -> Sequence[Tensor]:
    """The eigenvalues, in ascending order of magnitude, and the eigenvectors as columns."""
    return _results(_eig, a)


def solve(a: Any, b: Any) -> Tensor:
    """The `x` for which `a @ x` is `b`."""
    return _solve(*convert_together(a, b))


def triangular_solve(a: Any, b: Any, lower: bool = True) -> Tensor:
    """`solve`, reading only one triangle of `a`."""
    return solve(band_part(a, -1, 0) if lower else band_part(a, 0, -1), b)


def inv(a: Any) -> Tensor:
    return _inv(convert(a))


def det(a: Any) -> Tensor:
    return _det(convert(a))


def cholesky(a: Any, strict: bool = True) -> Tensor:
    """The lower Cholesky factor. A matrix that is not positive definite is an error, or gives NaN."""
    return (_cholesky if strict else _lenient_cholesky)(convert(a))


def eigh(a: Any) -> Sequence[Tensor]:
    """The ascending eigenvalues and the eigenvectors, as columns, of the symmetric matrix with this lower half."""
    return _results(_eigh, _from_lower(convert(a)))


def expm(a: Any) -> Tensor:
    return _expm(convert(a))


def qr(a: Any, full_matrices: bool = False) -> Sequence[Tensor]:
    return _results(_full_qr if full_matrices else _qr, a)


def svd(a: Any, full_matrices: bool = False) -> Sequence[Tensor]:
    """`u`, the descending singular values `s`, and `vt`, such that `a` is `u @ diag(s) @ vt`."""
    return _results(_full_svd if full_matrices else _svd, a)


def pinv(a: Any, cutoff: Any) -> Tensor:
    """Singular values of at most `cutoff` times the largest count as 0."""
    u, s, vt = svd(a)
    kept = where(s > cutoff * reduce_max(s, -1, keepdims=True), s, 0)
    return adjoint(u * expand_dims(divide_no_nan(1, kept), -2) @ vt)


def lstsq(a: Any, b: Any, cutoff: Any = 0.0) -> Tensor:
    """The least-squares solution of `a @ x = b` that has the least norm. `cutoff` is as for `pinv`."""
    a, b = convert_together(a, b)
    return pinv(a, cutoff) @ b


def normal_solve(a: Any, b: Any, ridge: Any = 0.0) -> Tensor:
    """`lstsq` by the normal equations, for an `a` of full rank. `ridge` weighs an L2 penalty on `x`."""
    a, b = convert_together(a, b)
    if a.type.shape is None or None in a.dims[-2:]:
        return defer(normal_solve, (a, b, ridge), (adjoint(a) @ b).type)
    check_matrix("lstsq", a.type)
    rows, columns = a.dims[-2:]
    gram = a @ adjoint(a) if rows < columns else adjoint(a) @ a
    root = cholesky(gram + ridge * eye(min(rows, columns), dtype=a.dtype), strict=False)
    x = solve(adjoint(root), solve(root, b if rows < columns else adjoint(a) @ b))
    return adjoint(a) @ x if rows < columns else x
