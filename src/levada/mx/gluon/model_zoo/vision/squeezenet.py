"""SqueezeNet."""

from typing import Any

from levada.mx.base import choose
from levada.mx.gluon import nn
from levada.mx.gluon.contrib.nn import HybridConcurrent
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained

_VERSIONS = {
    "1.0": ((96, 7), [(16, 16, 32), (32, 48, 48, 64), (64,)]),
    "1.1": ((64, 3), [(16, 16), (32, 32), (48, 48, 64, 64)]),
}
"""The first convolution, and after each pooling the widths that the fire modules squeeze to."""


def _conv(channels: int, size: int) -> Any:
    return chain(nn.Conv2D(channels, size, padding=size // 2), nn.Activation("relu"))


def _fire(width: int) -> Any:
    squeezed, expanded = _conv(width, 1), HybridConcurrent(axis=1, prefix="")
    expanded.add(_conv(4 * width, 1), _conv(4 * width, 3))
    return chain(squeezed, expanded)


class SqueezeNet(Classifier):
    def __init__(self, version: str, classes: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        (channels, size), stages = choose("version", version, _VERSIONS)
        with self.name_scope():
            self.features = chain(nn.Conv2D(channels, size, 2), nn.Activation("relu"))
            for widths in stages:
                self.features.add(nn.MaxPool2D(3, 2, ceil_mode=True), *map(_fire, widths))
            self.features.add(nn.Dropout(0.5))
            self.output = chain(nn.Conv2D(classes, 1), nn.Activation("relu"), nn.AvgPool2D(13), nn.Flatten())


def get_squeezenet(version: str, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return trained(SqueezeNet(version, **kwargs), f"squeezenet{version}", pretrained, ctx, root)


def squeezenet1_0(**kwargs: Any) -> Any:
    return get_squeezenet("1.0", **kwargs)


def squeezenet1_1(**kwargs: Any) -> Any:
    return get_squeezenet("1.1", **kwargs)
