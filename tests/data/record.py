"""Record the answers of TensorFlow and Keras 3: `python -m tests.data.record`, where they are installed."""

import contextlib
import gzip
import json
import sys
import tempfile
from pathlib import Path

import keras
import tensorflow as tf

from tests.data import cases, samples

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    samples.write_folder(Path(folder))
    # Keras would replace the stand-ins, which lack the published hashes.
    for name, module in list(sys.modules.items()):
        if name.startswith("keras.src.datasets."):
            module.get_file = lambda fname, **ignored: f"datasets/{fname}"
    names = cases.namespace(tf, keras)
    answers = {case: cases.plain(eval(case, names)) for case in cases.CASES}

Path(__file__).with_name("answers.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
