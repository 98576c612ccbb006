"""Keras: layers, models and the training loop, in the spellings of both Keras 2 and Keras 3."""

from levada import runtime as _runtime
from levada.keras.engine.lazy import lazy_names as _lazy_names

__version__ = "3.16.0"
"""The Keras release whose behaviour and file format Levada follows."""

__getattr__ = _lazy_names(
    __name__,
    {
        "engine.input_layer": "Input",
        "engine.input_spec": "InputSpec",
        "engine.layer": "Layer",
        "engine.model": "Functional Model",
        "engine.policy": "DTypePolicy",
        "engine.sequential": "Sequential",
        "engine.symbolic": "KerasTensor",
        "engine.weights": "Variable",
        "initializers": "Initializer",
        "losses": "Loss",
        "metrics": "Metric",
        "optimizers": "Optimizer",
        "regularizers": "Regularizer",
    },
)


def version() -> str:
    return __version__
