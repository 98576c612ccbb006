"""TensorFlow's op types, in Levada's ops.

Each function takes a node's inputs, and by keyword the attributes that it names. An attribute's default is
TensorFlow's, since files may leave defaults out.
"""

import operator
import sys
from collections.abc import Callable
from typing import Any

from levada import ops, tf
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import FOLDED_ELEMENTS
from levada.formats import summaries
from levada.ops import rearranging
from levada.tf.compat import v1
from levada.tf.compat.v1 import _list_op_types, _state, _text_op_types
from levada.tf.compat.v1.summary import summarize

# The ops whose inputs are the first arguments of a function of `tf`, and that have no attribute that matters.
_PLAIN = """
    Abs=abs Acos=acos Add=add AddV2=add Asin=asin Atan=atan Atan2=atan2
    BroadcastTo=broadcast_to Ceil=ceil ClipByValue=clip_by_value Cos=cos Cosh=cosh DivNoNan=div_no_nan Elu=nn.elu
    Equal=equal Erf=erf Exp=exp ExpandDims=expand_dims Expm1=expm1 Fill=fill Floor=floor FloorDiv=floordiv
    FloorMod=floormod Gather=gather GatherNd=gather_nd Greater=greater GreaterEqual=greater_equal Identity=identity
    InTopKV2=nn.in_top_k IsFinite=is_finite IsInf=is_inf IsNan=is_nan L2Loss=nn.l2_loss Less=less
    LessEqual=less_equal LinSpace=linspace Log=log Log1p=log1p LogSoftmax=nn.log_softmax LogicalAnd=logical_and
    LogicalNot=logical_not LogicalOr=logical_or LoopCond=identity Maximum=maximum Minimum=minimum Mul=multiply
    Neg=negative NotEqual=not_equal OnesLike=ones_like Pad=pad Pow=pow PreventGradient=stop_gradient Range=range
    Rank=rank ReadVariableOp=identity RealDiv=truediv Reciprocal=reciprocal Relu=nn.relu
    Relu6=nn.relu6 Reshape=reshape ReverseV2=reverse Rint=rint Round=round Rsqrt=rsqrt
    ScatterNd=scatter_nd Select=where Selu=nn.selu Sigmoid=sigmoid Sign=sign Sin=sin Sinh=sinh Slice=slice
    Snapshot=identity Softmax=nn.softmax Softplus=nn.softplus Softsign=nn.softsign
    Sqrt=sqrt Square=square SquaredDifference=squared_difference StopGradient=stop_gradient Sub=subtract Tan=tan
    Tanh=tanh Tile=tile Transpose=transpose UnsortedSegmentSum=unsorted_segment_sum Where=where ZerosLike=zeros_like
    Assign=assign AssignAdd=assign_add AssignSub=assign_sub
    Acosh=acosh Asinh=asinh Atanh=atanh BitwiseAnd=bitwise.bitwise_and BitwiseOr=bitwise.bitwise_or
    BitwiseXor=bitwise.bitwise_xor BroadcastArgs=broadcast_dynamic_shape Erfc=erfc Inv=reciprocal
    InvertPermutation=invert_permutation LeftShift=bitwise.left_shift Lgamma=lgamma MatrixBandPart=matrix_band_part
    Mod=truncatemod MulNoNan=math.multiply_no_nan RightShift=bitwise.right_shift Roll=roll SegmentMax=segment_max
    SegmentMean=segment_mean SegmentMin=segment_min SegmentSum=segment_sum TensorScatterAdd=tensor_scatter_nd_add
    TensorScatterUpdate=tensor_scatter_nd_update TruncateDiv=truncatediv UnsortedSegmentMax=unsorted_segment_max
    UnsortedSegmentMin=unsorted_segment_min Xdivy=math.xdivy Xlogy=math.xlogy
"""


def _plain(path: str) -> Callable[..., Any]:
    function = operator.attrgetter(path)(v1)
    return lambda *inputs: function(*inputs)


def _reducing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes, *, keep_dims=False: function(x, axes, keep_dims)


def _padding(padding: str, explicit: Any) -> Any:
    return list(zip(explicit[::2], explicit[1::2], strict=True)) or padding


def _pooling(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *, ksize, strides, padding, data_format=None, explicit_paddings=(): function(
        x, ksize, strides, _padding(padding, explicit_paddings), data_format
    )


def _resizing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, size, *, align_corners=False, half_pixel_centers=False: function(
        x, size, align_corners, half_pixel_centers=half_pixel_centers
    )


def _convolving(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *inputs, strides, padding, data_format=None, dilations=None, explicit_paddings=(): function(
        *inputs, strides, _padding(padding, explicit_paddings), data_format, dilations
    )


def _conv_transpose(shape: Any, w: Any, y: Any, *window: Any) -> Any:
    return tf.nn.conv_transpose(y, w, shape, *window)


def _batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    *moments: Any,
    epsilon: float = 1e-4,
    data_format: str = "NHWC",
    is_training: bool = True,
    exponential_avg_factor: float = 1.0,
) -> Any:
    mean, variance = (None, None) if is_training else moments
    y, *found = v1.nn.fused_batch_norm(x, scale, offset, mean, variance, epsilon, data_format, is_training)
    if is_training and exponential_avg_factor != 1:
        found = [old + (new - old) * exponential_avg_factor for old, new in zip(moments, found, strict=True)]
    return y, *found


def _old_batch_norm(*inputs: Any, variance_epsilon: float, scale_after_normalization: bool) -> Any:
    x, mean, variance, offset, scale = inputs
    return tf.nn.batch_normalization(
        x, mean, variance, offset, scale if scale_after_normalization else None, variance_epsilon
    )


def _strided_slice(
    *inputs: Any,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Any:
    x, begin, end, strides = inputs
    return tf.strided_slice(
        x, begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    )


def _drawing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda shape, *, dtype, seed=0, seed2=0: function(shape, dtype=dtype, seed=seed + seed2 or None)


def _top_k(x: Any, k: Any, *, index_type: Any = dtypes.int32) -> Any:
    return tf.math.top_k(x, k, index_type=index_type)


def _print(text: Any, *, output_stream: str = "stderr", end: str = "\n") -> None:
    tf.print(text, output_stream=sys.stdout if output_stream == "stdout" else sys.stderr, end=end)


def _failed(*shown: Any) -> str:
    parts = (x.item().decode(errors="replace") if x.dtype == object and not x.ndim else x for x in shown)
    return " ".join(["Assertion failed:", *map(str, parts)])


def _summary(function: Callable[..., bytes]) -> Callable[..., Any]:
    return lambda *inputs: summarize(function, *inputs)


def _constant(*, value: Any) -> Any:
    """A file may fill a tensor of any size with one number. That takes no memory unless it is needed."""
    if value.size > FOLDED_ELEMENTS and not any(value.strides):
        return ops.broadcast_to(convert(value.flat[0]), value.shape)
    return convert(value)


OP_TYPES: dict[str, Callable[..., Any]] = {
    **_list_op_types.OP_TYPES,
    **_text_op_types.OP_TYPES,
    **{kind: _plain(path) for kind, _, path in (entry.partition("=") for entry in _PLAIN.split())},
    **{kind: _reducing(getattr(tf, f"reduce_{kind.lower()}")) for kind in "All Any Max Mean Min Prod Sum".split()},
    **dict.fromkeys(("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"), _batch_norm),
    **dict.fromkeys(("Conv2D", "Conv3D"), _convolving(tf.nn.convolution)),
    **dict.fromkeys(("Conv2DBackpropInput", "Conv3DBackpropInputV2"), _convolving(_conv_transpose)),
    **dict.fromkeys(("NonMaxSuppressionV2", "NonMaxSuppressionV3"), _plain("image.non_max_suppression")),
    **dict.fromkeys(("AvgPool", "AvgPool3D"), _pooling(tf.nn.avg_pool)),
    **dict.fromkeys(("MaxPool", "MaxPool3D"), _pooling(tf.nn.max_pool)),
    **dict.fromkeys(
        ("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"),
        lambda a, b, *, adj_x=False, adj_y=False: tf.matmul(a, b, adjoint_a=adj_x, adjoint_b=adj_y),
    ),
    "AddN": lambda *terms: ops.add_n(terms),
    "ArgMax": lambda x, axis, *, output_type=dtypes.int64: tf.argmax(x, axis, output_type),
    "ArgMin": lambda x, axis, *, output_type=dtypes.int64: tf.argmin(x, axis, output_type),
    "Assert": lambda condition, *data: ops.require(condition, _failed, *data),
    "AssignAddVariableOp": lambda variable, x: _state.write(variable, variable + x),
    "AssignSubVariableOp": lambda variable, x: _state.write(variable, variable - x),
    "AssignVariableOp": _state.write,
    "BatchNormWithGlobalNormalization": _old_batch_norm,
    "BatchToSpaceND": lambda x, block, crops: rearranging.batch_to_space(x, block, crops),
    "BiasAdd": lambda x, bias, *, data_format="NHWC": tf.nn.bias_add(x, bias, data_format),
    "Bitcast": lambda x, *, type: tf.bitcast(x, type),
    "Cast": lambda x, *, DstT: tf.cast(x, DstT),
    "CheckNumerics": lambda x, *, message: v1.check_numerics(x, message),
    "Concat": lambda axis, *parts: tf.concat(parts, axis),
    "ConcatV2": lambda *inputs: tf.concat(inputs[:-1], inputs[-1]),
    "Const": _constant,
    "Cumprod": lambda x, axis, *, exclusive=False, reverse=False: tf.math.cumprod(x, axis, exclusive, reverse),
    "Cumsum": lambda x, axis, *, exclusive=False, reverse=False: tf.cumsum(x, axis, exclusive, reverse),
    "DecodeJpeg": lambda x, *, channels=0, ratio=1: tf.image.decode_jpeg(x, channels, ratio),
    "DecodePng": lambda x, *, channels=0, dtype=dtypes.uint8: tf.image.decode_png(x, channels, dtype),
    "DepthToSpace": lambda x, *, block_size, data_format="NHWC": tf.nn.depth_to_space(x, block_size, data_format),
    "DepthwiseConv2dNative": _convolving(tf.nn.depthwise_conv2d),
    "Einsum": lambda *inputs, equation: ops.einsum(equation, *inputs),
    "EnsureShape": lambda x, *, shape: ops.ensure_shape(x, shape),
    "ExtractImagePatches": lambda x, *, ksizes, strides, rates, padding: tf.image.extract_patches(
        x, ksizes, strides, rates, padding
    ),
    "GatherV2": lambda x, indices, axis, *, batch_dims=0: tf.gather(x, indices, axis=axis, batch_dims=batch_dims),
    "HistogramSummary": _summary(summaries.histogram),
    "IdentityN": lambda *inputs: list(map(ops.identity, inputs)),
    "LRN": lambda x, *, depth_radius=5, bias=1.0, alpha=1.0, beta=0.5: tf.nn.local_response_normalization(
        x, depth_radius, bias, alpha, beta
    ),
    "LeakyRelu": lambda x, *, alpha=0.2: tf.nn.leaky_relu(x, alpha),
    "MatMul": lambda a, b, *, transpose_a=False, transpose_b=False: ops.matmul(a, b, transpose_a, transpose_b),
    "MergeSummary": _summary(summaries.merge),
    "MirrorPad": lambda x, widths, *, mode: tf.pad(x, widths, mode),
    "NoOp": lambda: None,
    "OneHot": lambda indices, depth, on, off, *, axis=-1: tf.one_hot(indices, depth, on, off, axis),
    "Pack": lambda *parts, axis=0: ops.stack(parts, axis),
    "PadV2": lambda x, widths, value: tf.pad(x, widths, constant_values=value),
    "Placeholder": lambda *, dtype, shape=None: v1.placeholder(dtype, shape),
    "PlaceholderWithDefault": lambda x, *, shape: v1.placeholder_with_default(x, shape),
    "PrintV2": _print,
    "RandomStandardNormal": _drawing(tf.random.normal),
    "RandomUniform": _drawing(tf.random.uniform),
    "ResizeBicubic": _resizing(v1.image.resize_bicubic),
    "ResizeBilinear": _resizing(v1.image.resize_bilinear),
    "ResizeNearestNeighbor": _resizing(v1.image.resize_nearest_neighbor),
    "ResourceGather": lambda x, indices, *, batch_dims=0: tf.gather(x, indices, batch_dims=batch_dims),
    "ReverseSequence": lambda x, lengths, *, seq_dim, batch_dim=0: ops.reverse_sequence(
        x, lengths, seq_dim, batch_dim
    ),
    "ScalarSummary": _summary(summaries.scalar),
    "SelectV2": lambda condition, x, y: ops.where(condition, x, y),
    "Shape": lambda x, *, out_type=dtypes.int32: ops.shape(x, out_type),
    "ShapeN": lambda *inputs, out_type=dtypes.int32: [ops.shape(x, out_type) for x in inputs],
    "Size": lambda x, *, out_type=dtypes.int32: ops.size(x, out_type),
    "SoftmaxCrossEntropyWithLogits": lambda logits, labels: ops.softmax_cross_entropy(labels, logits),
    "SpaceToBatchND": lambda x, block, widths: rearranging.space_to_batch(x, block, widths),
    "SpaceToDepth": lambda x, *, block_size, data_format="NHWC": tf.nn.space_to_depth(x, block_size, data_format),
    "SparseSoftmaxCrossEntropyWithLogits": lambda logits, labels: ops.sparse_softmax_cross_entropy(labels, logits),
    "Split": lambda axis, x, *, num_split: tf.split(x, num_split, axis),
    "SplitV": lambda x, sizes, axis, *, num_split: tf.split(x, sizes, axis, num_split),
    "Squeeze": lambda x, *, squeeze_dims=(): ops.squeeze(x, squeeze_dims or None),
    "StridedSlice": _strided_slice,
    "TopKV2": _top_k,
    "TruncatedNormal": _drawing(tf.random.truncated_normal),
    "Unpack": lambda x, *, num, axis=0: ops.unstack(x, axis, num),
    "VariableShape": lambda x, *, out_type=dtypes.int32: ops.shape(x, out_type),
}
