"""What layers and models are made of. Users reach it through `keras.layers` and `keras.models`."""

from levada.keras.engine.lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "engine.layer": "Layer",
        "engine.input_spec": "InputSpec",
        "engine.input_layer": "Input InputLayer",
        "engine.model": "Model",
    },
    aliases="base_layer topology training",
)
