"""The networks, described once. Each runner turns a description into its framework's usual model.

A layer is a tuple of its kind and its settings, and a list is a chain of layers. Images are channels-last.
"""

from typing import Any, NamedTuple

import numpy as np

RELU = ("relu",)


class Workload(NamedTuple):
    layers: list[Any]
    input: tuple[int, ...]
    """The shape of a batch."""
    optimizer: str
    """Either "adam", or "momentum" for SGD with it."""

    def batches(self, count: int = 8) -> list[tuple[np.ndarray, np.ndarray]]:
        rng, classes = np.random.default_rng(0), self.layers[-1][1]
        return [
            (rng.standard_normal(self.input, np.float32), rng.integers(classes, size=self.input[0], dtype=np.int32))
            for _ in range(count)
        ]


def mlp(*widths: int) -> list[Any]:
    return [*([("dense", width), RELU] for width in widths[:-1]), ("dense", widths[-1])]


def lenet(filters: tuple[int, ...], *widths: int) -> list[Any]:
    return [*([("conv", count, 5), ("max_pool",)] for count in filters), ("flatten",), *mlp(*widths)]


def resnet(filters: tuple[int, ...], blocks: int, classes: int) -> list[Any]:
    layers: list[Any] = [("conv_bn", filters[0], 3, 1), RELU]
    for count in filters:
        for block in range(blocks):
            stride = 1 if block or count == filters[0] else 2
            shortcut = [("conv_bn", count, 1, stride)] if stride > 1 else []
            layers += [("sum", [("conv_bn", count, 3, stride), RELU, ("conv_bn", count, 3, 1)], shortcut), RELU]
    return [*layers, ("mean",), ("dense", classes)]


def lstm(units: int, classes: int) -> list[Any]:
    return [("lstm", units), ("dense", classes)]


def transformer(width: int, heads: int, blocks: int, classes: int) -> list[Any]:
    attend = ("sum", [("layer_norm",), ("attention", heads)], [])
    feed = ("sum", [("layer_norm",), ("dense", 4 * width), ("gelu",), ("dense", width)], [])
    return [("dense", width), *[attend, feed] * blocks, ("mean",), ("dense", classes)]


SETS = {
    "usual": {
        "tiny_mlp": Workload(mlp(64, 64, 4), (32, 8), "adam"),
        "mlp": Workload(mlp(512, 256, 10), (128, 784), "adam"),
        "lenet": Workload(lenet((20, 50), 500, 10), (64, 28, 28, 1), "momentum"),
        "resnet20": Workload(resnet((16, 32, 64), 3, 10), (64, 32, 32, 3), "momentum"),
        "lstm": Workload(lstm(256, 10), (32, 64, 64), "adam"),
        "transformer": Workload(transformer(128, 4, 4, 10), (16, 128, 32), "adam"),
    },
    "odd": {
        "odd_tiny_mlp": Workload(mlp(50, 30, 3), (25, 13), "adam"),
        "odd_mlp": Workload(mlp(700, 300, 100, 26), (100, 617), "adam"),
        "odd_lenet": Workload(lenet((12, 36), 300, 43), (50, 36, 36, 3), "momentum"),
        "odd_resnet": Workload(resnet((24, 44, 90), 2, 7), (30, 28, 28, 3), "momentum"),
        "odd_lstm": Workload(lstm(200, 6), (20, 50, 39), "adam"),
        "odd_transformer": Workload(transformer(120, 3, 3, 5), (10, 100, 21), "adam"),
    },
}

# For how time and memory grow.
LARGER = {
    "resnet20_batch_640": SETS["usual"]["resnet20"]._replace(input=(640, 32, 32, 3)),
    "resnet200": Workload(resnet((16, 32, 64), 33, 10), (64, 32, 32, 3), "momentum"),
}

ALL = SETS["usual"] | SETS["odd"] | LARGER
