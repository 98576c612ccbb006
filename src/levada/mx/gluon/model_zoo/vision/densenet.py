"""DenseNet."""

from typing import Any

from levada.mx.base import choose
from levada.mx.gluon import nn
from levada.mx.gluon.contrib.nn import HybridConcurrent, Identity
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained

_SIZES = {
    121: (64, 32, (6, 12, 24, 16)),
    161: (96, 48, (6, 12, 36, 24)),
    169: (64, 32, (6, 12, 32, 32)),
    201: (64, 32, (6, 12, 48, 32)),
}


def _unit(channels: int, size: int) -> list[Any]:
    return [nn.BatchNorm(), nn.Activation("relu"), nn.Conv2D(channels, size, padding=size // 2, use_bias=False)]


def _dense_layer(growth: int, bottleneck: int, dropout: float) -> Any:
    new = chain(*_unit(bottleneck * growth, 1), *_unit(growth, 3), *([nn.Dropout(dropout)] if dropout else []))
    joined = HybridConcurrent(axis=1, prefix="")
    joined.add(Identity(), new)
    return joined


class DenseNet(Classifier):
    def __init__(
        self,
        num_init_features: int,
        growth_rate: int,
        block_config: Any,
        bn_size: int = 4,
        dropout: float = 0,
        classes: int = 1000,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        width = num_init_features
        with self.name_scope():
            self.features = chain(nn.Conv2D(width, 7, 2, 3, use_bias=False), nn.BatchNorm(), nn.Activation("relu"))
            self.features.add(nn.MaxPool2D(3, 2, 1))
            for number, count in enumerate(block_config, 1):
                self.features.add(stage := nn.HybridSequential(prefix=f"stage{number}_"))
                with stage.name_scope():
                    stage.add(*(_dense_layer(growth_rate, bn_size, dropout) for _ in range(count)))
                if number < len(block_config):
                    width = (width + count * growth_rate) // 2
                    self.features.add(chain(*_unit(width, 1), nn.AvgPool2D(2, 2)))
            self.features.add(nn.BatchNorm(), nn.Activation("relu"), nn.AvgPool2D(7), nn.Flatten())
            self.output = nn.Dense(classes)


def get_densenet(
    num_layers: int, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any
) -> Any:
    net = DenseNet(*choose("num_layers", num_layers, _SIZES), **kwargs)
    return trained(net, f"densenet{num_layers}", pretrained, ctx, root)


def densenet121(**kwargs: Any) -> Any:
    return get_densenet(121, **kwargs)


def densenet161(**kwargs: Any) -> Any:
    return get_densenet(161, **kwargs)


def densenet169(**kwargs: Any) -> Any:
    return get_densenet(169, **kwargs)


def densenet201(**kwargs: Any) -> Any:
    return get_densenet(201, **kwargs)
