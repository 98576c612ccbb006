"""TensorFlow 2's interface. Its documentation is the specification of every name here."""

import importlib as _importlib
import importlib.util as _import_util
from typing import Any as _Any

from levada.core.shapes import TensorShape
from levada.core.tensor import Tensor
from levada.tf._arrays import (
    argsort,
    boolean_mask,
    broadcast_to,
    clip_by_global_norm,
    clip_by_norm,
    clip_by_value,
    concat,
    dynamic_partition,
    dynamic_stitch,
    expand_dims,
    gather,
    gather_nd,
    histogram_fixed_width,
    histogram_fixed_width_bins,
    identity,
    identity_n,
    pad,
    realdiv,
    repeat,
    reshape,
    reverse,
    reverse_sequence,
    roll,
    scatter_nd,
    searchsorted,
    slice,
    sort,
    split,
    squeeze,
    stack,
    strided_slice,
    tensor_scatter_nd_add,
    tensor_scatter_nd_max,
    tensor_scatter_nd_min,
    tensor_scatter_nd_sub,
    tensor_scatter_nd_update,
    tile,
    transpose,
    truncatediv,
    truncatemod,
    unique,
    unique_with_counts,
    unravel_index,
    unstack,
    where,
)
from levada.tf._control import (
    case,
    cond,
    control_dependencies,
    foldl,
    foldr,
    group,
    map_fn,
    no_op,
    scan,
    switch_case,
    vectorized_map,
    while_loop,
)
from levada.tf._conventions import lacking as _lacking
from levada.tf._creation import (
    bitcast,
    broadcast_dynamic_shape,
    broadcast_static_shape,
    complex,
    ensure_shape,
    fill,
    linspace,
    meshgrid,
    one_hot,
    ones,
    ones_like,
    range,
    rank,
    sequence_mask,
    shape,
    shape_n,
    size,
    zeros,
    zeros_like,
)
from levada.tf._functions import executing_eagerly, function, init_scope, inside_function
from levada.tf._gradients import (
    GradientTape,
    UnconnectedGradients,
    custom_gradient,
    grad_pass_through,
    recompute_grad,
    stop_gradient,
)
from levada.tf._host import numpy_function, py_function
from levada.tf._printing import print
from levada.tf._tensor_array import TensorArray
from levada.tf._tensors import (
    IndexedSlices,
    constant,
    convert_to_tensor,
    get_static_value,
    is_symbolic_tensor,
    is_tensor,
)
from levada.tf._variables import (
    Module,
    Variable,
    VariableAggregation,
    VariableSynchronization,
    get_current_name_scope,
    name_scope,
)
from levada.tf.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    bool,
    cast,
    complex64,
    complex128,
    double,
    float16,
    float32,
    float64,
    half,
    int8,
    int16,
    int32,
    int64,
    saturate_cast,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from levada.tf.linalg import eig, eigvals, einsum, eye, matmul, norm, tensordot
from levada.tf.math import (
    abs,
    acos,
    acosh,
    add,
    add_n,
    argmax,
    argmin,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cos,
    cosh,
    cumsum,
    divide,
    equal,
    exp,
    floor,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    pow,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    round,
    scalar_mul,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    truediv,
)
from levada.tf.version import VERSION as __version__

newaxis = None

# Names that cost an import of their own, as "module" or "module:attribute".
_ELSEWHERE = {
    "keras": "keras",
    **{name: f"keras:{name}" for name in ("initializers", "losses", "metrics", "optimizers")},
    **{name: f"data:{name}" for name in ("RaggedTensor", "RaggedTensorSpec", "SparseTensor", "SparseTensorSpec")},
    **{f"assert_{test}": f"tf.debugging:assert_{test}" for test in ("equal", "greater", "less", "rank")},
    **{
        name: f"tf.compat.v1:{name}" for name in ("Graph", "Operation", "gradients", "hessians", "import_graph_def")
    },
    **{name: f"tf._tensor_protos:{name}" for name in ("make_ndarray", "make_tensor_proto")},
    **{name: f"tf.compat.v1.{name}" for name in ("estimator", "feature_column")},
    "Assert": "tf.debugging:Assert",
    "TensorSpec": "data:TensorSpec",
    "type_spec_from_value": "tf._concrete:type_spec_from_value",
    "constant_initializer": "keras.initializers:Constant",
    "ones_initializer": "keras.initializers:Ones",
    "zeros_initializer": "keras.initializers:Zeros",
    "random_normal_initializer": "tf._initializers:RandomNormal",
    "random_uniform_initializer": "tf._initializers:RandomUniform",
    "as_string": "tf.strings:as_string",
    "string_split": "tf.strings:_split_sparsely",
    "edit_distance": "tf._edit_distance:edit_distance",
    "device": "tf._devices:device",
    "get_logger": "tf._devices:get_logger",
}


def __dir__() -> list[str]:
    import pkgutil

    return sorted({*globals(), *_ELSEWHERE, *(found.name for found in pkgutil.iter_modules(__path__))})


def _find(name: str) -> _Any:
    """Submodules load when they are first used."""
    module, _, attribute = _ELSEWHERE.get(name, f"tf.{name}").partition(":")
    if not name.isidentifier() or _import_util.find_spec(f"levada.{module}") is None:
        return _lacking(__name__)(name)
    found = _importlib.import_module(f"levada.{module}")
    globals()[name] = getattr(found, attribute) if attribute else found
    return globals()[name]


__getattr__ = _find  # As a `def`, mypy cannot resolve it for the modules in an import cycle with this one.
