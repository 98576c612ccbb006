"""`mx.sym.contrib`: the ops of `mx.nd.contrib` as functions of symbols."""

from levada.core import lazy
from levada.mx.nd import contrib
from levada.mx.sym._symbol import composer

AdaptiveAvgPooling2D = composer(contrib.AdaptiveAvgPooling2D)
allclose = composer(contrib.allclose)
arange_like = composer(contrib.arange_like)
BilinearResize2D = composer(contrib.BilinearResize2D)
bipartite_matching = composer(contrib.bipartite_matching)
boolean_mask = composer(contrib.boolean_mask)
box_decode = composer(contrib.box_decode)
box_encode = composer(contrib.box_encode)
box_iou = composer(contrib.box_iou)
box_nms = composer(contrib.box_nms)
box_non_maximum_suppression = composer(contrib.box_non_maximum_suppression)
ctc_loss = composer(contrib.ctc_loss)
CTCLoss = composer(contrib.CTCLoss)
DeformableConvolution = composer(contrib.DeformableConvolution)
div_sqrt_dim = composer(contrib.div_sqrt_dim)
gradientmultiplier = composer(contrib.gradientmultiplier)
index_array = composer(contrib.index_array)
index_copy = composer(contrib.index_copy)
interleaved_matmul_encdec_qk = composer(contrib.interleaved_matmul_encdec_qk)
interleaved_matmul_encdec_valatt = composer(contrib.interleaved_matmul_encdec_valatt)
interleaved_matmul_selfatt_qk = composer(contrib.interleaved_matmul_selfatt_qk)
interleaved_matmul_selfatt_valatt = composer(contrib.interleaved_matmul_selfatt_valatt)
ModulatedDeformableConvolution = composer(contrib.ModulatedDeformableConvolution)
MultiBoxDetection = composer(contrib.MultiBoxDetection)
MultiBoxPrior = composer(contrib.MultiBoxPrior)
MultiBoxTarget = composer(contrib.MultiBoxTarget)
quadratic = composer(contrib.quadratic)
ROIAlign = composer(contrib.ROIAlign)
round_ste = composer(contrib.round_ste)
sign_ste = composer(contrib.sign_ste)
SyncBatchNorm = composer(contrib.SyncBatchNorm)

lazy.attach(__name__)
