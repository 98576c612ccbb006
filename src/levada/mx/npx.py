"""`mx.npx`: the ops of neural networks for `mx.np` arrays, and the switch that makes Gluon use those arrays."""

import os
from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.tensor import Tensor
from levada.mx import _files, nd, np, random as random
from levada.mx._operators import for_numpy, numpy_function
from levada.mx.context import (
    cpu as cpu,
    cpu_pinned as cpu_pinned,
    current_context as current_context,
    gpu as gpu,
    num_gpus as num_gpus,
)
from levada.mx.nd import image as image
from levada.mx.util import (
    is_np_array as is_np_array,
    is_np_shape as is_np_shape,
    np_array as np_array,
    np_shape as np_shape,
    reset_np as reset_np,
    set_np as set_np,
    set_np_shape as set_np_shape,
    use_np as use_np,
    use_np_array as use_np_array,
    use_np_shape as use_np_shape,
)

arange_like = for_numpy(nd.contrib.arange_like)
gamma = for_numpy(nd.gamma)
multibox_detection = for_numpy(nd.contrib.MultiBoxDetection)
multibox_prior = for_numpy(nd.contrib.MultiBoxPrior)
multibox_target = for_numpy(nd.contrib.MultiBoxTarget)
activation = for_numpy(nd.Activation)
batch_dot = for_numpy(nd.batch_dot)
batch_flatten = for_numpy(nd.Flatten)
batch_norm = for_numpy(nd.BatchNorm)
broadcast_like = for_numpy(nd.broadcast_like)
cast = for_numpy(nd.cast)
convolution = for_numpy(nd.Convolution)
deconvolution = for_numpy(nd.Deconvolution)
dropout = for_numpy(nd.Dropout)
embedding = for_numpy(nd.Embedding)
erf = for_numpy(nd.erf)
erfinv = for_numpy(nd.erfinv)
fully_connected = for_numpy(nd.FullyConnected)
gammaln = for_numpy(nd.gammaln)
gather_nd = for_numpy(nd.gather_nd)
layer_norm = for_numpy(nd.LayerNorm)
leaky_relu = for_numpy(nd.LeakyReLU)
log_softmax = for_numpy(nd.log_softmax)
one_hot = for_numpy(nd.one_hot)
pick = for_numpy(nd.pick)
pooling = for_numpy(nd.Pooling)
relu = for_numpy(nd.relu)
reshape_like = for_numpy(nd.reshape_like)
rnn = for_numpy(nd.RNN)
roi_pooling = for_numpy(nd.ROIPooling)
sequence_mask = for_numpy(nd.SequenceMask)
shape_array = for_numpy(nd.shape_array)
sigmoid = for_numpy(nd.sigmoid)
slice = for_numpy(nd.slice)
smooth_l1 = for_numpy(nd.smooth_l1)
softmax = for_numpy(nd.softmax)
stop_gradient = for_numpy(nd.stop_gradient)
topk = for_numpy(nd.topk)

waitall, seed = _files.waitall, np.random.seed


@numpy_function()
def constraint_check(data: Tensor, msg: str = "Constraint violated.") -> Tensor:
    ops.require(holds := ops.reduce_min(ops.cast(data, "bool")), msg)
    return holds


def save(file: str | os.PathLike[str], arr: Any) -> None:
    _files.save(file, arr)


def load(file: str | os.PathLike[str]) -> Any:
    return _files.load_as(np.ndarray, file)


lazy.attach(__name__)
