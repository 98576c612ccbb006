"""TensorFlow 2's interface. Its documentation is the specification of every name here."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.core.shapes import TensorShape as TensorShape
from levada.core.tensor import Tensor as Tensor
from levada.tf import version as version
from levada.tf._arrays import (
    boolean_mask as boolean_mask,
    expand_dims as expand_dims,
    gather as gather,
    gather_nd as gather_nd,
    pad as pad,
    reverse_sequence as reverse_sequence,
    squeeze as squeeze,
    transpose as transpose,
    where as where,
)
from levada.tf._control import case as case, cond as cond, group as group, while_loop as while_loop
from levada.tf._creation import (
    linspace as linspace,
    ones_like as ones_like,
    shape as shape,
    size as size,
    zeros_like as zeros_like,
)
from levada.tf._gradients import custom_gradient as custom_gradient
from levada.tf._host import numpy_function as numpy_function
from levada.tf._shared_names import *
from levada.tf._tensors import (
    constant as constant,
    convert_to_tensor as convert_to_tensor,
    get_static_value as get_static_value,
)
from levada.tf._variables import Variable as Variable, name_scope as name_scope
from levada.tf.dtypes import cast as cast
from levada.tf.linalg import matmul as matmul, norm as norm
from levada.tf.math import (
    argmax as argmax,
    argmin as argmin,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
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
    from levada.tf._private import compiler as compiler, core as core, python as python
    from levada.tf._tensor_protos import make_ndarray as make_ndarray, make_tensor_proto as make_tensor_proto
    from levada.tf.compat.v1 import (
        DeviceSpec as DeviceSpec,
        Graph as Graph,
        Operation as Operation,
        RegisterGradient as RegisterGradient,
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
