"""TensorFlow 2's interface. Its documentation is the specification of every name here."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.core.shapes import TensorShape as TensorShape
from levada.core.tensor import Tensor as Tensor
from levada.tf import version as version
from levada.tf._arrays import (
    argsort as argsort,
    boolean_mask as boolean_mask,
    broadcast_to as broadcast_to,
    clip_by_global_norm as clip_by_global_norm,
    clip_by_norm as clip_by_norm,
    clip_by_value as clip_by_value,
    concat as concat,
    dynamic_partition as dynamic_partition,
    dynamic_stitch as dynamic_stitch,
    expand_dims as expand_dims,
    gather as gather,
    gather_nd as gather_nd,
    histogram_fixed_width as histogram_fixed_width,
    histogram_fixed_width_bins as histogram_fixed_width_bins,
    identity as identity,
    identity_n as identity_n,
    pad as pad,
    realdiv as realdiv,
    repeat as repeat,
    reshape as reshape,
    reverse as reverse,
    reverse_sequence as reverse_sequence,
    roll as roll,
    scatter_nd as scatter_nd,
    searchsorted as searchsorted,
    slice as slice,
    sort as sort,
    split as split,
    squeeze as squeeze,
    stack as stack,
    strided_slice as strided_slice,
    tensor_scatter_nd_add as tensor_scatter_nd_add,
    tensor_scatter_nd_max as tensor_scatter_nd_max,
    tensor_scatter_nd_min as tensor_scatter_nd_min,
    tensor_scatter_nd_sub as tensor_scatter_nd_sub,
    tensor_scatter_nd_update as tensor_scatter_nd_update,
    tile as tile,
    transpose as transpose,
    truncatediv as truncatediv,
    truncatemod as truncatemod,
    unique as unique,
    unique_with_counts as unique_with_counts,
    unravel_index as unravel_index,
    unstack as unstack,
    where as where,
)
from levada.tf._control import (
    case as case,
    cond as cond,
    control_dependencies as control_dependencies,
    foldl as foldl,
    foldr as foldr,
    group as group,
    map_fn as map_fn,
    no_op as no_op,
    scan as scan,
    switch_case as switch_case,
    vectorized_map as vectorized_map,
    while_loop as while_loop,
)
from levada.tf._creation import (
    bitcast as bitcast,
    broadcast_dynamic_shape as broadcast_dynamic_shape,
    broadcast_static_shape as broadcast_static_shape,
    complex as complex,
    ensure_shape as ensure_shape,
    fill as fill,
    linspace as linspace,
    meshgrid as meshgrid,
    one_hot as one_hot,
    ones as ones,
    ones_like as ones_like,
    range as range,
    rank as rank,
    sequence_mask as sequence_mask,
    shape as shape,
    shape_n as shape_n,
    size as size,
    zeros as zeros,
    zeros_like as zeros_like,
)
from levada.tf._functions import (
    executing_eagerly as executing_eagerly,
    function as function,
    init_scope as init_scope,
    inside_function as inside_function,
)
from levada.tf._gradients import (
    GradientTape as GradientTape,
    UnconnectedGradients as UnconnectedGradients,
    custom_gradient as custom_gradient,
    grad_pass_through as grad_pass_through,
    recompute_grad as recompute_grad,
    stop_gradient as stop_gradient,
)
from levada.tf._host import numpy_function as numpy_function, py_function as py_function
from levada.tf._printing import print as print
from levada.tf._tensor_array import TensorArray as TensorArray
from levada.tf._tensors import (
    IndexedSlices as IndexedSlices,
    constant as constant,
    convert_to_tensor as convert_to_tensor,
    get_static_value as get_static_value,
    is_symbolic_tensor as is_symbolic_tensor,
    is_tensor as is_tensor,
)
from levada.tf._variables import (
    Module as Module,
    Variable as Variable,
    VariableAggregation as VariableAggregation,
    VariableSynchronization as VariableSynchronization,
    get_current_name_scope as get_current_name_scope,
    name_scope as name_scope,
)
from levada.tf.dtypes import (
    DType as DType,
    as_dtype as as_dtype,
    bfloat16 as bfloat16,
    bool as bool,
    cast as cast,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    half as half,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    saturate_cast as saturate_cast,
    string as string,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
)
from levada.tf.linalg import (
    eig as eig,
    eigvals as eigvals,
    einsum as einsum,
    eye as eye,
    matmul as matmul,
    norm as norm,
    tensordot as tensordot,
)
from levada.tf.math import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    add as add,
    add_n as add_n,
    argmax as argmax,
    argmin as argmin,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    cos as cos,
    cosh as cosh,
    cumsum as cumsum,
    divide as divide,
    equal as equal,
    exp as exp,
    floor as floor,
    greater as greater,
    greater_equal as greater_equal,
    less as less,
    less_equal as less_equal,
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    maximum as maximum,
    minimum as minimum,
    multiply as multiply,
    negative as negative,
    not_equal as not_equal,
    pow as pow,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
    round as round,
    scalar_mul as scalar_mul,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
    truediv as truediv,
)

if TYPE_CHECKING:
    from levada import keras as keras
    from levada.data import (
        RaggedTensor as RaggedTensor,
        RaggedTensorSpec as RaggedTensorSpec,
        SparseTensor as SparseTensor,
        SparseTensorSpec as SparseTensorSpec,
        TensorSpec as TensorSpec,
    )
    from levada.keras import (
        initializers as initializers,
        losses as losses,
        metrics as metrics,
        optimizers as optimizers,
    )
    from levada.tf import (
        _initializers,
        audio as audio,
        autograph as autograph,
        bitwise as bitwise,
        compat as compat,
        config as config,
        data as data,
        debugging as debugging,
        distribute as distribute,
        dtypes as dtypes,
        errors as errors,
        image as image,
        io as io,
        linalg as linalg,
        lookup as lookup,
        math as math,
        nest as nest,
        nn as nn,
        python as python,
        ragged as ragged,
        random as random,
        saved_model as saved_model,
        sets as sets,
        signal as signal,
        sparse as sparse,
        strings as strings,
        summary as summary,
        test as test,
        train as train,
    )
    from levada.tf._concrete import type_spec_from_value as type_spec_from_value
    from levada.tf._devices import device as device, get_logger as get_logger
    from levada.tf._edit_distance import edit_distance as edit_distance
    from levada.tf._tensor_protos import make_ndarray as make_ndarray, make_tensor_proto as make_tensor_proto
    from levada.tf.compat.v1 import (
        Graph as Graph,
        Operation as Operation,
        estimator as estimator,
        feature_column as feature_column,
        gradients as gradients,
        hessians as hessians,
        import_graph_def as import_graph_def,
    )
    from levada.tf.debugging import (
        Assert as Assert,
        assert_equal as assert_equal,
        assert_greater as assert_greater,
        assert_less as assert_less,
        assert_rank as assert_rank,
    )
    from levada.tf.strings import as_string as as_string

    constant_initializer = initializers.Constant
    ones_initializer = initializers.Ones
    zeros_initializer = initializers.Zeros
    random_normal_initializer = _initializers.RandomNormal
    random_uniform_initializer = _initializers.RandomUniform
    string_split = strings._split_sparsely

lazy.attach(__name__)

__version__ = version.VERSION
newaxis = None
