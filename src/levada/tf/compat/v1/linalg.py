"""`tf.linalg`, with TensorFlow 1's arguments."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1._arrays import cholesky as cholesky, matmul as matmul, norm as norm
    from levada.tf.linalg import (
        LinearOperatorLowerTriangular as LinearOperatorLowerTriangular,
        adjoint as adjoint,
        band_part as band_part,
        cholesky_solve as cholesky_solve,
        cross as cross,
        det as det,
        diag as diag,
        diag_part as diag_part,
        eig as eig,
        eigh as eigh,
        eigvals as eigvals,
        eigvalsh as eigvalsh,
        einsum as einsum,
        expm as expm,
        eye as eye,
        global_norm as global_norm,
        inv as inv,
        l2_normalize as l2_normalize,
        logdet as logdet,
        lstsq as lstsq,
        matrix_rank as matrix_rank,
        matrix_transpose as matrix_transpose,
        matvec as matvec,
        normalize as normalize,
        pinv as pinv,
        qr as qr,
        set_diag as set_diag,
        slogdet as slogdet,
        solve as solve,
        svd as svd,
        tensor_diag as tensor_diag,
        tensor_diag_part as tensor_diag_part,
        tensordot as tensordot,
        trace as trace,
        triangular_solve as triangular_solve,
    )

    transpose = matrix_transpose

lazy.attach(__name__, "tf.linalg")
