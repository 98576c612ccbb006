"""Batches of images from a RecordIO file or from a list of files, through augmenters in Python."""

import itertools
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from levada.core.errors import ShapeError
from levada.formats import recordio as framing
from levada.mx import _tables, recordio
from levada.mx._files import array_kind
from levada.mx.base import ArgumentError, choose
from levada.mx.image import image
from levada.mx.image._augmenters import CreateAugmenter
from levada.mx.io import DataBatch, DataIter


class ImageIter(DataIter):
    """Without `aug_list`, the other keywords go to `CreateAugmenter`."""

    def __init__(
        self,
        batch_size: int,
        data_shape: Any,
        label_width: int = 1,
        path_imgrec: str | None = None,
        path_imglist: str | None = None,
        path_root: str | None = None,
        path_imgidx: str | None = None,
        shuffle: bool = False,
        part_index: int = 0,
        num_parts: int = 1,
        aug_list: Any = None,
        imglist: Any = None,
        data_name: str = "data",
        label_name: str = "softmax_label",
        dtype: str = "float32",
        last_batch_handle: str = "pad",
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size)
        self.check_data_shape(data_shape)
        self.data_shape, self.label_width, self.shuffle = tuple(data_shape), label_width, shuffle
        self.last_batch_handle = choose("last_batch_handle", last_batch_handle, ("pad", "discard", "roll_over"))
        self.path_root, self._dtype = path_root or "", dtype
        self.imgrec: Any = None
        listed = {number: (np.ravel(row[:-1]), row[-1]) for number, row in enumerate(imglist or (), 1)}
        self.imglist = _tables.image_list(path_imglist) if path_imglist else listed or None
        if path_imgrec and path_imgidx:
            self.imgrec = recordio.MXIndexedRecordIO(path_imgidx, path_imgrec, "r")
            self._starts = self.imgrec.idx
        elif path_imgrec:
            self.imgrec = recordio.MXRecordIO(path_imgrec, "r")
            self._starts = dict(enumerate(framing.offsets(self.imgrec._file)))
        keys = list(self._starts if path_imgrec else self.imglist or ())
        self.num_image = len(keys) // num_parts
        self.seq = keys[part_index * self.num_image :][: self.num_image]
        if not self.seq:
            raise ArgumentError("ImageIter found no images in `path_imgrec`, `path_imglist` or `imglist`.")
        self.provide_data = [(data_name, (batch_size, *self.data_shape))]
        self.provide_label = [(label_name, (batch_size, label_width) if label_width > 1 else (batch_size,))]
        self.auglist = CreateAugmenter(data_shape, **kwargs) if aug_list is None else aug_list
        self.hard_reset()

    def check_data_shape(self, data_shape: Any) -> None:
        if len(data_shape) != 3 or data_shape[0] != 3:
            raise ShapeError(f"`data_shape` must be (3, height, width), not {data_shape}.")

    def hard_reset(self) -> None:
        self._rolled: list[Any] = []
        self.reset()

    def reset(self) -> None:
        if self.shuffle:
            random.shuffle(self.seq)
        self.cur = 0

    def read_image(self, fname: str) -> bytes:
        return Path(os.path.join(self.path_root, fname)).read_bytes()

    def next_sample(self) -> tuple[Any, bytes]:
        """The next label, and its image's bytes."""
        if self.cur >= len(self.seq):
            raise StopIteration
        key, self.cur = self.seq[self.cur], self.cur + 1
        if self.imgrec is None:
            label, name = (self.imglist or {})[key]
            return np.array(label, self._dtype), self.read_image(name)
        header, content = recordio.unpack(self.imgrec._read_at(self._starts[key]))
        return header.label if self.imglist is None else np.array(self.imglist[key][0], self._dtype), content

    def imdecode(self, s: bytes) -> Any:
        key = self.seq[self.cur - 1]
        name = self.imglist[key][1] if self.imglist else f"record {key}"
        return image._decoded(s, name, 1, True).as_nd_ndarray()

    def augmentation_transform(self, data: Any) -> Any:
        for augmenter in self.auglist:
            data = augmenter(data)
        return data

    def postprocess_data(self, datum: Any) -> Any:
        return datum.transpose((2, 0, 1))

    def _prepared(self, pixels: Any, label: Any) -> tuple[Any, Any]:
        return self.augmentation_transform(pixels), label

    def _samples(self) -> Iterator[tuple[np.ndarray, Any]]:
        for label, content in iter(self.next_sample, None):
            pixels, label = self._prepared(self.imdecode(content), label)
            if (found := self.postprocess_data(pixels)).shape != self.data_shape:
                raise ShapeError(f"`data_shape` is {self.data_shape}, but the augmenters gave {found.shape}.")
            yield found.asnumpy(), np.broadcast_to(np.squeeze(label), self.provide_label[0][1][1:])

    def next(self) -> DataBatch:
        rolled, self._rolled = self._rolled, []
        samples = [*rolled, *itertools.islice(self._samples(), self.batch_size - len(rolled))]
        pad = self.batch_size - len(rolled or samples)
        if len(samples) < self.batch_size:
            if not samples or self.last_batch_handle != "pad":
                self._rolled = samples if self.last_batch_handle == "roll_over" else []
                raise StopIteration
            while len(samples) < self.batch_size:
                self.cur = 0
                samples += itertools.islice(self._samples(), self.batch_size - len(samples))
            self.cur = len(self.seq)
        data, label = ([array_kind()._of(np.array(part, np.float32))] for part in zip(*samples, strict=True))
        return DataBatch(data, label, pad)
