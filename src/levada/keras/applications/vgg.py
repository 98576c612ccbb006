"""VGG (Simonyan and Zisserman, 2014)."""

from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application
from levada.keras.applications.imagenet_utils import decode_predictions, preprocess_input

__all__ = ["VGG16", "VGG19", "decode_predictions", "preprocess_input"]


def _features(depth: int, x: Any) -> Any:
    for block, filters in enumerate((64, 128, 256, 512, 512), 1):
        for i in range(2 if block <= 2 else depth):
            x = layers.Conv2D(filters, 3, padding="same", activation="relu", name=f"block{block}_conv{i + 1}")(x)
        x = layers.MaxPooling2D(name=f"block{block}_pool")(x)
    return x


def _neck(x: Any) -> Any:
    x = layers.Flatten(name="flatten")(x)
    for name in "fc1", "fc2":
        x = layers.Dense(4096, "relu", name=name)(x)
    return x


def _vgg(name: str, depth: int, *hashes: Any) -> Application:
    return Application(name, partial(_features, depth), hashes, neck=_neck)


def VGG16(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _vgg("vgg16", 3, "64373286793e3c8b2b4e3219cbf3544b", "6d6bbae143d832006294945121d1f1fc")
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def VGG19(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _vgg("vgg19", 4, "cbe5617147190e668d6c5d5026f83318", "253f8cb515780f3b799900260a226db6")
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
