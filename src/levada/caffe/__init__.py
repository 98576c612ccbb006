"""Caffe's Python interface. docs/caffe.md describes it."""

from levada import ops
from levada.caffe import draw, io, proto, stock
from levada.caffe.blob import Blob
from levada.caffe.classifier import Classifier
from levada.caffe.devices import (
    set_device,
    set_mode_cpu,
    set_mode_gpu,
    set_random_seed,
    set_solver_count,
    solver_count,
    solver_rank,
)
from levada.caffe.layer import TEST, TRAIN, Layer, layer_type_list, register_fields, register_layer
from levada.caffe.logs import init_log, log
from levada.caffe.net import Net
from levada.caffe.net_spec import NetSpec, layers, params, to_proto
from levada.caffe.solver import (
    AdaDeltaSolver,
    AdaGradSolver,
    AdamSolver,
    NesterovSolver,
    RMSPropSolver,
    SGDSolver,
    Solver,
    get_solver,
)
from levada.caffe.steps import Call

__version__ = "1.0.0"
