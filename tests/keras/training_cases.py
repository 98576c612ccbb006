"""Losses, metrics, optimizers and training runs, written once for Keras and for Levada.

Each case takes `(keras, tf)` and returns numbers. `python tests/keras/training_cases.py`, in an environment
with TensorFlow, Keras 3 and tf_keras, records the answers beside this file.
"""

import functools
import json
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).with_name("training_answers.json")
CASES = {}
KERAS_2 = {'metric SparseCategoricalCrossentropy {"ignore_class": 3}'}  # Keras 3 counts ignored labels as 0.


def case(function, name=None):
    CASES[name or function.__name__] = function
    return function


def keras_2(function):
    KERAS_2.add(function.__name__)
    return case(function)


def each(table):
    """One case for each line of a table: a class's name, and then its arguments as JSON."""

    def declare(function):
        for line in table.strip().splitlines():
            name, _, options = line.strip().partition(" ")
            run = functools.partial(function, name=name, options=json.loads(options or "{}"))
            case(run, f"{function.__name__} {line.strip()}")

    return declare


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return value
    return [float(f"{x:.7g}") for x in np.asarray(value, np.float64).ravel()]


def normal(seed, *shape):
    return np.random.RandomState(seed).normal(size=shape).astype("float32")


def pair(name, options, seed=0, rows=6):
    """Targets and predictions of the kind that a loss or a metric is for."""
    scores, labels = normal(seed, rows, 4), np.random.RandomState(seed).randint(0, 4, rows)
    chances = 1 / (1 + np.exp(-scores))
    if name in ("Accuracy", "MeanIoU", "IoU"):
        return labels, scores.argmax(-1)
    y_pred = scores if options.get("from_logits") else chances
    if name == "CTC":
        return np.array([[1, 1, 0], [2, 3, 1], [3, 0, 0]] * 2), normal(seed, rows, 5, 4)
    if "Sparse" in name or "Generalized" in name:
        return labels, y_pred
    if any(word in name for word in ("Categorical", "OneHot", "F1", "FBeta")):
        return np.eye(4, dtype="float32")[labels], y_pred
    if name.startswith(("Mean", "Root", "Huber", "LogCosh", "Cosine", "R2", "Pearson", "Concordance")):
        return normal(seed + 9, rows, 4), scores
    return (normal(seed + 9, rows, 4) + scores > 0).astype("float32"), y_pred


FORMULAS = """
    MeanSquaredError
    MeanAbsoluteError
    MeanAbsolutePercentageError
    MeanSquaredLogarithmicError
    CosineSimilarity
    Hinge
    SquaredHinge
    CategoricalHinge
    KLDivergence
    Poisson
    BinaryCrossentropy
    BinaryCrossentropy {"from_logits": true, "label_smoothing": 0.2}
    CategoricalCrossentropy
    CategoricalCrossentropy {"from_logits": true, "label_smoothing": 0.1}
    SparseCategoricalCrossentropy
    SparseCategoricalCrossentropy {"from_logits": true}
    SparseCategoricalCrossentropy {"ignore_class": 3}"""


@each(
    FORMULAS
    + """
    SparseCategoricalCrossentropy {"label_smoothing": 0.1}
    MeanSquaredError {"reduction": "sum"}
    MeanSquaredError {"reduction": "none"}
    MeanSquaredError {"reduction": "mean_with_sample_weight"}
    Huber {"delta": 0.7}
    LogCosh
    CTC
    CategoricalGeneralizedCrossEntropy {"q": 0.7}
    BinaryFocalCrossentropy {"apply_class_balancing": true}
    BinaryFocalCrossentropy {"from_logits": true, "gamma": 1.5}
    CategoricalFocalCrossentropy
    CategoricalFocalCrossentropy {"from_logits": true, "label_smoothing": 0.1}
    Dice {"axis": 1}
    Tversky {"alpha": 0.3, "beta": 0.7, "axis": 1}"""
)
def loss(keras, tf, name, options):
    function = getattr(keras.losses, name)(**options)
    function = keras.losses.deserialize(keras.losses.serialize(function))
    y_true, y_pred = map(tf.constant, pair(name, options))
    with tf.GradientTape() as tape:
        tape.watch(y_pred)
        weighted = function(y_true, y_pred, sample_weight=np.arange(6, dtype="float32"))
    return function.name, function(y_true, y_pred), weighted, tape.gradient(weighted, y_pred)


@each(
    FORMULAS
    + """
    Accuracy
    BinaryAccuracy {"threshold": 0.6}
    CategoricalAccuracy
    SparseCategoricalAccuracy
    TopKCategoricalAccuracy {"k": 2}
    SparseTopKCategoricalAccuracy {"k": 2}
    LogCoshError
    PearsonCorrelation
    ConcordanceCorrelation
    RootMeanSquaredError
    R2Score
    R2Score {"class_aggregation": "variance_weighted_average", "num_regressors": 2}
    TruePositives {"thresholds": [0.3, 0.6]}
    FalsePositives
    TrueNegatives
    FalseNegatives
    Precision
    Precision {"top_k": 2}
    Recall {"thresholds": [0.3, 0.6]}
    Recall {"class_id": 1}
    AUC
    AUC {"curve": "PR", "num_thresholds": 20}
    AUC {"curve": "PR", "summation_method": "minoring", "thresholds": [0.6, 0.3]}
    AUC {"summation_method": "majoring", "from_logits": true, "label_weights": [1, 2, 3, 4]}
    AUC {"multi_label": true, "label_weights": [1, 2, 3, 4]}
    SensitivityAtSpecificity {"specificity": 0.7}
    SpecificityAtSensitivity {"sensitivity": 0.7}
    PrecisionAtRecall {"recall": 0.7}
    RecallAtPrecision {"precision": 0.8}
    F1Score
    F1Score {"average": "micro", "threshold": 0.4}
    FBetaScore {"average": "weighted", "beta": 2.0}
    FBetaScore {"average": "macro", "beta": 0.5}
    MeanIoU {"num_classes": 5}
    IoU {"num_classes": 4, "target_class_ids": [0, 2], "ignore_class": 3}
    OneHotMeanIoU {"num_classes": 4}
    OneHotIoU {"num_classes": 4, "target_class_ids": [0, 1]}
    BinaryIoU {"threshold": 0.4}"""
)
def metric(keras, tf, name, options):
    measure = getattr(keras.metrics, name)(**options)
    if "label_weights" not in options:  # Keras cannot read those back.
        measure = keras.metrics.deserialize(keras.metrics.serialize(measure))
    results = [np.array(measure(*pair(name, options, seed, rows))) for seed, rows in ((1, 12), (2, 6))]
    measure.reset_state()
    y_true, y_pred = pair(name, options, 3)
    weights = np.arange(1, 7, dtype="float32")
    is_elementwise = name == "BinaryIoU" or (hasattr(measure, "thresholds") and "class_id" not in options)
    measure.update_state(
        y_true, y_pred, weights[:, None] * np.ones((6, 4), "float32") if is_elementwise else weights
    )
    return *results, measure.result()


@case
def means_and_sums(keras, tf):
    mean, total = keras.metrics.Mean(), keras.metrics.Sum()
    updates = [(2.0, None), ([1, 5], [1, 3]), (normal(0, 3, 2), None), (normal(1, 3, 2), normal(2, 3, 2) ** 2)]
    return [mean(*update) for update in updates], [total(*update) for update in updates[:2]]


@each("""
    SGD
    SGD {"momentum": 0.9}
    SGD {"momentum": 0.9, "nesterov": true, "weight_decay": 0.1}
    SGD {"clipnorm": 0.5}
    SGD {"global_clipnorm": 0.5}
    SGD {"clipvalue": 0.5}
    SGD {"use_ema": true, "ema_momentum": 0.5, "ema_overwrite_frequency": 2}
    SGD {"loss_scale_factor": 4}
    Adam
    Adam {"amsgrad": true, "beta_1": 0.5, "beta_2": 0.7}
    Adam {"gradient_accumulation_steps": 2}
    AdamW {"weight_decay": 0.2}
    Adamax
    Nadam
    RMSprop
    RMSprop {"momentum": 0.8, "centered": true}
    Adagrad
    Adadelta
    Ftrl {"l1_regularization_strength": 0.1, "l2_shrinkage_regularization_strength": 0.2, "beta": 0.1}
    Lion
    Lamb
    Adafactor""")
def optimizer(keras, tf, name, options):
    rule = getattr(keras.optimizers, name)(0.1, **options)
    rule = keras.optimizers.deserialize(keras.optimizers.serialize(rule))
    weights = [keras.Variable(normal(0, 3, 2)), keras.Variable(normal(1, 2))]
    for step in range(3):
        gradients = [tf.constant(normal(step + 2, *weight.shape)) for weight in weights]
        rule.apply_gradients(zip(gradients, weights, strict=True))
    return [variable.numpy() for variable in (*weights, *rule.variables)]


@each("""
    ExponentialDecay [0.1, 4, 0.5]
    ExponentialDecay [0.1, 4, 0.5, true]
    InverseTimeDecay [0.1, 4, 0.5, true]
    PiecewiseConstantDecay [[3, 8], [1.0, 0.5, 0.1]]
    PolynomialDecay [0.1, 8, 0.01, 0.5]
    PolynomialDecay [0.1, 8, 0.01, 2.0, true]
    CosineDecay [0.1, 8, 0.1]
    CosineDecay [0.01, 8, 0.1, "warm", 0.1, 4]
    CosineDecayRestarts [0.1, 5, 2.0, 0.5, 0.1]
    CosineDecayRestarts [0.1, 5, 1.0]""")
def schedule(keras, tf, name, options):
    schedules = keras.optimizers.schedules
    rate = schedules.deserialize(schedules.serialize(getattr(schedules, name)(*options)))
    return [rate(step) for step in (0, 1, 3, 4, 8, 9, 21)]


@each("""
    regularizers.L1 {"l1": 0.1}
    regularizers.L2
    regularizers.L1L2 {"l1": 0.1, "l2": 0.2}
    regularizers.OrthogonalRegularizer {"mode": "columns"}
    constraints.MaxNorm {"max_value": 1.5}
    constraints.MinMaxNorm {"min_value": 1.2, "max_value": 2.0, "rate": 0.5, "axis": 1}
    constraints.NonNeg
    constraints.UnitNorm""")
def on_weights(keras, tf, name, options):
    module, kind = getattr(keras, name.split(".")[0]), name.split(".")[1]
    return module.deserialize(module.serialize(getattr(module, kind)(**options)))(tf.constant(normal(0, 4, 3)))


X, LABELS, VALUES = normal(0, 10, 4), np.arange(10) % 3, normal(1, 10)


def seeded(model):
    weights = model.get_weights()
    model.set_weights(
        [np.abs(normal(at, *w.shape)) if w.ndim == 1 else normal(at, *w.shape) / 2 for at, w in enumerate(weights)]
    )
    return model


def fitted(model, *data, **options):
    history = seeded(model).fit(*data, **{"epochs": 2, "batch_size": 4, "shuffle": False, "verbose": 0} | options)
    return dict(history.history), model.get_weights()


@case
def classifier_with_penalties_and_class_weights(keras, tf):
    layers = keras.layers
    first = layers.Dense(3, "tanh", kernel_regularizer="l2", kernel_constraint=keras.constraints.MaxNorm(0.8))
    model = keras.Sequential([keras.Input((4,)), first, layers.BatchNormalization(), layers.Dense(3, "softmax")])
    rate = keras.optimizers.schedules.ExponentialDecay(0.05, 2, 0.5)
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["acc"])
    return fitted(model, X, LABELS, class_weight={0: 2.0, 1: 0.5}, validation_split=0.2), model.predict(
        X, verbose=0
    )


@case
def saturated_probabilities_use_their_logits(keras, tf):
    results = []
    for activation, loss, y in (
        ("sigmoid", "binary", np.eye(3)[LABELS]),
        ("softmax", "sparse_categorical", LABELS),
    ):
        model = seeded(keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, activation)]))
        model.compile("sgd", f"{loss}_crossentropy")
        results.append(model.evaluate(X * 100, y, verbose=0))
    return results


def two_heads(keras):
    left, right = keras.Input((4,), name="left"), keras.Input((4,), name="right")
    shared = keras.layers.Dense(3, "tanh", name="shared")
    inner = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)], name="inner")
    joined = keras.layers.Dense(2, name="deep")(inner(shared(left) * 2 + shared(right)))
    value = keras.layers.Dense(1, name="value")(keras.layers.Dense(2, name="side")(right))
    return keras.Model([left, right], [value, keras.layers.Dense(3, "softmax", name="kind")(joined)])


@case
def several_inputs_and_outputs(keras, tf):
    model = two_heads(keras)
    losses = {"value": "mse", "kind": "sparse_categorical_crossentropy"}
    model.compile(
        "rmsprop",
        losses,
        loss_weights={"value": 0.3, "kind": 2.0},
        metrics={"value": ["mae"], "kind": ["accuracy"]},
    )
    data = [X, X[::-1]], [VALUES, LABELS]
    return (
        [layer.name for layer in model.layers],
        fitted(model, *data, batch_size=5),
        model.evaluate(*data, verbose=0, return_dict=True),
    )


@case
def sample_weights_reach_only_weighted_metrics(keras, tf):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "sigmoid")])
    model.compile(
        "sgd", "binary_crossentropy", metrics=["accuracy", keras.metrics.AUC(name="auc")], weighted_metrics=["mae"]
    )
    return fitted(model, X, LABELS % 2, sample_weight=VALUES**2)


@case
def masked_steps_do_not_count(keras, tf):
    layers, tokens = keras.layers, np.array([[1, 2, 0], [3, 0, 0], [2, 2, 1], [1, 0, 0]])
    model = keras.Sequential(
        [keras.Input((3,), dtype="int32"), layers.Embedding(4, 2, mask_zero=True), layers.Dense(4)]
    )
    model.compile(
        keras.optimizers.SGD(0.5),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
    )
    return fitted(model, tokens, (tokens + 1) % 4, batch_size=2)


@case
def a_subclass_with_added_losses_and_its_own_step(keras, tf):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.parts = {"body": [keras.layers.Dense(3, activity_regularizer="l1"), keras.layers.Dense(1)]}
            self.gain = self.add_weight(shape=(), initializer="ones", name="gain")

        def call(self, x, training=False):
            hidden = self.parts["body"][0](x)
            if training:
                self.add_loss(tf.reduce_mean(hidden**2))
            return self.parts["body"][1](hidden) * self.gain

        def train_step(self, data):
            x, y = data
            with tf.GradientTape() as tape:
                y_pred = self(x, training=True)
                loss = self.compute_loss(y=y, y_pred=y_pred)
            self.optimizer.apply(tape.gradient(loss, self.trainable_variables), self.trainable_variables)
            for metric in self.metrics:
                metric.update_state(loss) if metric.name == "loss" else metric.update_state(y, y_pred)
            return {metric.name: metric.result() for metric in self.metrics}

    model = Net()
    model(X)
    model.compile("sgd", "mse", metrics=["mae"])
    return fitted(model, X, VALUES, validation_data=(X[:4], VALUES[:4]))


@case
def callbacks_that_steer(keras, tf):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.1), "mse")
    callbacks = [
        keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate * 0.9),
        keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=1, cooldown=2, min_delta=0.2),
        keras.callbacks.EarlyStopping("loss", min_delta=0.05, patience=3, restore_best_weights=True),
    ]
    return fitted(model, X, VALUES, epochs=30, validation_data=(X, -VALUES), callbacks=callbacks)


@keras_2
def a_step_in_the_old_style(keras, tf):
    class Net(keras.Model):
        def train_step(self, data):
            x, y, weights = data
            with tf.GradientTape() as tape:
                y_pred = self(x, training=True)
                loss = self.compiled_loss(y, y_pred, weights, regularization_losses=self.losses)
            self.optimizer.minimize(loss, self.trainable_variables, tape=tape)
            self.compiled_metrics.update_state(y, y_pred, weights)
            return {metric.name: metric.result() for metric in self.metrics}

    x = keras.Input((4,))
    model = Net(x, keras.layers.Dense(1, kernel_regularizer="l1")(x))
    model.compile(keras.optimizers.legacy.SGD(lr=0.1, decay=0.5), "mse", ["mae"])
    return fitted(model, X, VALUES, sample_weight=VALUES**2), model.metrics_names


@keras_2
def a_gan_keeps_what_was_trainable_when_compiled(keras, tf):
    critic = seeded(keras.Sequential([keras.layers.Dense(1, activation="sigmoid", input_dim=4)]))
    maker = seeded(keras.Sequential([keras.layers.Dense(4, input_shape=(4,))]))
    critic.compile(keras.optimizers.SGD(0.5), "binary_crossentropy", metrics=["accuracy"])
    critic.trainable = False
    both = keras.Sequential([maker, critic])
    both.compile(keras.optimizers.SGD(0.5), "binary_crossentropy")
    logs = [critic.train_on_batch(X, LABELS % 2)]
    critic.trainable = True
    logs += [
        both.train_on_batch(X, np.ones(10)),
        critic.train_on_batch(X, LABELS % 2),
        critic.test_on_batch(X, LABELS % 2),
    ]
    return logs, both.get_weights()


@keras_2
def a_symbolic_loss_and_metric(keras, tf):
    x = keras.Input((4,))
    code = keras.layers.Dense(2)(x)
    model = keras.Model(x, keras.layers.Dense(4)(code))
    model.add_loss(tf.reduce_mean(tf.square(model.output - x)) + 0.1 * tf.reduce_mean(tf.exp(code)))
    model.add_metric(tf.reduce_sum(code, 1), name="code")
    model.compile("adam")
    return fitted(model, X, batch_size=5, validation_data=(X, None))


if __name__ == "__main__":
    import keras
    import tensorflow as tf
    import tf_keras

    answers = {name: plain(run(tf_keras if name in KERAS_2 else keras, tf)) for name, run in CASES.items()}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items())
    ANSWERS.write_text(f"{{\n{lines}\n}}\n")
