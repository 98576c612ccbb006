"""Losses: what training makes small."""

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import serialize
from levada.keras.losses.base import Loss, LossFunctionWrapper, Reduction
from levada.keras.losses.classes import *
from levada.keras.losses.functions import *
from levada.keras.losses.identifiers import deserialize, get

__getattr__ = _lazy_names(__name__, {})
