# Written by `make stubs`. Do not edit.
"""TensorFlow 2's interface. Its documentation is the specification of every name here."""
from levada import keras as keras
from levada.core.dtypes import DType as DType
from levada.core.dtypes import DType as _DType
from levada.core.dtypes import as_dtype as as_dtype
from levada.core.shapes import TensorShape as TensorShape
from levada.core.tensor import Tensor as Tensor
from levada.core.tensor import Tensor as _Tensor
from levada.data.ragged import RaggedTensor as RaggedTensor
from levada.data.ragged import RaggedTensorSpec as RaggedTensorSpec
from levada.data.sparse import SparseTensor as SparseTensor
from levada.data.sparse import SparseTensorSpec as SparseTensorSpec
from levada.data.specs import TensorSpec as TensorSpec
from levada.keras import initializers as initializers
from levada.keras import losses as losses
from levada.keras import metrics as metrics
from levada.keras import optimizers as optimizers
from levada.keras.initializers import Constant as _Constant
from levada.keras.initializers import Ones as _Ones
from levada.keras.initializers import Zeros as _Zeros
from levada.tf import audio as audio
from levada.tf import autograph as autograph
from levada.tf import bitwise as bitwise
from levada.tf import compat as compat
from levada.tf import config as config
from levada.tf import data as data
from levada.tf import debugging as debugging
from levada.tf import distribute as distribute
from levada.tf import dtypes as dtypes
from levada.tf import errors as errors
from levada.tf import image as image
from levada.tf import io as io
from levada.tf import linalg as linalg
from levada.tf import lookup as lookup
from levada.tf import math as math
from levada.tf import nest as nest
from levada.tf import nn as nn
from levada.tf import ragged as ragged
from levada.tf import random as random
from levada.tf import saved_model as saved_model
from levada.tf import sets as sets
from levada.tf import signal as signal
from levada.tf import sparse as sparse
from levada.tf import strings as strings
from levada.tf import summary as summary
from levada.tf import test as test
from levada.tf import train as train
from levada.tf import version as version
from levada.tf._arrays import UniqueWithCounts as _UniqueWithCounts
from levada.tf._concrete import type_spec_from_value as type_spec_from_value
from levada.tf._control import control_dependencies as control_dependencies
from levada.tf._control import group as group
from levada.tf._creation import broadcast_static_shape as broadcast_static_shape
from levada.tf._devices import device as device
from levada.tf._functions import executing_eagerly as executing_eagerly
from levada.tf._functions import function as function
from levada.tf._functions import init_scope as init_scope
from levada.tf._functions import inside_function as inside_function
from levada.tf._gradients import GradientTape as GradientTape
from levada.tf._gradients import UnconnectedGradients as UnconnectedGradients
from levada.tf._gradients import custom_gradient as custom_gradient
from levada.tf._gradients import grad_pass_through as grad_pass_through
from levada.tf._gradients import recompute_grad as recompute_grad
from levada.tf._initializers import RandomNormal as _RandomNormal
from levada.tf._initializers import RandomUniform as _RandomUniform
from levada.tf._tensor_array import TensorArray as TensorArray
from levada.tf._tensor_protos import make_ndarray as make_ndarray
from levada.tf._tensor_protos import make_tensor_proto as make_tensor_proto
from levada.tf._tensors import IndexedSlices as IndexedSlices
from levada.tf._tensors import get_static_value as get_static_value
from levada.tf._tensors import is_symbolic_tensor as is_symbolic_tensor
from levada.tf._tensors import is_tensor as is_tensor
from levada.tf._variables import Module as Module
from levada.tf._variables import Variable as Variable
from levada.tf._variables import VariableAggregation as VariableAggregation
from levada.tf._variables import VariableSynchronization as VariableSynchronization
from levada.tf._variables import get_current_name_scope as get_current_name_scope
from levada.tf._variables import name_scope as name_scope
from levada.tf.compat.v1 import estimator as estimator
from levada.tf.compat.v1 import feature_column as feature_column
from levada.tf.compat.v1._elements import Operation as Operation
from levada.tf.compat.v1._gradients import gradients as gradients
from levada.tf.compat.v1._gradients import hessians as hessians
from levada.tf.compat.v1._graph import Graph as Graph
from levada.tf.compat.v1._importing import import_graph_def as import_graph_def
from levada.tf.debugging import Assert as Assert
from levada.tf.debugging import assert_equal as assert_equal
from levada.tf.debugging import assert_greater as assert_greater
from levada.tf.debugging import assert_less as assert_less
from levada.tf.debugging import assert_rank as assert_rank
from levada.tf.dtypes import cast as cast
from levada.tf.dtypes import saturate_cast as saturate_cast
from levada.tf.linalg import eig as eig
from levada.tf.linalg import eigvals as eigvals
from levada.tf.linalg import einsum as einsum
from levada.tf.linalg import eye as eye
from levada.tf.linalg import matmul as matmul
from levada.tf.linalg import norm as norm
from levada.tf.linalg import tensordot as tensordot
from levada.tf.math import abs as abs
from levada.tf.math import acos as acos
from levada.tf.math import acosh as acosh
from levada.tf.math import add as add
from levada.tf.math import add_n as add_n
from levada.tf.math import argmax as argmax
from levada.tf.math import argmin as argmin
from levada.tf.math import asin as asin
from levada.tf.math import asinh as asinh
from levada.tf.math import atan as atan
from levada.tf.math import atan2 as atan2
from levada.tf.math import atanh as atanh
from levada.tf.math import cos as cos
from levada.tf.math import cosh as cosh
from levada.tf.math import cumsum as cumsum
from levada.tf.math import divide as _divide
from levada.tf.math import divide as divide
from levada.tf.math import equal as equal
from levada.tf.math import exp as exp
from levada.tf.math import floor as floor
from levada.tf.math import greater as greater
from levada.tf.math import greater_equal as greater_equal
from levada.tf.math import less as less
from levada.tf.math import less_equal as less_equal
from levada.tf.math import logical_and as logical_and
from levada.tf.math import logical_not as logical_not
from levada.tf.math import logical_or as logical_or
from levada.tf.math import maximum as maximum
from levada.tf.math import minimum as minimum
from levada.tf.math import multiply as multiply
from levada.tf.math import negative as negative
from levada.tf.math import not_equal as not_equal
from levada.tf.math import pow as pow
from levada.tf.math import reduce_all as reduce_all
from levada.tf.math import reduce_any as reduce_any
from levada.tf.math import reduce_logsumexp as reduce_logsumexp
from levada.tf.math import reduce_max as reduce_max
from levada.tf.math import reduce_mean as reduce_mean
from levada.tf.math import reduce_min as reduce_min
from levada.tf.math import reduce_prod as reduce_prod
from levada.tf.math import reduce_sum as reduce_sum
from levada.tf.math import round as round
from levada.tf.math import scalar_mul as scalar_mul
from levada.tf.math import sigmoid as sigmoid
from levada.tf.math import sign as sign
from levada.tf.math import sin as sin
from levada.tf.math import sinh as sinh
from levada.tf.math import sqrt as sqrt
from levada.tf.math import square as square
from levada.tf.math import subtract as subtract
from levada.tf.math import tan as tan
from levada.tf.math import tanh as tanh
from levada.tf.strings import as_string as as_string
from typing import Any as _Any
__version__: str
def argsort(values, axis=-1, direction='ASCENDING', stable=False, name=None) -> _Tensor:
    """The order is always stable."""
bfloat16: _DType
def bitcast(input, type, name=None) -> _Any: ...
bool: _DType
def boolean_mask(tensor, mask, axis=None, name=None) -> _Any: ...
def broadcast_dynamic_shape(shape_x, shape_y, name=None) -> _Tensor: ...
def broadcast_to(input, shape, name=None) -> _Any:
    """The tensor stretched to a shape."""
def case(pred_fn_pairs, default=None, exclusive=False, strict=False, name=None) -> _Any:
    """The first branch whose condition holds. Without a default, one must.

    Unless it is `strict`, a list of one counts as its item; but only in eager code, as in TensorFlow."""
def clip_by_global_norm(t_list, clip_norm, use_norm=None, name=None) -> _Any:
    """If the norm is not finite, every result is NaN."""
def clip_by_norm(t, clip_norm, axes=None, name=None) -> _Any: ...
def clip_by_value(t, clip_value_min, clip_value_max, name=None) -> _Any:
    """Each element brought within two bounds."""
def complex(real, imag, name=None) -> _Any: ...
complex128: _DType
complex64: _DType
def concat(values, axis, name=None) -> _Tensor:
    """A tensor in place of the list is a list of one."""
def cond(pred, true_fn, false_fn, name=None) -> _Any: ...
def constant(value, dtype=None, shape=None, name=None) -> _Tensor:
    """A tensor with this value."""
constant_initializer = _Constant
def convert_to_tensor(value, dtype=None, dtype_hint=None, name=None) -> _Tensor:
    """An array, a list, a number or a variable as a tensor."""
double: _DType
def dynamic_partition(data, partitions, num_partitions, name=None) -> _Any: ...
def dynamic_stitch(indices, data, name=None) -> _Tensor: ...
def edit_distance(hypothesis, truth, normalize=True, name=None) -> _Tensor:
    """A sequence's items count in the order in which they are listed, whatever their last index."""
def ensure_shape(x, shape, name=None) -> _Any: ...
def expand_dims(input, axis, name=None) -> _Any:
    """The tensor with a new axis of size 1."""
def fill(dims, value, name=None) -> _Any:
    """A tensor with one value throughout."""
float16: _DType
float32: _DType
float64: _DType
def foldl(fn, elems, initializer=None, parallel_iterations=10, back_prop=True, swap_memory=False, name=None) -> _Any: ...
def foldr(fn, elems, initializer=None, parallel_iterations=10, back_prop=True, swap_memory=False, name=None) -> _Any: ...
def gather(params, indices, validate_indices=None, axis=None, batch_dims=0, name=None) -> _Tensor:
    """The slices along `axis` that the indices name."""
def gather_nd(params, indices, batch_dims=0, name=None) -> _Any:
    """The slices that the rows of `indices` name, each row indexing the leading axes."""
get_logger: _Any
half: _DType
def histogram_fixed_width(values, value_range, nbins=100, dtype=..., name=None) -> _Tensor:
    """The width of a bin is in float64, so a value on an edge may fall otherwise than in the function above."""
def histogram_fixed_width_bins(values, value_range, nbins=100, dtype=..., name=None) -> _Tensor: ...
def identity(input, name=None) -> _Any: ...
def identity_n(input, name=None) -> _Any: ...
int16: _DType
int32: _DType
int64: _DType
int8: _DType
def linspace(start, stop, num, axis=0, name=None) -> _Any: ...
def map_fn(fn, elems, dtype=None, parallel_iterations=None, back_prop=True, swap_memory=False, infer_shape=True, *, fn_output_signature=None, name=None) -> _Any:
    """Results that are not tensors take the declared types, or those of `elems`. Tensors keep their own."""
def meshgrid(*args, indexing='xy', name=None) -> _Any: ...
newaxis: _Any
def no_op(name=None) -> _Any: ...
def numpy_function(func=None, inp=None, Tout=None, stateful=True, name=None) -> _Any:
    """Call `func` on NumPy arrays of its own, and on NumPy scalars or bytes for tensors of rank 0."""
def one_hot(indices, depth, on_value=None, off_value=None, axis=None, dtype=None, name=None) -> _Tensor:
    """Each index as a row of `depth` values, which is on at that index only."""
def ones(shape, dtype=..., name=None) -> _Any:
    """A tensor of ones."""
ones_initializer = _Ones
def ones_like(input, dtype=None, name=None) -> _Any:
    """Ones in the shape of a tensor."""
def pad(tensor, paddings, mode='CONSTANT', constant_values=0, name=None) -> _Tensor: ...
def print(*inputs, output_stream=None, summarize=3, sep=' ', end='\n', name=None) -> None: ...
def py_function(func=None, inp=None, Tout=None, name=None) -> _Any:
    """Call `func` on eager tensors. Asking for its gradient calls it again."""
random_normal_initializer = _RandomNormal
random_uniform_initializer = _RandomUniform
def range(start, limit=None, delta=1, dtype=None, name=None) -> _Tensor:
    """Without a `dtype`, the result has the widest of the three bounds'."""
def rank(input, name=None) -> _Any: ...
def realdiv(x, y, name=None) -> _Any: ...
def repeat(input, repeats, axis=None, name=None) -> _Tensor:
    """Each element repeated in place."""
def reshape(tensor, shape, name=None) -> _Any:
    """The same elements in another shape, in which one size may be -1."""
def reverse(tensor, axis, name=None) -> _Any: ...
def reverse_sequence(input, seq_lengths, seq_axis, batch_axis=None, name=None) -> _Tensor: ...
def roll(input, shift, axis, name=None) -> _Any: ...
def scan(fn, elems, initializer=None, parallel_iterations=10, back_prop=True, swap_memory=False, infer_shape=True, reverse=False, name=None) -> _Any: ...
def scatter_nd(indices, updates, shape, name=None) -> _Tensor: ...
def searchsorted(sorted_sequence, values, side='left', out_type=..., name=None) -> _Tensor: ...
def sequence_mask(lengths, maxlen=None, dtype=..., name=None) -> _Tensor: ...
def shape(input, out_type=None, name=None) -> _Any:
    """The sizes as a tensor, which also serves where they are unknown while tracing."""
def shape_n(input, out_type=..., name=None) -> _Any: ...
def size(input, out_type=None, name=None) -> _Any:
    """The number of elements, as a tensor."""
def slice(input_, begin, size, name=None) -> _Any: ...
def sort(values, axis=-1, direction='ASCENDING', name=None) -> _Tensor: ...
def split(value, num_or_size_splits, axis=0, num=None, name=None) -> _Any:
    """Cut a tensor along `axis` into so many equal parts, or into parts of these sizes."""
def squeeze(input, axis=None, name=None) -> _Any:
    """The tensor without these axes of size 1, or without all such axes."""
def stack(values, axis=0, name=None) -> _Tensor:
    """Join tensors of one shape along a new axis."""
def stop_gradient(input, name=None) -> _Tensor:
    """The same value, through which no gradient passes."""
def strided_slice(input_, begin, end, strides=None, begin_mask=0, end_mask=0, ellipsis_mask=0, new_axis_mask=0, shrink_axis_mask=0, name=None) -> _Tensor: ...
string: _DType
def string_split(source, delimiter=' ', skip_empty=True, sep=None, name=None) -> _Any:
    """The old `tf.string_split`. Each byte of the delimiter separates, and an empty one gives single bytes."""
def switch_case(branch_index, branch_fns, default=None, name=None) -> _Any:
    """An index out of range takes the default, or the last branch."""
def tensor_scatter_nd_add(tensor, indices, updates, name=None) -> _Any: ...
def tensor_scatter_nd_max(tensor, indices, updates, name=None) -> _Any: ...
def tensor_scatter_nd_min(tensor, indices, updates, name=None) -> _Any: ...
def tensor_scatter_nd_sub(tensor, indices, updates, name=None) -> _Tensor: ...
def tensor_scatter_nd_update(tensor, indices, updates, name=None) -> _Any: ...
def tile(input, multiples, name=None) -> _Any:
    """The whole tensor repeated along each axis."""
def transpose(a, perm=None, conjugate=False, name=None) -> _Tensor:
    """The tensor with its axes in the order `perm`, or in reverse."""
truediv = _divide
def truncatediv(x, y, name=None) -> _Any: ...
def truncatemod(x, y, name=None) -> _Any:
    """The remainder that has the dividend's sign."""
uint16: _DType
uint32: _DType
uint64: _DType
uint8: _DType
def unique(x, out_idx=..., name=None) -> _Any: ...
def unique_with_counts(x, out_idx=..., name=None) -> _UniqueWithCounts: ...
def unravel_index(indices, dims, name=None) -> _Tensor: ...
def unstack(value, num=None, axis=0, name=None) -> _Any:
    """A list of the slices along `axis`."""
def vectorized_map(fn, elems, fallback_to_while_loop=True, warn=True, name=None) -> _Any: ...
def where(condition, x=None, y=None, name=None) -> _Tensor:
    """`x` where the condition holds and `y` elsewhere; or without them, the positions where it holds."""
def while_loop(cond, body, loop_vars, shape_invariants=None, parallel_iterations=10, back_prop=True, swap_memory=False, maximum_iterations=None, name=None) -> _Any: ...
def zeros(shape, dtype=..., name=None) -> _Any:
    """A tensor of zeros."""
zeros_initializer = _Zeros
def zeros_like(input, dtype=None, name=None) -> _Any:
    """Zeros in the shape of a tensor."""
