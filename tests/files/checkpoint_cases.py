"""Objects that are checkpointed alike on real TensorFlow and Levada."""

import numpy as np

VALUES = {
    "bool": [True, False],
    "int8": [-3, 4],
    "uint16": [3, 60000],
    "int64": 2**40,
    "float16": [[0.5], [1.5]],
    "bfloat16": [0.5, 3.0],
    "float64": np.zeros((0, 3)),
    "complex64": [1 + 2j],
    "string": ["中文", "", "x" * 200],
}


def objects(tf, filled):
    def variable(value, dtype="float32"):
        tensor = tf.constant(value, dtype)
        blank = tf.constant(np.full(tensor.shape, "" if dtype == "string" else 0).tolist(), shape=tensor.shape)
        return tf.Variable(tensor if filled else tf.cast(blank, dtype))

    module = tf.Module()
    module.weight = variable([[1.0, 2.0], [3.0, 4.0]])
    module.parts = [variable(5.0), {"a/b.c": variable(6.0), "权重": (variable(7.0),)}]
    module.again = module.weight
    return {"module": module, "typed": {dtype: variable(value, dtype) for dtype, value in VALUES.items()}}
