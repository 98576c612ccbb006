"""Every loss and metric with default arguments, on batches of several shapes, with and without sample weights."""

import functools

import numpy as np

LOSSES = """BinaryCrossentropy BinaryFocalCrossentropy CategoricalCrossentropy CategoricalFocalCrossentropy
    CategoricalHinge CosineSimilarity Dice Hinge Huber KLDivergence LogCosh MeanAbsoluteError
    MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError Poisson SparseCategoricalCrossentropy
    SquaredHinge Tversky""".split()
METRICS = """AUC Accuracy BinaryAccuracy BinaryCrossentropy BinaryIoU CategoricalAccuracy CategoricalCrossentropy
    CategoricalHinge ConcordanceCorrelation CosineSimilarity F1Score FalseNegatives FalsePositives Hinge
    KLDivergence LogCoshError MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError
    MeanSquaredLogarithmicError
    PearsonCorrelation Poisson Precision R2Score Recall RootMeanSquaredError SparseCategoricalAccuracy
    SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SquaredHinge TopKCategoricalAccuracy TrueNegatives
    TruePositives PrecisionAtRecall RecallAtPrecision SensitivityAtSpecificity SpecificityAtSensitivity""".split()
FUNCTIONS = """losses.mean_squared_error losses.binary_crossentropy losses.huber losses.huber_loss
    losses.cosine_similarity losses.cosine_proximity losses.cosine losses.hinge metrics.binary_accuracy
    metrics.cosine_proximity metrics.categorical_accuracy metrics.top_k_categorical_accuracy""".split()

# The shapes of the targets, the outputs and the weights.
BATCHES = {
    "rows": ((4, 6), (4, 6), None),
    "weighted rows": ((4, 6), (4, 6), (4,)),
    "weighted steps": ((2, 3, 6), (2, 3, 6), (2, 3)),
    "weighted vectors": ((5,), (5,), (5,)),
    "weighted elements": ((4, 6), (4, 6), (4, 6)),
    "a vector and a column": ((5,), (5, 1), (5,)),
}
ELEMENTWISE = (
    "BinaryAccuracy BinaryCrossentropy Hinge Huber MeanSquaredError Precision RootMeanSquaredError".split()
)


def wave(shape, pace):
    return np.abs(np.sin(np.arange(1.0, np.prod(shape) + 1) * pace)).reshape(shape)


def cases(keras):
    def tensor(values):
        make = keras.backend.constant if hasattr(keras.backend, "constant") else keras.ops.convert_to_tensor
        return make(np.float32(values))

    def value(x):
        return keras.backend.eval(x) if hasattr(keras.backend, "eval") else np.asarray(x)

    def batch(name, kind):
        targets, outputs, weights = BATCHES[kind]
        y_true = wave(targets, 2.3).argmax(-1) if name.startswith("Sparse") else wave(targets, 2.3).round()
        y_pred = wave(outputs, 0.7).round() if name == "Accuracy" else wave(outputs, 0.7)
        return tensor(y_true), tensor(y_pred), weights and tensor(wave(weights, 1.1) * 3)

    def loss(name, kind):
        arguments = batch(name, kind)
        return [
            value(getattr(keras.losses, name)(**options)(*arguments)) for options in ({}, {"reduction": "none"})
        ]

    def measured(metric, *batches):
        """In a graph, a call's result has the update as its dependency."""
        return [value(metric(y_true, y_pred, sample_weight=weights)) for y_true, y_pred, weights in batches][-1]

    def metric(name, kind):
        return measured(getattr(keras.metrics, name)(*[0.6] * ("At" in name)), batch(name, kind))

    def function(name, y_true, y_pred):
        return value(functools.reduce(getattr, name.split("."), keras)(tensor(y_true), tensor(y_pred)))

    def sequences_of_two_lengths():
        pairs = [(tensor(wave((2, steps, 1), 2.3)), tensor(wave((2, steps, 1), 0.7)), None) for steps in (1, 4)]
        return measured(keras.metrics.MeanSquaredError(), *pairs)

    def ignored_labels():
        y_true, y_pred, weights = batch("Sparse", "weighted rows")
        made = functools.partial(keras.metrics.SparseCategoricalCrossentropy, ignore_class=1)
        return [measured(made(), (y_true, y_pred, given)) for given in (None, weights)]

    def smoothed_sequences():
        return value(keras.losses.CategoricalCrossentropy(label_smoothing=0.3)(*batch("", "weighted steps")))

    def weights_for_the_last_axis():
        y_true, y_pred, _ = batch("", "weighted steps")
        return value(keras.losses.MeanSquaredError()(y_true, y_pred, tensor([1, 2, 5])))

    def adjusted_r2():
        return measured(keras.metrics.R2Score(num_regressors=1), batch("", "rows"))

    def not_a_number_among_the_scores():
        y_pred = tensor([[np.nan, np.nan, np.nan], [0.2, np.nan, 0.7], [0.1, 0.6, 0.3]])
        return value(keras.metrics.sparse_top_k_categorical_accuracy(tensor([0, 2, 1]), y_pred, k=2))

    def reduction_by_position():
        made = [keras.losses.Loss("sum", "sum"), keras.losses.SparseCategoricalCrossentropy(True, "sum")]
        return [loss.reduction == "sum" for loss in made]

    def scores_outside_zero_to_one():
        y_true, y_pred, _ = batch("", "rows")
        made = [keras.metrics.AUC(), keras.metrics.SpecificityAtSensitivity(0.9)]
        return [measured(metric, (y_true, y_pred * 4 - 2, None)) for metric in made]

    def soft_labels():
        return measured(keras.metrics.F1Score(), (tensor(wave((4, 6), 2.3)), tensor(wave((4, 6), 0.7)), None))

    def names():
        kinds = "KLDivergence LogCoshError CosineSimilarity TruePositives RootMeanSquaredError AUC".split()
        return [getattr(keras.metrics, kind)().name for kind in kinds]

    def weighted_labels_of_a_segmentation():
        return measured(
            keras.metrics.MeanIoU(3), (tensor([0, 1, 2, 2]), tensor([0, 1, 1, 2]), tensor([0.5, 1.5, 2, 1]))
        )

    extras = [
        weighted_labels_of_a_segmentation,
        scores_outside_zero_to_one,
        soft_labels,
        names,
        sequences_of_two_lengths,
        ignored_labels,
        smoothed_sequences,
        weights_for_the_last_axis,
        adjusted_r2,
    ]
    found = {case.__name__: case for case in [*extras, not_a_number_among_the_scores, reduction_by_position]}
    for run, names in ((loss, LOSSES), (metric, METRICS)):
        for name in names:
            for kind in list(BATCHES)[: None if name in ELEMENTWISE else 3]:
                found[f"{run.__name__} {name} on {kind}"] = functools.partial(run, name, kind)
    extremes = {
        "rows": (wave((2, 6), 2.3).round(), wave((2, 6), 0.7) * 3 - 1),
        "certainty": ([[0, 0], [1, 0]], [[1, 1], [0, 0]]),
        "short vectors": ([[1e-4, 0], [1e-7, 0]], [[1e-4, 0], [1e-7, 0]]),
    }
    for name in FUNCTIONS:
        for kind, pair in extremes.items():
            found[f"{name} of {kind}"] = functools.partial(function, name, *pair)
    for name in ("losses.mean_squared_error", "metrics.binary_accuracy"):
        found[f"{name} of a vector and a column"] = functools.partial(function, name, [0, 1], [[0.2], [0.7]])
    return found
