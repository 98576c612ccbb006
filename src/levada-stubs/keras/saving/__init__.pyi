# Written by `make stubs`. Do not edit.
"""Models and weights in files. Loading never runs code from a file."""
from levada.keras.engine.serialization import deserialize as _deserialize
from levada.keras.engine.serialization import get_custom_objects as get_custom_objects
from levada.keras.engine.serialization import get_registered_name as get_registered_name
from levada.keras.engine.serialization import get_registered_object as get_registered_object
from levada.keras.engine.serialization import register_keras_serializable as register_keras_serializable
from levada.keras.engine.serialization import serialize as _serialize
from levada.keras.models import save_model as save_model
from levada.keras.saving.files import load_model as load_model
from levada.keras.saving.files import load_weights as load_weights
from levada.keras.saving.files import save_weights as save_weights
from levada.keras.utils import custom_object_scope as _custom_object_scope
from levada.keras.utils import custom_object_scope as custom_object_scope
from typing import Any as _Any
CustomObjectScope = _custom_object_scope
deserialize_keras_object = _deserialize
serialize_keras_object = _serialize
