"""MXNet's front end: arrays that can change, autograd, Gluon, and symbols."""

from levada.mx import (
    autograd,
    base,
    callback,
    context,
    contrib,
    gluon,
    image,
    initializer,
    io,
    kvstore,
    lr_scheduler,
    metric,
    model,
    module,
    name,
    nd,
    np,
    npx,
    operator,
    optimizer,
    profiler,
    random,
    sym,
    test_utils,
)
from levada.mx.base import MXNetError
from levada.mx.context import Context, cpu, cpu_pinned, current_context, gpu

__version__ = "1.9.1"

ndarray, symbol, numpy, numpy_extension = nd, sym, np, npx
init, mod, kv, img = initializer, module, kvstore, image
vars(nd).update(np=np, npx=npx, ndarray=nd)  # `hybrid_forward` reaches these through its F.
