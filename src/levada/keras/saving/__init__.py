"""Models and weights in files. Loading never runs code from a file."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.keras.engine.serialization import (
    CustomObjectScope as CustomObjectScope,
    custom_object_scope as custom_object_scope,
    deserialize as _deserialize,
    get_custom_objects as get_custom_objects,
    get_registered_name as get_registered_name,
    get_registered_object as get_registered_object,
    register_keras_serializable as register_keras_serializable,
    serialize_keras_object as serialize_keras_object,
)

if TYPE_CHECKING:
    from levada.keras.saving.files import (
        load_model as load_model,
        load_weights as load_weights,
        save_model as save_model,
        save_weights as save_weights,
    )

deserialize_keras_object = _deserialize

lazy.attach(__name__)
