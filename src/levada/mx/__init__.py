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
        attribute as attribute,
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
        monitor as monitor,
        name as name,
        np as np,
        npx as npx,
        operator as operator,
        optimizer as optimizer,
        profiler as profiler,
        random as random,
        recordio as recordio,
        rnn as rnn,
        sym as sym,
        test_utils as test_utils,
        util as util,
    )
    from levada.mx.attribute import AttrScope as AttrScope
    from levada.mx.util import (
        is_np_array as is_np_array,
        is_np_shape as is_np_shape,
        np_array as np_array,
        np_shape as np_shape,
        set_np_shape as set_np_shape,
        use_np as use_np,
        use_np_array as use_np_array,
        use_np_shape as use_np_shape,
    )

    img = image
    mon = monitor
    init = initializer
    kv = kvstore
    mod = module
    ndarray = nd
    numpy = np
    numpy_extension = npx
    symbol = sym

__version__ = "1.9.1"

lazy.attach(__name__)
