# Written by `make stubs`. Do not edit.
"""What layers and models are made of. Users reach it through `keras.layers` and `keras.models`."""
from levada.keras import Input as Input
from levada.keras import engine as _engine
from levada.keras.engine.input_layer import InputLayer as InputLayer
from levada.keras.engine.input_spec import InputSpec as InputSpec
from levada.keras.engine.layer import Layer as Layer
from levada.keras.engine.lazy import lazy_names as lazy_names
from levada.keras.engine.model import Model as Model
from typing import Any as _Any
base_layer = _engine
training = _engine
