"""Writes the files beside it that TensorFlow made: `PYTHON_WITH_TF1 -m tests.tf1.graph_files.record`.

`levada_1.pb` is `frozen(tf, "levada_1.pb", recurrent)` in version 1 of Levada's format. Never write it again.
"""

import json
import shutil
from pathlib import Path

import numpy as np

from tests.tf1.cases.kit import plain, started, wave

HERE = Path(__file__).parent
FEEDS = {
    "convolutional": [{"x:0": wave(3, 6, 6, 2)}, {"x:0": wave(2, 6, 6, 2), "training:0": True}],
    "recurrent": [{"x:0": np.arange(12).reshape(3, 4) % 5, "lengths:0": [4, 2, 3]}],
}


def convolutional(tf):
    x = tf.placeholder(tf.float32, [None, 6, 6, 2], "x")
    training = tf.placeholder_with_default(False, [], "training")
    hidden = tf.layers.conv2d(x, 3, 3, padding="same", activation=tf.nn.leaky_relu)
    hidden = tf.nn.lrn(tf.layers.batch_normalization(hidden, training=training), 1)
    hidden = tf.layers.flatten(tf.layers.max_pooling2d(tf.layers.separable_conv2d(hidden, 2, 2), 2, 2))
    hidden = tf.layers.dropout(hidden, 1e-9, training=training)
    with tf.variable_scope("head", use_resource=True):
        logits = tf.layers.dense(hidden, 3)
    return x, tf.nn.softmax(logits, name="y")


def recurrent(tf):
    x, lengths = tf.placeholder(tf.int32, [None, 4], "x"), tf.placeholder(tf.int32, [None], "lengths")
    words, cells = tf.nn.embedding_lookup(tf.get_variable("table", [5, 2]), x), tf.nn.rnn_cell
    outputs, state = tf.nn.dynamic_rnn(cells.LSTMCell(2), words, lengths, dtype=tf.float32)
    _, last = tf.nn.static_rnn(cells.GRUCell(2), tf.unstack(outputs, axis=1)[:2], dtype=tf.float32)
    return x, tf.concat([last, state.c, outputs[:, -1]], 1, name="y")


def slim(tf):
    layers, x = tf.contrib.layers, tf.placeholder(tf.float32, [None, 6, 6, 2], "x")
    training = tf.placeholder_with_default(False, [], "training")
    hidden = layers.batch_norm(layers.conv2d(x, 2, 3, rate=2), is_training=training, updates_collections=None)
    return x, tf.reduce_mean(hidden**3, [1, 2], name="y")


FEEDS["slim"] = [*FEEDS["convolutional"], FEEDS["convolutional"][0]]


def updating(tf):
    """Its branch for training assigns, and its gradient reaches into both branches."""
    with tf.Graph().as_default():
        y = slim(tf)[1]
        tf.gradients(y, tf.trainable_variables()[-1])
        session = started(tf)
        tf.train.Saver().save(session, str(HERE / "slim"), write_state=False)
        return [session.run(y, feed) for feed in FEEDS["slim"]]


def frozen(tf, name, model):
    with tf.Graph().as_default() as graph:
        model(tf)
        session = started(tf)
        graph_def = tf.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
        tf.train.write_graph(graph_def, str(HERE), name, as_text=False)
        return [session.run("y:0", feed) for feed in FEEDS[model.__name__]]


def trained(tf):
    with tf.Graph().as_default():
        x, y = convolutional(tf)
        session = started(tf)
        shutil.rmtree(str(HERE / "served"), ignore_errors=True)
        tf.saved_model.simple_save(session, str(HERE / "served"), {"x": x}, {"y": y})
        served = session.run(y, FEEDS["convolutional"][0])
        train = tf.train.GradientDescentOptimizer(0.5).minimize(y[0, 0], var_list=tf.trainable_variables("head"))
        session.run([train, tf.get_collection(tf.GraphKeys.UPDATE_OPS)], FEEDS["convolutional"][1])
        saver = tf.train.Saver({"old/" + x.op.name: x for x in tf.global_variables()})
        saver.save(session, str(HERE / "trained"), write_state=False)
        return {"served": served, "trained": [session.run(y, feed) for feed in FEEDS["convolutional"]]}


if __name__ == "__main__":
    import tensorflow

    answers = dict(
        trained(tensorflow),
        slim=updating(tensorflow),
        **{"recurrent.pb": frozen(tensorflow, "recurrent.pb", recurrent)},
    )
    (HERE / "answers.json").write_text(json.dumps(plain(answers)) + "\n")
