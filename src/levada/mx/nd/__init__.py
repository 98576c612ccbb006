"""`mx.nd`: arrays that can change, and MXNet's ops on them."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.mx._files import load as load, load_frombuffer as load_frombuffer, save as save, waitall as waitall
from levada.mx.nd import linalg as linalg, random as random
from levada.mx.nd._array import NDArray as NDArray, array as array
from levada.mx.nd._creation import (
    arange as arange,
    eye as eye,
    full as full,
    linspace as linspace,
    ones as ones,
    zeros as zeros,
)
from levada.mx.nd._draws import (
    random_exponential as random_exponential,
    random_gamma as random_gamma,
    random_negative_binomial as random_negative_binomial,
    random_normal as random_normal,
    random_poisson as random_poisson,
    random_randint as random_randint,
    random_uniform as random_uniform,
    sample_multinomial as sample_multinomial,
    sample_normal as sample_normal,
    sample_uniform as sample_uniform,
    shuffle as shuffle,
)
from levada.mx.nd._elementwise import (
    abs as abs,
    add as add,
    add_n as add_n,
    all_finite as all_finite,
    amp_cast as amp_cast,
    amp_multicast as amp_multicast,
    arccos as arccos,
    arccosh as arccosh,
    arcsin as arcsin,
    arcsinh as arcsinh,
    arctan as arctan,
    arctanh as arctanh,
    cast as cast,
    cbrt as cbrt,
    ceil as ceil,
    clip as clip,
    cos as cos,
    cosh as cosh,
    degrees as degrees,
    divide as divide,
    equal as equal,
    erf as erf,
    erfinv as erfinv,
    exp as exp,
    expm1 as expm1,
    fix as fix,
    floor as floor,
    gamma as gamma,
    gammaln as gammaln,
    greater as greater,
    greater_equal as greater_equal,
    hard_sigmoid as hard_sigmoid,
    hypot as hypot,
    identity as identity,
    lesser as lesser,
    lesser_equal as lesser_equal,
    log as log,
    log1p as log1p,
    log2 as log2,
    log10 as log10,
    log_sigmoid as log_sigmoid,
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    logical_xor as logical_xor,
    maximum as maximum,
    minimum as minimum,
    mish as mish,
    modulo as modulo,
    multi_all_finite as multi_all_finite,
    multiply as multiply,
    negative as negative,
    not_equal as not_equal,
    ones_like as ones_like,
    power as power,
    radians as radians,
    rcbrt as rcbrt,
    reciprocal as reciprocal,
    relu as relu,
    rint as rint,
    round as round,
    rsqrt as rsqrt,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    smooth_l1 as smooth_l1,
    softsign as softsign,
    sqrt as sqrt,
    square as square,
    stop_gradient as stop_gradient,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
    trunc as trunc,
    where as where,
    zeros_like as zeros_like,
)
from levada.mx.nd._heads import (
    LinearRegressionOutput as LinearRegressionOutput,
    LogisticRegressionOutput as LogisticRegressionOutput,
    MAERegressionOutput as MAERegressionOutput,
    SoftmaxOutput as SoftmaxOutput,
    SVMOutput as SVMOutput,
    ctc_loss as ctc_loss,
    make_loss as make_loss,
    softmax_cross_entropy as softmax_cross_entropy,
)
from levada.mx.nd._images import (
    LRN as LRN,
    Convolution as Convolution,
    Deconvolution as Deconvolution,
    Pooling as Pooling,
    UpSampling as UpSampling,
    depth_to_space as depth_to_space,
    space_to_depth as space_to_depth,
)
from levada.mx.nd._layers import (
    Activation as Activation,
    BatchNorm as BatchNorm,
    Dropout as Dropout,
    Embedding as Embedding,
    FullyConnected as FullyConnected,
    GroupNorm as GroupNorm,
    InstanceNorm as InstanceNorm,
    L2Normalization as L2Normalization,
    LayerNorm as LayerNorm,
    LeakyReLU as LeakyReLU,
    SoftmaxActivation as SoftmaxActivation,
    log_softmax as log_softmax,
    softmax as softmax,
    softmin as softmin,
)
from levada.mx.nd._recurrent import RNN as RNN
from levada.mx.nd._reductions import (
    argmax as argmax,
    argmax_channel as argmax_channel,
    argmin as argmin,
    argsort as argsort,
    batch_dot as batch_dot,
    cumsum as cumsum,
    dot as dot,
    max as max,
    mean as mean,
    min as min,
    moments as moments,
    nanprod as nanprod,
    nansum as nansum,
    norm as norm,
    prod as prod,
    sort as sort,
    sum as sum,
    topk as topk,
)
from levada.mx.nd._shapes import (
    SequenceLast as SequenceLast,
    SequenceMask as SequenceMask,
    SequenceReverse as SequenceReverse,
    broadcast_axis as broadcast_axis,
    broadcast_like as broadcast_like,
    broadcast_to as broadcast_to,
    concat as concat,
    concatenate as concatenate,
    diag as diag,
    expand_dims as expand_dims,
    flatten as flatten,
    gather_nd as gather_nd,
    moveaxis as moveaxis,
    one_hot as one_hot,
    pad as pad,
    pick as pick,
    repeat as repeat,
    reshape as reshape,
    reshape_like as reshape_like,
    reverse as reverse,
    scatter_nd as scatter_nd,
    shape_array as shape_array,
    size_array as size_array,
    slice as slice,
    slice_axis as slice_axis,
    slice_like as slice_like,
    split as split,
    squeeze as squeeze,
    stack as stack,
    swapaxes as swapaxes,
    take as take,
    tile as tile,
    transpose as transpose,
)

if TYPE_CHECKING:
    from levada.mx import nd as ndarray, np, npx  # `hybrid_forward` reaches these through its F.
    from levada.mx.nd import contrib as contrib, image as image
    from levada.mx.nd._detection import ROIPooling as ROIPooling
    from levada.mx.nd._indexing import (
        fill_element_0index as fill_element_0index,
        histogram as histogram,
        onehot_encode as onehot_encode,
        ravel_multi_index as ravel_multi_index,
        split_v2 as split_v2,
        unravel_index as unravel_index,
    )
    from levada.mx.nd._sampling import (
        BilinearSampler as BilinearSampler,
        Crop as Crop,
        GridGenerator as GridGenerator,
        SpatialTransformer as SpatialTransformer,
    )
    from levada.mx.operator import Custom as Custom

batch_take = pick
BatchNorm_v1 = BatchNorm
BlockGrad = stop_gradient
broadcast_add = broadcast_plus = elemwise_add = add
broadcast_axes = broadcast_axis
broadcast_div = true_divide = elemwise_div = divide
broadcast_equal = equal
broadcast_greater = greater
broadcast_greater_equal = greater_equal
broadcast_hypot = hypot
broadcast_lesser = lesser
broadcast_lesser_equal = lesser_equal
broadcast_logical_and = logical_and
broadcast_logical_or = logical_or
broadcast_logical_xor = logical_xor
broadcast_maximum = maximum
broadcast_minimum = minimum
broadcast_mod = modulo
broadcast_mul = elemwise_mul = multiply
broadcast_not_equal = not_equal
broadcast_power = pow = power
broadcast_sub = broadcast_minus = elemwise_sub = subtract
Cast = cast
choose_element_0index = pick
Concat = concat
Convolution_v1 = Convolution
crop = slice
CTCLoss = ctc_loss
ElementWiseSum = add_n
empty = zeros
Flatten = flatten
flip = reverse
linalg_det = linalg.det
linalg_extractdiag = linalg.extractdiag
linalg_extracttrian = linalg.extracttrian
linalg_gelqf = linalg.gelqf
linalg_gemm = linalg.gemm
linalg_gemm2 = linalg.gemm2
linalg_inverse = linalg.inverse
linalg_makediag = linalg.makediag
linalg_maketrian = linalg.maketrian
linalg_potrf = linalg.potrf
linalg_potri = linalg.potri
linalg_slogdet = linalg.slogdet
linalg_sumlogdiag = linalg.sumlogdiag
linalg_syevd = linalg.syevd
linalg_syrk = linalg.syrk
linalg_trmm = linalg.trmm
linalg_trsm = linalg.trsm
MakeLoss = make_loss
max_axis = max
min_axis = min
normal = random_normal
Pad = pad
Pooling_v1 = Pooling
random_multinomial = sample_multinomial
random_randn = random.randn
random_shuffle = shuffle
Reshape = reshape
SliceChannel = split
Softmax = SoftmaxOutput
sum_axis = sum
SwapAxis = swapaxes
uniform = random_uniform

lazy.attach(__name__)
