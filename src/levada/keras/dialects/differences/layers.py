"""Differences in layers, masks, and how layers make up a model."""

from levada.keras.dialects.difference import Defaults, Difference, Since

# Names, weights and freezing.
FIRST_NAME_HAS_A_NUMBER = Difference("whether the first Dense is `dense` or `dense_1`", True, False, False, False)
HAS_OLD_NAMES = Difference("the names of inputs and models", True, True, True, False)
ORDER_IN_A_LAYER = Difference(
    "the order of weights", "trainable first", "trainable first", "trainable first", "own first"
)
ORDER_IN_A_MODEL = Difference("the order of weights", "trainable first", "own last", "own last", "own first")
FREEZING_SETS_SUBLAYERS = Difference("whether setting `trainable` sets it in sublayers", False, True, True, True)
FROZEN_HOLDER_HIDES_WEIGHTS = Difference("whether a layer in a frozen model can learn", True, True, True, False)
FROZEN_WEIGHTS_ARE_PENALIZED = Difference("whether frozen weights are regularized", True, True, True, False)
ACTIVITY_PENALTY = Difference[str](
    "the scale of an activity penalty", "sum", "mean", "mean", Since((3, 14), "mean", "sum")
)
ACTIVITY_PENALTY_OVER_TIME = Difference(
    "an activity penalty in TimeDistributed", "sum", "sum", "mean", "none", unmarked="mean"
)
ACTIVITY_PENALTY_IN_TWO_DIRECTIONS = Difference(
    "an activity penalty in Bidirectional", "sum", "none", "mean", "mean"
)
LOSSES_ARE_SYMBOLIC = Difference("whether a model lists its losses before it has run", True, True, True, False)
UPDATES_ARE_LISTED = Difference("whether a layer has `updates`", True, True, False, False)
LIST_OF_LAYERS_LASTS = Difference("what `model.layers.pop()` does", True, False, False, False)
EMBEDDING_DECLARES_ITS_INPUT = Difference(
    "whether an Embedding builds its Sequential model", True, True, True, False
)
TAKES_DTYPE_FROM_INPUT = Difference("whether a layer computes in its input's dtype", True, True, False, False)
FILE_KEEPS_A_MODEL_FROZEN = Difference("whether a loaded model is still frozen", False, False, False, True)
"""Otherwise a file has only the flags of its layers."""
UNSEEDED_LAYERS_HAVE_STREAMS = Difference(
    "whether a layer draws from a stream of its own", False, False, False, True, native=False
)
CLONE_IS_COMPILED = Difference[bool](
    "whether the clone of a compiled model is compiled", False, False, False, Since((3, 9), True, False)
)
RESULTS_OF_A_RECURRENT_LAYER = Difference[type]("whether a recurrent layer returns a list", list, list, list, tuple)
KERNEL_HAS_AN_ARGUMENT_FOR_EACH_SIDE = Difference(
    "whether the third argument of Conv2D is a width or a stride", True, False, False, False
)

# Masks.
MERGING_NEEDS_EVERY_MASK = Difference[bool](
    "how merging layers treat masks", True, True, True, Since((3, 4), False, True)
)
SEQUENCE_LAYERS_PASS_MASKS = Difference[bool](
    "whether recurrent layers and their wrappers pass a mask on",
    True,
    True,
    True,
    Since((3, 16), False, True),
    native=True,
)
TIME_DISTRIBUTED_ASKS_FOR_MASKS = Difference(
    "whether TimeDistributed passes on its layer's mask",
    "any",
    "any",
    "any",
    "none",
    native="any",
    unmarked="all but Masking",
)
MASK_OF_STEPS_OUTLIVES_THEIR_INSIDE = Difference(
    "the mask of a TimeDistributed recurrent layer", True, True, True, False
)
MASK_LEFT_BY_CALL_STANDS = Difference(
    "whether `compute_mask` replaces a mask that a result already has", False, False, True, True, unmarked=False
)
MASK_NEEDS_A_LONE_TENSOR = Difference(
    "whether a layer gets its mask beside an initial state", False, False, False, True, native=False
)
HAS_AUTOGRAPH = Difference("whether a loop over a tensor is traced once", False, True, True, False)
BIDIRECTIONAL_ZEROES_MASKED_STEPS = Difference("what Bidirectional gives at a masked step", False, True, True, True)
SOFTMAX_MASKING = Difference[str](
    "what softmax gives where all is masked", "none", "none", "add", Since((3, 10), "zero", "add")
)
FUSED_ATTENTION_MASKING = Difference("the gradient of a query that is masked", "add", "add", "add", "replace")
AVERAGE_OF_NOTHING_IS_NAN = Difference("the average of masked steps", True, True, True, True, unmarked=False)
BATCH_NORM_HEEDS_MASKS = Difference[bool](
    "whether batch normalization leaves out masked steps", False, False, Since((2, 12), True, False), True
)
HEADS_HEED_MASKS = Difference[bool](
    "whether MultiHeadAttention uses the masks of its inputs", False, False, Since((2, 10), True, False), True
)
ATTENDING_TO_NOTHING_GIVES_ZERO = Difference[bool](
    "what Attention gives where all is masked", False, False, False, Since((3, 16), True, False)
)

# Formulas.
FROZEN_BATCH_NORM_USES_THE_BATCH = Difference(
    "the statistics of a frozen batch normalization", True, True, False, False
)
FUSED_BATCH_NORMS = Difference[tuple[tuple[int, int], ...]](
    "the moving variance of batch normalization",
    ((4, 3),),
    ((4, 1), (4, 3)),
    ((4, 1), (4, 3), (5, 1), (5, 4)),
    (),
)
"""The ranks and axes for which TensorFlow's fused kernel runs, whose moving variance is unbiased."""
MOVING_VARIANCE_IS_CORRECTED = Difference[bool](
    "the moving variance of batch normalization", Since((2, 1), True, False), False, False, False
)
FUSED_BATCH_NORM_BOUNDS_EPSILON = Difference("the least epsilon of batch normalization", True, True, False, False)
LEAST_SQUARED_NORM = Difference("the epsilon of UnitNormalization", 1e-12, 1e-12, 1e-12, 1e-24)
BILINEAR_HAS_HALF_PIXELS = Difference("the grid of bilinear upsampling", False, False, True, True)
GIVEN_STATE_ONLY_STARTS = Difference[bool](
    "whether a stateful layer prefers its own state to a given one", False, False, Since((2, 1), True, False), False
)
GRU_CARRIES_ITS_DROPPED_STATE = Difference[tuple[int | None, ...]](
    "what a GRU's recurrent dropout reaches", Since((2, 3), (None, 2), (2,)), (2,), (), ()
)
"""The values of `implementation` for which it does."""
BIDIRECTIONAL_KEEPS_STATE_IN_INFERENCE = Difference(
    "whether a stateful Bidirectional keeps its state outside training", False, False, True, True
)
IDENTITY_FILLS_EVERY_GATE = Difference(
    "what the identity initializer makes of a recurrent kernel", True, False, False, False
)
STACKED_STATES_ARE_FLAT = Difference("how the states of stacked cells are listed", True, False, False, False)
TIME_DISTRIBUTED_TAKES_STEPS = Difference(
    "whether TimeDistributed normalizes each step apart",
    "of a fixed batch",
    "of a fixed batch",
    "never",
    "always",
    unmarked="never",
)
SEQUENCES_FOLLOW_THE_IMAGE_FORMAT = Difference(
    "whether layers on sequences follow `image_data_format`", False, False, False, True
)
RARE_SEQUENCES_FOLLOW_THE_IMAGE_FORMAT = Difference(
    "whether separable convolutions of sequences follow `image_data_format`", False, True, True, True
)
"""Also the depthwise and the transposed ones."""

_GATES = {
    "recurrent_activation": Difference[str](
        "the default activation of gates",
        Since((2, 3), "sigmoid", "hard_sigmoid"),
        "hard_sigmoid",
        "sigmoid",
        "sigmoid",
    )
}
_GRU = _GATES | {"reset_after": Difference("the default `reset_after` of a GRU", False, False, True, True)}
_CONVOLUTIONAL_GATES = {
    "recurrent_activation": Difference(
        "the default activation of ConvLSTM's gates", "hard_sigmoid", "hard_sigmoid", "hard_sigmoid", "sigmoid"
    )
}

_ORDER = "the order of positional arguments"
_AFFINE = "activation use_bias kernel_initializer bias_initializer kernel_regularizer bias_regularizer"
_UNGROUPED = {"after dilation_rate": Difference[str](_ORDER, _AFFINE, _AFFINE, Since((2, 3), "", _AFFINE), "")}
_EMBEDDING = "activity_regularizer embeddings_constraint mask_zero input_length"
_OLD_HEADS = "attention_mask return_attention_scores training use_causal_mask"
_OLD_LOOKUP = "module_objects custom_objects printable_module_name"
_TF_INPUT = "batch_size name dtype sparse tensor ragged"
_TF_INPUT_LAYER = "dtype input_tensor sparse name"

LAYER_DEFAULTS: Defaults = {
    "Conv1D": _UNGROUPED,
    "Conv2D": _UNGROUPED,
    "Conv3D": _UNGROUPED,
    "Conv3DTranspose": {
        "after padding": Difference(
            _ORDER,
            f"output_padding data_format {_AFFINE}",
            f"output_padding data_format {_AFFINE}",
            "",
            f"data_format output_padding dilation_rate {_AFFINE}",
        )
    },
    "ConvLSTM1D": _CONVOLUTIONAL_GATES,
    "ConvLSTM2D": _CONVOLUTIONAL_GATES,
    "ConvLSTM3D": _CONVOLUTIONAL_GATES,
    "DepthwiseConv2D": {
        "after data_format": Difference(_ORDER, "", "activation use_bias depthwise_initializer", "", "")
    },
    "Embedding": {"after embeddings_regularizer": Difference(_ORDER, _EMBEDDING, _EMBEDDING, _EMBEDDING, "")},
    "GRU": _GRU,
    "GRUCell": _GRU,
    "Input": {"after shape": Difference(_ORDER, "batch_shape name dtype sparse tensor", _TF_INPUT, _TF_INPUT, "")},
    "InputLayer": {
        "after batch_size": Difference(
            _ORDER, f"batch_input_shape {_TF_INPUT_LAYER}", _TF_INPUT_LAYER, _TF_INPUT_LAYER, ""
        )
    },
    "LSTM": _GATES,
    "LSTMCell": _GATES,
    "RNN": {"after unroll": Difference(_ORDER, "", "time_major", "time_major", "")},
    "deserialize_keras_object": {
        "after config": Difference[str](_ORDER, _OLD_LOOKUP, _OLD_LOOKUP, Since((2, 13), "", _OLD_LOOKUP), "")
    },
    "save_model": {"after overwrite": Difference[str](_ORDER, "", "", Since((2, 12), "save_format", ""), "")},
    "_Heads.call": {"after key": Difference(_ORDER, _OLD_HEADS, _OLD_HEADS, _OLD_HEADS, "")},
}
