"""The names and types that TensorFlow gives to the ops of its functions."""

import functools

# Each is `function=name`, or `function=name:Type` where the type is not the name. A lone word keeps its spelling.
_SPECIAL = """
    __add__=add:Add __sub__=sub:Sub __mul__=mul:Mul __truediv__=truediv:RealDiv __floordiv__=floordiv:FloorDiv
    __mod__=mod:FloorMod __pow__=pow:Pow __matmul__=matmul:MatMul __and__=and:LogicalAnd __or__=or:LogicalOr
    __xor__=xor:LogicalXor __lt__=Less __le__=LessEqual __gt__=Greater __ge__=GreaterEqual __neg__=Neg __abs__=Abs
    __invert__=LogicalNot __getitem__=strided_slice:StridedSlice constant=Const convert_to_tensor=Const
    subtract=Sub multiply=Mul negative=Neg matmul=MatMul divide=truediv:RealDiv div=div:RealDiv realdiv=RealDiv
    floordiv=floordiv:FloorDiv floormod=FloorMod reduce_sum=Sum reduce_mean=Mean reduce_max=Max reduce_min=Min
    reduce_prod=Prod reduce_any=Any reduce_all=All reduce_logsumexp=ReduceLogSumExp argmax=ArgMax argmin=ArgMin
    top_k=TopKV2 where=Select gather=GatherV2 reverse=ReverseV2 concat=concat:ConcatV2 stack=stack:Pack
    unstack=unstack:Unpack zeros=zeros:Const ones=ones:Const conv2d=Conv2D conv3d=Conv3D max_pool3d=MaxPool3D
    avg_pool3d=AvgPool3D local_response_normalization=LRN normal=random_normal uniform=random_uniform
    shuffle=RandomShuffle categorical=multinomial inv=MatrixInverse det=MatrixDeterminant solve=MatrixSolve
    tensor_diag=Diag tensor_diag_part=DiagPart diag=MatrixDiag linspace=LinSpace while_loop=while map_fn=map
    numpy_function=PyFunc py_function=EagerPyFunc sigmoid_cross_entropy_with_logits=logistic_loss
    batch_normalization=batchnorm truncated_normal zeros_like ones_like one_hot split transpose range
    clip_by_value clip_by_norm dropout moments embedding_lookup l2_normalize in_top_k conv1d conv2d_transpose
    boolean_mask cond case scan foldl foldr einsum norm eye gradients global_norm clip_by_global_norm
    softmax_cross_entropy_with_logits nce_loss count_nonzero edit_distance meshgrid bincount
    diag_part=MatrixDiagPart set_diag=MatrixSetDiag print=PrintV2 xw_plus_b=xw_plus_b:BiasAdd crelu=CRelu
    depthwise_conv2d=depthwise:DepthwiseConv2dNative convolution reduce_std confusion_matrix separable_conv2d
    per_image_standardization convert_image_dtype=convert_image softmax_cross_entropy_with_logits_sg
    cond/Merge=cond/Merge:Merge setdiff1d=ListDiff
"""
_NAMES = {function: name or function for function, _, name in (entry.partition("=") for entry in _SPECIAL.split())}

# These make several ops in a scope of their own. Each is `function=result`, the op in that scope that it returns.
_LAST_OPS = """
    dropout=mul_1 batch_normalization=add_1 embedding_lookup=Identity in_top_k=InTopKV2 conv1d=Squeeze crelu=Relu
    softmax_cross_entropy_with_logits=Reshape_2 softmax_cross_entropy_with_logits_sg=Reshape_2 norm=Squeeze
    sparse_softmax_cross_entropy_with_logits=SparseSoftmaxCrossEntropyWithLogits reduce_logsumexp=Add
    count_nonzero=Sum reduce_std=Sqrt global_norm=global_norm boolean_mask=GatherV2 sequence_mask=Less
    eye=MatrixDiag categorical=Multinomial confusion_matrix=SparseTensorDenseAdd cond=Merge while_loop=Exit
    map_fn=TensorArrayStack/TensorArrayGatherV3 scan=TensorArrayStack/TensorArrayGatherV3
"""
_RESULTS = dict(entry.split("=") for entry in _LAST_OPS.split())


@functools.cache
def name_and_type(function: str) -> tuple[str, str]:
    """For the name of a function. Most ops are that name in camel case, and one that is so already stays."""
    name, _, type = _NAMES.get(function, _camel_case(function)).partition(":")
    return name, type or _camel_case(name)


def result_name(function: str) -> str | None:
    """None if the result has the name of the call itself."""
    return _RESULTS.get(function)


def _camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.strip("<>").split("_"))
