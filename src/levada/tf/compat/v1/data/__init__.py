"""`tf.data` for graphs, whose datasets may depend on tensors that have values only in a session."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.data import experimental as experimental
    from levada.tf.compat.v1.data._dataset import (
        Dataset as Dataset,
        FixedLengthRecordDataset as FixedLengthRecordDataset,
        TextLineDataset as TextLineDataset,
        TFRecordDataset as TFRecordDataset,
        get_output_classes as get_output_classes,
        get_output_shapes as get_output_shapes,
        get_output_types as get_output_types,
    )
    from levada.tf.compat.v1.data._iterator import (
        Iterator as Iterator,
        make_initializable_iterator as make_initializable_iterator,
        make_one_shot_iterator as make_one_shot_iterator,
    )
    from levada.tf.data import (
        AUTOTUNE as AUTOTUNE,
        INFINITE_CARDINALITY as INFINITE_CARDINALITY,
        UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
        DatasetSpec as DatasetSpec,
        NumpyIterator as NumpyIterator,
        Options as Options,
    )

lazy.attach(__name__, "tf.data")
