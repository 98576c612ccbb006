# Written by `make stubs`. Do not edit.
"""Models, and making one from another or from a description."""
from levada.keras import Input as Input
from levada.keras.engine.model import Model as Model
from levada.keras.engine.sequential import Sequential as Sequential
from levada.keras.saving.files import load_model as load_model
from typing import Any as _Any
def clone_model(model, input_tensors=None, clone_function=None) -> _Any:
    """A model of the same architecture with new weights. `clone_function` makes the twin of each layer."""
def model_from_config(config, custom_objects=None) -> _Any: ...
def model_from_json(json_string, custom_objects=None) -> _Any: ...
def save_model(model, filepath, overwrite=True, include_optimizer=True, save_format=None, signatures=None, save_traces=True) -> None:
    """A path that ends as neither an HDF5 file's nor an archive's does becomes a SavedModel, as in Keras 2.

    That holds an archive too, so it needs no traces of layers."""
