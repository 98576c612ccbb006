"""What the networks have in common: their arguments, input, head and published weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from levada import keras
from levada.core.tensor import Tensor
from levada.keras import layers
from levada.keras.applications.imagenet_utils import preprocess_input
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice


def to_unit_range(x: Any, data_format: str | None = None, *, mode: str = "tf") -> Any:
    """Images with their pixels scaled to [-1, 1]."""
    return preprocess_input(x, data_format, mode)


def channel_axis() -> int:
    return 1 if keras.backend.image_data_format() == "channels_first" else -1


def _pooled(x: Tensor) -> Any:
    return layers.GlobalAveragePooling2D(name="avg_pool")(x)


@dataclass(frozen=True)
class Application:
    """Calling it builds the network."""

    name: str
    features: Callable[[Tensor], Tensor]
    hashes: tuple[str | None, str | None]
    """Of the published weights, with the head and without."""
    size: int = 224
    smallest: int = 32
    neck: Callable[[Tensor], Tensor] = _pooled
    """What lies between the features and the last layer."""
    old_head: str | None = None
    """The last layer's name before TensorFlow 2.2, if it was not `predictions`."""
    site: str = "https://storage.googleapis.com/tensorflow/keras-applications"
    folder: str | None = None
    head_initializer: Any = "glorot_uniform"
    files: tuple[str, str] | None = None
    head: Callable[[Tensor, int, Any], Tensor] | None = None
    """From the features, the number of classes and the activation, if it does not end in a Dense layer."""

    def __call__(
        self,
        include_top: bool = True,
        weights: Any = "imagenet",
        input_tensor: Any = None,
        input_shape: Any = None,
        pooling: str | None = None,
        classes: int = 1000,
        classifier_activation: Any = "softmax",
        name: str | None = None,
    ) -> Any:
        choice("pooling", pooling, ("avg", "max", None))
        if weights == "imagenet" and include_top and classes != 1000:
            raise ValueError(f"With the head's ImageNet weights, classes must be 1000, not {classes}.")
        shape = self._input_shape(input_shape, include_top, weights == "imagenet")
        if not keras.backend.is_keras_tensor(input_tensor):
            input_tensor = layers.Input(shape, tensor=input_tensor)
        x = self.features(input_tensor)
        if include_top and self.head:
            x = self.head(x, classes, classifier_activation)
        elif include_top:
            head = self.old_head if self.old_head and differences.HEADS_HAVE_THEIR_OWN_NAMES() else "predictions"
            x = layers.Dense(classes, classifier_activation, kernel_initializer=self.head_initializer, name=head)(
                self.neck(x)
            )
        elif pooling:
            x = _pooled(x) if pooling == "avg" else layers.GlobalMaxPooling2D(name="max_pool")(x)
        model = keras.Model(keras.utils.get_source_inputs(input_tensor), x, name=name or self.name)
        if weights is not None:
            model.load_weights(self._download(include_top) if weights == "imagenet" else weights)
        return model

    def _input_shape(self, given: Any, include_top: bool, published: bool) -> tuple[Any, ...]:
        first = channel_axis() == 1
        sizes = (self.size if include_top else None,) * 2
        default = (3, *sizes) if first else (*sizes, 3)
        shape = default if given is None else tuple(given)
        if len(shape) != 3 or any(size and size < self.smallest for size in (shape[1:] if first else shape[:2])):
            raise ValueError(
                f"input_shape must be that of an image of {self.smallest} pixels a side or more: {shape}."
            )
        if published and any(needed not in (None, size) for needed, size in zip(default, shape, strict=True)):
            raise ValueError(f"With the ImageNet weights, input_shape must be {default}, not {shape}.")
        return shape

    def _download(self, include_top: bool) -> Any:
        stem, which = f"{self.name}_weights_tf_dim_ordering_tf_kernels", int(not include_top)
        file = (self.files or (f"{stem}.h5", f"{stem}_notop.h5"))[which]
        origin = f"{self.site}/{self.folder or self.name}/{file}"
        return keras.utils.get_file(file, origin, cache_subdir="models", file_hash=self.hashes[which])
