"""Residual networks that normalize before each convolution (He and others, 2016)."""

from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis, to_unit_range as preprocess_input
from levada.keras.applications.imagenet_utils import decode_predictions

__all__ = ["ResNet50V2", "ResNet101V2", "ResNet152V2", "decode_predictions", "preprocess_input"]


def _activated(x: Any, name: str) -> Any:
    x = layers.BatchNormalization(channel_axis(), epsilon=1.001e-5, name=f"{name}_bn")(x)
    return layers.Activation("relu", name=f"{name}_relu")(x)


def _block(inputs: Any, name: str, filters: int, stride: int, is_first: bool) -> Any:
    x = _activated(inputs, f"{name}_preact")
    if is_first:
        shortcut = layers.Conv2D(4 * filters, 1, name=f"{name}_0_conv")(x)
    else:
        shortcut = layers.MaxPooling2D(1, stride)(inputs) if stride > 1 else inputs
    x = _activated(layers.Conv2D(filters, 1, use_bias=False, name=f"{name}_1_conv")(x), f"{name}_1")
    x = layers.ZeroPadding2D(1, name=f"{name}_2_pad")(x)
    x = _activated(layers.Conv2D(filters, 3, strides=stride, use_bias=False, name=f"{name}_2_conv")(x), f"{name}_2")
    return layers.Add(name=f"{name}_out")([shortcut, layers.Conv2D(4 * filters, 1, name=f"{name}_3_conv")(x)])


def _features(depths: tuple[int, ...], x: Any) -> Any:
    x = layers.Conv2D(64, 7, strides=2, name="conv1_conv")(layers.ZeroPadding2D(3, name="conv1_pad")(x))
    x = layers.MaxPooling2D(3, 2, name="pool1_pool")(layers.ZeroPadding2D(1, name="pool1_pad")(x))
    for stage, depth in enumerate(depths):
        for block in range(1, depth + 1):
            stride = 2 if block == depth and stage < len(depths) - 1 else 1
            x = _block(x, f"conv{stage + 2}_block{block}", 64 << stage, stride, block == 1)
    return _activated(x, "post")


def _resnet(name: str, depths: tuple[int, ...], *hashes: Any) -> Application:
    return Application(name, partial(_features, depths), hashes, old_head="probs", folder="resnet")


def ResNet50V2(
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
        "resnet50v2", (3, 4, 6, 3), "3ef43a0b657b3be2300d5770ece849e0", "fac2f116257151a9d068a22e544a4917"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def ResNet101V2(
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
        "resnet101v2", (3, 4, 23, 3), "6343647c601c52e1368623803854d971", "c0ed64b8031c3730f411d2eb4eea35b5"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def ResNet152V2(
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
        "resnet152v2", (3, 8, 36, 3), "a49b44d1979771252814e80f8ec446f9", "ed17cf2e0169df9d443503ef94b23b33"
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
