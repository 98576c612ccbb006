"""Optimizers, which move weights against their gradients."""

import sys as _sys

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import Family as _Family
from levada.keras.optimizers import schedules
from levada.keras.optimizers.base import Optimizer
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

globals().update({name.lower(): value for name, value in list(globals().items()) if name[0].isupper()})
legacy = experimental = _sys.modules[__name__]

_family = _Family("optimizers")
get, serialize, deserialize = _family.get, _family.serialize, _family.deserialize
__getattr__ = _lazy_names(__name__, {})
