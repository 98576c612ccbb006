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
from levada.mx.gluon.nn._images import (
    AvgPool1D,
    AvgPool2D,
    AvgPool3D,
    Conv1D,
    Conv1DTranspose,
    Conv2D,
    Conv2DTranspose,
    Conv3D,
    Conv3DTranspose,
    GlobalAvgPool1D,
    GlobalAvgPool2D,
    GlobalAvgPool3D,
    GlobalMaxPool1D,
    GlobalMaxPool2D,
    GlobalMaxPool3D,
    MaxPool1D,
    MaxPool2D,
    MaxPool3D,
    ReflectionPad2D,
)
from levada.mx.gluon.nn._normalization import BatchNorm, BatchNormReLU, GroupNorm, InstanceNorm, LayerNorm
