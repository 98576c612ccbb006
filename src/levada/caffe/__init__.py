"""Caffe's Python interface. docs/caffe.md describes it."""

from levada import ops
from levada.caffe import draw as draw, io as io, net_spec as net_spec, proto as proto, stock
from levada.caffe.blob import Blob as Blob
from levada.caffe.classifier import Classifier as Classifier
from levada.caffe.devices import (
    set_device as set_device,
    set_mode_cpu as set_mode_cpu,
    set_mode_gpu as set_mode_gpu,
    set_random_seed as set_random_seed,
    set_solver_count as set_solver_count,
    solver_count as solver_count,
    solver_rank as solver_rank,
)
from levada.caffe.layer import (
    TEST as TEST,
    TRAIN as TRAIN,
    Layer as Layer,
    layer_type_list as layer_type_list,
    register_fields as register_fields,
    register_layer as register_layer,
)
from levada.caffe.logs import init_log as init_log, log as log
from levada.caffe.net import Net as Net
from levada.caffe.net_spec import NetSpec as NetSpec, layers as layers, params as params, to_proto as to_proto
from levada.caffe.solver import (
    AdaDeltaSolver as AdaDeltaSolver,
    AdaGradSolver as AdaGradSolver,
    AdamSolver as AdamSolver,
    NesterovSolver as NesterovSolver,
    RMSPropSolver as RMSPropSolver,
    SGDSolver as SGDSolver,
    Solver as Solver,
    get_solver as get_solver,
)
from levada.caffe.steps import Call as Call

__version__ = "1.0.0"
