"""Graph files that TensorFlow 1.14 or an earlier Levada wrote, and those that cannot be used."""

import json

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from levada.formats import graph_messages
from levada.tf.compat import v1 as tf
from tests.tf1.cases.kit import started, wave
from tests.tf1.graph_files.record import FEEDS, HERE, convolutional, recurrent

ANSWERS = json.loads((HERE / "answers.json").read_text())


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def check(session, model, expected):
    for feed, answer in zip(FEEDS[model], expected, strict=False):
        np.testing.assert_allclose(session.run("y:0", feed), answer, rtol=1e-4, atol=1e-6)


def test_tensorflows_meta_graph_infers_and_names_the_op_that_training_lacks():
    session = tf.Session()
    tf.train.import_meta_graph(HERE / "trained.meta").restore(session, HERE / "trained")
    with pytest.raises(tf.errors.UnimplementedError, match=r"Levada('s| lacks the op type) \w+"):
        session.run(tf.get_collection("train_op"), FEEDS["convolutional"][0])
    check(session, "convolutional", ANSWERS["trained"])


def test_tensorflows_branch_assigns_only_when_it_is_taken():
    tf.train.import_meta_graph(HERE / "slim.meta").restore(session := tf.Session(), HERE / "slim")
    check(session, "slim", ANSWERS["slim"])


def test_tensorflows_saved_model():
    session = tf.Session()
    meta = tf.saved_model.loader.load(session, [tf.saved_model.SERVING], HERE / "served")
    assert meta.signature_def["serving_default"].outputs["y"].name == "y:0"
    check(session, "convolutional", [ANSWERS["served"]])


def test_tensorflows_frozen_graph():
    tf.import_graph_def(graph_messages.read(HERE / "recurrent.pb", "GraphDef"), name="")
    check(tf.Session(), "recurrent", ANSWERS["recurrent.pb"])


def test_the_first_version_of_levadas_format_still_opens():
    tf.import_graph_def(graph_messages.read(HERE / "levada_1.pb", "GraphDef"), name="")
    check(tf.Session(), "recurrent", json.loads((HERE / "levada_1.json").read_text()))


@pytest.mark.parametrize("model", [convolutional, recurrent])
def test_layers_train_alike_after_a_round_trip(model, tmp_path):
    train = tf.train.MomentumOptimizer(0.5, 0.5).minimize(model(tf)[1][0, 0], name="train")
    first, feed = started(tf), FEEDS[model.__name__][-1]
    path = tf.train.Saver().save(first, tmp_path / "m", write_meta_graph=False)
    tf.train.export_meta_graph(tmp_path / "text", as_text=True)
    with tf.Session(graph=tf.Graph()) as second:
        tf.train.import_meta_graph(tmp_path / "text").restore(second, path)
        first.run(train, feed), second.run("train", feed)
        np.testing.assert_allclose(second.run("y:0", feed), first.run("y:0", feed), rtol=1e-5)


def test_a_call_of_python_is_an_error_only_when_it_is_needed(graph):
    x = tf.placeholder(tf.float32, [], "x")
    tf.add(tf.py_func(np.sin, [x], tf.float32, name="call"), 1, "y"), tf.add(x, 1, "z")
    y, z = tf.import_graph_def(graph.as_graph_def(), {"x": tf.constant(2.0)}, ["y:0", "z:0"])
    assert tf.Session().run(z) == 3
    with pytest.raises(tf.errors.UnimplementedError, match="Python code"):
        tf.Session().run(y)


@pytest.mark.parametrize(("op", "version", "message"), [("os.system", 1, "os.system"), ("Relu", 99, "version 99")])
def test_unknown_names_and_later_versions_are_refused(graph, op, version, message):
    tf.nn.relu(tf.placeholder(tf.float32))
    graph_def = graph.as_graph_def()
    body = tf.GraphDef.FromString(graph_def.node[1].attr["_levada"].s)
    body.node[1].op, body.versions.producer = op, version
    graph_def.node[1].attr["_levada"].s = body.SerializeToString()
    with pytest.raises(tf.errors.DataLossError, match=message):
        tf.import_graph_def(graph_def)


@pytest.mark.parametrize(("start", "newline"), [("", "\r\n"), ("\ufeff", "\n"), ("\n# Edited.\n", " \n\n")])
def test_a_text_file_opens_however_an_editor_saved_it(start, newline, tmp_path):
    tf.constant(3, name="c")
    meta = tf.train.export_meta_graph()
    (tmp_path / "text").write_bytes((start + str(meta).replace("\n", newline)).encode())
    assert graph_messages.read(tmp_path / "text", "MetaGraphDef") == meta


def test_a_cut_meta_graph_is_named(tmp_path):
    (tmp_path / "cut.meta").write_bytes((HERE / "trained.meta").read_bytes()[:999])
    with pytest.raises(tf.errors.DataLossError, match=r"cut\.meta"):
        tf.train.import_meta_graph(tmp_path / "cut.meta")


def test_an_assertion_still_holds_after_a_round_trip(graph):
    x = tf.placeholder(tf.float32, [], "x")
    with tf.control_dependencies([tf.assert_positive(x)]):
        tf.identity(x, "y")
    x, y = tf.import_graph_def(graph.as_graph_def(), return_elements=["x:0", "y:0"])
    assert tf.Session().run(y, {x: 2}) == 2
    with pytest.raises(tf.errors.InvalidArgumentError, match="assertion"):
        tf.Session().run(y, {x: -2})


def test_keras_layers_are_saved_and_frozen(graph, tmp_path):
    hidden = tf.keras.layers.Dense(3, "tanh")(tf.placeholder(tf.float32, [None, 2], "x"))
    tf.identity(tf.keras.layers.Dropout(0.5)(tf.keras.layers.BatchNormalization()(hidden)), "y")
    session, feed = started(tf), {"x:0": wave(2, 2)}
    expected, path = session.run("y:0", feed), tf.train.Saver().save(session, tmp_path / "m")
    frozen = tf.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
    for load in (
        lambda other: tf.import_graph_def(frozen, name=""),
        lambda other: tf.train.import_meta_graph(f"{path}.meta").restore(other, path),
    ):
        with tf.Session(graph=tf.Graph()) as other:
            load(other)
            np.testing.assert_allclose(other.run("y:0", feed), expected, rtol=1e-5)


def test_a_meta_graph_restores_the_graph_that_it_came_from(tmp_path):
    w = tf.Variable(wave(2), name="w")
    path = tf.train.Saver().save(started(tf), tmp_path / "m")
    tf.train.import_meta_graph(f"{path}.meta").restore(session := tf.Session(), path)
    assert session.run(w).tolist() == wave(2).tolist()
    assert tf.global_variables() == [w]


def test_a_failed_restore_assigns_nothing(tmp_path):
    a, b = tf.Variable([1.0]), tf.Variable([2.0])
    path = tf.train.Saver([a, b]).save(session := started(tf), tmp_path / "m")
    session.run(a.assign([5.0]))
    (shard,) = tmp_path.glob("*.data*")
    shard.write_bytes(shard.read_bytes()[:6])
    with pytest.raises(tf.errors.OutOfRangeError, match="cut short"):
        tf.train.Saver().restore(session, path)
    assert session.run(a) == 5


def test_tensorboard_reads_summaries_and_the_graph(graph, tmp_path):
    with tf.name_scope("layer"):
        y = tf.matmul(tf.constant(wave(2, 2), name="x"), tf.Variable(wave(2, 2), name="w"))
    tf.summary.scalar("top", y[0, 0]), tf.summary.histogram("all", y), tf.summary.image("seen", y[None, ..., None])
    with tf.summary.FileWriter(tmp_path, graph) as writer:
        writer.add_summary(started(tf).run(tf.summary.merge_all()), 7)
    events = EventAccumulator(str(tmp_path)).Reload()
    assert [(x.step, x.value) for x in events.Scalars("top")] == [
        (7, pytest.approx((wave(2, 2) @ wave(2, 2))[0, 0]))
    ]
    assert events.Histograms("all")[0].histogram_value.num == 4
    assert events.Images("seen/image/0")[0].width == 2
    assert {x.name: x.input for x in events.Graph().node}["layer/MatMul"] == ["layer/x", "layer/w"]
