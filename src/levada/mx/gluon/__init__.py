"""Gluon: networks as blocks that hold parameters."""

from levada.mx.gluon import (
    block as block,
    contrib as contrib,
    data as data,
    loss as loss,
    model_zoo as model_zoo,
    nn as nn,
    parameter as parameter,
    rnn as rnn,
    trainer as trainer,
    utils as utils,
)
from levada.mx.gluon.block import Block as Block
from levada.mx.gluon.hybrid import HybridBlock as HybridBlock, SymbolBlock as SymbolBlock
from levada.mx.gluon.parameter import Constant as Constant, Parameter as Parameter
from levada.mx.gluon.parameter_dict import ParameterDict as ParameterDict
from levada.mx.gluon.trainer import Trainer as Trainer
