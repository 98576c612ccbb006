"""Records an original's answers: `python -m tests.dialects.record DIALECT NAME...`.

    DIALECT  needs a Python with
    2        Keras 2.3.1 on TensorFlow 1.14
    tf1      TensorFlow 1.14
    tf2      tf_keras 2.22
    3        Keras 3.16 on TensorFlow 2.22

`NAME_cases.py` has `cases(keras)`, which gives functions by name. Each returns numbers, strings, arrays or tensors,
in any lists and dicts. Floats are compared within the module's `TOLERANCE`, or 1e-4. A case that raises has no
answer in that dialect, and is listed here. This file and the cases run on Python 3.7 too.
"""

import gzip
import importlib
import json
import sys
import warnings
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).parent / "answers"
MODULES = {"2": "keras", "tf1": "tensorflow.keras", "tf2": "tf_keras", "3": "keras"}


def cases_module(name):
    return importlib.import_module(f"tests.dialects.{name}_cases")


def plain(keras, value):
    """What JSON can hold."""
    if isinstance(value, dict):
        return {str(key): plain(keras, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(keras, item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(keras, value.tolist())
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, float):
        return float(f"{value:.7g}")
    if value is None or isinstance(value, (int, str)):
        return value
    return plain(keras, keras.backend.eval(value) if hasattr(keras.backend, "eval") else np.asarray(value))


def observe(keras, case):
    keras.backend.clear_session(*[False] * keras.__version__.startswith("3"))  # Collecting garbage is slow.
    np.random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return plain(keras, case())


def record(dialect, name):
    keras, answers = importlib.import_module(MODULES[dialect]), {}
    for title, case in cases_module(name).cases(keras).items():
        try:
            answers[title] = observe(keras, case)
        except Exception as error:
            print(f"no answer: {title}: {type(error).__name__}: {' '.join(str(error).split())[:120]}")
    with gzip.GzipFile(ANSWERS / f"{name}.{dialect}.json.gz", "wb", mtime=0) as file:
        file.write(json.dumps(answers).encode())


if __name__ == "__main__":
    for name in sys.argv[2:]:
        record(sys.argv[1], name)
