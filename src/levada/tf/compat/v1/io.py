"""`tf.io`, where TensorFlow 1 spells it otherwise."""

from levada.tf import io
from levada.tf.compat.v1._spelling import namespace, respelled

decode_csv = respelled(
    io.decode_csv, "records record_defaults field_delim use_quote_delim name na_value select_cols"
)
decode_raw = respelled(io.decode_raw, "input_bytes out_type little_endian name bytes=input_bytes")
parse_example = respelled(io.parse_example, "serialized features name example_names")
parse_single_example = respelled(io.parse_single_example, "serialized features name example_names")

__getattr__ = namespace(
    __name__,
    {
        "_meta_graphs": "write_graph",
        "python_io": "TFRecordCompressionType TFRecordOptions TFRecordWriter tf_record_iterator",
    },
    inherits="levada.tf.io",
)
