"""`levada run` finds a program's dialect, says so, and reports a guess that matters."""

import subprocess
import sys
import textwrap
import warnings
from dataclasses import replace

import numpy as np
import pytest

from levada import keras
from levada.interop.evidence import Evidence
from levada.interop.keras_dialects import choose_dialect
from levada.interop.versions import choose_version
from levada.keras import dialects
from levada.keras.dialects import Dialect, DialectWarning, speaking


def chosen(folder, source):
    (folder / "main.py").write_text(source)
    evidence = Evidence.of(folder / "main.py")
    return choose_dialect(evidence, folder, getattr(choose_version(evidence), "version", None), False)


@pytest.mark.parametrize(
    ("source", "dialect", "cause"),
    [
        ("import keras", "3.16", "nothing in it"),
        ("import tensorflow as tf\ntf.keras.layers.Dense(1)", "3.16", "nothing in it"),
        ("from keras import ops", "3.16", "`keras.ops` at main.py:1"),
        ("from keras.utils import np_utils", "2.3", "`keras.utils.np_utils`"),
        ("from keras import backend as K\nK.sum", "2.3", "`keras.backend.sum` at main.py:2"),
        ("from keras.optimizers import Adam\nAdam(lr=1)", "2.3", "`Adam(lr=)` at main.py:2"),
        ("import keras\nmodel.fit(x, nb_epoch=3)", "2.2", "nb_epoch"),
        ("import keras\nm.compile(metrics=['accuracy'])\nh.history['val_acc']", "2.2", "val_acc"),
        ("import keras\nm.compile(metrics=['acc', 'accuracy'])\nh.history['val_acc']", "3.16", "nothing in it"),
        ("from __future__ import print_function\nimport keras", "2.3", "__future__"),
        ("from keras.layers import Dense\nDense(1, input_dim=3)", "2.3", "input_dim"),
        ("import keras\nkeras.Input((3,))\nkeras.layers.Dense(1, input_dim=3)", "3.16", "nothing in it"),
        ("from __future__ import division\nfrom keras import ops", "3.16", "keras.ops"),
        ("import keras, tensorflow as tf\ntf.Session()", "2.3", "`keras`"),
        ("import tensorflow as tf\ntf.keras.layers\ntf.placeholder", "tf1.14", "tensorflow.keras"),
        ("import tensorflow.compat.v1 as tf\ntf.keras.layers.GRU", "tf1.14", "compat.v1.keras"),
        ("from tensorflow import keras\nmodel.fit_generator(g)", "tf2.15", "fit_generator"),
        ("import tensorflow as tf\ntf.keras.optimizers.SGD(decay=1)", "tf2.10", "decay"),
        ("import tensorflow as tf\ntf.keras.layers.experimental.preprocessing", "tf2.15", "experimental"),
        ("import keras, tensorflow as tf\ntf.function\nkeras.optimizers.Adam(lr=1)", "tf2.15", "lr="),
        ("import tf_keras", "tf2.15", "`tf_keras`"),
        ("import os, tensorflow.keras\nos.environ['TF_USE_LEGACY_KERAS'] = '1'", "tf2.15", "LEGACY"),
        ("import keras, torch\ntorch.optim.Adam(weights, lr=1)", "3.16", "nothing in it"),
        ("import keras\nm.compile(metrics=['accuracy'])\nfound['acc'] = plot(label='val_acc')", "3.16", "nothing"),
        ("import keras\nm.compile(metrics=['accuracy'])\nStop(monitor='val_acc')", "2.2", "monitor="),
        ("import tensorflow.keras\nself.compiled_loss(y, z)", "tf2.15", "compiled_loss"),
        ("import tensorflow\nfrom levada import keras", "levada", "`levada.keras` at main.py:2"),
        ("import nets.old", "2.3", "old.py:1"),
    ],
)
def test_the_dialect_is_told_from_the_source(tmp_path, source, dialect, cause):
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets/old.py").write_text("from keras.layers.core import Dense")
    choice = chosen(tmp_path, source)
    assert choice.dialect == dialect and cause in choice.reason


@pytest.mark.parametrize("source", ["import numpy", "from levada import keras", "import tensorflow as tf\ntf.add"])
def test_a_program_without_keras_has_no_dialect(tmp_path, source):
    assert chosen(tmp_path, source) is None


@pytest.mark.parametrize(
    ("requirements", "source", "dialect"),
    [
        ("\ufeffKeras==2.1.6\r\ntensorflow==1.12.0", "import keras", "2.1"),
        ("tensorflow-gpu == 2.4.1  # café", "from tensorflow import keras", "tf2.4"),
        ("keras==3.3.3", "import keras", "3.3"),
        ("keras==2.2.4", "import keras.ops", "3.16"),
        ("keras-tuner==1.0\nkeras>=2.0", "import keras", "3.16"),
    ],
)
def test_a_pinned_release_counts_if_the_program_allows_it(tmp_path, requirements, source, dialect):
    (tmp_path / "requirements.txt").write_text(requirements, encoding="utf-8")
    assert chosen(tmp_path, source).dialect == dialect


@pytest.mark.parametrize("name", ["4", "tf3", "two", "2.x", ""])
def test_an_unknown_dialect_is_refused(name):
    with pytest.raises(ValueError, match="not a dialect"):
        Dialect.parse(name)


def test_a_guess_is_reported_once_and_only_when_it_matters():
    with speaking(replace(dialects.KERAS_3, rivals=(dialects.KERAS_2, dialects.TF_KERAS_2))):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            layers = keras.layers.LSTM(2), keras.layers.Dense(2, "relu"), keras.layers.Dropout(0.5)
            keras.Sequential([keras.Input((2, 2)), *layers])(np.ones((1, 2, 2)), training=True)
            keras.layers.GRU(2, reset_after=True)
        with pytest.warns(DialectWarning, match="reset_after.*--keras 2.3") as caught:
            keras.layers.GRU(2), keras.layers.GRU(2), keras.regularizers.l1_l2()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("units", "activation", "loss", "metric"),
    [
        (1, None, "mse", "mae"),
        (1, "sigmoid", "binary_crossentropy", "accuracy"),
        (2, "softmax", "categorical_crossentropy", "accuracy"),
    ],
)
def test_a_guess_is_not_reported_for_plain_training(units, activation, loss, metric):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.inner = keras.Sequential([keras.layers.Dense(units, activation)])

        def call(self, x):
            return self.inner(x)

    rivals = tuple(map(Dialect.parse, ["2.3", "2.2", "tf2.15", "tf2.10"]))
    with speaking(replace(dialects.KERAS_3, rivals=rivals)), warnings.catch_warnings():
        warnings.simplefilter("error")
        y = np.arange(2) if units == 1 else keras.utils.to_categorical([0, 1])
        (model := Net()).compile("adam", loss, metrics=[metric])
        model.fit(np.eye(2), y, callbacks=[keras.callbacks.EarlyStopping("loss")], verbose=0)


def test_a_guess_is_reported_when_it_keeps_dropout_out_of_fit():
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.layers_in_order = [keras.layers.Dense(1), keras.layers.Dropout(0.5)]

        def call(self, x):
            return self.layers_in_order[1](self.layers_in_order[0](x))

    with speaking(replace(dialects.KERAS_3, rivals=(dialects.TF_KERAS_2,))):
        (model := Net()).compile("sgd", "mse")
        with pytest.warns(DialectWarning, match="has no `training`") as caught:
            model.fit(np.eye(2), np.ones(2), verbose=0)
    assert [warning.filename for warning in caught] == [__file__]


def run(folder, source, *options):
    (folder / "main.py").write_text(textwrap.dedent(source))
    command = [sys.executable, "-m", "levada", "run", *options, "main.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


BIAS_AND_CHILD = """
    import multiprocessing

    def bias():
        import keras
        return keras.__version__, keras.layers.GRU(1).reset_after

    if __name__ == "__main__":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(bias(), pool.apply(bias) == bias())
"""


def test_run_says_what_it_chose_and_where_that_matters(tmp_path):
    result = run(tmp_path, BIAS_AND_CHILD)
    assert result.stdout == "('3.16.0', True) True\n"
    assert (
        result.stderr.startswith("levada: running as Keras 3.16, since") and "main.py:6: Dialect" in result.stderr
    )


def test_run_takes_a_dialect_and_hands_it_to_children(tmp_path):
    result = run(tmp_path, BIAS_AND_CHILD, "--keras", "2")
    assert (result.stdout, result.stderr) == ("('2.3.1', False) True\n", "")


def test_two_libraries_in_one_program_keep_their_dialects(tmp_path):
    source = """
        import keras, tensorflow as tf
        from tensorflow.keras.layers import LSTM

        class Net(tf.keras.Model):
            def __init__(self):
                super().__init__()
                self.lstm = keras.layers.LSTM(1)

        gates = [x.get_config()["recurrent_activation"] for x in (keras.layers.LSTM(1), LSTM(1))]
        print(gates, Net()._dialect.name, isinstance(keras.layers.LSTM(1), LSTM), isinstance(LSTM(1), Net))
        for model in Net(), keras.Sequential():
            model.compile("adadelta", "mse")
            print(round(float(keras.backend.get_value(model.optimizer.lr)), 3))
    """
    assert (
        run(tmp_path, source, "--tf", "1").stdout == "['sigmoid', 'hard_sigmoid'] tf1.14 True False\n0.001\n1.0\n"
    )
