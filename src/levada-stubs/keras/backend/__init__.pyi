# Written by `make stubs`. Do not edit.
"""Keras's settings, and Keras 2's operations, which programs know as `K`."""
from levada.core.tensor import Operand as _Operand
from levada.keras import backend as _backend
from levada.keras.activations import sigmoid as sigmoid
from levada.keras.activations import softsign as softsign
from levada.keras.backend._arithmetic import batch_dot as batch_dot
from levada.keras.backend._arithmetic import clip as clip
from levada.keras.backend._arithmetic import cumprod as cumprod
from levada.keras.backend._arithmetic import cumsum as cumsum
from levada.keras.backend._arithmetic import dot as dot
from levada.keras.backend._arithmetic import mean as mean
from levada.keras.backend._arithmetic import pow as pow
from levada.keras.backend._arithmetic import prod as prod
from levada.keras.backend._arithmetic import sqrt as sqrt
from levada.keras.backend._arithmetic import sum as sum
from levada.keras.backend._arithmetic import var as var
from levada.keras.backend._graphs import function as function
from levada.keras.backend._graphs import gradients as gradients
from levada.keras.backend._graphs import in_test_phase as in_test_phase
from levada.keras.backend._graphs import in_train_phase as in_train_phase
from levada.keras.backend._graphs import placeholder as placeholder
from levada.keras.backend._math import arange as arange
from levada.keras.backend._math import batch_flatten as batch_flatten
from levada.keras.backend._math import batch_normalization as batch_normalization
from levada.keras.backend._math import bias_add as bias_add
from levada.keras.backend._math import binary_crossentropy as binary_crossentropy
from levada.keras.backend._math import categorical_crossentropy as categorical_crossentropy
from levada.keras.backend._math import concatenate as concatenate
from levada.keras.backend._math import conv2d_transpose as conv2d_transpose
from levada.keras.backend._math import expand_dims as expand_dims
from levada.keras.backend._math import flatten as flatten
from levada.keras.backend._math import foldl as foldl
from levada.keras.backend._math import foldr as foldr
from levada.keras.backend._math import gather as gather
from levada.keras.backend._math import hard_sigmoid as hard_sigmoid
from levada.keras.backend._math import identity as identity
from levada.keras.backend._math import in_top_k as in_top_k
from levada.keras.backend._math import map_fn as map_fn
from levada.keras.backend._math import one_hot as one_hot
from levada.keras.backend._math import ones_like as ones_like
from levada.keras.backend._math import permute_dimensions as permute_dimensions
from levada.keras.backend._math import pool2d as _pool2d
from levada.keras.backend._math import pool2d as pool2d
from levada.keras.backend._math import relu as relu
from levada.keras.backend._math import repeat as repeat
from levada.keras.backend._math import repeat_elements as repeat_elements
from levada.keras.backend._math import reshape as reshape
from levada.keras.backend._math import resize_images as resize_images
from levada.keras.backend._math import resize_volumes as resize_volumes
from levada.keras.backend._math import reverse as reverse
from levada.keras.backend._math import rnn as rnn
from levada.keras.backend._math import softmax as softmax
from levada.keras.backend._math import sparse_categorical_crossentropy as sparse_categorical_crossentropy
from levada.keras.backend._math import spatial_2d_padding as spatial_2d_padding
from levada.keras.backend._math import spatial_3d_padding as spatial_3d_padding
from levada.keras.backend._math import stop_gradient as stop_gradient
from levada.keras.backend._math import switch as switch
from levada.keras.backend._math import temporal_padding as temporal_padding
from levada.keras.backend._math import tile as tile
from levada.keras.backend._math import zeros_like as zeros_like
from levada.keras.backend._random import dropout as dropout
from levada.keras.backend._random import random_bernoulli as _random_bernoulli
from levada.keras.backend._random import random_bernoulli as random_bernoulli
from levada.keras.backend._random import random_normal as random_normal
from levada.keras.backend._random import random_normal_variable as random_normal_variable
from levada.keras.backend._random import random_uniform as random_uniform
from levada.keras.backend._random import random_uniform_variable as random_uniform_variable
from levada.keras.backend._random import truncated_normal as truncated_normal
from levada.keras.backend._state import backend as backend
from levada.keras.backend._state import batch_get_value as batch_get_value
from levada.keras.backend._state import batch_set_value as batch_set_value
from levada.keras.backend._state import cast_to_floatx as cast_to_floatx
from levada.keras.backend._state import constant as constant
from levada.keras.backend._state import count_params as count_params
from levada.keras.backend._state import epsilon as epsilon
from levada.keras.backend._state import floatx as floatx
from levada.keras.backend._state import get_session as get_session
from levada.keras.backend._state import get_value as _get_value
from levada.keras.backend._state import get_value as get_value
from levada.keras.backend._state import image_data_format as image_data_format
from levada.keras.backend._state import int_shape as int_shape
from levada.keras.backend._state import is_float_dtype as is_float_dtype
from levada.keras.backend._state import is_int_dtype as is_int_dtype
from levada.keras.backend._state import is_sparse as is_sparse
from levada.keras.backend._state import learning_phase as learning_phase
from levada.keras.backend._state import moving_average_update as moving_average_update
from levada.keras.backend._state import name_scope as name_scope
from levada.keras.backend._state import result_type as result_type
from levada.keras.backend._state import set_epsilon as set_epsilon
from levada.keras.backend._state import set_floatx as set_floatx
from levada.keras.backend._state import set_image_data_format as set_image_data_format
from levada.keras.backend._state import set_learning_phase as set_learning_phase
from levada.keras.backend._state import set_session as set_session
from levada.keras.backend._state import set_value as set_value
from levada.keras.backend._state import standardize_dtype as standardize_dtype
from levada.keras.backend._state import update as update
from levada.keras.backend._state import update_add as update_add
from levada.keras.backend._state import update_sub as update_sub
from levada.keras.backend._state import variable as variable
from levada.keras.engine.closures import is_symbolic as _is_symbolic
from levada.keras.engine.settings import clear_session as clear_session
from levada.keras.engine.settings import get_uid as get_uid
from levada.keras.ops import absolute as _absolute
from levada.keras.ops import conv as _conv
from levada.keras.ops import cos as cos
from levada.keras.ops import depthwise_conv as _depthwise_conv
from levada.keras.ops import exp as exp
from levada.keras.ops import log as log
from levada.keras.ops import sign as sign
from levada.keras.ops import sin as sin
from levada.keras.ops import square as square
from levada.keras.ops import tanh as tanh
from levada.keras.ops._arrays import ndim as ndim
from levada.keras.ops._arrays import squeeze as squeeze
from levada.keras.ops._arrays import stack as stack
from levada.keras.ops._arrays import transpose as transpose
from levada.keras.ops._elementwise import round as round
from levada.keras.ops._promotion import cast as cast
from levada.keras.ops._promotion import dtype as dtype
from levada.keras.ops._promotion import is_tensor as is_tensor
from levada.keras.ops._statistics import all as all
from levada.keras.ops._statistics import any as any
from levada.keras.ops._statistics import logsumexp as logsumexp
from levada.keras.ops._statistics import max as max
from levada.keras.ops._statistics import min as min
from levada.keras.ops._statistics import std as std
from levada.keras.ops.nn import separable_conv as _separable_conv
from levada.nn.activations import elu as elu
from levada.nn.normalization import l2_normalize as l2_normalize
from levada.ops.activations import softplus as softplus
from levada.ops.reduction import argmax as argmax
from levada.ops.reduction import argmin as argmin
from levada.ops.sizes import shape as shape
from typing import Any as _Any
abs = _absolute
conv1d = _conv
conv2d = _conv
conv3d = _conv
depthwise_conv2d = _depthwise_conv
def equal(x1, x2) -> _Any: ...
eval = _get_value
def eye(shape, dtype=None, name=None) -> _Operand: ...
def greater(x1, x2) -> _Any: ...
def greater_equal(x1, x2) -> _Any: ...
is_keras_tensor = _is_symbolic
def learning_phase_scope(value) -> _Any: ...
def less(x1, x2) -> _Any: ...
def less_equal(x1, x2) -> _Any: ...
def maximum(x1, x2) -> _Any: ...
def minimum(x1, x2) -> _Any: ...
def not_equal(x1, x2) -> _Any: ...
def ones(shape, dtype=None, name=None) -> _Operand: ...
pool3d = _pool2d
random_binomial = _random_bernoulli
separable_conv2d = _separable_conv
tensorflow_backend = _backend
def zeros(shape, dtype=None, name=None) -> _Operand: ...
