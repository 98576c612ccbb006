"""Weights between a net and its files, or another net. They are matched by the names of their layers."""

import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from levada.caffe.blob import Blob, Shape
from levada.caffe.logs import logger
from levada.caffe.steps import LayerStep
from levada.caffe.wiring import Wiring
from levada.core.errors import ShapeError
from levada.formats.caffe import weights
from levada.formats.caffe.schema import messages
from levada.formats.caffe.weights import File


class MissingWeightsWarning(UserWarning):
    """Some layers got no weights from a file, and keep those that they had."""


def _essential(shape: Shape) -> Shape:
    """Old files give every weight four axes, by putting ones in front."""
    return tuple(itertools.dropwhile(lambda size: size == 1, shape))


def check_fit(step: LayerStep, shapes: Mapping[int, Shape], source: object, borrowed: Iterable[int] = ()) -> None:
    """Raise unless `shapes`, those in `source`, are of this layer's weights. It may lack the `borrowed`."""
    remedy = "To train this layer afresh, give it another name."
    with step.blamed():
        if {*shapes, *borrowed} != set(range(len(step.weight_shapes))):
            raise ShapeError(
                f"it has {len(step.weight_shapes)} weights, but {len(shapes)} in {source}.", remedy=remedy
            )
        for number, shape in shapes.items():
            if _essential(shape) != _essential(own := step.weight_shapes[number]):
                raise ShapeError(
                    f"its weight {number} has the shape {own}, but {shape} in {source}.", remedy=remedy
                )


def _borrowed(wiring: Wiring, step: LayerStep) -> list[int]:
    owned = [weight.blob for weight in wiring.weights if weight.owner is step]
    return [number for number, blob in enumerate(step.layer.blobs) if blob not in owned]


def load(wiring: Wiring, paths: Sequence[File]) -> None:
    """Later files win. Nothing changes unless all of them fit."""
    found: dict[Blob, np.ndarray] = {}
    for path in paths:
        layers = weights.read_model(path)
        for step in wiring.steps:
            if arrays := layers.get(step.name):
                check_fit(step, {n: array.shape for n, array in arrays.items()}, path, _borrowed(wiring, step))
                found.update((step.layer.blobs[number], array) for number, array in arrays.items())
        for name in sorted(layers.keys() - {step.name for step in wiring.steps}):
            logger.info(f"Ignoring source layer {name}")
    for blob, array in found.items():
        blob._data.put(array.reshape(blob.shape))
    if left := [step.name for step in wiring.steps if not all(blob in found for blob in step.layer.blobs)]:
        message = (
            f"{', '.join(map(str, paths))} has no weights for these layers, which keep theirs: {', '.join(left)}"
        )
        warnings.warn(message, MissingWeightsWarning, stacklevel=3)


def load_inline(wiring: Wiring) -> None:
    """Take out of each layer's definition the weights that it holds."""
    for step in wiring.steps:
        if blobs := step.definition.blobs:
            arrays = [weights.decode_blob(blob.SerializeToString(), f'A blob of "{step.name}"') for blob in blobs]
            check_fit(step, {number: array.shape for number, array in enumerate(arrays)}, "its definition")
            for blob, array in zip(step.layer.blobs, arrays, strict=True):
                blob._data.put(array.reshape(blob.shape))
            step.definition.ClearField("blobs")


def save(wiring: Wiring, name: str, path: File, diffs: bool = False) -> None:
    def encoded(step: LayerStep) -> Iterable[bytes]:
        for blob, shape in zip(step.layer.blobs, step.weight_shapes, strict=True):
            yield weights.encode_blob(blob._data.array().reshape(shape), blob._diff.array() if diffs else None)

    net = messages.NetParameter(name=name)
    for step in wiring.steps:
        net.layer.add().MergeFromString(step.definition.SerializePartialToString())
    weights.write_model(path, net, map(encoded, wiring.steps))


def save_hdf5(wiring: Wiring, path: File, diffs: bool = False) -> None:
    arrays = {}
    for step in wiring.steps:
        borrowed = _borrowed(wiring, step)
        for number, blob in enumerate(step.layer.blobs):
            if number not in borrowed:
                arrays[f"data/{step.name}/{number}"] = blob._data.array()
            if diffs:
                arrays[f"diff/{step.name}/{number}"] = blob._diff.array()
    weights.write_hdf5(path, arrays, ["data", *(f"data/{step.name}" for step in wiring.steps)])
