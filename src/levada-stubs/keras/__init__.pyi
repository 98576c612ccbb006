# Written by `make stubs`. Do not edit.
"""Keras: layers, models and the training loop, in each of its dialects."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras import activations as activations
from levada.keras import applications as applications
from levada.keras import backend as backend
from levada.keras import callbacks as callbacks
from levada.keras import config as config
from levada.keras import constraints as constraints
from levada.keras import datasets as datasets
from levada.keras import engine as engine
from levada.keras import export as export
from levada.keras import initializers as initializers
from levada.keras import layers as layers
from levada.keras import losses as losses
from levada.keras import metrics as metrics
from levada.keras import mixed_precision as mixed_precision
from levada.keras import models as models
from levada.keras import ops as ops
from levada.keras import optimizers as optimizers
from levada.keras import preprocessing as preprocessing
from levada.keras import random as random
from levada.keras import regularizers as regularizers
from levada.keras import saving as saving
from levada.keras import utils as utils
from levada.keras import wrappers as wrappers
from levada.keras.engine.input_spec import InputSpec as InputSpec
from levada.keras.engine.layer import Layer as Layer
from levada.keras.engine.model import Model as Model
from levada.keras.engine.policy import DTypePolicy as DTypePolicy
from levada.keras.engine.sequential import Sequential as Sequential
from levada.keras.engine.symbolic import KerasTensor as KerasTensor
from levada.keras.engine.weights import Variable as Variable
from levada.keras.initializers import Initializer as Initializer
from levada.keras.losses.base import Loss as Loss
from levada.keras.metrics.base import Metric as Metric
from levada.keras.optimizers.base import Optimizer as Optimizer
from levada.keras.regularizers import Regularizer as Regularizer
from typing import Any as _Any
def Input(shape=None, batch_size=None, dtype=None, sparse=None, ragged=None, batch_shape=None, name=None, tensor=None, optional=False) -> _Tensor:
    """A symbolic tensor, on which layers and ops are called to describe a model."""
__version__: str
def version() -> str:
    """The release of Keras whose behaviour this program gets."""
