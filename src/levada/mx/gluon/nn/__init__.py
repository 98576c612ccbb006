"""Gluon's layers."""

from levada.mx.gluon.block import Block
from levada.mx.gluon.hybrid import HybridBlock, SymbolBlock
from levada.mx.gluon.nn._basic import (
    ELU,
    GELU,
    SELU,
    Activation,
    Dense,
    Dropout,
    Embedding,
    Flatten,
    HybridLambda,
    HybridSequential,
    Lambda,
    LeakyReLU,
    PReLU,
    Sequential,
    Swish,
)
from levada.mx.gluon.nn._images import *
from levada.mx.gluon.nn._normalization import BatchNorm, BatchNormReLU, GroupNorm, InstanceNorm, LayerNorm
