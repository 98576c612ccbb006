"""`levada run` and `levada.install` tell a program's version of TensorFlow, and serve it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from levada.interop.checking import check_program
from levada.interop.evidence import Evidence
from levada.interop.versions import choose_version


def python(*arguments, folder):
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "version"),
    [
        ("import tensorflow as t\nt.Session()", 1),
        ("from tensorflow.contrib import rnn", 1),
        ("import tensorflow as tf\ntf.train.AdamOptimizer()", 1),
        ("import tensorflow as tf\ntf.enable_eager_execution()\ntf.GradientTape()", 1),
        ("from keras import backend as K\nK.get_session()", 1),
        ("import helpers.graph", 1),
        ("import tensorflow as tf\ntf.matmul  # tf.Session", 2),
        ("import tensorflow.compat.v1 as tf\ntf.Session()", 2),
        ("import tensorflow as tf\n@tf.function\ndef unused(): tf.log(1)", 2),
        ("import keras", None),
        ("print 'old'", None),
    ],
)
def test_the_version_is_told_from_the_source(source, version, tmp_path):
    (tmp_path / "helpers").mkdir()
    (tmp_path / "helpers/graph.py").write_text("import main\nfrom tensorflow import placeholder")
    (tmp_path / "main.py").write_text(source)
    assert getattr(choose_version(Evidence.of(tmp_path / "main.py")), "version", None) == version


def test_a_program_is_checked_against_its_own_version(tmp_path):
    (path := tmp_path / "main.py").write_text(
        "import tensorflow as tf\ntf.Session()\ntf.random_normal\ntf.nonsense"
    )
    assert list(check_program(path)) == [f"{path}:4: Levada lacks `tensorflow.nonsense`."]


def test_run_says_what_it_chose_and_takes_another_choice(tmp_path):
    source = "import numpy as np, sys, tensorflow as tf\nprint(tf.log(np.float(1)), sys.argv[1:])"
    (tmp_path / "old.py").write_text(source)
    told = python("-m", "levada", "run", "old.py", "--tf", folder=tmp_path)
    assert told.stdout == "Tensor(\"Log:0\", shape=(), dtype=float32) ['--tf']\n"
    assert "TensorFlow 1, because of `tensorflow.log` at old.py:2" in told.stderr
    assert "Levada lacks `tf.log`" in python("-m", "levada", "run", "--tf", 2, "old.py", folder=tmp_path).stderr


def test_numpy_takes_its_old_names_and_arguments(tmp_path):
    source = """if True:
        import pickle, numpy as np
        class Foreign:
            def __array_function__(self, function, *_):
                return {np.reshape: "handled"}[function]
        assert np.reshape(Foreign(), newshape=1) == "handled"
        assert pickle.loads(pickle.dumps(np.reshape)) is np.reshape
        assert np.reshape(range(6), newshape=[-1, 2]).shape == np.reshape(range(6), (3, 2)).shape == (3, 2)
        assert np.percentile([1, 2], 50, interpolation="lower") == 1
        pixels = np.fromstring(b"ab", np.uint8)
        pixels += 1
        assert pixels.tolist() == np.fromstring("98 99", int, sep=" ").tolist() == [98, 99]
        assert np.in1d([[1, 2]], [2]).tolist() == [False, True]
        assert np.asfarray([1], int).dtype == float and np.trapz([0, 2]) == 1 and np.NINF < 0
    """
    (tmp_path / "old.py").write_text(source)
    assert python("-m", "levada", "run", "old.py", folder=tmp_path).stderr == ""


def test_install_reads_the_notebook_and_importing_alone_changes_nothing(tmp_path):
    cell = {"cell_type": "code", "source": ["%matplotlib inline\n", "import tensorflow as tf\n", "tf.Session()"]}
    (tmp_path / "old.ipynb").write_text(json.dumps({"cells": [cell]}))
    source = """if True:
        import levada, numpy as np
        from levada import tf
        assert tf.compat.v1.executing_eagerly() and not hasattr(np, "int")
        __session__ = "old.ipynb"
        levada.install()
        import tensorflow as tf
        assert tf.keras.__version__ == "2.2.4-tf"
        print(tf.__version__, tf.Session().run(tf.add(np.int(1), 2)))
    """
    assert python("-c", source, folder=tmp_path).stdout == "1.14.0 3\n"


def test_the_common_pitfalls(tmp_path):
    result = python("-m", "levada", "run", Path(__file__).with_name("pitfalls.py"), folder=tmp_path)
    assert result.stdout == "6 passed, 0 failed\n", result.stderr
