"""Inception, third version (Szegedy and others, 2015)."""

from typing import Any

from levada.keras import layers
from levada.keras.applications._application import Application, channel_axis, to_unit_range as preprocess_input
from levada.keras.applications.imagenet_utils import decode_predictions

__all__ = ["InceptionV3", "decode_predictions", "preprocess_input"]

_ROW, _COLUMN = (1, 7), (7, 1)


def _conv(x: Any, filters: int, size: Any, stride: int = 1, padding: str = "same") -> Any:
    x = layers.Conv2D(filters, size, stride, padding, use_bias=False)(x)
    return layers.Activation("relu")(layers.BatchNormalization(channel_axis(), scale=False)(x))


def _chain(x: Any, *convolutions: tuple[Any, ...]) -> Any:
    for arguments in convolutions:
        x = _conv(x, *arguments)
    return x


def _halving(filters: int) -> tuple[Any, ...]:
    return filters, 3, 2, "valid"


def _fork(x: Any, name: str | None = None) -> Any:
    return layers.concatenate([_conv(x, 384, (1, 3)), _conv(x, 384, (3, 1))], channel_axis(), name=name)


def _mixed(number: int, x: Any, branches: list[Any], pooled_filters: int | None = None) -> Any:
    """The branches beside a pooling of `x`, which halves it unless it has filters of its own."""
    if pooled_filters is None:
        pooled = layers.MaxPooling2D(3, 2)(x)
    else:
        pooled = _conv(layers.AveragePooling2D(3, 1, "same")(x), pooled_filters, 1)
    return layers.concatenate([*branches, pooled], channel_axis(), name=f"mixed{number}")


def _features(x: Any) -> Any:
    x = layers.MaxPooling2D(3, 2)(_chain(x, _halving(32), (32, 3, 1, "valid"), (64, 3)))
    x = layers.MaxPooling2D(3, 2)(_chain(x, (80, 1, 1, "valid"), (192, 3, 1, "valid")))
    for number, pooled in enumerate((32, 64, 64)):
        branches = [_conv(x, 64, 1), _chain(x, (48, 1), (64, 5)), _chain(x, (64, 1), (96, 3), (96, 3))]
        x = _mixed(number, x, branches, pooled)
    x = _mixed(3, x, [_chain(x, _halving(384)), _chain(x, (64, 1), (96, 3), _halving(96))])
    for number, n in enumerate((128, 160, 160, 192), 4):
        branches = [
            _conv(x, 192, 1),
            _chain(x, (n, 1), (n, _ROW), (192, _COLUMN)),
            _chain(x, (n, 1), (n, _COLUMN), (n, _ROW), (n, _COLUMN), (192, _ROW)),
        ]
        x = _mixed(number, x, branches, 192)
    branches = [_chain(x, (192, 1), _halving(320)), _chain(x, (192, 1), (192, _ROW), (192, _COLUMN), _halving(192))]
    x = _mixed(8, x, branches)
    for i in range(2):
        branches = [_conv(x, 320, 1), _fork(_conv(x, 384, 1), f"mixed9_{i}"), _fork(_chain(x, (448, 1), (384, 3)))]
        x = _mixed(9 + i, x, branches, 192)
    return x


def InceptionV3(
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
        "inception_v3", _features, ("9a0d58056eeedaa3f26cb7ebd46da564", "bcbd6486424b2319ff4ef7d526e38f63"), 299, 75
    )
    return network(include_top, weights, input_tensor, input_shape, pooling, classes, classifier_activation, name)
