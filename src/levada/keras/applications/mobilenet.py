"""MobileNet (Howard and others, 2017)."""

import warnings
from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis, to_unit_range as preprocess_input
from levada.keras.applications.imagenet_utils import decode_predictions
from levada.keras.applications.mobilenet_v2 import extents
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice

__all__ = ["MobileNet", "decode_predictions", "preprocess_input"]

_FILTERS = 64, 128, 128, 256, 256, *[512] * 6, 1024, 1024
_HALVING = 2, 4, 6, 12
_PUBLISHED = {0.25: "2_5", 0.5: "5_0", 0.75: "7_5", 1.0: "1_0"}


def _activated(x: Any, name: str) -> Any:
    return layers.ReLU(6.0, name=f"{name}_relu")(layers.BatchNormalization(channel_axis(), name=f"{name}_bn")(x))


def _padded(x: Any, name: str, is_wanted: bool) -> tuple[Any, str]:
    return (layers.ZeroPadding2D(((0, 1), (0, 1)), name=name)(x), "valid") if is_wanted else (x, "same")


def _features(alpha: float, multiplier: int, x: Any) -> Any:
    x, padding = _padded(x, "conv1_pad", differences.MOBILENET_PADS_IN_A_LAYER())
    x = _activated(layers.Conv2D(int(32 * alpha), 3, 2, padding, use_bias=False, name="conv1")(x), "conv1")
    for number, filters in enumerate(_FILTERS, 1):
        stride, spatial, mixing = 2 if number in _HALVING else 1, f"conv_dw_{number}", f"conv_pw_{number}"
        x, padding = _padded(x, f"conv_pad_{number}", stride > 1)
        x = _activated(
            layers.DepthwiseConv2D(3, stride, padding, multiplier, use_bias=False, name=spatial)(x), spatial
        )
        x = _activated(
            layers.Conv2D(int(filters * alpha), 1, padding="same", use_bias=False, name=mixing)(x), mixing
        )
    return x


def _head(dropout: float, x: Any, classes: int, activation: Any) -> Any:
    x = layers.Dropout(dropout, name="dropout")(layers.GlobalAveragePooling2D(keepdims=True)(x))
    x = layers.Reshape((classes,), name="reshape_2")(
        layers.Conv2D(classes, 1, padding="same", name="conv_preds")(x)
    )
    return layers.Activation(activation, name="predictions")(x)


def MobileNet(
    input_shape: Any = None,
    alpha: float = 1.0,
    depth_multiplier: int = 1,
    dropout: float = 1e-3,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """`alpha` multiplies the number of filters. The other arguments are those of every application."""
    rows, columns = extents(input_shape) if input_shape else (224 if include_top else None,) * 2
    size = rows if rows == columns and rows in (128, 160, 192, 224) else 224
    if weights == "imagenet":
        choice("alpha, with the ImageNet weights,", alpha, _PUBLISHED)
        choice("depth_multiplier, with the ImageNet weights,", depth_multiplier, [1])
        if (rows, columns) != (size, size):
            warnings.warn(f"No weights are published for {rows} by {columns}; loading those for 224.", stacklevel=2)
        rows = size
    stem = f"mobilenet_{_PUBLISHED.get(alpha)}_{size}_tf"
    network = Application(
        f"mobilenet_{alpha:.2f}_{rows}",
        partial(_features, alpha, depth_multiplier),
        (None, None),
        size,
        folder="mobilenet",
        files=(f"{stem}.h5", f"{stem}_no_top.h5"),
        head=partial(_head, dropout),
    )
    return network(include_top, weights, input_tensor, input_shape, *args, **kwargs)
