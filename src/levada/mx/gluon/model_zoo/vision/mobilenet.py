"""MobileNet, versions 1 and 2."""

from typing import Any

from levada.mx.gluon import nn
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained

_V1 = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5, (1024, 2), (1024, 1)]
"""Each block's channels and stride."""
_V2 = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
"""Each stage's channels, blocks and first stride."""


class RELU6(nn.HybridBlock):
    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.clip(x, 0, 6, name="relu6")


def _conv(channels: int, size: int = 1, stride: int = 1, groups: int = 1) -> list[Any]:
    return [nn.Conv2D(channels, size, stride, size // 2, groups=groups, use_bias=False), nn.BatchNorm()]


class LinearBottleneck(nn.HybridBlock):
    def __init__(self, in_channels: int, channels: int, t: int, stride: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.use_shortcut, wide = stride == 1 and in_channels == channels, in_channels * t
        with self.name_scope():
            self.out = nn.HybridSequential()
            self.out.add(*_conv(wide), RELU6(), *_conv(wide, 3, stride, wide), RELU6(), *_conv(channels))

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.elemwise_add(self.out(x), x) if self.use_shortcut else self.out(x)


class MobileNet(Classifier):
    def __init__(self, multiplier: float = 1.0, classes: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width = int(32 * multiplier)
        with self.name_scope():
            self.features = chain(*_conv(width, 3, 2), nn.Activation("relu"))
            for channels, stride in _V1:
                self.features.add(*_conv(width, 3, stride, width), nn.Activation("relu"))
                self.features.add(*_conv(width := int(channels * multiplier)), nn.Activation("relu"))
            self.features.add(nn.GlobalAvgPool2D(), nn.Flatten())
            self.output = nn.Dense(classes)


class MobileNetV2(Classifier):
    def __init__(self, multiplier: float = 1.0, classes: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        width = int(32 * multiplier)
        with self.name_scope():
            self.features, self.output = (nn.HybridSequential(prefix=name) for name in ("features_", "output_"))
            with self.features.name_scope():
                self.features.add(*_conv(width, 3, 2), RELU6())
                for channels, count, first in _V2:
                    for stride in first, *[1] * (count - 1):
                        before, width = width, int(channels * multiplier)
                        self.features.add(LinearBottleneck(before, width, 1 if channels == 16 else 6, stride))
                self.features.add(*_conv(int(1280 * max(multiplier, 1))), RELU6(), nn.GlobalAvgPool2D())
            with self.output.name_scope():
                self.output.add(nn.Conv2D(classes, 1, use_bias=False, prefix="pred_"), nn.Flatten())


def get_mobilenet(
    multiplier: float, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any
) -> Any:
    return trained(MobileNet(multiplier, **kwargs), f"mobilenet{float(multiplier)}", pretrained, ctx, root)


def get_mobilenet_v2(
    multiplier: float, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any
) -> Any:
    return trained(MobileNetV2(multiplier, **kwargs), f"mobilenetv2_{float(multiplier)}", pretrained, ctx, root)


def mobilenet1_0(**kwargs: Any) -> Any:
    return get_mobilenet(1.0, **kwargs)


def mobilenet0_75(**kwargs: Any) -> Any:
    return get_mobilenet(0.75, **kwargs)


def mobilenet0_5(**kwargs: Any) -> Any:
    return get_mobilenet(0.5, **kwargs)


def mobilenet0_25(**kwargs: Any) -> Any:
    return get_mobilenet(0.25, **kwargs)


def mobilenet_v2_1_0(**kwargs: Any) -> Any:
    return get_mobilenet_v2(1.0, **kwargs)


def mobilenet_v2_0_75(**kwargs: Any) -> Any:
    return get_mobilenet_v2(0.75, **kwargs)


def mobilenet_v2_0_5(**kwargs: Any) -> Any:
    return get_mobilenet_v2(0.5, **kwargs)


def mobilenet_v2_0_25(**kwargs: Any) -> Any:
    return get_mobilenet_v2(0.25, **kwargs)
