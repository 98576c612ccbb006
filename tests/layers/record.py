"""Record the answers of Keras 3 on TensorFlow: `python -m tests.layers.record layers functions applications`."""

import gzip
import json
import sys
from pathlib import Path

import keras
import tensorflow as tf
from keras._tf_keras.keras import backend

from tests.layers import application_cases, function_cases, layer_cases

HERE = Path(__file__).parent


def save(name, answers):
    text = json.dumps(answers, default=lambda array: [float(f"{x:.7g}") for x in array.ravel()])
    (HERE / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def layers():
    # Keras 3.16 drops the masks that these layers compute, with a warning. Keras 2 passes them on, as Levada does.
    for kind in keras.layers.RNN, keras.layers.Bidirectional:
        kind.supports_masking = property(lambda self: True, lambda self, value: None)
    answers = {}
    for name in layer_cases.CASES:
        keras.backend.clear_session(free_memory=False)
        model = layer_cases.model_of(keras, name)
        answers[name] = {
            "config": json.loads(model.to_json())["config"],
            "numbers": layer_cases.observe(tf, model, name),
            "description": layer_cases.describe(model, name),
        }
    return answers


def functions():
    return {call: function_cases.observe(keras, backend, call) for call in function_cases.CALLS}


def applications():
    return {name: application_cases.outline(keras, name) for name in application_cases.CASES}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        save(name, globals()[name]())
