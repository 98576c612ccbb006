# Written by `make stubs`. Do not edit.
"""Keras 3's operations: NumPy's names and rules of promotion, and those of neural networks."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras import ops as _ops
from levada.keras.activations import hard_shrink as hard_shrink
from levada.keras.activations import hard_silu as _hard_silu
from levada.keras.activations import hard_silu as hard_silu
from levada.keras.activations import leaky_relu as leaky_relu
from levada.keras.activations import log_softmax as log_softmax
from levada.keras.activations import selu as selu
from levada.keras.activations import sigmoid as sigmoid
from levada.keras.activations import soft_shrink as soft_shrink
from levada.keras.activations import softmax as softmax
from levada.keras.activations import softsign as softsign
from levada.keras.activations import sparse_plus as sparse_plus
from levada.keras.activations import sparse_sigmoid as sparse_sigmoid
from levada.keras.activations import squareplus as squareplus
from levada.keras.ops import image as image
from levada.keras.ops import linalg as linalg
from levada.keras.ops import nn as nn
from levada.keras.ops._arrays import append as append
from levada.keras.ops._arrays import arange as arange
from levada.keras.ops._arrays import array as array
from levada.keras.ops._arrays import array_split as array_split
from levada.keras.ops._arrays import column_stack as column_stack
from levada.keras.ops._arrays import concatenate as concatenate
from levada.keras.ops._arrays import diag as diag
from levada.keras.ops._arrays import diagflat as diagflat
from levada.keras.ops._arrays import diagonal as diagonal
from levada.keras.ops._arrays import dsplit as dsplit
from levada.keras.ops._arrays import dstack as dstack
from levada.keras.ops._arrays import expand_dims as expand_dims
from levada.keras.ops._arrays import eye as eye
from levada.keras.ops._arrays import flip as flip
from levada.keras.ops._arrays import fliplr as fliplr
from levada.keras.ops._arrays import flipud as flipud
from levada.keras.ops._arrays import full as full
from levada.keras.ops._arrays import full_like as full_like
from levada.keras.ops._arrays import hsplit as hsplit
from levada.keras.ops._arrays import hstack as hstack
from levada.keras.ops._arrays import identity as identity
from levada.keras.ops._arrays import linspace as linspace
from levada.keras.ops._arrays import logspace as logspace
from levada.keras.ops._arrays import meshgrid as meshgrid
from levada.keras.ops._arrays import moveaxis as moveaxis
from levada.keras.ops._arrays import ndim as ndim
from levada.keras.ops._arrays import nonzero as nonzero
from levada.keras.ops._arrays import ones as ones
from levada.keras.ops._arrays import pad as pad
from levada.keras.ops._arrays import ravel as ravel
from levada.keras.ops._arrays import repeat as repeat
from levada.keras.ops._arrays import reshape as reshape
from levada.keras.ops._arrays import roll as roll
from levada.keras.ops._arrays import rot90 as rot90
from levada.keras.ops._arrays import scatter as scatter
from levada.keras.ops._arrays import scatter_update as scatter_update
from levada.keras.ops._arrays import shape as shape
from levada.keras.ops._arrays import size as size
from levada.keras.ops._arrays import slice as slice
from levada.keras.ops._arrays import slice_update as slice_update
from levada.keras.ops._arrays import split as split
from levada.keras.ops._arrays import squeeze as squeeze
from levada.keras.ops._arrays import stack as stack
from levada.keras.ops._arrays import swapaxes as swapaxes
from levada.keras.ops._arrays import take as take
from levada.keras.ops._arrays import take_along_axis as take_along_axis
from levada.keras.ops._arrays import tile as tile
from levada.keras.ops._arrays import transpose as transpose
from levada.keras.ops._arrays import tri as tri
from levada.keras.ops._arrays import tril as tril
from levada.keras.ops._arrays import triu as triu
from levada.keras.ops._arrays import unravel_index as unravel_index
from levada.keras.ops._arrays import unstack as unstack
from levada.keras.ops._arrays import vsplit as vsplit
from levada.keras.ops._arrays import vstack as vstack
from levada.keras.ops._arrays import where as where
from levada.keras.ops._arrays import zeros as _zeros
from levada.keras.ops._arrays import zeros as zeros
from levada.keras.ops._control import associative_scan as associative_scan
from levada.keras.ops._control import cond as cond
from levada.keras.ops._control import custom_gradient as custom_gradient
from levada.keras.ops._control import fori_loop as fori_loop
from levada.keras.ops._control import map as map
from levada.keras.ops._control import scan as scan
from levada.keras.ops._control import stop_gradient as stop_gradient
from levada.keras.ops._control import switch as switch
from levada.keras.ops._control import vectorized_map as vectorized_map
from levada.keras.ops._control import while_loop as while_loop
from levada.keras.ops._elementwise import allclose as allclose
from levada.keras.ops._elementwise import clip as clip
from levada.keras.ops._elementwise import isclose as isclose
from levada.keras.ops._elementwise import ldexp as ldexp
from levada.keras.ops._elementwise import logical_not as logical_not
from levada.keras.ops._elementwise import nan_to_num as nan_to_num
from levada.keras.ops._elementwise import power as power
from levada.keras.ops._elementwise import round as round
from levada.keras.ops._elementwise import select as select
from levada.keras.ops._promotion import cast as cast
from levada.keras.ops._promotion import convert_to_numpy as convert_to_numpy
from levada.keras.ops._promotion import convert_to_tensor as convert_to_tensor
from levada.keras.ops._promotion import dtype as dtype
from levada.keras.ops._promotion import is_tensor as is_tensor
from levada.keras.ops._promotion import saturate_cast as saturate_cast
from levada.keras.ops._signal import extract_sequences as extract_sequences
from levada.keras.ops._signal import rfft as rfft
from levada.keras.ops._signal import stft as stft
from levada.keras.ops._statistics import all as all
from levada.keras.ops._statistics import any as any
from levada.keras.ops._statistics import argsort as argsort
from levada.keras.ops._statistics import average as average
from levada.keras.ops._statistics import bincount as bincount
from levada.keras.ops._statistics import count_nonzero as count_nonzero
from levada.keras.ops._statistics import diff as diff
from levada.keras.ops._statistics import digitize as digitize
from levada.keras.ops._statistics import in_top_k as in_top_k
from levada.keras.ops._statistics import isin as isin
from levada.keras.ops._statistics import logsumexp as logsumexp
from levada.keras.ops._statistics import max as _max
from levada.keras.ops._statistics import max as max
from levada.keras.ops._statistics import mean as mean
from levada.keras.ops._statistics import median as median
from levada.keras.ops._statistics import min as _min
from levada.keras.ops._statistics import min as min
from levada.keras.ops._statistics import nanmax as nanmax
from levada.keras.ops._statistics import nanmean as nanmean
from levada.keras.ops._statistics import nanmin as nanmin
from levada.keras.ops._statistics import percentile as percentile
from levada.keras.ops._statistics import prod as prod
from levada.keras.ops._statistics import ptp as ptp
from levada.keras.ops._statistics import quantile as quantile
from levada.keras.ops._statistics import searchsorted as searchsorted
from levada.keras.ops._statistics import sort as sort
from levada.keras.ops._statistics import std as std
from levada.keras.ops._statistics import sum as sum
from levada.keras.ops._statistics import top_k as top_k
from levada.keras.ops._statistics import trace as trace
from levada.keras.ops._statistics import var as var
from levada.keras.ops.linalg import cdist as cdist
from levada.keras.ops.linalg import cholesky as cholesky
from levada.keras.ops.linalg import cross as cross
from levada.keras.ops.linalg import det as det
from levada.keras.ops.linalg import dot as dot
from levada.keras.ops.linalg import eigh as eigh
from levada.keras.ops.linalg import einsum as einsum
from levada.keras.ops.linalg import inner as inner
from levada.keras.ops.linalg import inv as inv
from levada.keras.ops.linalg import kron as kron
from levada.keras.ops.linalg import logdet as logdet
from levada.keras.ops.linalg import lstsq as lstsq
from levada.keras.ops.linalg import matmul as matmul
from levada.keras.ops.linalg import matrix_power as matrix_power
from levada.keras.ops.linalg import norm as norm
from levada.keras.ops.linalg import outer as outer
from levada.keras.ops.linalg import pinv as pinv
from levada.keras.ops.linalg import qr as qr
from levada.keras.ops.linalg import slogdet as slogdet
from levada.keras.ops.linalg import solve as solve
from levada.keras.ops.linalg import solve_triangular as solve_triangular
from levada.keras.ops.linalg import svd as svd
from levada.keras.ops.linalg import tensordot as tensordot
from levada.keras.ops.linalg import vdot as vdot
from levada.keras.ops.nn import average_pool as average_pool
from levada.keras.ops.nn import batch_normalization as batch_normalization
from levada.keras.ops.nn import binary_crossentropy as binary_crossentropy
from levada.keras.ops.nn import categorical_crossentropy as categorical_crossentropy
from levada.keras.ops.nn import conv_transpose as conv_transpose
from levada.keras.ops.nn import depth_to_space as depth_to_space
from levada.keras.ops.nn import dot_product_attention as dot_product_attention
from levada.keras.ops.nn import gelu as gelu
from levada.keras.ops.nn import hard_sigmoid as hard_sigmoid
from levada.keras.ops.nn import layer_normalization as layer_normalization
from levada.keras.ops.nn import max_pool as max_pool
from levada.keras.ops.nn import moments as moments
from levada.keras.ops.nn import multi_hot as multi_hot
from levada.keras.ops.nn import normalize as normalize
from levada.keras.ops.nn import one_hot as one_hot
from levada.keras.ops.nn import psnr as psnr
from levada.keras.ops.nn import rms_normalization as rms_normalization
from levada.keras.ops.nn import separable_conv as separable_conv
from levada.keras.ops.nn import space_to_depth as space_to_depth
from levada.keras.ops.nn import sparse_categorical_crossentropy as sparse_categorical_crossentropy
from levada.nn.activations import celu as celu
from levada.nn.activations import elu as elu
from levada.nn.activations import glu as glu
from levada.nn.activations import hard_tanh as hard_tanh
from levada.nn.activations import log_sigmoid as log_sigmoid
from levada.nn.activations import relu6 as relu6
from levada.nn.activations import silu as _silu
from levada.nn.activations import silu as silu
from levada.nn.activations import sparsemax as sparsemax
from levada.nn.activations import tanh_shrink as tanh_shrink
from levada.nn.activations import threshold as threshold
from levada.ops.activations import relu as relu
from levada.ops.activations import softplus as softplus
from levada.ops.creation import ones_like as ones_like
from levada.ops.creation import zeros_like as _zeros_like
from levada.ops.creation import zeros_like as zeros_like
from levada.ops.indexing import index as _index
from levada.ops.shaping import broadcast_to as broadcast_to
from typing import Any as _Any
abs = absolute
def absolute(x) -> _Any: ...
def add(x1, x2) -> _Any: ...
amax = _max
amin = _min
def angle(x) -> _Any: ...
def arccos(x) -> _Any: ...
def arccosh(x) -> _Any: ...
def arcsin(x) -> _Any: ...
def arcsinh(x) -> _Any: ...
def arctan(x) -> _Any: ...
def arctan2(x1, x2) -> _Any: ...
def arctanh(x) -> _Any: ...
def argmax(x, axis=None, keepdims=False) -> _Tensor: ...
def argmin(x, axis=None, keepdims=False) -> _Tensor: ...
def bitwise_and(x, y) -> _Any: ...
def bitwise_invert(x) -> _Any: ...
bitwise_left_shift = left_shift
bitwise_not = bitwise_invert
def bitwise_or(x, y) -> _Any: ...
bitwise_right_shift = right_shift
def bitwise_xor(x, y) -> _Any: ...
def cbrt(x) -> _Any: ...
def ceil(x) -> _Any: ...
def conj(x) -> _Any: ...
conjugate = conj
def conv(inputs, kernel, strides=1, padding='valid', data_format=None, dilation_rate=1) -> _Tensor: ...
def copy(x) -> _Any: ...
def copysign(x1, x2) -> _Any: ...
def cos(x) -> _Any: ...
def cosh(x) -> _Any: ...
def cumprod(x, axis=None, dtype=None) -> _Tensor: ...
def cumsum(x, axis=None, dtype=None) -> _Tensor: ...
def deg2rad(x) -> _Any: ...
def depthwise_conv(inputs, kernel, strides=1, padding='valid', data_format=None, dilation_rate=1) -> _Tensor: ...
def divide(x1, x2) -> _Any: ...
def divide_no_nan(x1, x2) -> _Any: ...
empty = _zeros
empty_like = _zeros_like
def equal(x1, x2) -> _Any: ...
def erf(x) -> _Any: ...
def erfc(x) -> _Any: ...
def erfinv(x) -> _Any: ...
def exp(x) -> _Any:
    """e to the power of each element."""
def exp2(x) -> _Any: ...
def expm1(x) -> _Any: ...
def fabs(x) -> _Any: ...
def float_power(x1, x2) -> _Any: ...
def floor(x) -> _Any: ...
def floor_divide(x1, x2) -> _Any: ...
def fmax(x1, x2) -> _Any: ...
def fmin(x1, x2) -> _Any: ...
def fmod(x1, x2) -> _Any: ...
get_item = _index
def greater(x1, x2) -> _Any: ...
def greater_equal(x1, x2) -> _Any: ...
hard_swish = _hard_silu
def heaviside(x1, x2) -> _Any: ...
def hypot(x1, x2) -> _Any: ...
def imag(x) -> _Any: ...
def isfinite(x) -> _Any: ...
def isinf(x) -> _Any: ...
def isnan(x) -> _Any: ...
def isneginf(x) -> _Any: ...
def isposinf(x) -> _Any: ...
def isreal(x) -> _Any: ...
def left_shift(x, y) -> _Any: ...
def less(x1, x2) -> _Any: ...
def less_equal(x1, x2) -> _Any: ...
def lgamma(x) -> _Any: ...
def log(x) -> _Any: ...
def log10(x) -> _Any: ...
def log1p(x) -> _Any: ...
def log2(x) -> _Any: ...
def logaddexp(x1, x2) -> _Any: ...
def logaddexp2(x1, x2) -> _Any: ...
def logical_and(x1, x2) -> _Any: ...
def logical_or(x1, x2) -> _Any: ...
def logical_xor(x1, x2) -> _Any: ...
def maximum(x1, x2) -> _Any: ...
def minimum(x1, x2) -> _Any: ...
def mod(x1, x2) -> _Any: ...
def multiply(x1, x2) -> _Any: ...
def nancumprod(x, *args, **kwargs) -> _Tensor: ...
def nancumsum(x, *args, **kwargs) -> _Tensor: ...
def nanprod(x, *args, **kwargs) -> _Tensor: ...
def nansum(x, *args, **kwargs) -> _Tensor: ...
def negative(x) -> _Any: ...
def not_equal(x1, x2) -> _Any: ...
numpy = _ops
def rad2deg(x) -> _Any: ...
def real(x) -> _Any: ...
def reciprocal(x) -> _Any: ...
def right_shift(x, y) -> _Any: ...
def rsqrt(x) -> _Any: ...
def segment_max(data, segment_ids, num_segments=None, sorted=False) -> _Tensor:
    """If the ids are `sorted`, the extreme of an empty segment is 0, rather than the limit of its type."""
def segment_min(data, segment_ids, num_segments=None, sorted=False) -> _Tensor:
    """If the ids are `sorted`, the extreme of an empty segment is 0, rather than the limit of its type."""
def segment_prod(data, segment_ids, num_segments=None, sorted=False) -> _Tensor:
    """If the ids are `sorted`, the extreme of an empty segment is 0, rather than the limit of its type."""
def segment_sum(data, segment_ids, num_segments=None, sorted=False) -> _Tensor:
    """If the ids are `sorted`, the extreme of an empty segment is 0, rather than the limit of its type."""
def sign(x) -> _Any: ...
def signbit(x) -> _Any: ...
def sin(x) -> _Any: ...
def sinc(x) -> _Any: ...
def sinh(x) -> _Any: ...
def sqrt(x) -> _Any: ...
def square(x) -> _Any:
    """Each element squared."""
def subtract(x1, x2) -> _Any: ...
swish = _silu
def tan(x) -> _Any: ...
def tanh(x) -> _Any: ...
true_divide = divide
def trunc(x) -> _Any: ...
