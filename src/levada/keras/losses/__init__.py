"""Losses: what training makes small."""

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import Family as _Family
from levada.keras.losses.base import Loss, LossFunctionWrapper, Reduction
from levada.keras.losses.classes import *
from levada.keras.losses.functions import *

_family = _Family("losses")
get, serialize, deserialize = _family.get, _family.serialize, _family.deserialize
__getattr__ = _lazy_names(__name__, {})
