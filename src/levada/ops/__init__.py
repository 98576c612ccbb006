"""The primitives, and the ops made of them. Every op takes tensors, or anything that converts to them."""

from levada.ops import linalg, operators, random
from levada.ops.activations import (
    log_softmax,
    relu,
    sigmoid_cross_entropy,
    softmax,
    softmax_cross_entropy,
    softplus,
    softsign,
    sparse_softmax_cross_entropy,
)
from levada.ops.arithmetic import (
    absolute,
    add_n,
    clip,
    divide,
    divide_no_nan,
    floor_divide,
    hypot,
    is_finite,
    is_inf,
    is_nan,
    log2,
    log10,
    mod,
    multiply_no_nan,
    power,
    reciprocal,
    rsqrt,
    square,
    truncate_divide,
    truncate_mod,
)
from levada.ops.branches import cond
from levada.ops.complexes import angle, conj, imag, make_complex, real
from levada.ops.convolution import conv, conv_transpose
from levada.ops.creation import arange, iota, linspace, one_hot, ones, ones_like, zeros, zeros_like
from levada.ops.differentiation import identity, jacobian, stop_gradient, with_gradient
from levada.ops.elementwise import (
    acos,
    acosh,
    add,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitcast,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    cast,
    ceil,
    cos,
    cosh,
    equal,
    erf,
    erfc,
    exp,
    expm1,
    floor,
    greater,
    greater_equal,
    invert,
    left_shift,
    less,
    less_equal,
    lgamma,
    log,
    log1p,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    right_shift,
    rint,
    saturate_cast,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    subtract,
    tan,
    tanh,
    where,
)
from levada.ops.gathering import (
    Rows,
    gather,
    gather_nd,
    scatter,
    scatter_along_axis,
    scatter_into,
    scatter_nd,
    take_along_axis,
)
from levada.ops.host import host_call, require
from levada.ops.indexing import index, slice_from, with_item
from levada.ops.iteration import Traversable
from levada.ops.loops import scan, traced_scan
from levada.ops.matrices import band_part, cross, diag, diagonal, eye, set_diagonal
from levada.ops.normalization import normalize
from levada.ops.norms import clip_by_norm, euclidean_norm, global_norm, norm
from levada.ops.pooling import average_pool, max_pool, patches
from levada.ops.products import einsum, matmul, tensordot
from levada.ops.rearranging import depth_to_space, meshgrid, repeat, reverse_sequence, roll, space_to_depth
from levada.ops.reduction import (
    argmax,
    argmin,
    logsumexp,
    moments,
    reduce,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    size,
    sum_to,
)
from levada.ops.repetition import while_loop
from levada.ops.running import cumulative
from levada.ops.segments import bincount, searchsorted, segment_reduce, unique
from levada.ops.shaping import (
    broadcast_to,
    ensure_shape,
    expand_dims,
    flatten,
    move_axis,
    repeat_each,
    reshape,
    squeeze,
    tile,
    transpose,
)
from levada.ops.sizes import dims_of, integer, integers, shape
from levada.ops.slicing import concat, pad, reverse, slice_axis, split, stack, unstack
from levada.ops.sorting import argsort, boolean_mask, in_top_k, nonzero, sort, top_k
from levada.ops.special import digamma, erfcinv, erfinv, polynomial
from levada.ops.subgraphs import Carried

operators.install()
