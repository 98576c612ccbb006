"""Datasets and ops that read files."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.data import sources, stages, threads
from levada.data.dataset import Dataset
from levada.data.pipeline import Run
from levada.data.recording import MadeWhenRun
from levada.data.specs import Element, TensorSpec
from levada.formats import compression, text, tfrecord
from levada.formats.errors import DataLossError, NotFoundError

STRING = TensorType(dtypes.string, ())


class _LastRead(threading.local):
    path = ""
    content: bytes | None = None


_last_read = _LastRead()


def existing(path: str) -> str:
    if not os.path.exists(path):
        raise NotFoundError(f"There is no file {path}.")
    return path


def path_tensor(path: Any) -> Tensor:
    return convert(path if isinstance(path, Operand) else os.fsencode(path), dtypes.string)


def read_file(path: Any) -> Tensor:
    def read_file(name: np.ndarray) -> np.ndarray:
        _last_read.path = existing(os.fsdecode(name.item()))
        _last_read.content = Path(_last_read.path).read_bytes()
        return np.array(_last_read.content, object)

    return ops.host_call(read_file, [path_tensor(path)], [STRING])[0]


def origin(content: bytes) -> str:
    """What an error should call these bytes: the file that they came from, if this thread has just read it."""
    return _last_read.path if content == _last_read.content else "the string"


class FileDataset(Dataset, metaclass=MadeWhenRun):
    """An element for each record that `read` finds in each file. Several `reads` take from each in turn."""

    def __init__(
        self,
        filenames: Any,
        read: Callable[[str], Iterator[Any]],
        parse: Callable[[Any], Element],
        element_spec: Any,
        reads: Any = None,
    ) -> None:
        def elements(name: Any) -> Iterator[Any]:
            def records(path: str) -> Iterator[Any]:
                return stages.each(lambda record: [parse(record)], read(existing(path)))

            return stages.each(records, iter([name]))

        def source(run: Run) -> Iterator[Any]:
            if is_dataset:
                names = stages.each(lambda element: [os.fsdecode(element[0].item())], filenames.elements(run))
            else:
                names = iter(sources.paths(filenames))
            files = map(elements, names)
            if reads in (None, 1):
                return (element for file in files for element in file)
            return stages.interleaved(files, threads.core_count() if reads == threads.AUTOTUNE else reads, 1)

        is_dataset = isinstance(filenames, Dataset)
        super().__init__(element_spec, source, None, filenames.streams if is_dataset else ())


class _RecordDataset(FileDataset):
    """Each record of a file as a string. `buffer_size` changes no element, and is not used."""

    def __init__(
        self,
        filenames: Any,
        compression_type: str | None = None,
        buffer_size: Any = None,
        num_parallel_reads: Any = None,
        name: Any = None,
    ) -> None:
        self._compression = compression.checked(compression_type)
        spec = TensorSpec((), dtypes.string)
        super().__init__(filenames, self._records, lambda text: [np.array(text, object)], spec, num_parallel_reads)

    def _records(self, path: str) -> Iterator[bytes]:
        raise NotImplementedError


class TFRecordDataset(_RecordDataset):
    def _records(self, path: str) -> Iterator[bytes]:
        return tfrecord.read(path, self._compression)


class TextLineDataset(_RecordDataset):
    """Each line as its bytes, in any encoding. Only a line feed ends one, and carriage returns are dropped."""

    def _records(self, path: str) -> Iterator[bytes]:
        return text.byte_lines(path, self._compression)


class FixedLengthRecordDataset(_RecordDataset):
    def __init__(
        self,
        filenames: Any,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        buffer_size: Any = None,
        compression_type: str | None = None,
        num_parallel_reads: Any = None,
        name: Any = None,
    ) -> None:
        if record_bytes < 1:
            raise ValueError(f"record_bytes must be at least 1, but is {record_bytes}.")
        self._sizes = int(header_bytes or 0), int(record_bytes), int(footer_bytes or 0)
        super().__init__(filenames, compression_type, buffer_size, num_parallel_reads)

    def _records(self, path: str) -> Iterator[bytes]:
        header, size, footer = self._sizes
        with compression.open_compressed(path, "rb", self._compression) as file:
            ahead = file.read(header + footer)[header:]
            while more := file.read(size):
                if len(more) < size:
                    raise DataLossError(f"{path} ends with {len(more)} bytes, where a record has {size}.")
                ahead += more
                yield ahead[:size]
                ahead = ahead[size:]
