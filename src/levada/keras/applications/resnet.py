"""Residual networks (He and others, 2015)."""

from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis
from levada.keras.applications.imagenet_utils import decode_predictions, preprocess_input

__all__ = ["ResNet50", "ResNet101", "ResNet152", "decode_predictions", "preprocess_input"]


def _conv(x: Any, name: str, filters: int, size: int = 1, stride: int = 1, relu: bool = True) -> Any:
    x = layers.Conv2D(filters, size, stride, "same" if size == 3 else "valid", name=f"{name}_conv")(x)
    x = layers.BatchNormalization(channel_axis(), epsilon=1.001e-5, name=f"{name}_bn")(x)
    return layers.Activation("relu", name=f"{name}_relu")(x) if relu else x


def _features(depths: tuple[int, ...], x: Any) -> Any:
    x = _conv(layers.ZeroPadding2D(3, name="conv1_pad")(x), "conv1", 64, 7, 2)
    x = layers.MaxPooling2D(3, 2, name="pool1_pool")(layers.ZeroPadding2D(1, name="pool1_pad")(x))
    for stage, depth in enumerate(depths):
        for block in range(depth):
            name, filters, stride = (
                f"conv{stage + 2}_block{block + 1}",
                64 << stage,
                2 if stage and not block else 1,
            )
            shortcut = x if block else _conv(x, f"{name}_0", 4 * filters, 1, stride, relu=False)
            x = _conv(_conv(x, f"{name}_1", filters, 1, stride), f"{name}_2", filters, 3)
            x = layers.Add(name=f"{name}_add")([shortcut, _conv(x, f"{name}_3", 4 * filters, relu=False)])
            x = layers.Activation("relu", name=f"{name}_out")(x)
    return x


def _resnet(name: str, depths: tuple[int, ...], *hashes: Any) -> Application:
    return Application(name, partial(_features, depths), hashes, old_head="probs", folder="resnet")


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
    network = _resnet(
        "resnet50", (3, 4, 6, 3), "2cb95161c43110f7111970584f804107", "4d473c1dd8becc155b73f8504c6f6626"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def ResNet101(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _resnet(
        "resnet101", (3, 4, 23, 3), "f1aeb4b969a6efcfb50fad2f0c20cfc5", "88cf7a10940856eca736dc7b7e228a21"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def ResNet152(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _resnet(
        "resnet152", (3, 8, 36, 3), "100835be76be38e30d865e96f2aaae62", "ee4c566cf9a93f14d82f913c2dc6dd0c"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
