"""Xception (Chollet, 2016)."""

from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis, to_unit_range as preprocess_input
from levada.keras.applications.imagenet_utils import decode_predictions

__all__ = ["Xception", "decode_predictions", "preprocess_input"]


def _relu(x: Any, name: str) -> Any:
    return layers.Activation("relu", name=f"{name}_act")(x)


def _normalized(x: Any, name: str | None = None) -> Any:
    return layers.BatchNormalization(channel_axis(), name=name and f"{name}_bn")(x)


def _separable(x: Any, name: str, filters: int) -> Any:
    return _normalized(layers.SeparableConv2D(filters, 3, padding="same", use_bias=False, name=name)(x), name)


def _features(x: Any) -> Any:
    for name, filters, stride in ("block1_conv1", 32, 2), ("block1_conv2", 64, 1):
        x = _relu(_normalized(layers.Conv2D(filters, 3, strides=stride, use_bias=False, name=name)(x), name), name)
    for block, widths in enumerate([(128, 128), (256, 256), (728, 728), *[(728,) * 3] * 8, (728, 1024)], 2):
        shrinks = len(widths) == 2
        shortcut = _normalized(layers.Conv2D(widths[-1], 1, 2, "same", use_bias=False)(x)) if shrinks else x
        for i, filters in enumerate(widths, 1):
            name = f"block{block}_sepconv{i}"
            x = _separable(x if (block, i) == (2, 1) else _relu(x, name), name, filters)
        x = layers.add(
            [layers.MaxPooling2D(3, 2, "same", name=f"block{block}_pool")(x) if shrinks else x, shortcut]
        )
    for name, filters in ("block14_sepconv1", 1536), ("block14_sepconv2", 2048):
        x = _relu(_separable(x, name, filters), name)
    return x


def Xception(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = Application(
        "xception", _features, ("0a58e3b7378bc2990ea3b43d5981f1f6", "b0042744bf5b25fce3cb969f33bebb97"), 299, 71
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
