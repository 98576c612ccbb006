"""The parts of `tf.contrib` that programs used most."""

from levada.tf.compat.v1._spelling import gathered as _gathered, namespace as _namespace

__getattr__ = _namespace(
    __name__,
    {
        "levada.tf": "distribute",
        "levada.tf.compat.v1": "distributions keras lookup",
        "levada.tf.compat.v1.data": "data=experimental",
    },
)

rnn = _gathered(
    "contrib.rnn",
    {
        "nn._cells": """
            BasicLSTMCell BasicRNNCell GRUCell LSTMBlockCell LSTMCell LSTMStateTuple LayerRNNCell=RNNCell RNNCell
        """,
        "nn._rnn": "stack_bidirectional_dynamic_rnn stack_bidirectional_rnn static_bidirectional_rnn static_rnn",
        "nn._wrappers": """
            DeviceWrapper DropoutWrapper InputProjectionWrapper MultiRNNCell OutputProjectionWrapper ResidualWrapper
        """,
    },
)
seq2seq = _gathered(
    "contrib.seq2seq",
    {
        "contrib._decoding": """
            BasicDecoder BasicDecoderOutput GreedyEmbeddingHelper Helper TrainingHelper dynamic_decode
        """,
        "contrib._sequences": "sequence_loss",
    },
)
legacy_seq2seq = _gathered(
    "contrib.legacy_seq2seq",
    {"contrib._sequences": "rnn_decoder sequence_loss=listed_loss sequence_loss_by_example"},
)
_SHARED = {
    "contrib._arguments": "add_arg_scope arg_scope",
    "contrib._variables": """
        add_model_variable assign_from_checkpoint_fn get_model_variables get_trainable_variables get_unique_variable
        get_variables get_variables_by_name get_variables_by_suffix get_variables_to_restore local_variable
        model_variable variable
    """,
    "train._steps": "create_global_step get_global_step get_or_create_global_step",
}
framework = _gathered(
    "contrib.framework",
    _SHARED | {"levada.tf": "argsort is_tensor nest sort", "train": "list_variables load_checkpoint load_variable"},
)
slim = _gathered("contrib.slim", _SHARED | {"contrib": "layers"}, inherits=f"{__name__}.layers")

learn = _gathered("contrib.learn", {"levada.tf.compat.v1.estimator": "ModeKeys"})
learn.preprocessing = _gathered(
    "contrib.learn.preprocessing", {"contrib._vocabulary": "CategoricalVocabulary VocabularyProcessor"}
)
learn.datasets = _gathered(
    "contrib.learn.datasets", {"examples.tutorials.mnist": "base=input_data mnist=input_data"}
)
learn.python = learn.learn = learn
