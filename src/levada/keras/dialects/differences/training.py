"""Differences in losses, metrics, optimizers, callbacks and the training loop."""

from typing import Any, Literal, TypeVar

from levada.keras.dialects.dialect import Release
from levada.keras.dialects.difference import Defaults, Difference, Since

_T = TypeVar("_T")


def _from_keras_3(subject: str) -> Difference[bool]:
    return Difference(subject, False, False, False, True)


def _until_tensorflow(release: Release, subject: str) -> Difference[bool]:
    return Difference(subject, True, True, Since(release, False, True), False)


def _by_generation(subject: str, first: _T, second: _T, third: _T, keras_3: _T) -> Difference[_T]:
    """`tf.keras` began with the optimizers of Keras 2, and replaced them in TensorFlow 1.14 and again in 2.11."""
    return Difference(subject, first, Since((1, 14), second, first), Since((2, 11), third, second), keras_3)


# Optimizers

LEGACY_OPTIMIZERS = _until_tensorflow((2, 11), "how an optimizer keeps its settings and its state")
"""Settings such as `beta_1` are variables, and the state is listed by kind."""
OPTIMIZER_LISTS_ITS_RATE = _from_keras_3("whether an optimizer's weights include its rate")
OPTIMIZERS_ARE_NUMBERED = _from_keras_3("the names of optimizers")
DESERIALIZING_LOWERS_THE_NAME = Difference("the config of an optimizer", True, True, True, False)
DECAY_IS_IGNORED = Difference("an optimizer's `decay`", False, False, False, True, native=False)
COMPILING_RESTARTS_THE_STATE = _by_generation("an optimizer that is compiled with again", True, False, False, False)
SCHEDULED_RATE_IS_THE_LAST_USED = _by_generation("the `learning_rate` of a schedule", False, False, True, False)
SGD_ALWAYS_HAS_MOMENTUM = _by_generation("the state of SGD", True, False, False, False)
EPSILON_IS_OUTSIDE_THE_ROOT = _until_tensorflow((2, 11), "where RMSprop and Adagrad add epsilon")
NADAM_SCHEDULE_DECAY = _by_generation("how fast Nadam's momentum rises", 0.004, 0.004, 1.0, 1.0)
SPARSE_UPDATES_ARE_LAZY = _by_generation("the update of an embedding's unused rows", False, True, False, False)
NORM_COUNTS_REPEATED_ROWS_APART = _by_generation("the norm of an embedding's gradient", False, True, True, True)
REPEATED_ROWS_ARE_SQUARED_APART = _from_keras_3("the update for a token that a batch has more than once")
CLIPNORM_IS_GLOBAL = _by_generation("whether `clipnorm` is of all gradients together", True, False, False, False)
CLIPPING_ORDER = Difference[tuple[str, ...]](
    "clipping both by norm and by value",
    ("norm", "value"),
    ("norm", "value"),
    Since((2, 11), ("norm",), Since((2, 4), ("value", "norm"), ("norm", "value"))),
    (),
)
"""It is empty where the two cannot be combined."""
AVERAGE_STARTS_AFTER_A_STEP = _from_keras_3("the start of `use_ema`")
LOSS_SCALING_IS_UNDONE_BY_APPLY = _from_keras_3("whether LossScaleOptimizer unscales the gradients it is given")

# Losses and metrics

Ranks = Literal["keep", "squeeze", "column"]
"""What is done about a last axis of size 1 that only one of two tensors has. "column" adds it to a vector."""

FORMULA_RANKS = Difference[Ranks]("targets that lack the output's last axis", "keep", "keep", "keep", "column")
LOSS_RANKS = Difference[Ranks](
    FORMULA_RANKS.subject, "keep", Since((1, 15), "squeeze", "keep"), "squeeze", "column"
)
METRIC_RANKS = Difference[Ranks](FORMULA_RANKS.subject, "squeeze", "squeeze", "squeeze", "keep")
ROOT_ERROR_RANKS = Difference[Ranks](FORMULA_RANKS.subject, "keep", "squeeze", "squeeze", "column")
WEIGHT_RANKS = Difference[Ranks]("sample weights that are a column", "squeeze", "squeeze", "squeeze", "column")
LOSSES_HAVE_A_DTYPE = _from_keras_3("the loss of a float64 output")
LOSS_WEIGHTS_BROADCAST = _from_keras_3("the axes that a loss's sample weights stand for")
"""They follow NumPy's rule, and so stand for the last axes, where those fit."""
LOSSES_READ_MASKS = Difference("the mean of a masked loss", False, False, Since((2, 10), True, False), True)
"""A loss is the mean over the steps that are not masked. Otherwise `compile` makes the mask a sample weight."""
FULLY_MASKED_LOSS_IS_NAN = Difference("the loss of a batch that is all masked", False, False, True, False)
ZERO_WEIGHTS_ARE_LEFT_OUT = Difference(
    "the mean of a weighted loss", Since((2, 3), False, True), Since((1, 13), False, True), False, False
)
CROSSENTROPY_ADDS_EPSILON = Difference(
    "binary cross-entropy near 0 and 1", Since((2, 3), True, False), Since((1, 14), True, False), True, False
)
FROM_LOGITS_IS_BELIEVED = _until_tensorflow((2, 4), "`from_logits=True` on the result of a softmax or a sigmoid")
SMOOTHING_COUNTS_AXIS_1 = _until_tensorflow((2, 3), "label smoothing of sequences and images")
HUBER_IS_OF_EACH_ELEMENT = _until_tensorflow((2, 2), "the shape of the Huber loss")
HINGE_TAKES_BINARY_LABELS = Difference(
    "the hinge loss of labels 0 and 1", Since((2, 3), True, False), Since((1, 14), True, False), True, True
)
COSINE_LOSS_SIGN = Difference("the sign of the cosine loss", -1, Since((1, 15), -1, Since((1, 14), 1, -1)), -1, -1)
COSINE_EPSILON_IS_KERAS_S = _from_keras_3("the cosine of very short vectors")
METRICS_READ_MASKS = _from_keras_3("which metrics leave out masked steps")
"""Those that wrap a function do, and no others. Otherwise `compile` gives every metric the mask as a weight."""
MEAN_IS_OF_SAMPLES = _from_keras_3("whether a metric's mean is over samples or over elements")
EMPTY_MEAN_IS_NAN = Difference("the mean of nothing", True, False, False, False)
METRIC_NAMES_GIVE_OBJECTS = _from_keras_3("what a metric's name stands for")
BINARY_ACCURACY_IS_OF_EACH_ELEMENT = _from_keras_3("the shape of `binary_accuracy`")
BINARY_ACCURACY_OBJECT_IS_OF_EACH_ELEMENT = Difference(
    "BinaryAccuracy with sample weights", False, False, Since((2, 9), True, False), True
)
BINARY_ACCURACY_ROUNDS = Difference(
    "`binary_accuracy` outside 0 to 1", True, Since((1, 13), False, True), False, False
)
CONSTRAINT_IS_THE_NEAREST = _until_tensorflow((2, 3), "SensitivityAtSpecificity and its kin")
"""They take the threshold nearest to the given rate, rather than the best of those that reach it."""
CURVES_CLIP_SCORES = Difference("AUC of scores outside 0 to 1", False, False, Since((2, 6), True, False), True)
_LONG_NAME = "kullback_leibler_divergence"
_FIRST_NAMES = {
    "cosine_similarity": "cosine_proximity",
    "huber": "huber_loss",
    "kl_divergence": _LONG_NAME,
    "log_cosh": "logcosh",
}
FORMULA_NAMES = Difference[dict[str, str]]("the names of metrics", _FIRST_NAMES, _FIRST_NAMES, {}, {})
"""Those that a function had before it was renamed."""
DIVERGENCE_NAME = Difference("the name of KLDivergence", _LONG_NAME, _LONG_NAME, _LONG_NAME, "kl_divergence")
IOU_COUNTS_IN_INTEGERS = _from_keras_3("IoU with sample weights or with labels out of range")
R2_COUNTS_SAMPLES = _from_keras_3("the adjusted R2Score")

# Compiled models

METRIC_NAMES_ARE_CANONICAL = Difference(
    "the names of metrics in logs", Since((2, 3), False, True), True, False, False
)
"""As in `acc`, `mean_squared_error` and `weighted_acc`, however they were spelled."""
METRIC_CLASSES_NAME_THEMSELVES = Difference('the name of a metric such as "AUC"', False, True, True, False)
FUNCTION_NAMES_ARE_SNAKE_CASE = _from_keras_3("the name in logs of a metric that is a function")
SHORTHANDS_IGNORE_CASE = Difference('the metric "Accuracy"', False, False, Since((2, 6), True, False), True)
WEIGHTED_TWIN_IS_PREFIXED = Difference(
    "the name of a metric that is also weighted", False, False, Since((2, 2), True, False), True
)
ACCURACY_FOLLOWS_THE_LOSS = _until_tensorflow((2, 2), 'which metric "accuracy" stands for')
METRICS_ARE_ONE_FOR_EACH_OUTPUT = _from_keras_3("a flat list of metrics for several outputs")
METRICS_KEEP_THEIR_NAMES = _from_keras_3("the order of the results of `evaluate`")
"""Only the logs have the prefixes. Figures that are not under a metric's own name come last, in sorted order."""
DICT_KEYS_NAME_OUTPUTS = _from_keras_3("the names in logs of outputs that are a dict")
UNNAMED_OUTPUTS_ARE_NUMBERED = Difference("the names in logs of a subclass's outputs", True, True, True, False)
VECTOR_TARGETS_BECOME_COLUMNS = Difference("targets that are a vector", True, True, True, False)
OUTPUT_LOSSES_WEIGH_BATCHES = Difference(
    "the mean of an output's loss over batches", False, False, Since((2, 2), True, False), True
)
ADDED_LOSSES_WEIGH_BATCHES = Difference(
    "the mean over batches of a loss that has no targets", True, True, Since((2, 2), False, True), True
)
ONLY_LOSS_IS_LOGGED_TWICE = Difference(
    "the logs of a model with one loss and several outputs", True, True, True, False
)
TOTAL_LOSS_IS_AVERAGED = Difference("a loss that is not a scalar", True, False, False, False)
ADDED_LOSSES_ARE_SUMMED = _from_keras_3("`add_loss` of a tensor that is not a scalar")
COMPILE_FIXES_TRAINABLE = Difference("`trainable` that is changed after `compile`", True, True, True, False)
COMPILE_FIXES_UPDATES = Difference(
    "the statistics of a model that is frozen after `compile`", False, Since((1, 15), True, False), True, False
)
"""Otherwise `trainable` at the model's first step says whether a batch normalization's statistics move."""
STEPS_ALWAYS_SAY_TRAINING = Difference(
    "whether `fit` drops out and normalizes in a model whose `call` has no `training`",
    True,
    True,
    True,
    False,
    native=True,
)
LOSSES_SEE_THE_PHASE = Difference("the phase of a model that a loss calls", True, True, False, False)
OWN_LOSSES_GET_FLOATS = Difference("the dtype of a loss's integer targets", True, True, False, True)
OWN_METRICS_GET_FLOATS = Difference("the dtype of a metric's integer targets", True, True, True, False, native=True)

# The training loop

ORDER_OF_LOGS = Difference(
    "the order of the logs",
    "validation first",
    "of the metrics",
    "of the metrics",
    "sorted",
    native="of the metrics",
)
LOGS_ARE_OF_THE_BATCH = _until_tensorflow((2, 2), "the logs of a batch")
"""They have its number, its size and its own loss, and not the mean loss of the epoch so far."""
METRICS_ARE_RESET_AFTER_A_BATCH = _until_tensorflow((2, 2), "when `train_on_batch` resets the metrics")
StreamLoss = Literal["samples", "batches", "last"]
"""The loss of a generator or a dataset is the mean over its samples or its batches, or that of its last batch."""
DATASET_LOSS = Difference[StreamLoss]("the mean loss of a dataset", "samples", "batches", "samples", "samples")
TESTED_GENERATOR_LOSS = Difference[StreamLoss](
    "the mean loss of a generator", Since((2, 3), "last", "samples"), "batches", "samples", "samples"
)
ONE_INPUT_IS_UNWRAPPED = Difference("a list of one input", True, True, False, False)
EACH_STEP_TAKES_ALL_SAMPLES = Difference("a number of steps over arrays", True, True, False, False)
STEPS_OVERRULE_BATCH_SIZE = Difference(EACH_STEP_TAKES_ALL_SAMPLES.subject, False, True, False, False)
SEQUENCE_GOES_ON = Difference("a Sequence that has more batches than an epoch has steps", True, True, False, True)
SEQUENCE_GOES_ROUND = Difference("a Sequence that ends before an epoch does", True, True, False, False)
STOPPING_SKIPS_VALIDATION = Difference("an epoch that a callback cuts short", True, True, False, False)
USED_UP_DATA_STARTS_AGAIN = _from_keras_3("data that runs out before `steps_per_epoch`")
PREDICT_SHOWS_PROGRESS = Difference("what `predict` prints", False, False, Since((2, 9), True, False), True)
CLASS_WEIGHTS_REACH_VALIDATION = Difference("`class_weight` with `validation_split`", True, True, False, False)
CLASS_WEIGHTS_MUST_BE_A_DICT = Difference("`class_weight` that is not a dict", False, False, True, True)
CLASS_WEIGHTS_EXCLUDE_SAMPLE_WEIGHTS = _from_keras_3("`class_weight` with `sample_weight`")
CALLBACKS_GET_VALIDATION_DATA = Difference("a callback's `validation_data`", True, False, False, False)

# Callbacks

RATE_IN_LOGS = Difference("the name of the learning rate in logs", "lr", "lr", "lr", "learning_rate")
MONITORS_ASK_THE_METRIC = _from_keras_3('the mode "auto" of a callback')
"""Otherwise only the figure's name says whether it should grow."""
_GROWING = "(acc|accuracy|auc)$"
EARLY_STOPPING_GROWING_NAMES = Difference(
    MONITORS_ASK_THE_METRIC.subject, "acc", "acc", Since((2, 7), _GROWING, "acc"), _GROWING
)
BEST_STARTS_AS_NONE = _from_keras_3("a monitored figure that starts as NaN")
BASELINE_IS_THE_FIRST_BEST = _until_tensorflow((2, 5), "the `baseline` and the first epoch of EarlyStopping")
BEST_WEIGHTS_NEED_A_STOP = _until_tensorflow((2, 15), "`restore_best_weights` when training runs to its end")
UNMONITORED_MODEL_IS_SAVED = _from_keras_3("`save_best_only` when the monitored figure is missing")
SAVE_FREQ_COUNTS_SAMPLES = _until_tensorflow((2, 2), "the unit of `save_freq`")
CSV_EXPECTS_VALIDATION = Difference("the columns of CSVLogger", False, False, Since((2, 13), True, False), True)


def _rate(name: str, *values: float) -> dict[str, Difference[Any]]:
    return {"learning_rate": _by_generation(f"the default rate of {name}", *values)}


def _order(name: str, *columns: Any) -> Difference[str]:
    return Difference(f"the order of the arguments of {name}", *columns)


def _last_arguments(name: str, own: str, keras_2_2: str, keras_2_3: str = "") -> Difference[str]:
    """Of an optimizer. Those of its `own` are followed by the ones that all share."""
    shared = f"{own} weight_decay clipnorm clipvalue global_clipnorm use_ema ema_momentum ema_overwrite_frequency"
    return _order(
        name,
        Since((2, 3), keras_2_3 or keras_2_2, keras_2_2),
        Since((1, 14), f"{own} name", keras_2_2),
        Since((2, 11), f"{shared} jit_compile name", f"{own} name"),
        f"{shared} loss_scale_factor gradient_accumulation_steps name",
    )


_QUEUE = "max_queue_size workers use_multiprocessing"
_ON_GENERATOR = _order(
    "`evaluate_generator` and `predict_generator`",
    Since((2, 3), f"callbacks {_QUEUE} verbose", f"{_QUEUE} verbose"),
    *[f"callbacks {_QUEUE} verbose"] * 2,
    "",
)
_BEST_GIVEN = _order(
    "SensitivityAtSpecificity and its kin", *["name dtype"] * 2, Since((2, 5), "", "name dtype"), ""
)
_OLD_FTRL = "name l2_shrinkage_regularization_strength beta"
_OLD_HOOKS = "on_batch_begin on_batch_end on_train_begin on_train_end"

_SMOOTHED = "label_smoothing reduction name"
_CROSSENTROPY = {
    "after from_logits": _order("a cross-entropy", _SMOOTHED, _SMOOTHED, Since((2, 6), "", _SMOOTHED), "")
}

TRAINING_DEFAULTS: Defaults = {
    "Adadelta": _rate("Adadelta", 1.0, 0.001, 0.001, 0.001)
    | {"after epsilon": _last_arguments("Adadelta", "", "decay")},
    "Adagrad": _rate("Adagrad", 0.01, 0.001, 0.001, 0.001)
    | {
        "initial_accumulator_value": _by_generation("the first state of Adagrad", 0.0, 0.1, 0.1, 0.1),
        "after learning_rate": _last_arguments("Adagrad", "initial_accumulator_value epsilon", "epsilon decay"),
    },
    "Adam": {"after beta_2": _last_arguments("Adam", "epsilon amsgrad", "epsilon decay amsgrad", "amsgrad")},
    "Adamax": _rate("Adamax", 0.002, 0.001, 0.001, 0.001)
    | {"after epsilon": _last_arguments("Adamax", "", "decay")},
    "Lion": _rate("Lion", 0.001, 0.001, 0.0001, 0.001),
    "Nadam": _rate("Nadam", 0.002, 0.001, 0.001, 0.001)
    | {"after epsilon": _last_arguments("Nadam", "", "schedule_decay")},
    "RMSprop": {"after rho": _last_arguments("RMSprop", "momentum epsilon centered", "epsilon decay")},
    "SGD": {"after momentum": _last_arguments("SGD", "nesterov", "decay nesterov", "nesterov")},
    "LossScaleOptimizer": {
        "after inner_optimizer": _order(
            "LossScaleOptimizer", *["dynamic initial_scale dynamic_growth_steps"] * 3, ""
        )
    },
    "Ftrl": {
        "after l2_regularization_strength": _by_generation(
            "the order of the arguments of Ftrl", _OLD_FTRL, _OLD_FTRL, "", ""
        )
    },
    "sparse_categorical_crossentropy": {
        "after from_logits": _order("sparse_categorical_crossentropy", *["axis ignore_class"] * 3, "")
    },
    "SensitivityAtSpecificity": {"after num_thresholds": _BEST_GIVEN},
    "SpecificityAtSensitivity": {"after num_thresholds": _BEST_GIVEN},
    "Trainer.fit": {"after validation_steps": _order("`fit`", *[f"validation_freq {_QUEUE}"] * 2, "", "")},
    "Trainer.evaluate": {"after callbacks": _order("`evaluate`", *[f"{_QUEUE} return_dict"] * 3, "")},
    "Trainer.evaluate_generator": {"after steps": _ON_GENERATOR},
    "Trainer.predict_generator": {"after steps": _ON_GENERATOR},
    "Trainer.train_on_batch": {"after class_weight": _order("`train_on_batch`", "", "", "", "return_dict")},
    "Trainer.test_on_batch": {"after sample_weight": _order("`test_on_batch`", "", "", "", "return_dict")},
    "BackupAndRestore": {"after save_freq": _order("BackupAndRestore", "", "", "delete_checkpoint", "")},
    "TensorBoard": {
        "after histogram_freq": _order(
            "TensorBoard", *["batch_size write_graph write_grads write_images embeddings_freq"] * 2, "", ""
        )
    },
    "Loss.__init__": {"after self": _order("Loss", *["reduction name"] * 3, "")},
    "losses.BinaryCrossentropy": _CROSSENTROPY,
    "losses.CategoricalCrossentropy": _CROSSENTROPY,
    "losses.SparseCategoricalCrossentropy": {
        "after from_logits": _order(
            "SparseCategoricalCrossentropy",
            "reduction name",
            "reduction name",
            Since((2, 10), "ignore_class reduction name", "reduction name"),
            "",
        )
    },
    "metrics.SparseCategoricalCrossentropy": {
        "after from_logits": _order("SparseCategoricalCrossentropy", "axis", "axis", Since((2, 10), "", "axis"), "")
    },
    "LambdaCallback": {
        "after on_epoch_end": _order(
            "LambdaCallback",
            *[_OLD_HOOKS] * 3,
            "on_train_begin on_train_end on_train_batch_begin on_train_batch_end",
        )
    },
    "ModelCheckpoint": {
        "after mode": _order("ModelCheckpoint", "period", "", "save_freq options initial_value_threshold", "")
    },
}
