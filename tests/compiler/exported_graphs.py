"""Seeded random graphs with weights, which go out to a SavedModel and to ONNX, and come back through `levada.load`.

ONNX Runtime reads the same file, so that an error in the writer is not hidden by its mirror image in the reader.
"""

import math
import random
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

import levada
from levada import ops, tf
from levada.core.conversion import convert
from levada.core.device import Device
from levada.core.dispatch import eagerly, using
from tests.compiler.random_graphs import SIZES, Builder
from tests.support import VECTORS, Watched, arrays, assert_close, reference


class WeightedBuilder(Builder):
    """It favours what is folded for inference: products by weights, and then scales and shifts of any shape."""

    MOST_ELEMENTS = 5000
    NAMES = (*Builder.NAMES, *["dense", "affine", "affine"] * 6, "top_k", "cumulative")

    def __init__(self, seed, inputs, weights):
        super().__init__(seed, inputs)
        self.weights, self.count = weights, 0

    def constant(self, shape, like):
        """Half of them are variables, which the first build makes and the later ones find."""
        value = super().constant(shape, like)
        if self.random.random() < 0.5:
            return value
        self.count += 1
        if len(self.weights) < self.count:
            with eagerly():
                self.weights.append(tf.Variable(value))
        return self.weights[self.count - 1].as_tensor()

    def scan(self, x):
        """ONNX Runtime refuses a scan of no steps."""
        return super().scan(x) if len(x) else x

    def top_k(self, x):
        return ops.top_k(x, self.random.randint(1, x.dims[-1]))[0] if x.type.size else x

    def cumulative(self, x):
        return ops.cumulative(self.random.choice(["sum", "max"]), x, self.axis(x)) if x.type.size else x

    def dense(self, x):
        x = x if x.rank > 1 else x[None]
        weights = self.constant([x.dims[-1], self.random.choice(SIZES[:6])], x)
        return self.affine(x @ weights / math.sqrt(x.dims[-1] + 1))

    def affine(self, x):
        """The operand may be broadcast, and may broadcast `x` along its axes of size 1 or along a new one."""
        whole = [self.random.choice([1, 3]) if size == 1 else size for size in [1, *x.dims]]
        whole = whole[self.random.choice([0, 1, 1, 1]) :]
        own = self.random.choice([[], whole[-1:], [self.random.choice([1, size]) for size in whole]])
        operand = self.constant(own, x)
        operand = ops.broadcast_to(operand, whole) if self.random.random() < 0.5 else operand
        return self.random.choice([x + operand, operand * x, x - operand, operand - x, x / (abs(operand) + 1)])


def run_in_onnx_runtime(path, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    return session.run(None, {given.name: x for given, x in zip(session.get_inputs(), inputs, strict=True)})


def check(seed, device=Watched):
    """One seed in eight is compiled. The others run op by op, after the same rewriting."""
    choose, rng, inputs = random.Random(seed), np.random.default_rng(seed), []
    while len(inputs) < 2:
        shape = choose.choices(SIZES[:11], k=choose.randint(1, 4))
        if math.prod(shape) <= WeightedBuilder.MOST_ELEMENTS // 3:
            inputs.append(rng.standard_normal(shape).astype("float32"))
    weights = []

    def function(first, second):
        return WeightedBuilder(seed, [first, second], weights).build()[0]

    expected = reference(function, *inputs)
    module = tf.Module()
    module.weights = weights
    module.call = tf.function(function, input_signature=[tf.TensorSpec(x.shape) for x in inputs])
    chosen = Device() if seed % 8 else device(VECTORS[seed % len(VECTORS)], 2)
    with tempfile.TemporaryDirectory() as folder, using(device=chosen):
        saved, exported = Path(folder, "saved"), Path(folder, "model.onnx")
        tf.saved_model.save(module, saved, signatures=module.call)
        loaded = levada.load(saved)
        levada.export(loaded, exported)
        for model in loaded, levada.load(exported):
            assert_close(arrays(model(*map(convert, inputs))), expected)
        assert_close(run_in_onnx_runtime(exported, inputs), expected)
