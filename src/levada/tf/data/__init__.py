"""Input pipelines."""

import warnings as _warnings

from levada.core import lazy
from levada.data.dataset import (
    INFINITE_CARDINALITY as INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
    Dataset as Dataset,
    NumpyIterator as NumpyIterator,
)
from levada.data.files import (
    FixedLengthRecordDataset as FixedLengthRecordDataset,
    TextLineDataset as TextLineDataset,
    TFRecordDataset as TFRecordDataset,
)
from levada.data.pipeline import DatasetIterator, DatasetSpec as DatasetSpec
from levada.data.threads import AUTOTUNE as AUTOTUNE
from levada.tf.data import experimental as experimental

lazy.attach(__name__)

Iterator = DatasetIterator


class Options:
    """Settings of TensorFlow's scheduler. Any can be set, at any depth, and none changes an element."""

    def __getattr__(self, name: str) -> "Options":
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, Options())

    def __setattr__(self, name: str, value: object) -> None:
        from levada.distribute.launching import launched_size

        if name == "auto_shard_policy" and value == experimental.AutoShardPolicy.OFF and launched_size() > 1:
            _warnings.warn(
                "Levada lacks `auto_shard_policy = OFF`: each rank takes only its share of every batch. For data "
                "that the program shards itself, use `distribute_datasets_from_function`.",
                stacklevel=2,
            )
        super().__setattr__(name, value)
