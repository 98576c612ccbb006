"""What the cases share. A case is a function of `tf` that builds in a fresh graph, and returns plain values.

To record TensorFlow 1.14's answers for a module: `PYTHON_WITH_TF1 -m tests.tf1.cases.kit MODULE...`
"""

import importlib
import inspect
import json
import sys
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).parents[1] / "answers"


def wave(*shape):
    return np.sin(1 + 1.7 * np.arange(np.prod(shape, dtype=int))).reshape(shape).astype("float32")


def started(tf):
    """A session in which every variable has been initialized."""
    session = tf.Session()
    session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
    return session


def raised(function, *args, **kwargs):
    """The built-in or TensorFlow class that a call raises. Where one error is two kinds, the built-in counts."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        builtin = [kind for kind in (ValueError, TypeError, KeyError, RuntimeError) if isinstance(error, kind)]
        return (builtin[0] if builtin else type(error)).__name__
    return None


def plain(value):
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, float):
        return float("{:.6g}".format(value))
    return value.decode() if isinstance(value, bytes) else value


def cases_of(name):
    module = importlib.import_module("tests.tf1.cases." + name)
    functions = (x for x in vars(module).values() if inspect.isfunction(x) and x.__module__ == module.__name__)
    return {x.__name__: x for x in functions if x.__name__[0] != "_"}


def answer(case, tf):
    with tf.Graph().as_default():
        return plain(case(tf))


if __name__ == "__main__":
    import tensorflow

    tensorflow.python = sys.modules["tensorflow.python"]  # Programs import it, but TensorFlow hides the attribute.
    tensorflow.logging.set_verbosity("ERROR")
    for name in sys.argv[1:]:
        lines = [json.dumps(key) + ": " + json.dumps(answer(x, tensorflow)) for key, x in cases_of(name).items()]
        (ANSWERS / (name + ".json")).write_text("{\n" + ",\n".join(lines) + "\n}\n")
