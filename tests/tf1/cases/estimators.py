"""Feature columns and estimators."""

import os
import tempfile
from pathlib import Path

import numpy as np

from tests.tf1.cases.kit import raised, started, wave

_FEATURES = {
    "size": wave(8, 2),
    "age": np.arange(8) * 10,
    "word": np.array(["a", "b", "", "zebra", "a", "c", "b", "a"]),
    "kind": np.array([0, 2, 1, -1, 2, 0, 1, 1]),
    "weight": 1.5 + wave(8),
}


def _filled(tf):
    """Give every weight a value that both sides agree on."""
    session = started(tf)
    for variable in tf.trainable_variables():
        variable.load(wave(*variable.shape.as_list()), session)
    return session


def _columns(tf):
    columns = tf.feature_column
    size = tf.feature_column.numeric_column("size", shape=[2], normalizer_fn=lambda x: tf.tanh(x))
    ages = columns.bucketized_column(columns.numeric_column("age"), [20, 45])
    word = columns.categorical_column_with_vocabulary_list("word", ["a", "b"], num_oov_buckets=2)
    kind = columns.categorical_column_with_identity("kind", 3)
    return size, ages, word, kind, columns.crossed_column(["word", ages, kind], 7)


def dense_inputs(tf):
    columns, (size, ages, word, kind, crossed) = tf.feature_column, _columns(tf)
    Path("words").write_text("b\na\n")
    others = [columns.categorical_column_with_hash_bucket("word", 5), crossed, kind]
    others += [columns.categorical_column_with_vocabulary_file("word", "words", default_value=0)]
    others += [
        columns.categorical_column_with_hash_bucket("age", 3, tf.int64),
        columns.crossed_column(["age", word], 4),
    ]
    features = {key: tf.constant(x) for key, x in _FEATURES.items()}
    layers = [columns.input_layer(features, [size, columns.embedding_column(word, 2), ages])]
    layers += [columns.input_layer(features, [columns.indicator_column(x)]) for x in others]
    layers += [columns.input_layer(features, [columns.bucketized_column(size, [0])])]
    errors = raised(columns.input_layer, features, [word]), raised(columns.input_layer, {}, [size])
    return _filled(tf).run(layers), [x.name for x in tf.global_variables()], errors


def sparse_inputs(tf):
    columns, indices = tf.feature_column, [[0, 0], [0, 1], [2, 0]]
    features = {
        key: tf.SparseTensor(indices, x, [3, 2]) for key, x in {"a": [1, 2, 0], "w": [0.5, 2.0, 3.0]}.items()
    }
    features["b"] = tf.constant([[0], [1], [5]])
    a, b = (columns.categorical_column_with_identity(key, 3, default_value=2) for key in "ab")
    weighted = columns.weighted_categorical_column(a, "w")
    made = [
        [columns.embedding_column(weighted, 2, combiner, max_norm=1.0)] for combiner in ("mean", "sqrtn", "sum")
    ]
    layers = [columns.input_layer(features, x) for x in (*made, columns.shared_embedding_columns([a, b], 2))]
    layers += [columns.linear_model(features, [weighted, b, columns.crossed_column([a, b], 5)], units=2)]
    strict = columns.linear_model(features, [columns.categorical_column_with_identity("b", 3)])
    session = _filled(tf)
    return session.run(layers), sorted(x.name for x in tf.global_variables()), raised(session.run, strict)


def _input(tf, y, num_epochs=1):
    return tf.estimator.inputs.numpy_input_fn(x=_FEATURES, y=y, batch_size=4, num_epochs=num_epochs, shuffle=False)


def _regression(tf):
    def model_fn(features, labels, mode, params):
        y = tf.layers.dense(features["size"], 1, kernel_initializer=tf.ones_initializer())[:, 0]
        if mode == tf.estimator.ModeKeys.PREDICT:
            return tf.estimator.EstimatorSpec(mode, predictions={"y": y, "twice": 2 * y})
        loss = tf.losses.mean_squared_error(labels, y)
        step = tf.train.AdamOptimizer(params["rate"]).minimize(loss, tf.train.get_global_step())
        metrics = {"error": tf.metrics.mean_absolute_error(labels, y)}
        return tf.estimator.EstimatorSpec(
            mode=mode, predictions=y, loss=loss, train_op=step, eval_metric_ops=metrics
        )

    return model_fn


def a_model_of_its_own(tf):
    def dataset():
        return tf.data.Dataset.from_tensor_slices((_FEATURES, wave(8))).batch(4)

    for steps in 3, None:
        estimator = tf.estimator.Estimator(model_fn=_regression(tf), model_dir="own", params={"rate": 0.1})
        estimator.train(input_fn=_input(tf, wave(8), 2), steps=steps)
    estimator.train(dataset, max_steps=5)
    results = (
        estimator.evaluate(input_fn=dataset),
        estimator.evaluate(dataset, steps=1, checkpoint_path="own/model.ckpt-3"),
    )
    predicted = list(estimator.predict(input_fn=_input(tf, None), predict_keys=["y"]))
    saved = estimator.get_variable_names(), estimator.get_variable_value("dense/kernel")
    errors = raised(estimator.train, dataset, steps=0), raised(estimator.train, _input(tf, wave(8) * np.nan))
    return results, predicted, saved, os.path.basename(estimator.latest_checkpoint()), errors


def training_and_evaluating(tf):
    config = tf.estimator.RunConfig("both", save_checkpoints_steps=2, keep_checkpoint_max=2)
    estimator = tf.estimator.Estimator(_regression(tf), config=config, params={"rate": 0.1})
    training = tf.estimator.TrainSpec(_input(tf, wave(8), None), max_steps=5)
    results = tf.estimator.train_and_evaluate(estimator, training, tf.estimator.EvalSpec(_input(tf, wave(8))))
    warm = tf.estimator.Estimator(_regression(tf), "warm", params={"rate": 0.1}, warm_start_from="both")
    return results, sorted(x.name for x in Path("both").glob("*.index")), warm.evaluate(_input(tf, wave(8)))


def exporting(tf):
    estimator = tf.estimator.Estimator(_regression(tf), "exported", params={"rate": 0.1})
    receiver = tf.estimator.export.build_raw_serving_input_receiver_fn({"size": tf.placeholder(tf.float32, [1, 2])})
    folder = estimator.train(_input(tf, wave(8))).export_saved_model("served", receiver)
    with tf.Session(graph=tf.Graph()) as session:
        signature = tf.saved_model.loader.load(session, ["serve"], folder).signature_def["serving_default"]
        found = session.run(signature.outputs["twice"].name, {signature.inputs["size"].name: wave(3, 2)})
    return found, signature.method_name, sorted(os.listdir(folder)), len(os.listdir("served"))


def keras_layers_in_a_model(tf):
    def model_fn(features, labels, mode):
        y = tf.keras.layers.Dense(1, kernel_initializer="ones")(features["size"])
        loss = tf.reduce_mean(tf.square(y))
        step = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, y, loss, step)

    estimator = tf.estimator.Estimator(model_fn, "keras").train(_input(tf, None))
    return estimator.get_variable_names(), estimator.evaluate(_input(tf, None))


def _outcome(tf, make, labels):
    """The weights start from a checkpoint, since the two sides draw different random numbers."""
    first = make(model_dir=tempfile.mkdtemp(dir=".")).train(_input(tf, labels), steps=1)
    with tf.Graph().as_default():
        for name, shape in tf.train.list_variables(first.model_dir):
            tf.Variable(wave(*shape), name=name)
        start = tf.train.Saver().save(started(tf), first.model_dir + "/start", write_state=False)
    estimator = make(model_dir=tempfile.mkdtemp(dir="."), warm_start_from=start).train(_input(tf, labels, 3))
    return (
        estimator.get_variable_names(),
        estimator.evaluate(_input(tf, labels)),
        next(estimator.predict(_input(tf, None))),
    )


def linear_classifier(tf):
    def make(**options):
        return tf.estimator.LinearClassifier(_columns(tf), weight_column="weight", **options)

    wrong = raised(make(model_dir="wrong").train, _input(tf, np.arange(8)))
    return _outcome(tf, make, np.arange(8) % 2), wrong


def deep_classifier(tf):
    def make(**options):
        size, ages, word, _, _ = _columns(tf)
        columns = [size, ages, tf.feature_column.embedding_column(word, 2)]
        return tf.estimator.DNNClassifier(
            [3], columns, n_classes=3, label_vocabulary=list("xyz"), batch_norm=True, **options
        )

    return _outcome(tf, make, np.array(list("xyzzyxxy")))


def combined_regressor(tf):
    def make(**options):
        size, *others = _columns(tf)
        options.update(linear_feature_columns=others, dnn_feature_columns=[size], dnn_hidden_units=[3, 2])
        return tf.estimator.DNNLinearCombinedRegressor(label_dimension=2, **options)

    return _outcome(tf, make, 3 * wave(8, 2))
