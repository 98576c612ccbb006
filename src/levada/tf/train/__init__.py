"""Checkpoints, and the messages that TFRecord files hold."""

from typing import Any

from levada.tf._conventions import lacking
from levada.tf.train._checkpoint import Checkpoint, CheckpointManager
from levada.tf.train._reading import (
    get_checkpoint_state,
    latest_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)

_MESSAGES = "BytesList Example Feature FeatureList FeatureLists Features FloatList Int64List SequenceExample"


def __getattr__(name: str) -> Any:
    from levada.formats import example

    return getattr(example, name) if name in _MESSAGES.split() else lacking(__name__)(name)
