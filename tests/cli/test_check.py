import json
import textwrap

import pytest

from levada.interop.checking import check_program, libraries_of


@pytest.fixture
def check(tmp_path):
    def check(contents, name="program.py"):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else textwrap.dedent(contents).encode())
        return [problem.removeprefix(f"{path}:").strip() for problem in check_program(path)]

    return check


def test_missing_names_are_found_through_every_kind_of_alias(check):
    assert check("""\
        import tensorflow as tf
        from keras.layers import (Dense,
                                  Imaginary)
        import keras.nothing.below as below
        K = tf.keras.backend
        def f(x):
            return K.absent(tf.nn.relu(x)).shape + tf.gone.deeper.still + below.name
    """) == [
        "3: Levada lacks `keras.layers.Imaginary`.",
        "4: Levada lacks `keras.nothing.below`.",
        "7: Levada lacks `tensorflow.gone.deeper.still`.",
        "7: Levada lacks `tensorflow.keras.backend.absent`.",
    ]


def test_the_programs_own_names_and_guarded_imports_are_no_problem(check):
    source = """
        from keras import layers
        from six.moves import xrange
        import six
        try:
            import cPickle as pickle
        except ImportError:
            import pickle
        def grow(layers, long):
            layers.append([unicode for unicode in xrange(long)])
        six.iteritems({})
        layers.mine = 1
        layers = []
        layers.append("print 'x'")
    """
    assert check(source) == []


def test_python_2_is_read_to_its_end(check):
    assert check("""\
        import urllib2, sys, keras
        print "a %d" % (1,
                        2)
        try: pass
        except OSError, e: raise ValueError, "b"
        for i in xrange(sys.maxint): print >>sys.stderr, {}.iteritems()
        if 1L <> 0755: keras.absent
    """) == [
        "1: Python 2: urllib2. Write urllib.request.",
        "2: Python 2: the print statement. Write print(...).",
        "5: Python 2: except Error, name. Write except Error as name.",
        "5: Python 2: raise Error, message. Write raise Error(message).",
        "6: Python 2: .iteritems(). Write .items().",
        "6: Python 2: print >>file. Write print(..., file=file).",
        "6: Python 2: sys.maxint. Write sys.maxsize.",
        "6: Python 2: xrange. Write range.",
        "7: Levada lacks `keras.absent`.",
        "7: Python 2: <>. Write !=.",
        "7: Python 2: an octal number such as 0755. Write 0o755.",
        "7: Python 2: the suffix L. Write the number alone.",
    ]


def test_a_notebook_is_checked_by_cell(check):
    sources = [
        "%matplotlib inline\nimport keras\nif 1:\n  !ls \\\n -l\nkeras.Model?",
        "%%bash\nls *",
        "%%time\nkeras.gone",
    ]
    cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "keras.prose"}, *cells]})
    assert check(notebook.encode("utf-8-sig"), "book.ipynb") == ["cell 4:2: Levada lacks `keras.gone`."]


@pytest.mark.parametrize(
    "contents", ["\ufeffimport keras\r\nkeras.无\r\n".encode(), "import keras # coding\nkeras.无".encode()]
)
def test_text_as_people_save_it(check, contents):
    assert check(contents) == ["2: Levada lacks `keras.无`."]


def test_what_cannot_be_read_is_a_problem(check):
    assert check("x = 1\ndef f(:\n")[0].startswith("2: Syntax error")
    assert check("\n\nx = '中文'".encode("gbk"))[0].startswith("Cannot be read: 'utf-8' codec")
    assert check("[]", "book.ipynb") == ["Cannot be read: it is not a notebook of format 4."]


def test_the_command_walks_a_folder_and_runs_nothing(levada, tmp_path):
    for name in ("src/deep/a.py", "src/.venv/b.py"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("open('ran', 'w')\nraw_input()")
    result = levada("check", "src")
    assert result.stdout == "src/deep/a.py:2: Python 2: raw_input. Write input.\n1 problem in 1 file.\n"
    assert result.returncode == 1
    assert not (tmp_path / "ran").exists()


def test_imports_are_followed_into_the_libraries_that_use_a_framework(tmp_path, monkeypatch):
    (package := tmp_path / "site" / "nets").mkdir(parents=True)
    (package / "__init__.py").write_text("from . import used")
    for name in "used", "unused":
        (package / f"{name}.py").write_text("import keras")
    (program := tmp_path / "program.py").write_text("import os, numpy, nets, not_installed")
    monkeypatch.syspath_prepend(package.parent)
    assert libraries_of([program]) == ({package / "used.py": 2}, ["not_installed"])


def test_what_other_libraries_have_lost_comes_with_its_successor(check):
    (problem,) = check("from sklearn.grid_search import GridSearchCV")
    assert problem == "1: `sklearn.grid_search` is gone from its library. Use sklearn.model_selection."
