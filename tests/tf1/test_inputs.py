"""Input pipelines and estimators where TensorFlow 1.14 has no answer to record: it hangs, or lacks version 2."""

import threading

import numpy as np
import pytest

from levada import keras, tf as tf2
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1 import _queues
from tests.tf1.cases.kit import wave


@pytest.fixture
def graph():
    with tf.Graph().as_default() as made:
        yield made


def test_a_dequeue_says_that_its_runner_was_not_started(graph, monkeypatch):
    monkeypatch.setattr(_queues, "PATIENCE", 0.01)
    number = tf.train.range_input_producer(3).dequeue()
    with pytest.raises(tf.errors.FailedPreconditionError, match="start_queue_runners"):
        tf.Session().run(number)


def test_closing_a_session_ends_the_threads_that_wait_in_it(graph):
    number = tf.train.range_input_producer(3, capacity=1).dequeue()
    never, errors = tf.FIFOQueue(1, tf.int32).dequeue(), []

    def wait():
        with pytest.raises((tf.errors.OutOfRangeError, RuntimeError)) as caught:
            session.run(never)
        errors.append(caught)

    with tf.Session() as session:
        threads = [*tf.train.start_queue_runners(), threading.Thread(target=wait, daemon=True)]
        threads[-1].start()
        session.run(number)
    for thread in threads:
        thread.join(5)
    assert errors
    assert not any(thread.is_alive() for thread in threads)


def test_a_dataset_of_version_2_is_read_in_a_graph(graph):
    windows = tf2.data.Dataset.range(4).window(2).flat_map(lambda x: x.batch(2).map(lambda y: tf2.square(y)))
    element, session = tf.data.make_one_shot_iterator(windows.prefetch(1)).get_next(), tf.Session()
    assert [session.run(element).tolist() for _ in range(2)] == [[0, 1], [4, 9]]


def test_keras_fits_a_dataset_of_a_graph(graph):
    dataset = tf.data.Dataset.from_tensor_slices(wave(4, 1)).map(lambda x: (x, tf.multiply(x, 2))).batch(4)
    model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile("sgd", "mse")
    assert model.fit(dataset, verbose=0).history["loss"] == pytest.approx([4 * np.mean(wave(4, 1) ** 2)])


def test_a_dataset_that_needs_a_session_says_so(graph):
    with pytest.raises(tf.errors.FailedPreconditionError, match="make_initializable_iterator"):
        list(tf.data.Dataset.range(tf.placeholder(tf.int64, [])))


def test_datasets_and_tables_work_eagerly():
    table = tf.lookup.index_table_from_tensor(["a", "b"])
    dataset = tf.data.Dataset.from_tensor_slices(["b", "c", "a"]).map(table.lookup).batch(2)
    assert [x.numpy().tolist() for x in dataset] == [[1, -1], [0]]
    assert dataset.make_one_shot_iterator().get_next().numpy().tolist() == [1, -1]
    assert dataset.unbatch().reduce(np.int64(5), tf.add).numpy() == 5


def test_a_graph_seed_fixes_a_shuffle():
    def order(seed):
        with tf.Graph().as_default():
            tf.set_random_seed(seed)
            element = tf.data.Dataset.range(30).shuffle(30).batch(30).make_one_shot_iterator().get_next()
            return [tf.Session().run(element).tolist() for _ in range(2)]

    assert order(1) == [order(1)[0]] * 2 != order(2)


def test_dense_features_learn_their_embeddings():
    columns = tf2.feature_column
    word = columns.embedding_column(columns.categorical_column_with_vocabulary_list("word", ["a", "b"]), 1)
    layer = keras.layers.DenseFeatures([word, columns.numeric_column("size")])
    model, features = keras.Sequential([layer]), {"word": np.array(["b", "a"]), "size": np.array([3.0, 4.0])}
    model.compile(keras.optimizers.SGD(2.0), "mse")
    model.fit(tf2.data.Dataset.from_tensors((features, [[3.0, 7.0], [4.0, 9.0]])), verbose=0)
    np.testing.assert_allclose(layer.get_weights()[0], [[9], [7]], rtol=1e-5)


def test_an_estimator_of_version_2_reads_a_table(tmp_path):
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"x": [1.0, 2.0], "y": [2.0, 4.0]})
    rows = tf2.estimator.inputs.pandas_input_fn(table[["x"]], table["y"], shuffle=False)
    estimator = tf2.estimator.LinearRegressor([tf2.feature_column.numeric_column("x")], tmp_path, optimizer="SGD")
    estimator.train(rows)
    assert estimator.get_variable_value("linear/linear_model/x/weights").item() == pytest.approx(0.2 * 2 * 10)
