"""MXNet's front end: arrays that can change, autograd, Gluon, and symbols."""

from levada.core import lazy
from levada.mx import (
    autograd as autograd,
    base as base,
    callback as callback,
    context as context,
    contrib as contrib,
    gluon as gluon,
    image as image,
    initializer as initializer,
    io as io,
    kvstore as kvstore,
    lr_scheduler as lr_scheduler,
    metric as metric,
    model as model,
    module as module,
    name as name,
    nd as nd,
    np as np,
    npx as npx,
    operator as operator,
    optimizer as optimizer,
    profiler as profiler,
    random as random,
    sym as sym,
    test_utils as test_utils,
)
from levada.mx.base import MXNetError as MXNetError
from levada.mx.context import (
    Context as Context,
    cpu as cpu,
    cpu_pinned as cpu_pinned,
    current_context as current_context,
    gpu as gpu,
)

__version__ = "1.9.1"

ndarray, symbol, numpy, numpy_extension = nd, sym, np, npx
init, mod, kv, img = initializer, module, kvstore, image

lazy.attach(__name__)
