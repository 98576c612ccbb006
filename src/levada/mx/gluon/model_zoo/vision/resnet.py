"""The residual networks, with the names that MXNet's files of their weights have."""

from collections.abc import Sequence
from typing import Any

from levada.mx.base import choose
from levada.mx.gluon import nn
from levada.mx.gluon.model_zoo.vision._parts import chain, trained

_DEPTHS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}


def _conv(channels: int, size: int, stride: int = 1, in_channels: int = 0, use_bias: bool = False) -> Any:
    return nn.Conv2D(channels, size, stride, size // 2, use_bias=use_bias, in_channels=in_channels)


class BasicBlockV1(nn.HybridBlock):
    def __init__(
        self, channels: int, stride: int, downsample: bool = False, in_channels: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        layers = (
            x for conv in self._convs(channels, stride) for x in (nn.Activation("relu"), conv, nn.BatchNorm())
        )
        self.body = chain(*list(layers)[1:])
        self.downsample = chain(_conv(channels, 1, stride, in_channels), nn.BatchNorm()) if downsample else None

    def _convs(self, channels: int, stride: int) -> list[Any]:
        return [_conv(channels, 3, stride), _conv(channels, 3)]

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return F.Activation(self.body(x) + (x if self.downsample is None else self.downsample(x)), act_type="relu")


class BottleneckV1(BasicBlockV1):
    def _convs(self, channels: int, stride: int) -> list[Any]:
        return [
            _conv(channels // 4, 1, stride, use_bias=True),
            _conv(channels // 4, 3),
            _conv(channels, 1, use_bias=True),
        ]


class BasicBlockV2(nn.HybridBlock):
    """Each convolution comes after its normalization and activation."""

    def __init__(
        self, channels: int, stride: int, downsample: bool = False, in_channels: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._pairs = [(nn.BatchNorm(), conv) for conv in self._convs(channels, stride)]
        for number, (norm, conv) in enumerate(self._pairs, 1):
            setattr(self, f"bn{number}", norm)
            setattr(self, f"conv{number}", conv)
        self.downsample = _conv(channels, 1, stride, in_channels) if downsample else None

    def _convs(self, channels: int, stride: int) -> list[Any]:
        return [_conv(channels, 3, stride), _conv(channels, 3)]

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        shortcut = x
        for number, (norm, conv) in enumerate(self._pairs):
            x = F.Activation(norm(x), act_type="relu")
            if number == 0 and self.downsample is not None:
                shortcut = self.downsample(x)
            x = conv(x)
        return x + shortcut


class BottleneckV2(BasicBlockV2):
    def _convs(self, channels: int, stride: int) -> list[Any]:
        return [_conv(channels // 4, 1), _conv(channels // 4, 3, stride), _conv(channels, 1)]


class ResNetV1(nn.HybridBlock):
    """`channels` has the stem's width, and then each stage's. A `thumbnail` stem keeps the image's size."""

    def __init__(
        self,
        block: Any,
        layers: Sequence[int],
        channels: Sequence[int],
        classes: int = 1000,
        thumbnail: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        is_second = isinstance(self, ResNetV2)
        with self.name_scope():
            self.features = chain(*([nn.BatchNorm(scale=False, center=False)] if is_second else []))
            self.features.add(_conv(channels[0], 3) if thumbnail else _conv(channels[0], 7, 2))
            if not thumbnail:
                self.features.add(nn.BatchNorm(), nn.Activation("relu"), nn.MaxPool2D(3, 2, 1))
            for number, (count, before, width) in enumerate(zip(layers, channels, channels[1:], strict=False), 1):
                stage = nn.HybridSequential(prefix=f"stage{number}_")
                with stage.name_scope():
                    stage.add(block(width, min(number, 2), width != before, before, prefix=""))
                    stage.add(*(block(width, 1, False, width, prefix="") for _ in range(count - 1)))
                self.features.add(stage)
            if is_second:
                self.features.add(nn.BatchNorm(), nn.Activation("relu"))
            self.features.add(nn.GlobalAvgPool2D(), *([nn.Flatten()] if is_second else []))
            self.output = nn.Dense(classes, in_units=channels[-1])

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return self.output(self.features(x))


class ResNetV2(ResNetV1):
    pass


def get_resnet(
    version: int, num_layers: int, pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any
) -> Any:
    kinds = {1: (ResNetV1, BasicBlockV1, BottleneckV1), 2: (ResNetV2, BasicBlockV2, BottleneckV2)}
    (network, *blocks), is_deep = choose("version", version, kinds), num_layers >= 50
    channels = [64, *(width * (4 if is_deep else 1) for width in (64, 128, 256, 512))]
    net = network(blocks[is_deep], choose("num_layers", num_layers, _DEPTHS), channels, **kwargs)
    return trained(net, f"resnet{num_layers}_v{version}", pretrained, ctx, root)


def resnet18_v1(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(1, 18, pretrained, ctx, root, **kwargs)


def resnet18_v2(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(2, 18, pretrained, ctx, root, **kwargs)


def resnet34_v1(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(1, 34, pretrained, ctx, root, **kwargs)


def resnet34_v2(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(2, 34, pretrained, ctx, root, **kwargs)


def resnet50_v1(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(1, 50, pretrained, ctx, root, **kwargs)


def resnet50_v2(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(2, 50, pretrained, ctx, root, **kwargs)


def resnet101_v1(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(1, 101, pretrained, ctx, root, **kwargs)


def resnet101_v2(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(2, 101, pretrained, ctx, root, **kwargs)


def resnet152_v1(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(1, 152, pretrained, ctx, root, **kwargs)


def resnet152_v2(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return get_resnet(2, 152, pretrained, ctx, root, **kwargs)
