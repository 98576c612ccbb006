"""`mx.nd.linalg`."""

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import operator

__all__ = ["gemm2"]


@operator("_linalg_gemm2")
def gemm2(A: Tensor, B: Tensor, transpose_a: bool = False, transpose_b: bool = False, alpha: float = 1) -> Tensor:
    return ops.matmul(A, B, transpose_a, transpose_b) * alpha
