"""TensorFlow's op types, in Levada's ops.

Each function takes a node's inputs, and by keyword the attributes that it names. An attribute's default is
TensorFlow's, since files may leave defaults out. A TensorArray is all in its `flow`; its handle is unused.
"""

import operator
from collections.abc import Callable
from typing import Any

from levada import ops, tf
from levada.core import dtypes
from levada.core.conversion import convert
from levada.formats import summaries
from levada.ops import rearranging
from levada.tf._conventions import refuse
from levada.tf._tensor_array import _written
from levada.tf.compat import v1
from levada.tf.compat.v1 import _state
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
    Rank=rank ReadFile=read_file ReadVariableOp=identity RealDiv=truediv Reciprocal=reciprocal Relu=nn.relu
    Relu6=nn.relu6 Reshape=reshape ResourceGather=gather ReverseV2=reverse Rint=rint Round=round Rsqrt=rsqrt
    ScatterNd=scatter_nd Select=where Selu=nn.selu Sigmoid=sigmoid Sign=sign Sin=sin Sinh=sinh Slice=slice
    Snapshot=identity Softmax=nn.softmax Softplus=nn.softplus Softsign=nn.softsign
    Sqrt=sqrt Square=square SquaredDifference=squared_difference StopGradient=stop_gradient Sub=subtract Tan=tan
    Tanh=tanh Tile=tile Transpose=transpose UnsortedSegmentSum=unsorted_segment_sum Where=where ZerosLike=zeros_like
    Assign=assign AssignAdd=assign_add AssignSub=assign_sub
"""


def _plain(path: str) -> Callable[..., Any]:
    function = operator.attrgetter(path)(v1)
    return lambda *inputs: function(*inputs)


def _reducing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes, *, keep_dims=False: function(x, axes, keep_dims)


def _pooling(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *, ksize, strides, padding, data_format=None: function(x, ksize, strides, padding, data_format)


def _resizing(name: str) -> Callable[..., Any]:
    def resize(x: Any, size: Any, *, align_corners: bool = False, half_pixel_centers: bool = False) -> Any:
        refuse(f"image.{name}", half_pixel_centers=half_pixel_centers)
        return getattr(v1.image, name)(x, size, align_corners)

    return resize


def _conv(
    x: Any,
    w: Any,
    *,
    strides: Any,
    padding: str,
    data_format: Any = None,
    dilations: Any = None,
    explicit_paddings: Any = (),
) -> Any:
    pairs = list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=True))
    return tf.nn.convolution(x, w, strides, pairs or padding, data_format, dilations)


def _batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    *moments: Any,
    epsilon: float = 1e-4,
    data_format: str = "NHWC",
    is_training: bool = True,
) -> Any:
    mean, variance = (None, None) if is_training else moments
    return v1.nn.fused_batch_norm(x, scale, offset, mean, variance, epsilon, data_format, is_training)


def _strided_slice(
    *inputs: Any,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Any:
    return tf.strided_slice(*inputs, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)


def _drawing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda shape, *, dtype, seed=0, seed2=0: function(shape, dtype=dtype, seed=seed + seed2 or None)


def _tensor_array(size: Any, *, dtype: Any, dynamic_size: bool = False) -> Any:
    refuse("TensorArray", dynamic_size=dynamic_size)
    return convert(0), ops.zeros([size, 0], dtype)


def _scattered(handle: Any, indices: Any, values: Any, flow: Any) -> Any:
    shape = ops.concat([ops.shape(flow)[:1], ops.shape(values)[1:]], 0)
    return ops.scatter(
        ops.ensure_shape(ops.zeros(shape, values.dtype), values.type.shape and (None, *values.dims[1:])),
        indices,
        values,
    )


def _summary(function: Callable[..., bytes]) -> Callable[..., Any]:
    return lambda *inputs: summarize(function, *inputs)


OP_TYPES: dict[str, Callable[..., Any]] = {
    **{kind: _plain(path) for kind, _, path in (entry.partition("=") for entry in _PLAIN.split())},
    **{kind: _reducing(getattr(tf, f"reduce_{kind.lower()}")) for kind in "All Any Max Mean Min Prod Sum".split()},
    **dict.fromkeys(("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"), _batch_norm),
    **dict.fromkeys(("Conv2D", "Conv3D"), _conv),
    **dict.fromkeys(("AvgPool", "AvgPool3D"), _pooling(tf.nn.avg_pool)),
    **dict.fromkeys(("MaxPool", "MaxPool3D"), _pooling(tf.nn.max_pool)),
    **dict.fromkeys(
        ("BatchMatMul", "BatchMatMulV2"),
        lambda a, b, *, adj_x=False, adj_y=False: tf.matmul(a, b, adjoint_a=adj_x, adjoint_b=adj_y),
    ),
    "AddN": lambda *terms: ops.add_n(terms),
    "ArgMax": lambda x, axis, *, output_type=dtypes.int64: tf.argmax(x, axis, output_type),
    "ArgMin": lambda x, axis, *, output_type=dtypes.int64: tf.argmin(x, axis, output_type),
    "Assert": lambda condition, *data: ops.require(condition, lambda *shown: f"assertion failed: {shown}", *data),
    "AssignVariableOp": _state.write,
    "BatchNormWithGlobalNormalization": lambda *inputs, variance_epsilon, scale_after_normalization: (
        v1.nn.batch_norm_with_global_normalization(*inputs, variance_epsilon, scale_after_normalization)
    ),
    "BatchToSpaceND": lambda x, block, crops: rearranging.batch_to_space(x, block, crops),
    "BiasAdd": lambda x, bias, *, data_format="NHWC": tf.nn.bias_add(x, bias, data_format),
    "Cast": lambda x, *, DstT: tf.cast(x, DstT),
    "CheckNumerics": lambda x, *, message: v1.check_numerics(x, message),
    "Concat": lambda axis, *parts: tf.concat(parts, axis),
    "ConcatV2": lambda *inputs: tf.concat(inputs[:-1], inputs[-1]),
    "Const": lambda *, value: convert(value),
    "Conv2DBackpropInput": lambda shape, w, y, *, strides, padding, data_format="NHWC", dilations=None: (
        tf.nn.conv2d_transpose(y, w, shape, strides, padding, data_format, dilations)
    ),
    "Cumsum": lambda x, axis, *, exclusive=False, reverse=False: tf.cumsum(x, axis, exclusive, reverse),
    "DecodeJpeg": lambda x, *, channels=0, ratio=1: tf.image.decode_jpeg(x, channels, ratio),
    "DecodePng": lambda x, *, channels=0, dtype=dtypes.uint8: tf.image.decode_png(x, channels, dtype),
    "DepthToSpace": lambda x, *, block_size, data_format="NHWC": tf.nn.depth_to_space(x, block_size, data_format),
    "DepthwiseConv2dNative": lambda x, w, *, strides, padding, data_format=None, dilations=None: (
        tf.nn.depthwise_conv2d(x, w, strides, padding, data_format, dilations)
    ),
    "GatherV2": lambda x, indices, axis, *, batch_dims=0: tf.gather(x, indices, axis=axis, batch_dims=batch_dims),
    "HistogramSummary": _summary(summaries.histogram),
    "IdentityN": lambda *inputs: list(map(ops.identity, inputs)),
    "LRN": lambda x, *, depth_radius=5, bias=1.0, alpha=1.0, beta=0.5: tf.nn.lrn(
        x, depth_radius, bias, alpha, beta
    ),
    "LeakyRelu": lambda x, *, alpha=0.2: tf.nn.leaky_relu(x, alpha),
    "MatMul": lambda a, b, *, transpose_a=False, transpose_b=False: ops.matmul(a, b, transpose_a, transpose_b),
    "MergeSummary": _summary(summaries.merge),
    "MirrorPad": lambda x, widths, *, mode: tf.pad(x, widths, mode),
    "NoOp": lambda: None,
    "OneHot": lambda *inputs, axis=-1: tf.one_hot(*inputs, axis),
    "Pack": lambda *parts, axis=0: ops.stack(parts, axis),
    "PadV2": lambda x, widths, value: tf.pad(x, widths, constant_values=value),
    "Placeholder": lambda *, dtype, shape=None: v1.placeholder(dtype, shape),
    "PlaceholderWithDefault": lambda x, *, shape: v1.placeholder_with_default(x, shape),
    "RandomStandardNormal": _drawing(tf.random.normal),
    "RandomUniform": _drawing(tf.random.uniform),
    "ResizeBilinear": _resizing("resize_bilinear"),
    "ResizeNearestNeighbor": _resizing("resize_nearest_neighbor"),
    "ReverseSequence": lambda x, lengths, *, seq_dim, batch_dim=0: ops.reverse_sequence(
        x, lengths, seq_dim, batch_dim
    ),
    "ScalarSummary": _summary(summaries.scalar),
    "SelectV2": lambda condition, x, y: ops.where(condition, x, y),
    "Shape": lambda x, *, out_type=dtypes.int32: ops.shape(x, out_type),
    "Size": lambda x, *, out_type=dtypes.int32: ops.size(x, out_type),
    "SoftmaxCrossEntropyWithLogits": lambda logits, labels: ops.softmax_cross_entropy(labels, logits),
    "SpaceToBatchND": lambda x, block, widths: rearranging.space_to_batch(x, block, widths),
    "SpaceToDepth": lambda x, *, block_size, data_format="NHWC": tf.nn.space_to_depth(x, block_size, data_format),
    "SparseSoftmaxCrossEntropyWithLogits": lambda logits, labels: ops.sparse_softmax_cross_entropy(labels, logits),
    "Split": lambda axis, x, *, num_split: tf.split(x, num_split, axis),
    "SplitV": lambda x, sizes, axis, *, num_split: tf.split(x, sizes, axis, num_split),
    "Squeeze": lambda x, *, squeeze_dims=(): ops.squeeze(x, squeeze_dims or None),
    "StridedSlice": _strided_slice,
    "TensorArrayGatherV3": lambda handle, indices, flow: ops.gather(flow, indices),
    "TensorArrayReadV3": lambda handle, index, flow: ops.gather(flow, index),
    "TensorArrayScatterV3": _scattered,
    "TensorArraySizeV3": lambda handle, flow: ops.shape(flow)[0],
    "TensorArrayV3": _tensor_array,
    "TensorArrayWriteV3": lambda handle, index, value, flow: _written(flow, index, value, False),
    "TopKV2": lambda x, k: tf.nn.top_k(x, k),
    "TruncatedNormal": _drawing(tf.random.truncated_normal),
    "Unpack": lambda x, *, num, axis=0: ops.unstack(x, axis, num),
}
