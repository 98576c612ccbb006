"""`tf.data` for graphs, whose datasets may depend on tensors that have values only in a session."""

from levada.tf.compat.v1._spelling import namespace

__getattr__ = namespace(
    __name__,
    {
        "data._dataset": """
            Dataset FixedLengthRecordDataset TextLineDataset TFRecordDataset get_output_classes get_output_shapes
            get_output_types
        """,
        "data._iterator": "Iterator make_initializable_iterator make_one_shot_iterator",
    },
    inherits="levada.tf.data",
)
