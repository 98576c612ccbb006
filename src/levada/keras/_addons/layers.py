"""The normalization layers of TensorFlow Addons."""

from levada.keras.engine.serialization import get_custom_objects
from levada.keras.layers._normalization import GroupNormalization

__all__ = ["GroupNormalization", "InstanceNormalization"]


class InstanceNormalization(GroupNormalization):
    """Normalizes each channel of each sample by itself."""

    _derived = _unused = ("groups",)

    def _prepare(self) -> None:
        self.groups = -1


# Files of early releases name the class without its package.
get_custom_objects().update(
    dict.fromkeys(("Addons>InstanceNormalization", "InstanceNormalization"), InstanceNormalization)
)


def __getattr__(name: str) -> object:
    raise AttributeError(f"Levada lacks `tensorflow_addons.layers.{name}`.")
