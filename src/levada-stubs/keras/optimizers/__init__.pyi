# Written by `make stubs`. Do not edit.
"""Optimizers, which move weights against their gradients."""
from levada.keras import optimizers as _optimizers
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.optimizers import legacy as legacy
from levada.keras.optimizers import schedules as schedules
from levada.keras.optimizers.base import Optimizer as Optimizer
from levada.keras.optimizers.loss_scaling import LossScaleOptimizer as LossScaleOptimizer
from levada.keras.optimizers.standard import Adadelta as Adadelta
from levada.keras.optimizers.standard import Adadelta as _Adadelta
from levada.keras.optimizers.standard import Adafactor as Adafactor
from levada.keras.optimizers.standard import Adagrad as Adagrad
from levada.keras.optimizers.standard import Adagrad as _Adagrad
from levada.keras.optimizers.standard import Adam as Adam
from levada.keras.optimizers.standard import Adam as _Adam
from levada.keras.optimizers.standard import AdamW as AdamW
from levada.keras.optimizers.standard import Adamax as Adamax
from levada.keras.optimizers.standard import Adamax as _Adamax
from levada.keras.optimizers.standard import Ftrl as Ftrl
from levada.keras.optimizers.standard import Ftrl as _Ftrl
from levada.keras.optimizers.standard import Lamb as Lamb
from levada.keras.optimizers.standard import Lion as Lion
from levada.keras.optimizers.standard import Nadam as Nadam
from levada.keras.optimizers.standard import Nadam as _Nadam
from levada.keras.optimizers.standard import RMSprop as RMSprop
from levada.keras.optimizers.standard import RMSprop as _RMSprop
from levada.keras.optimizers.standard import SGD as SGD
from levada.keras.optimizers.standard import SGD as _SGD
from typing import Any as _Any
adadelta = _Adadelta
adagrad = _Adagrad
adam = _Adam
adamax = _Adamax
def deserialize(config, custom_objects=None) -> _Any:
    """Before Keras 3, this leaves a built-in class's name in `config` in lower case."""
experimental = _optimizers
ftrl = _Ftrl
def get(identifier) -> _Any:
    """An instance or a function, for a name, a config, a class or itself. None stays None."""
nadam = _Nadam
rmsprop = _RMSprop
sgd = _SGD
