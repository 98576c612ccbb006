"""Gluon's layers."""

from levada.mx.gluon.block import Block as Block
from levada.mx.gluon.hybrid import HybridBlock as HybridBlock, SymbolBlock as SymbolBlock
from levada.mx.gluon.nn._basic import (
    ELU as ELU,
    GELU as GELU,
    SELU as SELU,
    Activation as Activation,
    Dense as Dense,
    Dropout as Dropout,
    Embedding as Embedding,
    Flatten as Flatten,
    HybridLambda as HybridLambda,
    HybridSequential as HybridSequential,
    Lambda as Lambda,
    LeakyReLU as LeakyReLU,
    PReLU as PReLU,
    Sequential as Sequential,
    Swish as Swish,
)
from levada.mx.gluon.nn._images import (
    AvgPool1D as AvgPool1D,
    AvgPool2D as AvgPool2D,
    AvgPool3D as AvgPool3D,
    Conv1D as Conv1D,
    Conv1DTranspose as Conv1DTranspose,
    Conv2D as Conv2D,
    Conv2DTranspose as Conv2DTranspose,
    Conv3D as Conv3D,
    Conv3DTranspose as Conv3DTranspose,
    GlobalAvgPool1D as GlobalAvgPool1D,
    GlobalAvgPool2D as GlobalAvgPool2D,
    GlobalAvgPool3D as GlobalAvgPool3D,
    GlobalMaxPool1D as GlobalMaxPool1D,
    GlobalMaxPool2D as GlobalMaxPool2D,
    GlobalMaxPool3D as GlobalMaxPool3D,
    MaxPool1D as MaxPool1D,
    MaxPool2D as MaxPool2D,
    MaxPool3D as MaxPool3D,
    ReflectionPad2D as ReflectionPad2D,
)
from levada.mx.gluon.nn._normalization import (
    BatchNorm as BatchNorm,
    BatchNormReLU as BatchNormReLU,
    GroupNorm as GroupNorm,
    InstanceNorm as InstanceNorm,
    LayerNorm as LayerNorm,
)
