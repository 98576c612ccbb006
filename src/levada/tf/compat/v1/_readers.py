"""Readers, which take file names from a queue and give each file's records with a key."""

import contextlib
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from levada.core import dtypes
from levada.core.shapes import TensorType
from levada.data import Dataset, files
from levada.tf._conventions import refuse
from levada.tf.compat.v1._queues import QueueBase
from levada.tf.compat.v1._resources import STRING, Resource
from levada.tf.errors import OutOfRangeError

Records = Callable[[bytes], Iterator[tuple[bytes, bytes]]]


class _Cursor:
    def __init__(self, records: Records) -> None:
        self._records, self._lock = records, threading.Lock()
        self.reset()

    def reset(self) -> None:
        self._current: Iterator[tuple[bytes, bytes]] | None = None
        self.produced = self.completed = 0

    def read(self, queue: QueueBase) -> tuple[bytes, bytes]:
        with self._lock:
            while self._current is None or (record := next(self._current, None)) is None:
                self.completed, self._current = self.completed + (self._current is not None), None
                self._current = self._records(queue.state().take(1)[0][0].item())
            self.produced += 1
            return record


class ReaderBase(Resource):
    def __init__(self, records: Records, name: str | None) -> None:
        super().__init__(name or type(self).__name__, lambda: _Cursor(records))

    def read(self, queue: QueueBase, name: str | None = None) -> Any:
        return tuple(self._call("ReaderReadV2", lambda cursor: cursor.read(queue), (), [STRING] * 2, name))

    def read_up_to(self, queue: QueueBase, num_records: Any, name: str | None = None) -> Any:
        def read(cursor: _Cursor, count: Any) -> tuple[Any, ...]:
            records = [cursor.read(queue)]
            with contextlib.suppress(OutOfRangeError):
                while len(records) < count:
                    records.append(cursor.read(queue))
            return tuple(zip(*records, strict=True))

        return tuple(self._call("ReaderReadUpToV2", read, [num_records], [STRING.with_shape([None])] * 2, name))

    def num_records_produced(self, name: str | None = None) -> Any:
        return self._call("ReaderNumRecordsProducedV2", lambda cursor: cursor.produced, (), [_COUNT], name)[0]

    def num_work_units_completed(self, name: str | None = None) -> Any:
        return self._call("ReaderNumWorkUnitsCompletedV2", lambda cursor: cursor.completed, (), [_COUNT], name)[0]

    def reset(self, name: str | None = None) -> Any:
        return self._call("ReaderResetV2", _Cursor.reset, name=name)


_COUNT = TensorType(dtypes.int64, ())


def _numbered(dataset: Dataset, path: bytes, first: int) -> Iterator[tuple[bytes, bytes]]:
    return ((b"%s:%d" % (path, number), x.item()) for number, (x,) in enumerate(dataset.start(), first))


class TextLineReader(ReaderBase):
    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        def records(path: bytes) -> Iterator[tuple[bytes, bytes]]:
            return itertools.islice(_numbered(files.TextLineDataset(path), path, 1), skip_header_lines, None)

        super().__init__(records, name)


class FixedLengthRecordReader(ReaderBase):
    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        refuse("FixedLengthRecordReader", hop_bytes=hop_bytes not in (None, 0, record_bytes))
        layout = record_bytes, header_bytes, footer_bytes, None, encoding
        super().__init__(lambda path: _numbered(files.FixedLengthRecordDataset(path, *layout), path, 0), name)


class TFRecordReader(ReaderBase):
    def __init__(self, name: str | None = None, options: Any = None) -> None:
        packing = getattr(options, "compression_type", options)
        packing = ("", "ZLIB", "GZIP")[packing] if isinstance(packing, int) else packing

        def records(path: bytes) -> Iterator[tuple[bytes, bytes]]:
            offset = 0
            for (record,) in files.TFRecordDataset(path, packing).start():
                yield b"%s:%d" % (path, offset), record.item()
                offset += len(record.item()) + 16  # A length and two checksums frame each record.

        super().__init__(records, name)


class WholeFileReader(ReaderBase):
    def __init__(self, name: str | None = None) -> None:
        super().__init__(lambda path: iter([(path, files.read_file(os.fsdecode(path)).numpy())]), name)


class IdentityReader(ReaderBase):
    def __init__(self, name: str | None = None) -> None:
        super().__init__(lambda work: iter([(work, work)]), name)
