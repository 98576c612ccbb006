"""Kinks, ties, NaN, limits and tails, on either framework. With a Python that has TensorFlow, this records them:

python -m tests.tf.edges

A case is an expression and the values of its `x` and `y`, which are passed in so that no compiler can fold them.
"""

import json
from math import inf, nan
from pathlib import Path

import numpy as np

from tests.tf.answers import plain

RECORD = Path(__file__).with_name("edges.json")
ZEROS, LEAST = [0.0, 0.0], -(2**31)

CASES = [
    # Gradients at zeros, kinks and ties
    ("slopes(x, tf.norm, tf.sqrt, tf.abs, N.relu, N.leaky_relu, N.selu, N.elu, N.relu6)", ZEROS),
    ("slopes(x, M.l2_normalize, M.reduce_std, M.reduce_euclidean_norm, tf.reduce_max, tf.reduce_prod)", ZEROS),
    ("slopes(x, M.cumprod, lambda x: x**2.0, lambda x: x ** (x + 2), lambda x: tf.clip_by_value(x, 0, 1))", ZEROS),
    ("slopes(x, lambda x: tf.maximum(x, 0.0), lambda x: tf.maximum(0.0, x), lambda x: tf.minimum(x, 0.0))", ZEROS),
    ("slopes(x, lambda x: M.xlogy(x, x), lambda x: M.divide_no_nan(x, x), lambda x: M.xdivy(x, x))", ZEROS),
    ("slopes(x, lambda x: tf.norm(x, axis=1), lambda x: tf.norm(x, 'fro', [0, 1]))", [ZEROS, [3.0, 4.0]]),
    ("[slopes(x, lambda x: tf.where(x > 0, f(x), 0)) for f in (tf.sqrt, M.rsqrt, M.reciprocal)]", [0.0, -1.0, 4.0]),
    ("[slopes(x, lambda x: f(x, y)) for f in (M.xlogy, M.xlog1py, M.multiply_no_nan)]", [0.0, 2.0], [3.0, 0.0]),
    ("[slopes(y, lambda y: f(x, y)) for f in (M.xlogy, M.multiply_no_nan)]", [0.0, 2.0, 2.0], [0.0, 0.0, 4.0]),
    ("slopes(x, lambda x: M.unsorted_segment_prod(x, y, 3))", [0.0, 3.0, 2.0, 0.0, 0.0], [0, 0, 1, 2, 2]),
    ("slopes(x, lambda x: M.segment_prod(x, y), lambda x: M.segment_max(x, y))", [0.0, 3.0, 3.0], [0, 0, 0]),
    ("slopes(x, lambda x: tf.tensor_scatter_nd_update([0.0, 0.0], y, x))", [1.0, 2.0], [[1], [1]]),
    ("slopes(x, lambda x: M.cumprod(x, exclusive=True))", [2.0, 3.0, 0.0]),
    ("slopes(x, lambda x: N.softmax_cross_entropy_with_logits(y, x))", [[1.0, 2.0]] * 2, [ZEROS, [1.0, 1.0]]),
    ("slopes(y, lambda y: N.softmax_cross_entropy_with_logits(y, x))", [[1.0, 2.0]] * 2, [ZEROS, [1.0, 1.0]]),
    ("slopes(x, lambda x: N.weighted_cross_entropy_with_logits(y, x, 2.0))", ZEROS, [0.0, 1.0]),
    ("slopes(x, lambda x: N.max_pool2d(x[0], 2, 2, 'VALID'), lambda x: N.max_pool3d(x, 2, 2, 'VALID'))",
     np.ones((1, 2, 2, 2, 1), "f")),
    ("slopes(x, lambda x: tf.linalg.lstsq(x, y))", [[1.0, 0.0], [0.0, 1.0]], [[1.0], [2.0]]),
    ("slopes(x, tf.linalg.det, tf.linalg.logdet)", [[1.0, 2.0], [3.0, 6.0]]),
    ("slopes(x, lambda x: tf.one_hot([0], 2, x[0]) + tf.range(x[0], x[1]) + x)", [1.0, 3.0]),
    ("slopes(x, M.erfinv)", [-1.0, 0.5, 1.0]),
    ("slopes(x, lambda x: tf.dynamic_stitch([y, y], [x, 2 * x]), lambda x: tf.pad(x, [[1, 0]], 'CONSTANT', x[0]))",
     [1.0, 2.0], [0, 1]),
    # Gradients through complex numbers
    ("slopes(x, lambda x: tf.abs(tf.signal.stft(x, 4, 2)))", [0.0, 0.0, 0.0, 0.0, 1.0, -2.0, 0.5, 3.0]),
    ("slopes(x, *(lambda x, f=f: M.imag(f(tf.complex(x, y))) for f in (tf.exp, M.rsqrt, M.conj, tf.sign)))",
     [1.0, 2.0], [0.5, -1.0]),
    ("slopes(x, lambda x: x @ y, lambda x: x / y, lambda x: y**x, tf.linalg.det, tf.reduce_prod, M.angle)",
     [[1 + 2j, 1 + 3j], [-1 + 1j, 2 - 1j]], [[2 - 1j, 1j], [1 + 3j, 0.5 + 1j]]),
    # Tails, and values near zero
    ("[f(x) for f in (tf.sigmoid, N.softplus, tf.exp)], M.log_sigmoid(-x), M.erfc(-x / 10)", [-20.0, -50.0, -80.0]),
    ("[f(x) for f in (tf.tanh, M.expm1, M.log1p, tf.sin, M.erf, tf.asinh, tf.atanh, tf.sinh)]", [1e-6, 1e-12]),
    ("N.gelu(x), slopes(x, N.gelu)", [-4.0, -6.0, -10.0]),
    ("M.ndtri(x), M.erfcinv(x), slopes(x, M.ndtri)", [0.0, 1e-30, 1e-6, 0.4, 0.75, 1.0]),
    ("slopes(x, N.softsign, lambda x: N.sigmoid_cross_entropy_with_logits(tf.ones_like(x), x))",
     [17.0, 60.0, 1e10]),
    ("M.digamma(x)", [0.0, -1.0, -100.0, -1.001, -1000.25]),
    ("N.moments(x, [0])[1], M.reduce_variance(x), M.reduce_std(x)", 1e4 + np.arange(512, dtype="f") % 4),
    # NaN and infinities
    ("[f(x)[-1] for f in (N.relu, N.relu6, N.leaky_relu, N.elu, N.selu, N.softplus, N.gelu, tf.sign)]", [nan] * 64),
    ("[f(x)[-1] for f in (tf.sigmoid, tf.tanh, tf.exp, M.erf, M.erfc)], tf.clip_by_value(x, 0, 1)[-1]", [nan] * 64),
    ("x - x, x / x, x == x, x != x, M.multiply_no_nan(x, 0.0), M.is_finite(x + 1), tf.cast(x, bool)",
     [nan, inf, 0]),
    ("tf.argmax(x, 1), tf.argmin(x, 1)", [[1.0, nan, 3.0], [nan, 1.0, 3.0], [3.0, 1.0, nan], [nan] * 3]),
    ("M.top_k(x, 2), M.top_k(x, 4), tf.sort(x), tf.argsort(x)", [[4.0, 6.0, 5.0, nan], [nan, 4.0, 6.0, 5.0]]),
    ("M.top_k(x, 1), tf.sort(x), tf.sort(x[:, None], 0), tf.searchsorted([0.0, 2.0], x)", [1.0, nan, 3.0, 2.0]),
    ("M.in_top_k([0, 1, 2], x, 1)", [[nan] * 3, [0.1, 0.8, nan], [0.3] * 3]),
    ("N.max_pool1d(x[None, :, None], 2, 2, 'VALID')", [1.0, nan, nan, 2.0, -inf, -inf]),
    ("N.softmax(x), N.log_softmax(x)", [[1e30, 0.0, -1e30], [-inf, 0.0, 0.0], [-inf] * 3, [-1e9] * 3]),
    ("M.segment_max(x, y), M.segment_min(-x, y), M.unsorted_segment_max(x, y, 3)", [-inf, -2.0], [0, 2]),
    ("M.polyval([1.0, 2.0], x), tf.linspace(x[0], x[1], 3), tf.einsum('ii', y)", [1.0, inf], [[1, nan], [inf, 1]]),
    ("tf.clip_by_norm(x, inf), tf.clip_by_norm(x, -1.0), tf.clip_by_global_norm([x], inf)", [3.0, 4.0]),
    ("tf.linalg.logdet(x), tf.linalg.diag_part(tf.linalg.cholesky(x))",
     [[[1.0, 2.0], [2.0, 1.0]], [[4, 0], [0, 9]]]),
    ("N.weighted_moments(x, [0], y), M.angle(x)", [nan, -1.0, -0.0], [0.0] * 3),
    # Integers, division and rounding
    ("x**y, x * 2**30, tf.reduce_prod(tf.fill([7], x))", 50, 6),
    ("x // y, x % y, tf.truncatediv(x, y), tf.truncatemod(x, y), x / y",
     [-7, 7, -7, LEAST, 2], [2, -2, -2, 7, LEAST]),
    ("x // y, tf.abs(x), -x", LEAST, -1),
    ("tf.reduce_sum(x), x + x, x - 201, x * x", np.array([200, 100], "uint8")),
    ("x // y, x % y, tf.truncatediv(x, y), tf.truncatemod(x, y)", [1.0, -1.0, 6.0, 1e10], [0.1, 0.3, -0.2, 7.0]),
    ("tf.round(x), tf.cast(x, tf.int32)", [0.5, 1.5, 2.5, -0.5, -1.5, -2.7]),
    ("[tf.cast(x, kind) for kind in ('int8', 'uint8', 'int16', 'int32', 'int64')]", [300.0, -1.5, 7e4, 3e9, nan]),
    ("tf.cast(x, 'uint8')[:2], tf.cast(tf.cast(x, 'float64'), 'uint8')[:2]", [300.0, -1.5] * 32),
    ("[tf.saturate_cast(x, kind) for kind in ('uint8', 'int32', 'float16')]", [300.0, -1.5, inf, -1e30]),
    ("tf.histogram_fixed_width(x, [0, 49], 49), tf.histogram_fixed_width(y, [0.0, 1], 10)", range(50), [0.7, 1e30]),
    ("tf.histogram_fixed_width_bins(x, [0.0, 1], 10), tf.sequence_mask(y)", [0.7, inf, -1e30], [1.5, 2.0]),
    ("M.unsorted_segment_mean(x, y, 3), M.segment_mean(x, y), M.reduce_euclidean_norm(x)", [3, 4], [0, 0]),
    # Narrow floats, and nothing at all
    ("[tf.cast(f(tf.cast(x, 'bfloat16'), 0), 'float32')[:2] for f in (tf.reduce_sum, tf.reduce_mean, N.softmax)]",
     [[1.0, 1.0]] * 1024),
    ("N.moments(x, 0), M.zero_fraction(x > 0)", np.array([300, -300, 0, 0, 0, 0], "float16")),
    ("N.sparse_softmax_cross_entropy_with_logits(0, tf.tile(x, [70000]))", np.zeros(1, "float16")),
    ("[f(x) for f in (tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_prod, tf.reduce_logsumexp)]", []),
    ("M.unsorted_segment_min(x, y, 3), M.unsorted_segment_mean(x, y, 3), tf.reduce_all([])", [-1.0, -2.0], [0, 2]),
]  # fmt: skip

CONVERSIONS = [
    "tf.constant([np.int64(1)]), tf.constant([np.uint8(1), 300]), tf.constant([np.int64(2**40)])",
    "tf.constant([np.float32(1), 2.0]), tf.constant([np.float64(1), 2]), tf.constant([np.float16(1), 2.5])",
    "tf.constant([np.int32(1), 2.5]), tf.constant([np.ones(2, 'uint8')] * 2), tf.constant([np.ones(2)] * 2)",
    "tf.stack([3, 2.5]), tf.stack([np.arange(2), np.array([2.5, 0.5])]), tf.stack([np.arange(2)] * 2, 1)",
    "tf.map_fn(lambda row: 1, tf.ones([2])), tf.map_fn(lambda row: 1.0, tf.ones([2]), dtype='float64')",
    "tf.TensorArray(tf.float32, 0).stack(), tf.TensorArray(tf.float32, 0, element_shape=[2]).stack()",
    "tf.function(lambda: (tf.constant([np.float64(1)]), tf.stack([np.ones(1, 'uint8')] * 2)))()",
    "tf.nest.flatten([range(2), {'b': 2, 'a': [3]}.values(), 'ab'])",
    "(tf.constant([[1, 2]]) == tf.ragged.constant([[1, 3]])).flat_values",
    "tf.ones([1]) * 10**20, tf.range(0, 2**62 + 1, 2**61)",
    "N.conv1d(tf.ones([1, 2, 1]), tf.ones([1, 1, 1]), 1, 'SAME'), N.silu(tf.ones([1]), tf.constant(2))",
    "N.conv2d(np.ones([1, 1, 1, 1]), tf.ones([1, 1, 1, 1]), 1, 'SAME'), tf.clip_by_norm([3.0, 4], tf.constant(2))",
]


def tensors(tf, case):
    return [tf.constant(values) for values in case[1:]]


def evaluate(tf, expression, x=None, y=None):
    def slopes(source, *functions):
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(source)
            results = [function(source) for function in functions]
        return [tf.convert_to_tensor(tape.gradient(result, source)) for result in results]

    names = {"tf": tf, "M": tf.math, "N": tf.nn, "np": np, "inf": inf, "slopes": slopes}
    return eval(expression, {**names, "x": x, "y": y})


def record(tf):
    answers = {case[0]: evaluate(tf, case[0], *tensors(tf, case)) for case in CASES}
    answers |= {expression: evaluate(tf, expression) for expression in CONVERSIONS}
    lines = (f"{json.dumps(key)}: {json.dumps(plain(x), separators=(',', ':'))}" for key, x in answers.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    import tensorflow

    record(tensorflow)
