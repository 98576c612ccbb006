"""Checkpoints, and the messages that TFRecord files hold."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.tf.train._checkpoint import Checkpoint as Checkpoint, CheckpointManager as CheckpointManager
from levada.tf.train._reading import (
    get_checkpoint_state as get_checkpoint_state,
    latest_checkpoint as latest_checkpoint,
    list_variables as list_variables,
    load_checkpoint as load_checkpoint,
    load_variable as load_variable,
)

if TYPE_CHECKING:
    from levada.formats.example import (
        BytesList as BytesList,
        Example as Example,
        Feature as Feature,
        FeatureList as FeatureList,
        FeatureLists as FeatureLists,
        Features as Features,
        FloatList as FloatList,
        Int64List as Int64List,
        SequenceExample as SequenceExample,
    )

lazy.attach(__name__)
