"""Densely connected networks (Huang and others, 2016)."""

from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications import imagenet_utils
from levada.keras.applications._application import Application, channel_axis
from levada.keras.applications.imagenet_utils import decode_predictions
from levada.keras.dialects import differences

__all__ = ["DenseNet121", "DenseNet169", "DenseNet201", "decode_predictions", "preprocess_input"]


def preprocess_input(x: Any, data_format: str | None = None, *, mode: str = "torch") -> Any:
    """Images with each channel standardized over ImageNet."""
    return imagenet_utils.preprocess_input(x, data_format, mode)


def _activated(x: Any, prefix: str) -> Any:
    x = layers.BatchNormalization(channel_axis(), epsilon=1.001e-5, name=f"{prefix}bn")(x)
    return layers.Activation("relu", name=f"{prefix}relu")(x)


def _features(depths: tuple[int, ...], x: Any) -> Any:
    stem = f"conv1{differences.DENSENET_STEM_SEPARATOR()}"
    x = layers.Conv2D(64, 7, strides=2, use_bias=False, name=f"{stem}conv")(layers.ZeroPadding2D(3)(x))
    x = layers.MaxPooling2D(3, 2, name="pool1")(layers.ZeroPadding2D(1)(_activated(x, stem)))
    for stage, depth in enumerate((6, 12, *depths), 2):
        for block in range(1, depth + 1):
            name = f"conv{stage}_block{block}"
            y = layers.Conv2D(128, 1, use_bias=False, name=f"{name}_1_conv")(_activated(x, f"{name}_0_"))
            y = layers.Conv2D(32, 3, 1, "same", use_bias=False, name=f"{name}_2_conv")(_activated(y, f"{name}_1_"))
            x = layers.concatenate([x, y], channel_axis(), name=f"{name}_concat")
        if stage < 5:
            halve = layers.Conv2D(x.shape[channel_axis()] // 2, 1, use_bias=False, name=f"pool{stage}_conv")
            x = layers.AveragePooling2D(2, name=f"pool{stage}_pool")(halve(_activated(x, f"pool{stage}_")))
    return _activated(x, "")


def _densenet(layers: int, depths: tuple[int, ...], *hashes: Any) -> Application:
    return Application(
        f"densenet{layers}", partial(_features, depths), hashes, old_head="fc1000", folder="densenet"
    )


def DenseNet121(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _densenet(121, (24, 16), "9d60b8095a5708f2dcce2bca79d332c7", "30ee3e1110167f948a6b9946edeeb738")
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def DenseNet169(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _densenet(169, (32, 32), "d699b8f76981ab1b30698df4c175e90b", "b8c4d4c20dd625c148057b9ff1c1176b")
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)


def DenseNet201(
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    input_shape: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    classifier_activation: Any = "softmax",
    name: str | None = None,
) -> Any:
    network = _densenet(201, (48, 32), "1ceb130c1ea1b78c3bf6114dbdfd8807", "c13680b51ded0fb44dff2d8f86ac8bb1")
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
