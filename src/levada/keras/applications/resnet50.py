"""ResNet50, of which Keras 2 and TensorFlow 1 have an earlier design, with other names and other weights."""

from typing import Any

from levada.keras import layers
from levada.keras.applications import resnet
from levada.keras.applications._application import Application, channel_axis
from levada.keras.applications.imagenet_utils import decode_predictions, preprocess_input
from levada.keras.applications.resnet import ResNet101, ResNet152
from levada.keras.dialects import differences

__all__ = ["ResNet50", "ResNet101", "ResNet152", "decode_predictions", "preprocess_input"]


def _conv(x: Any, branch: str, filters: int, size: int = 1, stride: int = 1) -> Any:
    padding = "same" if size == 3 else "valid"
    x = layers.Conv2D(filters, size, stride, padding, kernel_initializer="he_normal", name=f"res{branch}")(x)
    return layers.BatchNormalization(channel_axis(), name=f"bn{branch}")(x)


def _relu(x: Any) -> Any:
    return layers.Activation("relu")(x)


def _features(x: Any) -> Any:
    x = layers.ZeroPadding2D(3, name="conv1_pad")(x)
    x = layers.Conv2D(64, 7, strides=2, kernel_initializer="he_normal", name="conv1")(x)
    x = _relu(layers.BatchNormalization(channel_axis(), name="bn_conv1")(x))
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D(1, name="pool1_pad")(x))
    for stage, blocks in enumerate(("abc", "abcd", "abcdef", "abc")):
        for block in blocks:
            branch, filters, stride = f"{stage + 2}{block}_branch", 64 << stage, 2 if stage and block == "a" else 1
            y = _relu(_conv(x, f"{branch}2a", filters, 1, stride))
            y = _conv(_relu(_conv(y, f"{branch}2b", filters, 3)), f"{branch}2c", 4 * filters)
            shortcut = _conv(x, f"{branch}1", 4 * filters, 1, stride) if block == "a" else x
            x = _relu(layers.add([y, shortcut]))
    return x


_EARLIER = Application(
    "resnet50",
    _features,
    ("a7b3fe01876f51b976af0dea6bc144eb", "a268eb855778b3df3c7506639542a6af"),
    old_head="fc1000",
    site="https://github.com/fchollet/deep-learning-models/releases/download",
    folder="v0.2",
)


def ResNet50(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _EARLIER if differences.RESNET50_IS_THE_EARLIER() else resnet.ResNet50
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
