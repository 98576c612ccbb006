"""The messages of TensorFlow's graph files: GraphDef, MetaGraphDef and SavedModel. Each is an attribute here."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from levada.formats import atomic, tensors
from levada.formats.errors import DataLossError, NotFoundError
from levada.formats.protos import Schema

SCHEMA = Schema(
    "tensorflow",
    {
        **tensors.DEFINITIONS,
        "AttrValue": """
            oneof value ListValue list = 1; oneof value bytes s = 2; oneof value int64 i = 3
            oneof value float f = 4; oneof value bool b = 5; oneof value DataType type = 6
            oneof value TensorShapeProto shape = 7; oneof value TensorProto tensor = 8
            oneof value string placeholder = 9; oneof value NameAttrList func = 10
        """,
        "AttrValue.ListValue": """
            repeated bytes s = 2; packed int64 i = 3; packed float f = 4; packed bool b = 5
            packed DataType type = 6; repeated TensorShapeProto shape = 7; repeated TensorProto tensor = 8
        """,
        "NameAttrList": "string name = 1; map<string, AttrValue> attr = 2",
        "NodeDef": """
            string name = 1; string op = 2; repeated string input = 3; string device = 4
            map<string, AttrValue> attr = 5
        """,
        "VersionDef": "int32 producer = 1; int32 min_consumer = 2",
        "GraphDef": "repeated NodeDef node = 1; VersionDef versions = 4",
        "SaverDef": """
            string filename_tensor_name = 1; string save_tensor_name = 2; string restore_op_name = 3
            int32 max_to_keep = 4; bool sharded = 5; float keep_checkpoint_every_n_hours = 6
            CheckpointFormatVersion version = 7
            map<string, string> levada_variables = 1000
        """,  # The last is Levada's own: the variable that each key of a checkpoint stands for.
        "SaverDef.CheckpointFormatVersion": {"LEGACY": 0, "V1": 1, "V2": 2},
        "VariableDef": """
            string variable_name = 1; string initializer_name = 2; string snapshot_name = 3; bool is_resource = 5
            string initial_value_name = 6; bool trainable = 7
        """,
        "CollectionDef": """
            oneof kind NodeList node_list = 1; oneof kind BytesList bytes_list = 2
            oneof kind Int64List int64_list = 3; oneof kind FloatList float_list = 4
        """,
        "CollectionDef.NodeList": "repeated string value = 1",
        "CollectionDef.BytesList": "repeated bytes value = 1",
        "CollectionDef.Int64List": "packed int64 value = 1",
        "CollectionDef.FloatList": "packed float value = 1",
        "TensorInfo": "string name = 1; DataType dtype = 2; TensorShapeProto tensor_shape = 3",
        "SignatureDef": """
            map<string, TensorInfo> inputs = 1; map<string, TensorInfo> outputs = 2; string method_name = 3
        """,
        "MetaGraphDef": """
            MetaInfoDef meta_info_def = 1; GraphDef graph_def = 2; SaverDef saver_def = 3
            map<string, CollectionDef> collection_def = 4; map<string, SignatureDef> signature_def = 5
        """,
        "MetaGraphDef.MetaInfoDef": """
            string meta_graph_version = 1; repeated string tags = 4; string tensorflow_version = 5
        """,
        "SavedModel": "int64 saved_model_schema_version = 1; repeated MetaGraphDef meta_graphs = 2",
    },
)


def __getattr__(name: str) -> Any:
    return getattr(SCHEMA, name)


def read(path: str | os.PathLike[str], kind: str) -> Any:
    """A message of this kind, from a file in the binary form or the text form."""
    from google.protobuf import message, text_format

    if not os.path.isfile(path):
        raise NotFoundError(f"File {path} does not exist.")
    content, made = Path(path).read_bytes(), getattr(SCHEMA, kind)
    with suppress(message.DecodeError):
        if (found := made.FromString(content)).ListFields():
            return found
    with suppress(text_format.ParseError, UnicodeError):
        if (found := text_format.Parse(content.decode("utf-8-sig"), made(), allow_unknown_field=True)).ListFields():
            return found
    raise DataLossError(f"{path} is cut short, damaged or not a {kind} file.")


def write(path: str | os.PathLike[str], message: Any, as_text: bool = False) -> None:
    atomic.write(path, str(message).encode() if as_text else message.SerializeToString(deterministic=True))
