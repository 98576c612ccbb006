"""What a net's blobs hold, in the words of Caffe's log."""

import itertools
from collections.abc import Mapping

import numpy as np

from levada.caffe.logs import logger
from levada.caffe.net import Net


def outputs(net: Net) -> dict[str, np.ndarray]:
    return {name: net._wiring.blobs[name]._data.array() for name in net.outputs}


def log_outputs(net: Net, label: str, arrays: Mapping[str, np.ndarray], weighted: bool = True) -> None:
    """A line for each element. `label` is a format of its `name` and its `number`."""
    numbers = itertools.count()
    for name, array in arrays.items():
        weight = net._wiring.blobs[name]._gradient.initial * weighted
        for value in np.ravel(array).tolist():
            share = f" (* {weight:g} = {weight * value:g} loss)" if weight else ""
            logger.info(f"{label.format(number=next(numbers), name=name)} = {value:g}{share}")


def log_sizes(net: Net) -> None:
    """The mean magnitude of every top and weight after a step, for `debug_info`."""
    for step in net._wiring.steps:
        tops = [(f"top blob {name}", blob) for name, blob in zip(step.definition.top, step.tops, strict=False)]
        for label, blob in *tops, *((f"param blob {n}", blob) for n, blob in enumerate(step.layer.blobs)):
            data, diff = (abs(buffer.array()).sum() / max(blob.count, 1) for buffer in (blob._data, blob._diff))
            logger.info(f"    [Update] Layer {step.name}, {label} data: {data:g}; diff: {diff:g}")
