"""Running the cases on either framework. With a Python that has TensorFlow, this records its answers:

python -m tests.tf.answers
"""

import json
from pathlib import Path

import numpy as np

from tests.tf.programs import PROGRAMS

RECORD = Path(__file__).with_name("answers.json")
_LINES = Path(__file__).with_name("expressions.txt").read_text(encoding="utf-8").splitlines()
EXPRESSIONS = [line for line in _LINES if line and not line.startswith("#")]


def inputs(tf):
    def waves(*shape):
        return np.sin(np.arange(1, np.prod(shape) + 1) ** 2 + len(shape)).reshape(shape).astype(np.float32)

    arrays = {
        "x": 1.5 * waves(3, 4),
        "p": 0.5 + 0.4 * waves(4, 3).T,
        "v": waves(4),
        "a": waves(3, 3) + 3 * np.eye(3, dtype=np.float32),
        "image": waves(2, 4, 5, 2),
        "w": waves(3, 3, 2, 2),
        "k": np.array([2, 0, 1], np.int32),
        "m": waves(3, 4) > 0,
        "z": np.array([1 + 2j, -3j], np.complex64),
    }
    return {name: tf.constant(array) for name, array in arrays.items()}


def evaluate(tf, expression, tensors):
    """The results, and the gradient that each input has in a sum of their sines."""
    sources = {name: x for name, x in tensors.items() if x.dtype.is_floating}
    with tf.GradientTape() as tape:
        tape.watch(sources)
        results = eval(expression, {"tf": tf, "np": np, **tensors})
        sines = [tf.sin(y) for y in tf.nest.flatten(results) if tf.is_tensor(y) and y.dtype == tf.float32]
    gradients = tape.gradient(sines, sources) if sines else {}
    return results, {name: tf.convert_to_tensor(g) for name, g in gradients.items() if g is not None}


def plain(value):
    """As JSON. A tensor is a dict of its type, its shape and its values."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if not hasattr(value, "__array__"):
        return value
    array = np.asarray(value)
    values = array.ravel().tolist()
    if array.dtype.kind in "OS":
        return {"dtype": "string", "shape": list(array.shape), "values": [item.decode() for item in values]}
    if array.dtype.kind in "fc":
        values = [float(f"{part:.7g}") for part in array.ravel().view(array.real.dtype)]
    return {"dtype": array.dtype.name, "shape": list(array.shape), "values": values}


def record(tf):
    answers = {name: plain(program(tf)) for name, program in PROGRAMS.items()}
    for expression in EXPRESSIONS:
        try:
            answers[expression] = plain(evaluate(tf, expression, inputs(tf)))
        except Exception as error:
            answers[expression] = {"raises": type(error).__name__}
            print(f"{expression}\n    {type(error).__name__}: {str(error)[:200]}")
    lines = (f"{json.dumps(key)}: {json.dumps(answer, separators=(',', ':'))}" for key, answer in answers.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    import tensorflow

    record(tensorflow)
