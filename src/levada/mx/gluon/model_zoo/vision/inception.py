"""Inception, version 3."""

from typing import Any

from levada.mx.gluon import nn
from levada.mx.gluon.contrib.nn import HybridConcurrent
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained


def _conv(channels: int, size: Any = 1, stride: int = 1, is_padded: bool = True) -> Any:
    window = (size, size) if isinstance(size, int) else size
    padding = tuple(side // 2 if is_padded and stride == 1 else 0 for side in window)
    conv = nn.Conv2D(channels, window, stride, padding, use_bias=False)
    return chain(conv, nn.BatchNorm(epsilon=0.001), nn.Activation("relu"))


def _branch(*convolutions: Any) -> Any:
    return chain(*(_conv(*settings) for settings in convolutions))


def _pooled(channels: int) -> Any:
    return chain(nn.AvgPool2D(3, 1, 1), _conv(channels))


def _joined(prefix: str, branches: Any) -> Any:
    """`branches` is a generator, so that its layers are made in this block's scope."""
    block = HybridConcurrent(axis=1, prefix=prefix)
    with block.name_scope():
        block.add(*branches)
    return block


def _a(pooled: int) -> Any:
    yield from (_branch((64,)), _branch((48,), (64, 5)), _branch((64,), (96, 3), (96, 3)), _pooled(pooled))


def _b() -> Any:
    yield from (_branch((384, 3, 2)), _branch((64,), (96, 3), (96, 3, 2)), chain(nn.MaxPool2D(3, 2)))


def _c(width: int) -> Any:
    row, column = (width, (1, 7)), (width, (7, 1))
    yield from (_branch((192,)), _branch((width,), row, (192, (7, 1))))
    yield from (_branch((width,), column, row, column, (192, (1, 7))), _pooled(192))


def _d() -> Any:
    yield from (_branch((192,), (320, 3, 2)), _branch((192,), (192, (1, 7)), (192, (7, 1)), (192, 3, 2)))
    yield chain(nn.MaxPool2D(3, 2))


def _e() -> Any:
    yield _branch((320,))
    for stem in [(384,)], [(448,), (384, 3)]:
        yield chain(_branch(*stem), _joined("", (_branch((384, size)) for size in ((1, 3), (3, 1)))))
    yield _pooled(192)


class Inception3(Classifier):
    def __init__(self, classes: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        stages = {"A1_": _a(32), "A2_": _a(64), "A3_": _a(64), "B_": _b(), "C1_": _c(128), "C2_": _c(160)}
        stages |= {"C3_": _c(160), "C4_": _c(192), "D_": _d(), "E1_": _e(), "E2_": _e()}
        with self.name_scope():
            self.features = chain(_conv(32, 3, 2), _conv(32, 3, is_padded=False), _conv(64, 3), nn.MaxPool2D(3, 2))
            self.features.add(_conv(80), _conv(192, 3, is_padded=False), nn.MaxPool2D(3, 2))
            self.features.add(*map(_joined, stages, stages.values()), nn.AvgPool2D(8), nn.Dropout(0.5))
            self.output = nn.Dense(classes)


def inception_v3(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return trained(Inception3(**kwargs), "inceptionv3", pretrained, ctx, root)
