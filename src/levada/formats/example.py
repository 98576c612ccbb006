"""The messages that TFRecord files usually hold. Each is an attribute of this module."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.formats.protos import Schema

SCHEMA = Schema(
    "tensorflow",
    {
        "BytesList": "repeated bytes value = 1",
        "FloatList": "packed float value = 1",
        "Int64List": "packed int64 value = 1",
        "Feature": """
            oneof kind BytesList bytes_list = 1
            oneof kind FloatList float_list = 2
            oneof kind Int64List int64_list = 3
        """,
        "Features": "map<string, Feature> feature = 1",
        "FeatureList": "repeated Feature feature = 1",
        "FeatureLists": "map<string, FeatureList> feature_list = 1",
        "Example": "Features features = 1",
        "SequenceExample": "Features context = 1; FeatureLists feature_lists = 2",
    },
)

if TYPE_CHECKING:
    BytesList = SCHEMA.BytesList
    Example = SCHEMA.Example
    Feature = SCHEMA.Feature
    FeatureList = SCHEMA.FeatureList
    FeatureLists = SCHEMA.FeatureLists
    Features = SCHEMA.Features
    FloatList = SCHEMA.FloatList
    Int64List = SCHEMA.Int64List
    SequenceExample = SCHEMA.SequenceExample

lazy.attach(__name__)
