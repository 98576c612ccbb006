"""Keras: layers, models and the training loop, in each of its dialects."""

from typing import Any as _Any

from levada import runtime as _runtime
from levada.keras import dialects as _dialects
from levada.keras.engine.lazy import lazy_names as _lazy_names

_find = _lazy_names(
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
    """The release of Keras whose behaviour this program gets."""
    return _dialects.current().version


def __getattr__(name: str) -> _Any:
    return version() if name == "__version__" else _find(name)
