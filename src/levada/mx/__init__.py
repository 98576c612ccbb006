"""MXNet's front end: arrays that can change, autograd, Gluon, and symbols."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.mx import base as base, context as context, nd as nd
from levada.mx.base import MXNetError as MXNetError
from levada.mx.context import (
    Context as Context,
    cpu as cpu,
    cpu_pinned as cpu_pinned,
    current_context as current_context,
    gpu as gpu,
)

if TYPE_CHECKING:
    from levada.mx import (
        autograd as autograd,
        callback as callback,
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
        np as np,
        npx as npx,
        operator as operator,
        optimizer as optimizer,
        profiler as profiler,
        random as random,
        sym as sym,
        test_utils as test_utils,
    )

    img = image
    init = initializer
    kv = kvstore
    mod = module
    ndarray = nd
    numpy = np
    numpy_extension = npx
    symbol = sym

__version__ = "1.9.1"

lazy.attach(__name__)
