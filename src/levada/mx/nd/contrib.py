"""`mx.nd.contrib`: ops for detection, attention and control flow, and some small ones."""

from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx._operators import IN_FILES, operator
from levada.mx._stores import Store
from levada.mx.base import modes, refuse
from levada.mx.nd import _elementwise, _layers
from levada.mx.nd._attention import (
    div_sqrt_dim as div_sqrt_dim,
    interleaved_matmul_encdec_qk as interleaved_matmul_encdec_qk,
    interleaved_matmul_encdec_valatt as interleaved_matmul_encdec_valatt,
    interleaved_matmul_selfatt_qk as interleaved_matmul_selfatt_qk,
    interleaved_matmul_selfatt_valatt as interleaved_matmul_selfatt_valatt,
)
from levada.mx.nd._control_flow import cond as cond, foreach as foreach, while_loop as while_loop
from levada.mx.nd._detection import (
    MultiBoxDetection as MultiBoxDetection,
    MultiBoxPrior as MultiBoxPrior,
    MultiBoxTarget as MultiBoxTarget,
    ROIAlign as ROIAlign,
    bipartite_matching as bipartite_matching,
    box_decode as box_decode,
    box_encode as box_encode,
    box_iou as box_iou,
    box_nms as box_nms,
)
from levada.mx.nd._heads import ctc_loss as ctc_loss
from levada.mx.nd._indexing import (
    arange_like as arange_like,
    boolean_mask as boolean_mask,
    index_array as index_array,
    index_copy as index_copy,
)
from levada.mx.nd._sampling import (
    AdaptiveAvgPooling2D as AdaptiveAvgPooling2D,
    BilinearResize2D as BilinearResize2D,
    DeformableConvolution as DeformableConvolution,
    ModulatedDeformableConvolution as ModulatedDeformableConvolution,
)

box_non_maximum_suppression = box_nms
CTCLoss = ctc_loss
IN_FILES.update(dict.fromkeys(("_contrib_CTCLoss", "_contrib_ctc_loss"), ctc_loss.operator))


@operator("_contrib_SyncBatchNorm", weights=_layers.BatchNorm.operator.weights)
def SyncBatchNorm(
    data: Tensor,
    gamma: Tensor,
    beta: Tensor,
    moving_mean: Store,
    moving_var: Store,
    eps: float = 1e-3,
    momentum: float = 0.9,
    fix_gamma: bool = True,
    use_global_stats: bool = False,
    output_mean_var: bool = False,
    ndev: int = 1,
    key: str = "",
    axis: int = 1,
) -> Tensor:
    """Devices run one after another, so training has no other device's batch to wait for, and `ndev` must be 1."""
    refuse("SyncBatchNorm", ndev=ndev > 1 and modes.training and not use_global_stats)
    settings = eps, momentum, fix_gamma, use_global_stats, output_mean_var, axis
    return _layers.BatchNorm.on_tensors(data, gamma, beta, moving_mean, moving_var, *settings)


def _with_slope(y: Tensor, x: Tensor, slope: float) -> Tensor:
    return ops.with_gradient([ops.stop_gradient(y)], [x], lambda upstream: [upstream * slope])[0]


@operator("_contrib_gradientmultiplier")
def gradientmultiplier(data: Tensor, scalar: float = 1, is_int: bool = True) -> Tensor:
    return _with_slope(data, data, scalar)


@operator("_contrib_round_ste")
def round_ste(data: Tensor) -> Tensor:
    return _with_slope(_elementwise.round.on_tensors(data), data, 1)


@operator("_contrib_sign_ste")
def sign_ste(data: Tensor) -> Tensor:
    return _with_slope(ops.sign(data), data, 1)


@operator("_contrib_quadratic")
def quadratic(data: Tensor, a: float = 0, b: float = 0, c: float = 0) -> Tensor:
    return data * (data * a + b) + c


@operator("_contrib_allclose")
def allclose(a: Tensor, b: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: Any = True) -> Tensor:
    is_close = (
        ops.equal(a, b) | (abs(a - b) <= atol + rtol * abs(b)) | (ops.is_nan(a) & ops.is_nan(b) & bool(equal_nan))
    )
    return ops.cast(ops.reduce_min(is_close), "uint8")


@operator()
def isinf(data: Tensor) -> Tensor:
    return ops.cast(ops.is_inf(data), data.dtype)


@operator()
def isnan(data: Tensor) -> Tensor:
    return ops.cast(ops.is_nan(data), data.dtype)


@operator()
def isfinite(data: Tensor) -> Tensor:
    return ops.cast(ops.is_finite(data), data.dtype)


lazy.attach(__name__)
