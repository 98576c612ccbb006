"""Layers that bring data into a net, or take it out."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from levada import ops
from levada.caffe import fillers, pictures
from levada.caffe.blob import Blob
from levada.caffe.layer import TRAIN, Layer, register_layer
from levada.caffe.stock.checks import require
from levada.caffe.together import own_records, readers
from levada.core.errors import ShapeError
from levada.data.threads import prefetched
from levada.formats import hdf5
from levada.formats.caffe import database, weights
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages
from levada.formats.caffe.strings import as_path
from levada.formats.errors import DataLossError

T = TypeVar("T")
Blobs = Sequence[Blob]
Batches = Iterator[Sequence[np.ndarray]]

_PREFETCH = 4


def _each(items: Sequence[T], top: Blobs, field: str) -> Sequence[T]:
    require(len(items) in (1, len(top)), f"it has {len(top)} tops, but {len(items)} of {field}.")
    return list(items) * (len(top) // len(items))


@register_layer("Input")
class Input(Layer):
    def setup(self, bottom: Blobs, top: Blobs) -> None:
        require(not bottom, "it takes no bottoms.")
        if shapes := self._definition.input_param.shape:
            for blob, shape in zip(top, _each(shapes, top, "shape"), strict=True):
                blob.reshape(*shape.dim)


@register_layer("DummyData")
class DummyData(Layer):
    """A constant top is filled only once, so programs use it as an input."""

    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param, legacy = self._definition.dummy_data_param, ("num", "channels", "height", "width")
        shapes: Any = [shape.dim for shape in param.shape]
        if any(getattr(param, field) for field in legacy):
            require(not shapes, "it has both shape and num, channels, height or width.")
            shapes = list(zip(*(_each(getattr(param, field), top, field) for field in legacy), strict=True))
        self._fillers = _each(param.data_filler or [messages.FillerParameter()], top, "data_filler")
        for blob, shape, filler in zip(top, _each(shapes, top, "shape"), self._fillers, strict=True):
            blob.reshape(*shape)
            blob._data.put(fillers.planned(filler, blob.shape)())

    def forward(self, bottom: Blobs, top: Blobs) -> None:
        for blob, filler in zip(top, self._fillers, strict=True):
            if filler.type != "constant":
                blob._data.put(fillers.planned(filler, blob.shape)())


@register_layer("MemoryData")
class MemoryData(Layer):
    """Goes round the arrays of `Net.set_input_arrays`. As in Caffe, it sees later changes to them."""

    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param = self._definition.memory_data_param
        self._shape = (param.batch_size, param.channels, param.height, param.width)
        require(
            all(self._shape) and len(top) == 2, "it needs two tops, and batch_size, channels, height and width."
        )
        self._arrays: Sequence[np.ndarray] = ()
        self._readers = readers.get()
        top[0].reshape(*self._shape)
        top[1].reshape(param.batch_size)

    def reset(self, data: np.ndarray, labels: np.ndarray) -> None:
        data, labels = np.asarray(data), np.asarray(labels)
        if (
            data.shape[1:] != self._shape[1:]
            or labels.size != len(data)
            or len(data) % self._shape[0]
            or not data.size
        ):
            raise ShapeError(
                f"it takes whole batches of {self._shape} with a label each, not {data.shape} and {labels.shape}."
            )
        self._arrays, self._start = (
            (data, labels.reshape(-1, 1, 1, 1)),
            self._readers.rank * self._shape[0] % len(data),
        )

    def forward(self, bottom: Blobs, top: Blobs) -> None:
        require(self._arrays, "it has no data yet. Call net.set_input_arrays(data, labels).")
        stop = self._start + self._shape[0]
        for blob, array in zip(top, self._arrays, strict=True):
            blob._data.put(array[self._start : stop].astype(np.float32))
        self._start = (self._start + self._readers.size * self._shape[0]) % len(self._arrays[0])


class _Source(Layer):
    """Reads batches ahead on another thread. Its generators must not hold the layer, or that thread never ends."""

    def _start(self, bottom: Blobs, top: Blobs, batches: Batches, ahead: int = _PREFETCH) -> None:
        require(not bottom, "it takes no bottoms.")
        first = next(batches)
        require(0 < len(top) <= len(first), f"it has {len(top)} tops, but makes {len(first)}.")
        for blob, array in zip(top, first, strict=False):
            blob.reshape(*array.shape)
        self._batches = prefetched(itertools.chain([first], batches), max(ahead, 1))

    def forward(self, bottom: Blobs, top: Blobs) -> None:
        require(batch := next(self._batches, None), "its reading has failed before. Build the net again.")
        for blob, array in zip(top, batch or (), strict=False):
            blob._data.put(array)


def _generator() -> np.random.Generator:
    return np.random.default_rng(int(ops.random.next_key()))


def _rounds(items: Sequence[T], generator: np.random.Generator | None) -> Iterator[T]:
    """Over and over; with a generator, in a new order each time."""
    while True:
        yield from items if generator is None else (items[n] for n in generator.permutation(len(items)))


def _image_batches(layer: Layer, param: Any, samples: Iterator[tuple[np.ndarray, float, str]]) -> Batches:
    require(param.batch_size, "it needs a batch_size.")
    transform = pictures.Transform(layer._definition.transform_param, layer.phase == TRAIN, _generator())

    def batches() -> Batches:
        while True:
            pixels, labels, names = zip(*itertools.islice(samples, param.batch_size), strict=True)
            yield transform(pixels, names), np.array(labels, np.float32)

    return batches()


def _own(items: Iterator[T], most_skipped: int) -> Iterator[T]:
    """Those that this rank reads."""
    return own_records(
        itertools.islice(items, int(_generator().integers(most_skipped)) if most_skipped else 0, None)
    )


@register_layer("Data")
class Data(_Source):
    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param, transform = self._definition.data_param, self._definition.transform_param
        if param.backend != param.LMDB:
            raise DefinitionError(
                "LevelDB, which is the default backend, is not supported.",
                remedy="Make an LMDB with `levada caffe convert_imageset`, and set `backend: LMDB`.",
            )
        color = (
            True if transform.force_color or param.force_encoded_color else False if transform.force_gray else None
        )
        source = as_path(param.source)
        records = _own(database.read(source, repeat=True), param.rand_skip)
        named = ((f"Record {key!r} of {source}", datum) for key, datum in records)
        samples = ((pictures.pixels_of(datum, name, color), datum.label, name) for name, datum in named)
        self._start(bottom, top, _image_batches(self, param, samples), param.prefetch)


@register_layer("ImageData")
class ImageData(_Source):
    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param = self._definition.image_data_param
        size = (param.new_height, param.new_width)
        require(all(size) or not any(size), "it needs both new_height and new_width, or neither.")
        entries = _rounds(
            pictures.read_list(as_path(param.source), as_path(param.root_folder)),
            _generator() if param.shuffle else None,
        )
        samples = (
            (pictures.decode(entry.content(), entry.path, param.is_color, size), entry.label, entry.path)
            for entry in _own(entries, param.rand_skip)
        )
        self._start(bottom, top, _image_batches(self, param, samples))


@register_layer("IdxData")
class IdxData(_Source):
    """Levada's own: reads files like MNIST's as they are. The labels are beside the images, and named like them."""

    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param, source = self._definition.data_param, Path(as_path(self._definition.data_param.source))
        require("images" in source.name, "its source must be named like train-images-idx3-ubyte.")
        labels = source.with_name(source.name.replace("images", "labels").replace("idx3", "idx1"))
        samples = [(x, label, param.source) for x, label in zip(*pictures.read_idx(source, labels), strict=True)]
        batches = _image_batches(self, param, _own(_rounds(samples, None), param.rand_skip))
        self._start(bottom, top, batches, param.prefetch)


@register_layer("WindowData")
class WindowData(Layer):
    def setup(self, bottom: Blobs, top: Blobs) -> None:
        raise DefinitionError("WindowData is not supported.", remedy="Crop the windows in a Python layer.")


def _columns(path: str, names: Sequence[str]) -> list[np.ndarray]:
    with open(path, "rb") as file:
        arrays = hdf5.read(file, path, names).arrays
    for name in names:
        if name not in arrays or arrays[name].dtype.kind not in "biuf" or not arrays[name].ndim:
            raise DataLossError(f'{path} has no array of numbers named "{name}", as a top is.')
    if len(lengths := {len(arrays[name]) for name in names}) > 1 or 0 in lengths:
        raise ShapeError(f"In {path}, {', '.join(names)} must have as many rows, and some, but have {lengths}.")
    return [arrays[name].astype(np.float32, copy=False) for name in names]


def _table_batches(paths: Sequence[str], names: Sequence[str], size: int, shuffler: Any) -> Batches:
    """A batch runs on from one file into the next."""
    parts, count, loaded = list[list[np.ndarray]](), 0, None
    for path in _rounds(paths, shuffler):
        if path != loaded:
            loaded, columns = path, _columns(path, names)
            shapes = [column.shape[1:] for column in columns]
            if parts and shapes != (before := [part.shape[1:] for part in parts[0]]):
                raise ShapeError(f"The rows of {path} have the shapes {shapes}, but those before them {before}.")
        rows = np.arange(len(columns[0])) if shuffler is None else shuffler.permutation(len(columns[0]))
        while len(rows):
            taken, rows = np.split(rows, [size - count])
            parts.append([column[taken] for column in columns])
            if (count := count + len(taken)) == size:
                yield [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]
                parts, count = [], 0


@register_layer("HDF5Data")
class HDF5Data(_Source):
    def setup(self, bottom: Blobs, top: Blobs) -> None:
        param, names = self._definition.hdf5_data_param, self._definition.top
        require(not self._definition.HasField("transform_param"), "it takes no transform_param.")
        require(param.batch_size and names, "it needs a batch_size and a top.")
        paths = pictures.list_text(as_path(param.source)).split()
        require(paths, f"{param.source} lists no files.")
        batches = _table_batches(paths, names, param.batch_size, _generator() if param.shuffle else None)
        self._start(bottom, top, own_records(batches))


@register_layer("HDF5Output")
class HDF5Output(Layer):
    """Writes its bottoms as `data` and `label`. The file holds all batches so far."""

    def setup(self, bottom: Blobs, top: Blobs) -> None:
        self._path = as_path(self._definition.hdf5_output_param.file_name)
        require(self._path and len(bottom) == 2 and not top, "it needs a file_name, two bottoms and no top.")
        self._is_started = False

    def forward(self, bottom: Blobs, top: Blobs) -> None:
        arrays = {name: np.atleast_1d(x._data.array()) for name, x in zip(("data", "label"), bottom, strict=True)}
        if not self._is_started:
            weights.write_hdf5(self._path, {})
            self._is_started = True
        hdf5.append(self._path, arrays)
