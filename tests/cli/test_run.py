import textwrap

import pytest

from levada.interop.installing import _choose


@pytest.fixture
def run(levada, tmp_path):
    def run(source, *arguments):
        (tmp_path / "项目").mkdir(exist_ok=True)
        (tmp_path / "项目" / "script.py").write_text(textwrap.dedent(source), encoding="utf-8-sig")
        return levada("run", "项目/script.py", *arguments)

    return run


def test_every_spelling_is_the_same_module(run):
    result = run("""
        import sys
        import tensorflow as tf, keras
        import tensorflow.keras.layers, keras.backend as K, tensorflow.summary.experimental
        from tensorflow.keras.layers import Dense
        from keras.layers.core import Dense as OldDense
        from keras.optimizers.schedules import CosineDecay
        from tensorflow.python.keras.utils.data_utils import Sequence
        from tensorflow.python.ops import summary_ops_v2
        import levada.tf, levada.keras

        assert Sequence is keras.utils.Sequence and summary_ops_v2 is tf.summary
        assert tf is levada.tf and keras is tf.keras is levada.keras and K is keras.backend
        assert Dense is OldDense is keras.layers.Dense and CosineDecay is keras.optimizers.schedules.CosineDecay
        files = [vars(m).get("__file__") for m in {id(m): m for m in sys.modules.values()}.values()]
        ours = [file for file in files if file and file.startswith(levada.__path__[0])]
        assert len(ours) == len(set(ours))
        print(tf.__name__, keras.layers.__spec__.name)
    """)
    assert result.stdout == "levada.tf levada.keras.layers\n"
    assert result.stderr.startswith("levada: running as TensorFlow 2") and result.stderr.count("\n") == 1


def test_tf_keras_is_a_dialect_of_its_own_beside_keras_3(run):
    result = run("""
        import keras, tf_keras
        from tf_keras.regularizers import l1_l2
        print(keras.ops.add(keras.regularizers.l1_l2().l1, 0).numpy(), l1_l2().l1, tf_keras.__version__)
    """)
    assert result.stdout == "0.0 0.01 2.15.0\n"


def test_the_script_has_its_own_arguments_path_main_and_exit_code(run, tmp_path):
    (tmp_path / "项目").mkdir()
    (tmp_path / "项目" / "sibling.py").write_text("value = 7")
    source = """
        import atexit, os, sys, sibling
        assert os.getcwd() not in sys.path and sys.path[0] == os.path.dirname(__file__)
        atexit.register(lambda: print(sys.modules["__main__"].sibling.value))
        print(__name__, sys.argv)
        sys.exit(3)
    """
    result = run(source, "--help", "--", "-x", "a b")
    assert result.stdout == "__main__ ['项目/script.py', '--help', '--', '-x', 'a b']\n7\n"
    assert result.returncode == 3


def test_a_traceback_starts_at_the_script(run):
    result = run("import tensorflow.no_such_part")
    lines = result.stderr.splitlines()
    assert lines[2].endswith('script.py", line 1, in <module>')
    assert lines[-1] == "ModuleNotFoundError: Levada lacks `tensorflow.no_such_part`."
    assert result.returncode == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes_see_levada(run, method):
    result = run(f"""
        import multiprocessing

        def work(x):
            import tensorflow as tf
            return tf.__name__, int(tf.square(x))

        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                print(pool.apply(work, [3]))
    """)
    assert result.stdout == "('levada.tf', 9)\n"


def test_a_missing_script_is_named(levada):
    result = levada("run", "absent.py")
    assert (result.returncode, result.stderr) == (
        2,
        "levada run: cannot open absent.py: No such file or directory.\n",
    )


def test_libraries_find_the_frameworks_their_private_paths_and_their_versions(run):
    result = run("""
        from importlib.metadata import version
        import keras, tensorflow as tf, tensorflow.compat.v1 as v1
        from keras.src.layers.core.dense import Dense
        from tensorflow.python.framework import ops
        from tensorflow.python.ops.array_ops import where, where_v2
        assert (Dense, where, where_v2, ops.EagerTensor) == (keras.layers.Dense, v1.where, tf.where, tf.Tensor)
        assert version("tensorflow") == tf.__version__ == v1.__version__ and version("keras") == keras.__version__
        print(version("mxnet"))
    """)
    assert result.stdout == "1.9.1\n"


def test_what_numpy_scipy_and_pillow_have_dropped_is_back(run):
    result = run("""
        from collections import Iterable
        import numpy as np
        from PIL.Image import ANTIALIAS
        from scipy.misc import imresize
        from scipy.sparse.linalg.eigen.arpack import eigsh
        a = np.zeros(2)
        a[0] = np.array([2.5])
        print(a, int(np.array([[3]])), imresize(np.eye(2) / 4, 2.0, "nearest")[0])
    """)
    assert result.stdout == "[2.5 0. ] 3 [255 255   0   0]\n"


def test_a_program_that_imports_no_framework_has_the_dialect_of_its_library(tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    (site / "nets.py").write_text("import keras\nfrom tensorflow import keras as other\nmodel.fit_generator()")
    (program := tmp_path / "program.py").write_text("import nets")
    monkeypatch.syspath_prepend(site)
    assert _choose(program, None, None, "--{} ")[1][0] == "2.3"
