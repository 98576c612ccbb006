"""The normalization layers of TensorFlow Addons."""

from typing import Any

from levada.core import lazy
from levada.keras.engine.serialization import get_custom_objects
from levada.keras.layers._normalization import GroupNormalization

__all__ = ["GroupNormalization", "InstanceNormalization"]


class InstanceNormalization(GroupNormalization):
    """Normalizes each channel of each sample by itself."""

    _unused = ("groups",)

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        *,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            -1,
            axis,
            epsilon,
            center,
            scale,
            beta_initializer,
            gamma_initializer,
            beta_regularizer=beta_regularizer,
            gamma_regularizer=gamma_regularizer,
            beta_constraint=beta_constraint,
            gamma_constraint=gamma_constraint,
            **kwargs,
        )


# Files of early releases name the class without its package.
get_custom_objects().update(
    dict.fromkeys(("Addons>InstanceNormalization", "InstanceNormalization"), InstanceNormalization)
)


lazy.attach(__name__, "tensorflow_addons.layers")
