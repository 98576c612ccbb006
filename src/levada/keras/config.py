"""Keras 3's home for the global settings."""

# ruff: noqa: F401

from levada.keras.backend._state import (
    backend as backend,
    epsilon as epsilon,
    floatx as floatx,
    image_data_format as image_data_format,
    set_epsilon as set_epsilon,
    set_floatx as set_floatx,
    set_image_data_format as set_image_data_format,
)
from levada.keras.engine.policy import global_policy as dtype_policy, set_global_policy as set_dtype_policy
