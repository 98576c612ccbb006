"""`tf.layers`: classes that keep their weights in variable scopes, and a function that applies each once."""

import inspect
from collections.abc import Callable
from typing import Any

from levada.core.docstrings import describe
from levada.keras.engine.input_spec import InputSpec
from levada.tf.compat.v1._spelling import namespace, respelled
from levada.tf.compat.v1.layers._base import Layer
from levada.tf.compat.v1.layers._core import BatchNormalization, Dense, Dropout, Flatten
from levada.tf.compat.v1.layers._spatial import (
    AveragePooling1D,
    AveragePooling2D,
    AveragePooling3D,
    Conv1D,
    Conv2D,
    Conv2DTranspose,
    Conv3D,
    Conv3DTranspose,
    MaxPooling1D,
    MaxPooling2D,
    MaxPooling3D,
    SeparableConv1D,
    SeparableConv2D,
)

__getattr__ = namespace(__name__, {})


def _weighted(kind: type[Layer], last: str = "trainable name reuse") -> Callable[..., Any]:
    """Here `name` is exactly that of the variable scope, so that `reuse` finds the weights again.

    By position it takes the arguments of the class, but ends with those of `last`.
    """
    own = [x.name for x in inspect.signature(kind).parameters.values() if x.kind is x.POSITIONAL_OR_KEYWORD]

    def layer(inputs: Any, name: Any = None, reuse: Any = None, **kwargs: Any) -> Any:
        call = {"training": kwargs.pop("training")} if "training" in kwargs else {}
        return kind(name=name, _scope=name, _reuse=reuse, **kwargs)(inputs, **call)

    spelled = respelled(layer, " ".join(["inputs", *(x for x in own if x not in last.split()), last]))

    def apply(inputs: Any, *args: Any, name: Any = None, reuse: Any = None, **kwargs: Any) -> Any:
        given = {key: x for key, x in {"name": name, "reuse": reuse}.items() if x is not None}
        return spelled(inputs, *args, **given, **kwargs)

    return apply


def _weightless(kind: type[Layer]) -> Callable[..., Any]:
    return lambda inputs, *args, **kwargs: kind(*args, **kwargs)(inputs)


dense = _weighted(Dense)
batch_normalization = _weighted(
    BatchNormalization,
    "training trainable name reuse renorm renorm_clipping renorm_momentum fused virtual_batch_size adjustment",
)
conv1d, conv2d, conv3d = map(_weighted, (Conv1D, Conv2D, Conv3D))
conv2d_transpose, conv3d_transpose = map(_weighted, (Conv2DTranspose, Conv3DTranspose))
separable_conv1d, separable_conv2d = map(_weighted, (SeparableConv1D, SeparableConv2D))
max_pooling1d, max_pooling2d, max_pooling3d = map(_weightless, (MaxPooling1D, MaxPooling2D, MaxPooling3D))
average_pooling1d, average_pooling2d, average_pooling3d = map(
    _weightless, (AveragePooling1D, AveragePooling2D, AveragePooling3D)
)


def dropout(
    inputs: Any, rate: Any = 0.5, noise_shape: Any = None, seed: Any = None, training: Any = False, name: Any = None
) -> Any:
    """If `training`, zero a share `rate` of the values and scale the rest up."""
    return Dropout(rate, noise_shape, seed, name=name)(inputs, training=training)


def flatten(inputs: Any, name: Any = None, data_format: str = "channels_last") -> Any:
    return Flatten(data_format, name=name)(inputs)


describe(
    globals(),
    dense="Apply a new dense layer.",
    conv2d="Apply a new convolution over height and width.",
    max_pooling2d="The largest value in each window of an image.",
)
