"""Reading, writing and parsing files."""

import os
from typing import Any, NamedTuple, Self

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import DTypeError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import examples, files, sources, tables
from levada.data.examples import (
    FixedLenFeature as FixedLenFeature,
    FixedLenSequenceFeature as FixedLenSequenceFeature,
    RaggedFeature as RaggedFeature,
    VarLenFeature as VarLenFeature,
)
from levada.formats import atomic, compression, tensors, tfrecord
from levada.tf._conventions import op
from levada.tf.image._codecs import (
    decode_bmp as decode_bmp,
    decode_gif as decode_gif,
    decode_image as decode_image,
    decode_jpeg as decode_jpeg,
    decode_png as decode_png,
    encode_jpeg as encode_jpeg,
    encode_png as encode_png,
    extract_jpeg_shape as extract_jpeg_shape,
    is_jpeg as is_jpeg,
)
from levada.tf.io import gfile as gfile
from levada.tf.io._strings import (
    decode_base64 as decode_base64,
    decode_raw as decode_raw,
    encode_base64 as encode_base64,
)

lazy.attach(__name__)


@op
def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Any = None,
    name: str | None = None,
) -> list[Tensor]:
    """A tensor for each column of the lines."""
    return tables.decode_csv(records, record_defaults, field_delim, use_quote_delim, na_value, select_cols)


@op
def parse_example(
    serialized: Any, features: Any, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """The features of one record, or of a vector of them. `example_names` only labels TensorFlow's errors."""
    return examples.parse_example(serialized, features)


@op
def parse_single_example(
    serialized: Any, features: Any, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    return examples.parse_single_example(serialized, features)


@op
def parse_single_sequence_example(
    serialized: Any,
    context_features: Any = None,
    sequence_features: Any = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """The context, which is laid out as an Example's features are, and the feature lists."""
    return examples.parse_single_sequence_example(serialized, context_features, sequence_features)


@op
def read_file(filename: Any, name: str | None = None) -> Tensor:
    """A file's bytes, as one string."""
    return files.read_file(filename)


@op
def write_file(filename: Any, contents: Any, name: str | None = None) -> None:
    def write_file(path: np.ndarray, content: np.ndarray) -> None:
        atomic.write(os.fsdecode(path.item()), content.item())

    ops.host_call(write_file, [files.path_tensor(filename), convert(contents, dtypes.string)], [])


@op
def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    def matching_files(patterns: np.ndarray) -> list[bytes]:
        return list(map(os.fsencode, sources.matching(patterns)))

    return ops.host_call(matching_files, [pattern], [TensorType(dtypes.string, (None,))])[0]


@op
def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    return ops.host_call(tensors.serialize, [tensor], [files.STRING], pure=True)[0]


@op
def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    def parse_tensor(string: np.ndarray) -> np.ndarray:
        array = tensors.parse(string.item())
        if as_dtype(array.dtype) != out_type:
            raise DTypeError(f"The serialized tensor is of {as_dtype(array.dtype).name}, not of {out_type!r}.")
        return array

    return ops.host_call(parse_tensor, [serialized], [TensorType(as_dtype(out_type), None)], pure=True)[0]


@op
def serialize_sparse(sp_input: Any, name: str | None = None) -> Tensor:
    return ops.stack([serialize_tensor(x) for x in (sp_input.indices, sp_input.values, sp_input.dense_shape)])


class TFRecordOptions(NamedTuple):
    compression_type: str | None = None
    compression_level: int | None = None


class TFRecordWriter:
    def __init__(self, path: Any, options: TFRecordOptions | str | None = None) -> None:
        kind, level = options if isinstance(options, TFRecordOptions) else (options, None)
        self._file = compression.open_compressed(path, "wb", kind or "", -1 if level is None else level)

    def write(self, record: bytes | str) -> None:
        self._file.write(tfrecord.frame(record.encode() if isinstance(record, str) else record))

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()
