"""`tf.python_io`: TFRecord files, outside any graph."""

import os
from collections.abc import Iterator
from typing import Any

from levada.core import lazy
from levada.formats import tfrecord
from levada.tf import io

lazy.attach(__name__, "tf.python_io")


class TFRecordCompressionType:
    NONE, ZLIB, GZIP = range(3)


def TFRecordOptions(compression_type: Any = None, compression_level: int | None = None) -> io.TFRecordOptions:
    """The type is a name, or one of `TFRecordCompressionType`."""
    if isinstance(compression_type, io.TFRecordOptions):
        return compression_type
    kind = {0: "", 1: "ZLIB", 2: "GZIP"}.get(compression_type, compression_type)
    return io.TFRecordOptions(kind, compression_level)


class TFRecordWriter(io.TFRecordWriter):
    def __init__(self, path: Any, options: Any = None) -> None:
        super().__init__(path, TFRecordOptions(options))


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    return tfrecord.read(os.fsdecode(path), TFRecordOptions(options).compression_type or "")
