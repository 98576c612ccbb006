"""Optimizers, which move weights against their gradients."""

import sys as _sys
from typing import Any as _Any

from levada.keras import dialects as _dialects
from levada.keras.engine import serialization as _serialization
from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import serialize
from levada.keras.optimizers import legacy, schedules
from levada.keras.optimizers.base import Optimizer
from levada.keras.optimizers.loss_scaling import LossScaleOptimizer
from levada.keras.optimizers.standard import (
    SGD,
    Adadelta,
    Adafactor,
    Adagrad,
    Adam,
    Adamax,
    AdamW,
    Ftrl,
    Lamb,
    Lion,
    Nadam,
    RMSprop,
)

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
nadam = Nadam
optimizer = Optimizer
rmsprop = RMSprop
experimental = _sys.modules[__name__]

__getattr__ = _lazy_names(__name__, {})


def deserialize(config: _Any, custom_objects: _Any = None) -> _Any:
    """Before Keras 3, this leaves a built-in class's name in `config` in lower case."""
    optimizer = _serialization.deserialize(config, custom_objects, "optimizers")
    is_builtin = isinstance(config, dict) and globals().get(config["class_name"]) is type(optimizer)
    if is_builtin and _dialects.differences.DESERIALIZING_LOWERS_THE_NAME.value_in(optimizer._dialect):
        config["class_name"] = config["class_name"].lower()
    return optimizer


def get(identifier: _Any) -> _Any:
    """An optimizer, for a name, a config, a class or itself. None stays None."""
    return _serialization.identify(identifier, "optimizers")
