"""The messages of TensorFlow's graph files: GraphDef, MetaGraphDef and SavedModel. Each is an attribute here."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from levada.core import lazy
from levada.formats import atomic, limits, tensors
from levada.formats.errors import DataLossError, NotFoundError
from levada.formats.guard import blaming
from levada.formats.protos import Schema

# What TensorFlow 2 adds to a meta graph: the saved objects, and the nests that their functions take and give.
_OBJECTS = {
    "SavedObjectGraph": "repeated SavedObject nodes = 1; map<string, SavedConcreteFunction> concrete_functions = 2",
    "SavedObject": """
        repeated Edge children = 1; oneof kind UserObject user_object = 4; oneof kind Asset asset = 5
        oneof kind Function function = 6; oneof kind Variable variable = 7
        oneof kind BareFunction bare_concrete_function = 8; oneof kind Constant constant = 9
        oneof kind Resource resource = 10
    """,
    "SavedObject.Edge": "int32 node_id = 1; string local_name = 2",
    "SavedObject.UserObject": "string identifier = 1; string metadata = 3",
    "SavedObject.Asset": "int32 asset_file_def_index = 1",
    "SavedObject.Function": "repeated string concrete_functions = 1; FunctionSpec function_spec = 2",
    "SavedObject.Variable": "DataType dtype = 1; TensorShapeProto shape = 2; bool trainable = 3; string name = 6",
    "SavedObject.BareFunction": """
        string concrete_function_name = 1; repeated string argument_keywords = 2; FunctionSpec function_spec = 4
    """,
    "SavedObject.Constant": "string operation = 1",
    "SavedObject.Resource": "string device = 1",
    "SavedConcreteFunction": """
        repeated int32 bound_inputs = 2; StructuredValue canonicalized_input_signature = 3
        StructuredValue output_signature = 4
    """,
    "FunctionSpec": "StructuredValue fullargspec = 1; bool is_method = 2",
    "StructuredValue": """
        oneof kind Items none_value = 1; oneof kind double float64_value = 11; oneof kind sint64 int64_value = 12
        oneof kind string string_value = 13; oneof kind bool bool_value = 14
        oneof kind TensorShapeProto tensor_shape_value = 31; oneof kind DataType tensor_dtype_value = 32
        oneof kind Spec tensor_spec_value = 33; oneof kind TypeSpec type_spec_value = 34
        oneof kind Items list_value = 51; oneof kind Items tuple_value = 52; oneof kind Fields dict_value = 53
        oneof kind NamedTuple named_tuple_value = 54; oneof kind TensorProto tensor_value = 55
        oneof kind TensorProto numpy_value = 56
    """,
    "StructuredValue.Items": "repeated StructuredValue values = 1",
    "StructuredValue.Fields": "map<string, StructuredValue> fields = 1",
    "StructuredValue.Pair": "string key = 1; StructuredValue value = 2",
    "StructuredValue.NamedTuple": "string name = 1; repeated Pair values = 2",
    "StructuredValue.Spec": "string name = 1; TensorShapeProto shape = 2; DataType dtype = 3",
    "StructuredValue.TypeSpec": "StructuredValue type_state = 2; string type_spec_class_name = 3",
}

SCHEMA = Schema(
    "tensorflow",
    {
        **tensors.DEFINITIONS,
        **_OBJECTS,
        "AttrValue": """
            oneof value ListValue list = 1; oneof value bytes s = 2; oneof value int64 i = 3
            oneof value float f = 4; oneof value bool b = 5; oneof value DataType type = 6
            oneof value TensorShapeProto shape = 7; oneof value TensorProto tensor = 8
            oneof value string placeholder = 9; oneof value NameAttrList func = 10
        """,
        "AttrValue.ListValue": """
            repeated bytes s = 2; packed int64 i = 3; packed float f = 4; packed bool b = 5
            packed DataType type = 6; repeated TensorShapeProto shape = 7; repeated TensorProto tensor = 8
            repeated NameAttrList func = 9
        """,
        "NameAttrList": "string name = 1; map<string, AttrValue> attr = 2",
        "NodeDef": """
            string name = 1; string op = 2; repeated string input = 3; string device = 4
            map<string, AttrValue> attr = 5
        """,
        "VersionDef": "int32 producer = 1; int32 min_consumer = 2",
        "OpDef": "string name = 1; repeated ArgDef input_arg = 2; repeated ArgDef output_arg = 3",
        "OpDef.ArgDef": "string name = 1; DataType type = 3",
        "FunctionDef": """
            OpDef signature = 1; repeated NodeDef node_def = 3; map<string, string> ret = 4
            map<string, string> control_ret = 6
        """,
        "FunctionDefLibrary": "repeated FunctionDef function = 1",
        "GraphDef": "repeated NodeDef node = 1; FunctionDefLibrary library = 2; VersionDef versions = 4",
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
            oneof kind AnyList any_list = 5
        """,
        "CollectionDef.NodeList": "repeated string value = 1",
        "CollectionDef.BytesList": "repeated bytes value = 1",
        "CollectionDef.Int64List": "packed int64 value = 1",
        "CollectionDef.FloatList": "packed float value = 1",
        "CollectionDef.AnyList": "repeated Any value = 1",
        "CollectionDef.Any": "string type_url = 1; bytes value = 2",
        "AssetFileDef": "TensorInfo tensor_info = 1; string filename = 2",
        "TensorInfo": "string name = 1; DataType dtype = 2; TensorShapeProto tensor_shape = 3",
        "SignatureDef": """
            map<string, TensorInfo> inputs = 1; map<string, TensorInfo> outputs = 2; string method_name = 3
        """,
        "MetaGraphDef": """
            MetaInfoDef meta_info_def = 1; GraphDef graph_def = 2; SaverDef saver_def = 3
            map<string, CollectionDef> collection_def = 4; map<string, SignatureDef> signature_def = 5
            repeated AssetFileDef asset_file_def = 6; SavedObjectGraph object_graph_def = 7
        """,
        "MetaGraphDef.MetaInfoDef": """
            string meta_graph_version = 1; repeated string tags = 4; string tensorflow_version = 5
        """,
        "SavedModel": "int64 saved_model_schema_version = 1; repeated MetaGraphDef meta_graphs = 2",
    },
)

if TYPE_CHECKING:
    AssetFileDef = SCHEMA.AssetFileDef
    AttrValue = SCHEMA.AttrValue
    GraphDef = SCHEMA.GraphDef
    MetaGraphDef = SCHEMA.MetaGraphDef
    NameAttrList = SCHEMA.NameAttrList
    NodeDef = SCHEMA.NodeDef
    SavedConcreteFunction = SCHEMA.SavedConcreteFunction
    SavedModel = SCHEMA.SavedModel
    SaverDef = SCHEMA.SaverDef
    SignatureDef = SCHEMA.SignatureDef
    TensorInfo = SCHEMA.TensorInfo
    TensorProto = SCHEMA.TensorProto
    VariableDef = SCHEMA.VariableDef

lazy.attach(__name__)


def read(path: str | os.PathLike[str], kind: str) -> Any:
    """A message of this kind, from a file in the binary form or the text form."""
    from google.protobuf import message, text_format

    if not os.path.isfile(path):
        raise NotFoundError(f"File {path} does not exist.")
    content, made = Path(path).read_bytes(), getattr(SCHEMA, kind)
    with suppress(message.DecodeError):
        if (found := made.FromString(content)).ListFields():
            return found
    with blaming(path), suppress(text_format.ParseError, UnicodeError):
        limits.check_brackets(text := content.decode("utf-8-sig"))
        if (found := text_format.Parse(text, made(), allow_unknown_field=True)).ListFields():
            return found
    raise DataLossError(f"{path} is cut short, damaged or not a {kind} file.")


def write(path: str | os.PathLike[str], message: Any, as_text: bool = False) -> None:
    atomic.write(path, str(message).encode() if as_text else message.SerializeToString(deterministic=True))
