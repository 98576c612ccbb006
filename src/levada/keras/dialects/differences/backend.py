"""Differences in activations, initializers, regularizers, `keras.ops`, `keras.backend` and the applications."""

from levada.keras.dialects.difference import Defaults, Difference, Since

SOFTMAX_OF_A_MATRIX_HAS_AN_AXIS = Difference(
    "whether the softmax activation heeds `axis` on a matrix", False, False, Since((2, 5), True, False), True
)

ACTIVATIONS_KEEP_LOGITS = Difference[bool](
    "whether a cross-entropy clips the result of a softmax or a sigmoid",
    Since((2, 3), True, False),
    Since((1, 14), True, False),
    True,
    True,
)
SOFTMAX_OF_ANY_RANK_KEEPS_LOGITS = Difference[bool](
    "whether a cross-entropy clips a softmax of more than two axes", False, False, Since((2, 4), True, False), True
)
WIDE_INTEGERS_GIVE_FLOAT64 = Difference[bool](
    "the type that keras.ops gives for a function of int64", False, False, False, Since((3, 16), True, False)
)

SOURCE_OF_SEEDS = Difference[str](
    "whose seed makes a run repeat", "numpy", "tensorflow", Since((2, 10), "python", "tensorflow"), "python"
)
SEEDED_INITIALIZER_MOVES_ON = Difference[bool](
    "whether a seeded initializer draws anew when it is used again",
    Since((2, 3), True, False),
    False,
    Since((2, 10), False, Since((2, 7), True, False)),
    False,
)
UNSEEDED_INITIALIZER_REPEATS = Difference[bool](
    "whether an initializer without a seed repeats its values", False, False, Since((2, 10), True, False), True
)
FANS_OF_OTHER_RANKS_ARE_ROOTS = Difference(
    "the scale of a random weight that is neither a matrix nor a convolution's kernel", True, False, False, False
)
TRUNCATION_IS_MADE_UP_FOR = Difference[bool](
    "the scale of he_normal and its kin",
    Since((2, 2), True, Since((2, 0), False, True)),
    True,
    True,
    True,
)
SHORT_CONSTANT_REPEATS_ITS_LAST = Difference(
    "what a Constant initializer makes of too few values", False, True, False, False
)

EACH_CALL_MAKES_AN_OP = Difference("whether two of K's draws with one seed are alike", True, True, False, False)
LEARNING_PHASE_IS_BUILT_IN = Difference("whether a model keeps the learning phase", True, True, False, False)
LAMBDA_RUNS_ONCE = Difference("whether a Lambda sees names as they were at first", True, True, False, False)
BACKEND_TRACES_LOGITS = Difference(
    "whether K's cross-entropies clip a softmax or a sigmoid", True, True, True, False
)
DECODED_LABELS_KEEP_ALL_STEPS = Difference[bool](
    "the length of what `ctc_decode` gives", False, False, Since((2, 3), True, False), True
)
BEAM_SEARCH_MERGES_REPEATS = Difference[bool](
    "whether `ctc_decode` merges equal labels", Since((2, 3), False, True), True, True, True
)
ZEROS_LIKE_IS_FLOATX = Difference[bool](
    "the type of K.zeros_like and K.ones_like", Since((2, 3), True, False), False, False, False
)
BATCH_DOT_HAS_ONE_BATCH_AXIS = Difference[bool](
    "K.batch_dot of more than three axes", Since((2, 3), True, False), False, Since((2, 1), True, False), True
)
MOVING_AVERAGE_IS_DEBIASED = Difference[bool](
    "whether K.moving_average_update forgets the first value",
    Since((2, 3), False, Since((2, 1), True, False)),
    True,
    False,
    False,
)

RESNET50_IS_THE_EARLIER = Difference[bool](
    "the design of ResNet50", True, Since((1, 15), False, True), False, False
)
MOBILENET_PADS_IN_A_LAYER = Difference[bool]("MobileNetV2's layers", True, True, Since((2, 4), False, True), False)
HEADS_HAVE_THEIR_OWN_NAMES = Difference[bool](
    "the name of an application's last layer", True, True, Since((2, 2), False, True), False
)
DENSENET_STEM_SEPARATOR = Difference("the names of DenseNet's first layers", "/", "/", "/", "_")

_PENALTY = Difference("the default penalties of l1_l2", 0.01, 0.01, 0.01, 0.0)

BACKEND_DEFAULTS: Defaults = {
    "hard_sigmoid": {"slope": Difference("the slope of hard_sigmoid", 0.2, 0.2, 0.2, 1 / 6)},
    "l1_l2": {"l1": _PENALTY, "l2": _PENALTY},
    "Orthogonal": {"gain": Difference[float]("the gain of Orthogonal", Since((2, 0), 1.0, 1.1), 1.0, 1.0, 1.0)},
}
