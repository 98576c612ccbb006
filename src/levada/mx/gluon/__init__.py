"""Gluon: networks as blocks that hold parameters."""

from levada.mx.gluon import block, contrib, data, loss, model_zoo, nn, parameter, rnn, trainer, utils
from levada.mx.gluon.block import Block
from levada.mx.gluon.hybrid import HybridBlock, SymbolBlock
from levada.mx.gluon.parameter import Constant, Parameter
from levada.mx.gluon.parameter_dict import ParameterDict
from levada.mx.gluon.trainer import Trainer
