"""Models and weights in files. Loading never runs code from a file."""

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import (
    custom_object_scope,
    deserialize as deserialize_keras_object,
    get_custom_objects,
    get_registered_name,
    get_registered_object,
    register_keras_serializable,
    serialize as serialize_keras_object,
)

CustomObjectScope = custom_object_scope

__getattr__ = _lazy_names(__name__, {"saving.files": "load_model load_weights save_model save_weights"})
