"""The messages of ONNX that running a model needs, and reading a file of them without copying its weights."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from levada.core.cell import aligned_empty
from levada.formats.protos import Schema
from levada.formats.table import read_varint, varints

Message = Any

ELEMENT_TYPES = """
    UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64 COMPLEX64
    COMPLEX128 BFLOAT16 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ UINT4 INT4 FLOAT4E2M1 FLOAT8E8M0
    UINT2 INT2 FLOAT6E2M3 FLOAT6E3M2
""".split()
"""By their codes."""

ATTRIBUTE_TYPES = """
    UNDEFINED FLOAT INT STRING TENSOR GRAPH FLOATS INTS STRINGS TENSORS GRAPHS SPARSE_TENSOR SPARSE_TENSORS
    TYPE_PROTO TYPE_PROTOS
""".split()
"""By their codes."""

messages = Schema(
    "onnx",
    {
        "Entry": "string key = 1; string value = 2",
        "Opset": "string domain = 1; int64 version = 2",
        "Model": """
            int64 ir_version = 1; string producer_name = 2; Graph graph = 7; repeated Opset opset_import = 8
            repeated Entry metadata_props = 14; repeated Function functions = 25
        """,
        "Function": """
            string name = 1; repeated string input = 4; repeated string output = 5; repeated string attribute = 6
            repeated Node node = 7; repeated Opset opset_import = 9; string domain = 10
            repeated Attribute attribute_proto = 11; string overload = 13
        """,
        "Graph": """
            repeated Node node = 1; string name = 2; repeated Tensor initializer = 5; repeated Value input = 11
            repeated Value output = 12; repeated SparseTensor sparse_initializer = 15
        """,
        "Node": """
            repeated string input = 1; repeated string output = 2; string name = 3; string op_type = 4
            repeated Attribute attribute = 5; string domain = 7; string overload = 8
        """,
        "Attribute": """
            string name = 1; Kind type = 20; string ref_attr_name = 21
            float float = 2; int64 int = 3; bytes string = 4; Tensor tensor = 5; Graph graph = 6
            repeated float floats = 7; repeated int64 ints = 8; repeated bytes strings = 9
            repeated Tensor tensors = 10; repeated Graph graphs = 11; Type type_proto = 14
            repeated Type type_protos = 15; SparseTensor sparse_tensor = 22
            repeated SparseTensor sparse_tensors = 23
        """,  # Each value's field is named after its kind.
        "Attribute.Kind": {name: code for code, name in enumerate(ATTRIBUTE_TYPES)},
        "Tensor": """
            repeated int64 dims = 1; int32 data_type = 2; bytes segment = 3; string name = 8; bytes raw_data = 9
            packed float float_data = 4; packed int32 int32_data = 5; repeated bytes string_data = 6
            packed int64 int64_data = 7; packed double double_data = 10; packed uint64 uint64_data = 11
            repeated Entry external_data = 13; bool is_external = 14
        """,
        "SparseTensor": "Tensor values = 1; Tensor indices = 2; repeated int64 dims = 3",
        "Value": "string name = 1; Type type = 2",
        "Type": """
            oneof value TensorType tensor_type = 1; oneof value bytes sequence_type = 4
            oneof value bytes map_type = 5; oneof value bytes opaque_type = 7
            oneof value bytes sparse_tensor_type = 8; oneof value bytes optional_type = 9
        """,
        "TensorType": "int32 elem_type = 1; Shape shape = 2",
        "Shape": "repeated Size dim = 1",
        "Size": "oneof value int64 dim_value = 1; oneof value string dim_param = 2",
    },
    syntax="proto2",
)

LARGE = 16 * 1024
"""From this many bytes on, an initializer's data bypasses protobuf, which would copy it twice."""

_VARINT, _DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}
_GRAPH, _INITIALIZER, _RAW_DATA = (number << 3 | _DELIMITED for number in (7, 5, 9))


def attribute_value(attribute: Message) -> Any:
    """A number, bytes, a message, or a list of those. None if it has no type."""
    if attribute.ref_attr_name:
        raise ValueError(f"the attribute {attribute.name!r} refers to another, but is in no function")
    kind = ATTRIBUTE_TYPES[attribute.type].lower()
    value: Any = getattr(attribute, kind, None)
    return list(value) if kind.endswith("s") else value


def read_model(path: Path) -> tuple[Message, list[np.ndarray | None]]:
    """The model, and for each initializer of its graph, the bytes of its `raw_data` if they were left out.

    Raises `ValueError` or protobuf's `DecodeError` if the file is not one message.
    """
    raw: list[np.ndarray | None] = []
    with open(path, "rb") as file:
        content = _sifted(file, os.fstat(file.fileno()).st_size, (_GRAPH, _INITIALIZER, _RAW_DATA), raw)
    return messages.Model.FromString(content), raw


def _sifted(file: BinaryIO, end: int, route: tuple[int, ...], raw: list[np.ndarray | None]) -> bytes:
    """The message that lies before `end`. The large fields that the tags of `route` lead to go to `raw` instead."""
    kept = io.BytesIO()
    while file.tell() < end:
        tag = read_varint(file)
        if tag & 7 == _VARINT:
            kept.write(varints(tag, read_varint(file)))
            continue
        size = read_varint(file) if tag & 7 == _DELIMITED else _FIXED_BYTES.get(tag & 7)
        if size is None or (stop := file.tell() + size) > end:
            raise ValueError("a field does not fit its message")
        step = tag if tag == route[0] else None
        if step == _RAW_DATA:
            raw[-1] = array = aligned_empty((size,), np.dtype(np.uint8))
            if file.readinto(array) != size:  # type: ignore[attr-defined]
                raise ValueError("the file has shrunk")
            continue
        if step == _INITIALIZER:
            raw.append(None)
        descends = step == _GRAPH or (step == _INITIALIZER and size >= LARGE)
        field = _sifted(file, stop, route[1:], raw) if descends else file.read(size)
        kept.write(varints(tag, len(field)) if tag & 7 == _DELIMITED else varints(tag))
        kept.write(field)
    if file.tell() != end:
        raise ValueError("a number does not fit its message")
    return kept.getvalue()
