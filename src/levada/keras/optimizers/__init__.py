"""Optimizers, which move weights against their gradients."""

from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.keras.dialects import differences
from levada.keras.engine import serialization
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.optimizers import legacy as legacy, schedules as schedules
from levada.keras.optimizers.base import Optimizer as Optimizer
from levada.keras.optimizers.loss_scaling import LossScaleOptimizer as LossScaleOptimizer
from levada.keras.optimizers.recent import Muon as Muon, ScheduleFreeAdamW as ScheduleFreeAdamW
from levada.keras.optimizers.standard import (
    SGD as SGD,
    Adadelta as Adadelta,
    Adafactor as Adafactor,
    Adagrad as Adagrad,
    Adam as Adam,
    Adamax as Adamax,
    AdamW as AdamW,
    Ftrl as Ftrl,
    Lamb as Lamb,
    Lion as Lion,
    Nadam as Nadam,
    RMSprop as RMSprop,
)

if TYPE_CHECKING:
    from levada.keras import optimizers as experimental

sgd = SGD
adadelta = Adadelta
adafactor = Adafactor
adagrad = Adagrad
adam = Adam
adamax = Adamax
adamw = AdamW
ftrl = Ftrl
lamb = Lamb
lion = Lion
lossscaleoptimizer = LossScaleOptimizer
muon = Muon
nadam = Nadam
optimizer = Optimizer
rmsprop = RMSprop


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Before Keras 3, this leaves a built-in class's name in `config` in lower case."""
    optimizer = serialization.deserialize(config, custom_objects, "optimizers")
    is_builtin = isinstance(config, dict) and globals().get(config["class_name"]) is type(optimizer)
    if is_builtin and differences.DESERIALIZING_LOWERS_THE_NAME.value_in(optimizer._dialect):
        config["class_name"] = config["class_name"].lower()
    return optimizer


def get(identifier: Any) -> Any:
    """An optimizer, for a name, a config, a class or itself. None stays None."""
    return serialization.identify(identifier, "optimizers")


lazy.attach(__name__)
