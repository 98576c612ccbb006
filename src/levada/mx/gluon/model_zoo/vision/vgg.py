"""VGG."""

from typing import Any

from levada.mx import initializer
from levada.mx.base import choose
from levada.mx.gluon import nn
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained

_DEPTHS = {11: (1, 1, 2, 2, 2), 13: (2, 2, 2, 2, 2), 16: (2, 2, 3, 3, 3), 19: (2, 2, 4, 4, 4)}


class VGG(Classifier):
    def __init__(
        self, layers: Any, filters: Any, classes: int = 1000, batch_norm: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        start = initializer.Xavier("gaussian", "out", 2)
        with self.name_scope():
            self.features = chain()
            for count, width in zip(layers, filters, strict=True):
                for _ in range(count):
                    self.features.add(nn.Conv2D(width, 3, padding=1, weight_initializer=start))
                    self.features.add(*([nn.BatchNorm()] if batch_norm else []), nn.Activation("relu"))
                self.features.add(nn.MaxPool2D(strides=2))
            for _ in range(2):
                self.features.add(nn.Dense(4096, activation="relu", weight_initializer="normal"), nn.Dropout(0.5))
            self.output = nn.Dense(classes, weight_initializer="normal")


def get_vgg(num_layers: int, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    net = VGG(choose("num_layers", num_layers, _DEPTHS), (64, 128, 256, 512, 512), **kwargs)
    return trained(net, f"vgg{num_layers}{'_bn' if kwargs.get('batch_norm') else ''}", pretrained, ctx, root)


def vgg11(**kwargs: Any) -> Any:
    return get_vgg(11, **kwargs)


def vgg11_bn(**kwargs: Any) -> Any:
    return get_vgg(11, batch_norm=True, **kwargs)


def vgg13(**kwargs: Any) -> Any:
    return get_vgg(13, **kwargs)


def vgg13_bn(**kwargs: Any) -> Any:
    return get_vgg(13, batch_norm=True, **kwargs)


def vgg16(**kwargs: Any) -> Any:
    return get_vgg(16, **kwargs)


def vgg16_bn(**kwargs: Any) -> Any:
    return get_vgg(16, batch_norm=True, **kwargs)


def vgg19(**kwargs: Any) -> Any:
    return get_vgg(19, **kwargs)


def vgg19_bn(**kwargs: Any) -> Any:
    return get_vgg(19, batch_norm=True, **kwargs)
