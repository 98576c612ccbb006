"""`tf.io`, where TensorFlow 1 spells it otherwise."""

from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.core.tensor import Tensor
from levada.tf import io
from levada.tf.compat.v1._old_keywords import required

if TYPE_CHECKING:
    from levada.tf.compat.v1._meta_graphs import write_graph as write_graph
    from levada.tf.compat.v1.python_io import (
        TFRecordCompressionType as TFRecordCompressionType,
        TFRecordOptions as TFRecordOptions,
        TFRecordWriter as TFRecordWriter,
        tf_record_iterator as tf_record_iterator,
    )
    from levada.tf.io import (
        FixedLenFeature as FixedLenFeature,
        FixedLenSequenceFeature as FixedLenSequenceFeature,
        RaggedFeature as RaggedFeature,
        VarLenFeature as VarLenFeature,
        decode_base64 as decode_base64,
        decode_bmp as decode_bmp,
        decode_gif as decode_gif,
        decode_image as decode_image,
        decode_jpeg as decode_jpeg,
        decode_png as decode_png,
        encode_base64 as encode_base64,
        encode_jpeg as encode_jpeg,
        encode_png as encode_png,
        extract_jpeg_shape as extract_jpeg_shape,
        gfile as gfile,
        is_jpeg as is_jpeg,
        matching_files as matching_files,
        parse_single_sequence_example as parse_single_sequence_example,
        parse_tensor as parse_tensor,
        read_file as read_file,
        serialize_sparse as serialize_sparse,
        serialize_tensor as serialize_tensor,
        write_file as write_file,
    )

lazy.attach(__name__, "tf.io")


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """A tensor for each column of the lines."""
    return io.decode_csv(records, record_defaults, field_delim, use_quote_delim, na_value, select_cols, name)


def decode_raw(
    input_bytes: Any = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: Any = None,
    *,
    fixed_length: Any = None,
) -> Tensor:
    input_bytes, out_type = required(input_bytes=input_bytes, bytes=bytes), required(out_type=out_type)
    return io.decode_raw(input_bytes, out_type, little_endian, fixed_length, name)


def parse_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    """The features of one record, or of a vector of them."""
    return io.parse_example(serialized, features, example_names, name)


def parse_single_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    return io.parse_single_example(serialized, features, example_names, name)
