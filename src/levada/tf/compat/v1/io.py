"""`tf.io`, where TensorFlow 1 spells it otherwise."""

from typing import Any

from levada.core.tensor import Tensor
from levada.tf import io
from levada.tf.compat.v1._old_keywords import required
from levada.tf.compat.v1._spelling import namespace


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


__getattr__ = namespace(
    __name__,
    {
        "_meta_graphs": "write_graph",
        "python_io": "TFRecordCompressionType TFRecordOptions TFRecordWriter tf_record_iterator",
    },
    inherits="levada.tf.io",
)
