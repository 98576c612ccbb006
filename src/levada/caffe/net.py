"""pycaffe's Net."""

from __future__ import annotations

import functools
import os
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from levada.caffe import saving
from levada.caffe.blob import Blob, BlobVec
from levada.caffe.layer import TEST, TRAIN, Layer
from levada.caffe.logs import logger
from levada.caffe.passes import Finish
from levada.caffe.steps import LayerStep
from levada.caffe.stock.data import MemoryData
from levada.caffe.stretches import Stretch, stages_of
from levada.caffe.wiring import Wiring
from levada.core.errors import Location, ShapeError
from levada.core.tensor import Tensor
from levada.formats import guard
from levada.formats.caffe import prototxt
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.upgrading import upgraded_net
from levada.formats.caffe.weights import File

Arrays = dict[str, np.ndarray]


class Net:
    """`Net(network_file, phase, level=0, stages=None, weights=None)`, or `Net(network_file, weights, phase)`."""

    def __init__(self, network_file: File, *args: Any, **kwargs: Any) -> None:
        if args and isinstance(args[0], str | os.PathLike):
            kwargs["weights"], args = args[0], args[1:]
        self._open(network_file, *args, **kwargs)

    def _open(
        self,
        path: File,
        phase: int,
        level: int = 0,
        stages: Iterable[str] | None = None,
        weights: File | None = None,
    ) -> None:
        if phase not in (TRAIN, TEST):
            raise ValueError(f"The phase must be caffe.TRAIN or caffe.TEST, not {phase!r}.")
        definition, places = prototxt.read_net(path)
        if not definition.layer:
            raise DefinitionError(f"{path} defines no layers.")
        definition.state.phase, definition.state.level = phase, level
        definition.state.stage.extend(stages or ())
        with guard.blaming(path):
            self._build(definition, places)
        if weights is not None:
            self.copy_from(weights)

    @classmethod
    def _of(cls, definition: Any, places: Mapping[str, Location]) -> Net:
        """From a NetParameter, in its own state."""
        net = cls.__new__(cls)
        net._build(upgraded_net(definition), places)
        return net

    def _build(self, definition: Any, places: Mapping[str, Location]) -> None:
        self._wiring = wiring = Wiring(definition, places)
        saving.load_inline(wiring)
        self.name: str = definition.name
        self.inputs, self.outputs = wiring.inputs, wiring.outputs
        self._layer_names = [step.name for step in wiring.steps]
        self._blob_names = list(wiring.blobs)
        self._blob_loss_weights = [blob._gradient.initial for blob in wiring.blobs.values()]
        self._keeps_blobs = False
        """Whether the program has asked for `blobs`, and so may read any of them after any pass."""
        self._keeps_diffs = False
        """The same for the weights."""
        self._staged: dict[tuple[int, int], list[LayerStep | Stretch]] = {}
        for name, blob in wiring.blobs.items():
            if "_split_" not in name:
                logger.info(f"Top shape of {name}: {''.join(f'{size} ' for size in blob.shape)}({blob.count})")
        logger.info("Network initialization done.")

    @functools.cached_property
    def blobs(self) -> OrderedDict[str, Blob]:
        self._keeps_blobs = self._keeps_diffs = True
        return OrderedDict(self._wiring.blobs)

    @functools.cached_property
    def layers(self) -> list[Layer]:
        self._keeps_diffs = True
        return [step.layer for step in self._wiring.steps]

    @functools.cached_property
    def layer_dict(self) -> OrderedDict[str, Layer]:
        return OrderedDict(zip(self._layer_names, self.layers, strict=True))

    @functools.cached_property
    def params(self) -> OrderedDict[str, BlobVec]:
        return OrderedDict((name, layer.blobs) for name, layer in self.layer_dict.items() if layer.blobs)

    @property
    def blob_loss_weights(self) -> OrderedDict[str, float]:
        return OrderedDict(zip(self._blob_names, self._blob_loss_weights, strict=True))

    @property
    def bottom_names(self) -> OrderedDict[str, list[str]]:
        return OrderedDict((step.name, list(step.definition.bottom)) for step in self._wiring.steps)

    @property
    def top_names(self) -> OrderedDict[str, list[str]]:
        return OrderedDict((step.name, list(step.definition.top)) for step in self._wiring.steps)

    def forward(
        self, blobs: Iterable[str] | None = None, start: str | None = None, end: str | None = None, **kwargs: Any
    ) -> Arrays:
        """Run the layers from `start` to `end`, on the inputs given by name or on those that the blobs hold.

        Returns the outputs, or the tops of `end`, and the `blobs` asked for. The next pass overwrites these arrays.
        """
        first, last = self._index(start, 0), self._index(end, len(self._layer_names) - 1)
        wanted = self._names(blobs, self.outputs if end is None else self._wiring.steps[last].definition.top)
        for blob, array in self._matched(kwargs, self.inputs, "inputs"):
            blob._data.put(array)
        self._forward(first, last)
        return {name: self._wiring.blobs[name].data for name in wanted}

    def backward(
        self, diffs: Iterable[str] | None = None, start: str | None = None, end: str | None = None, **kwargs: Any
    ) -> Arrays:
        """Run the layers from `start` down to `end`, on the outputs' diffs given by name, or those they hold.

        Returns the diffs of the inputs, or of the bottoms of `end`, and those asked for. The weights' are added to.
        """
        first, last = self._index(end, 0), self._index(start, len(self._layer_names) - 1)
        wanted = self._names(diffs, self.inputs if end is None else self._wiring.steps[first].definition.bottom)
        for blob, array in self._matched(kwargs, self.outputs, "outputs"):
            blob._diff.put(array)
        self._backward(last, first)
        return {name: self._wiring.blobs[name].diff for name in wanted}

    def forward_all(self, blobs: Iterable[str] | None = None, **kwargs: Any) -> Arrays:
        """`forward` on inputs of any length, a batch at a time."""
        return _joined([_copied(self.forward(blobs, **batch)) for batch in self._batch(kwargs)], kwargs)

    def forward_backward_all(
        self, blobs: Iterable[str] | None = None, diffs: Iterable[str] | None = None, **kwargs: Any
    ) -> tuple[Arrays, Arrays]:
        """`forward` and `backward` on inputs, and on diffs of outputs, of any length."""
        values, gradients = [], []
        for batch in self._batch(kwargs):
            values.append(_copied(self.forward(blobs, **{k: x for k, x in batch.items() if k in self.inputs})))
            gradients.append(_copied(self.backward(diffs, **{k: x for k, x in batch.items() if k in self.outputs})))
        return _joined(values, kwargs), _joined(gradients, kwargs)

    def reshape(self) -> None:
        """Give every blob the shape that follows from those of the inputs. A forward pass does that too."""
        for step in self._wiring.steps:
            step.reshape()

    def clear_param_diffs(self) -> None:
        for weight in self._wiring.weights:
            weight.blob._diff.missing = None
            weight.blob.diff[...] = 0

    def set_input_arrays(self, data: np.ndarray, labels: np.ndarray) -> None:
        """Give the net's MemoryData layer the arrays that it goes through."""
        step = next((step for step in self._wiring.steps if isinstance(step.layer, MemoryData)), None)
        if step is None or not isinstance(step.layer, MemoryData):
            raise DefinitionError("set_input_arrays needs a net with a MemoryData layer.")
        with step.blamed():
            step.layer.reset(data, labels)

    def copy_from(self, path: File) -> None:
        """Take the weights of the layers that a .caffemodel, binary or HDF5, has under the same names."""
        saving.load(self._wiring, [path])

    load_hdf5 = copy_from

    def save(self, path: File) -> None:
        """Write the weights as a `.caffemodel`."""
        saving.save(self._wiring, self.name, path)

    def save_hdf5(self, path: File) -> None:
        saving.save_hdf5(self._wiring, path)

    def share_with(self, other: Net) -> None:
        """Use from now on the very weights of the layers of `other` that have the same names."""
        theirs = {step.name: step for step in other._wiring.steps}
        pairs = [(step, theirs[step.name]) for step in self._wiring.steps if step.name in theirs]
        for step, source in pairs:
            saving.check_fit(step, dict(enumerate(source.weight_shapes)), "the other net")
        for step, source in pairs:
            for blob, shared in zip(step.layer.blobs, source.layer.blobs, strict=True):
                blob._data = shared._data
        self._staged.clear()

    def _stages(self, first: int = 0, last: int | None = None) -> list[LayerStep | Stretch]:
        key = (first, len(self._layer_names) - 1 if last is None else last)
        if key not in self._staged:
            outputs = [self._wiring.blobs[name] for name in self.outputs]
            self._staged[key] = stages_of(self._wiring.steps, *key, outputs)
        return self._staged[key]

    def _forward(self, first: int = 0, last: int | None = None, recoverable: bool = True) -> float:
        """Returns the weighted sum of the losses."""
        keep, stages = self._keeps_blobs, self._stages(first, last)
        return sum(s.forward(keep, recoverable) if isinstance(s, Stretch) else s.forward() for s in stages)

    def _backward(self, last: int | None = None, first: int = 0, keep: bool = True) -> None:
        for stage in reversed(self._stages(first, last)):
            if stage.runs_backward:
                stage.backward(keep) if isinstance(stage, Stretch) else stage.backward()

    def _trains_at_once(self) -> Stretch | None:
        """The last stretch, if all gradients are its own, so that it can compute them along with its values."""
        last = next((stage for stage in reversed(self._stages()) if isinstance(stage, Stretch)), None)
        return None if any(stage.runs_backward for stage in self._stages() if stage is not last) else last

    def _train(self, keep: bool, finish: Finish, *further: Tensor) -> float:
        """A forward and a backward pass. Unless the net trains at once, `finish` must be `accumulate`."""
        whole, loss = self._trains_at_once(), 0.0
        for stage in self._stages():
            if isinstance(stage, LayerStep):
                loss += stage.forward()
            else:  # A backward pass of its own would compute again whatever was not kept.
                loss += stage.train(keep, finish, *further) if stage is whole else stage.forward(keep or not whole)
        if whole is None:
            self._backward(keep=keep)
        return loss

    def _index(self, layer: str | None, default: int) -> int:
        if layer is not None and layer not in self._layer_names:
            raise ValueError(f'The net has no layer "{layer}". It has {", ".join(self._layer_names)}.')
        return default if layer is None else self._layer_names.index(layer)

    def _names(self, asked: Iterable[str] | None, usual: Iterable[str]) -> list[str]:
        asked = list(asked or ())
        for name in asked:
            if name not in self.blobs:
                raise KeyError(f'The net has no blob "{name}".')
        return [*usual, *asked]

    def _matched(self, given: Mapping[str, Any], names: Sequence[str], what: str) -> list[tuple[Blob, np.ndarray]]:
        """Each blob with a copy of its array."""
        if given and set(given) != set(names):
            raise ValueError(f"The net's {what} are {list(names)}, but the arguments are {list(given)}.")
        pairs = []
        for name, values in given.items():
            blob = self._wiring.blobs[name]
            try:
                if np.shape(values)[:1] != blob.shape[:1]:
                    raise ValueError("another batch size")
                np.copyto(array := np.empty(blob.shape, np.float32), values, "unsafe")
            except ValueError as error:
                raise ShapeError(
                    f'The blob "{name}" has the shape {blob.shape}, but the array has {np.shape(values)}.',
                    remedy=f"Call net.blobs['{name}'].reshape(*array.shape) first.",
                ) from error
            pairs.append((blob, array))
        return pairs

    def _batch(self, arrays: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """The last batch is filled up with zeros."""
        if len(lengths := {len(array) for array in arrays.values()}) != 1 or not self.inputs:
            raise ValueError(f"Give arrays of one length for the net's inputs, {self.inputs}.")
        size = self._wiring.blobs[self.inputs[0]].shape[0]
        for start in range(0, lengths.pop(), size):
            parts = {name: np.asarray(array[start : start + size]) for name, array in arrays.items()}
            yield {name: np.pad(x, [(0, size - len(x)), *[(0, 0)] * (x.ndim - 1)]) for name, x in parts.items()}


def _copied(arrays: Arrays) -> Arrays:
    return {name: np.array(array, ndmin=1) for name, array in arrays.items()}


def _joined(batches: Sequence[Arrays], inputs: Mapping[str, Any]) -> Arrays:
    length = len(next(iter(inputs.values())))
    return {
        name: np.concatenate([batch[name] for batch in batches])[:length] for first in batches[:1] for name in first
    }
