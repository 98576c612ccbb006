"""MobileNetV2 (Sandler and others, 2018)."""

import warnings
from functools import partial
from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis, to_unit_range as preprocess_input
from levada.keras.applications.imagenet_utils import decode_predictions
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice

__all__ = ["MobileNetV2", "decode_predictions", "preprocess_input"]

# The filters, number of blocks and first stride of each stage.
_STAGES = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)


def rounded(filters: float) -> int:
    """To a multiple of 8, but never down by more than a tenth."""
    nearest = max(8, int(filters + 4) // 8 * 8)
    return nearest + 8 if nearest < 0.9 * filters else nearest


def extents(shape: Any) -> Any:
    return tuple(shape[-2:] if channel_axis() == 1 else shape[-3:-1])


def _normalized(x: Any, name: str, relu_name: str | None = None) -> Any:
    x = layers.BatchNormalization(channel_axis(), momentum=0.999, name=name)(x)
    return layers.ReLU(6.0, name=relu_name)(x) if relu_name else x


def padded(x: Any, name: str, window: int = 3) -> Any:
    """For a window with stride 2."""
    return layers.ZeroPadding2D(
        [(window // 2 - 1 + (size or 0) % 2, window // 2) for size in extents(x.shape)], name=name
    )(x)


def _block(inputs: Any, number: int, filters: int, stride: int) -> Any:
    x, channels, name = inputs, inputs.shape[channel_axis()], f"block_{number}" if number else "expanded_conv"
    if number:
        x = layers.Conv2D(6 * channels, 1, padding="same", use_bias=False, name=f"{name}_expand")(x)
        x = _normalized(x, f"{name}_expand_BN", f"{name}_expand_relu")
    if stride == 2:
        x = padded(x, f"{name}_pad")
    x = layers.DepthwiseConv2D(
        3, stride, "same" if stride == 1 else "valid", use_bias=False, name=f"{name}_depthwise"
    )(x)
    x = _normalized(x, f"{name}_depthwise_BN", f"{name}_depthwise_relu")
    x = layers.Conv2D(filters, 1, padding="same", use_bias=False, name=f"{name}_project")(x)
    x = _normalized(x, f"{name}_project_BN")
    return layers.Add(name=f"{name}_add")([inputs, x]) if channels == filters and stride == 1 else x


def _features(alpha: float, x: Any) -> Any:
    x, padding = (padded(x, "Conv1_pad"), "valid") if differences.MOBILENET_PADS_IN_A_LAYER() else (x, "same")
    x = layers.Conv2D(rounded(32 * alpha), 3, 2, padding, use_bias=False, name="Conv1")(x)
    x = _normalized(x, "bn_Conv1", "Conv1_relu")
    blocks = [(filters, 1 if i else stride) for filters, count, stride in _STAGES for i in range(count)]
    for number, (filters, stride) in enumerate(blocks):
        x = _block(x, number, rounded(int(filters * alpha)), stride)
    x = layers.Conv2D(rounded(1280 * max(alpha, 1)), 1, use_bias=False, name="Conv_1")(x)
    return _normalized(x, "Conv_1_bn", "out_relu")


def MobileNetV2(
    input_shape: Any = None,
    alpha: float = 1.0,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """`alpha` multiplies the number of filters. The other arguments are those of every application."""
    given = input_shape if input_tensor is None else input_tensor.shape
    rows, columns = extents(given) if given else (224 if include_top else None,) * 2
    size = rows if rows == columns and rows in (96, 128, 160, 192, 224) else 224
    if weights == "imagenet":
        choice("alpha, with the ImageNet weights,", alpha, (0.35, 0.5, 0.75, 1.0, 1.3, 1.4))
        if (rows, columns) != (size, size):
            warnings.warn(f"No weights are published for {rows} by {columns}; loading those for 224.", stacklevel=2)
        rows = size
    stem = f"mobilenet_v2_weights_tf_dim_ordering_tf_kernels_{float(alpha)}_{size}"
    network = Application(
        f"mobilenetv2_{alpha:.2f}_{rows}",
        partial(_features, alpha),
        (None, None),
        size,
        neck=lambda x: layers.GlobalAveragePooling2D()(x),
        old_head="Logits",
        folder="mobilenet_v2",
        files=(f"{stem}.h5", f"{stem}_no_top.h5"),
    )
    return network(include_top, weights, input_tensor, input_shape, *args, **kwargs)
