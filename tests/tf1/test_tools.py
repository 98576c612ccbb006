"""What no recorded answer can show: downloads, files, eager code and private paths."""

import functools
import http.server
import threading

import numpy as np
import pytest

from levada.formats.errors import DataLossError
from levada.interop.aliasing import resolve
from levada.tf._conventions import UnsupportedError
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1.examples.tutorials.mnist import input_data
from tests.tf1.cases.kit import wave
from tests.tf1.cases.tools import _write_mnist


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "served").mkdir()
    _write_mnist(folder)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as serving:
        threading.Thread(target=serving.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{serving.server_port}/"
        serving.shutdown()


def test_missing_mnist_files_are_downloaded(server, tmp_path):
    sets = input_data.read_data_sets(tmp_path / "data", validation_size=1, source_url=server)
    assert sets.train.labels.tolist() == [1, 2, 3, 4, 5, 6]
    assert len(list((tmp_path / "data").iterdir())) == 4


def test_a_download_that_is_not_mnist_is_thrown_away(server, tmp_path, monkeypatch):
    monkeypatch.setattr(input_data, "DEFAULT_SOURCE_URL", server)
    with pytest.raises(DataLossError, match="hash"):
        input_data.read_data_sets(tmp_path / "data", source_url=server)
    assert not list((tmp_path / "data").glob("*"))


def test_a_failed_download_says_where_the_file_goes(server, tmp_path):
    with pytest.raises(ConnectionError, match=r"put it at .*data.train-images"):
        input_data.read_data_sets(tmp_path / "data", source_url=f"{server}nothing/")


def test_a_vocabulary_is_saved_without_code(tmp_path):
    kind = tf.contrib.learn.preprocessing.VocabularyProcessor
    kind(3).fit(["één twee"]).save(tmp_path / "words")
    assert next(kind.restore(tmp_path / "words").transform(["twee drie één"])).tolist() == [2, 0, 1]
    (tmp_path / "words").write_bytes(b"\x80\x03N.")
    with pytest.raises(DataLossError, match="pickle"):
        kind.restore(tmp_path / "words")


@pytest.mark.parametrize(
    "path",
    """
    python.framework.ops.reset_default_graph python.framework.dtypes.float32 python.ops.math_ops.reduce_sum
    python.ops.rnn.dynamic_rnn python.ops.rnn_cell.GRUCell python.ops.variable_scope.get_variable
    python.client.device_lib.list_local_devices python.training.moving_averages.assign_moving_average
    python.platform.tf_logging.info python.util.nest.is_sequence python.keras.layers.Dense
    python.layers.utils.smart_cond contrib.learn.python.learn.datasets.mnist.read_data_sets contrib.slim.conv2d
    """.split(),
)
def test_private_paths(path):
    assert resolve(f"tensorflow.{path}", 1) is not None


def test_private_shapes():
    assert tf.python.framework.tensor_shape.scalar().as_list() == []


def test_layers_train_eagerly():
    tfe, x = tf.contrib.eager, wave(4, 2)

    class Net(tfe.Network):
        def __init__(self):
            super().__init__()
            self.norm = self.track_layer(tf.layers.BatchNormalization(momentum=0.0))
            self.dense = self.track_layer(tf.layers.Dense(1, kernel_initializer=tf.ones_initializer()))

        def call(self, x):
            return self.dense(self.norm(x, training=True))

    net, optimizer = Net(), tf.train.GradientDescentOptimizer(0.1)
    step, losses = tfe.implicit_value_and_gradients(lambda: tf.losses.mean_squared_error(x[:, :1], net(x))), []
    for _ in range(3):
        loss, pairs = step()
        optimizer.apply_gradients(pairs)
        losses.append(float(loss))
    assert losses[2] < losses[1] < losses[0]
    assert len(net.trainable_variables) == len(pairs) == 4
    np.testing.assert_allclose(net.norm.moving_mean, x.mean(0), atol=1e-6)
    assert float(tfe.gradients_function(lambda a, b: a * a * b, ["a"])(3.0, 2.0)[0]) == 12


def test_a_cell_gives_eagerly_what_its_steps_give():
    cell, x = tf.nn.rnn_cell.GRUCell(2), wave(2, 3, 1)
    state = cell.zero_state(2, tf.float32)
    for time in range(3):
        _, state = cell(x[:, time], state)
    np.testing.assert_allclose(tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)[1], state, atol=1e-6)


def test_a_model_is_saved_without_an_optimizer_of_tf_train(tmp_path):
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[2])])
    model.compile(tf.train.RMSPropOptimizer(0.1), "mse")
    model.train_on_batch(wave(4, 2), wave(4, 1))
    with pytest.warns(UserWarning, match="not saved"):
        model.save(tmp_path / "model.h5")
    np.testing.assert_array_equal(tf.keras.models.load_model(tmp_path / "model.h5").weights[0], model.weights[0])
    with tf.Graph().as_default(), pytest.raises(UnsupportedError, match="learning rate"):
        model.compile(tf.train.AdamOptimizer(tf.placeholder(tf.float32)), "mse")
