"""Stores graphs of the declared ops and of host steps, and their results: `python -m tests.releases.graphs NAME`.

Run it for a release in which the format or the vocabulary has changed. An archive is never changed or removed.
"""

import contextlib
import json
import lzma
import pickle
import re
import sys
from pathlib import Path

import numpy as np

from levada import keras, ops, tf
from levada.core import nest
from levada.core.errors import LevadaError
from levada.core.rewriting import replay, trace
from levada.core.tensor import Tensor
from levada.formats import graphs
from levada.nn import dropout, recurrent
from levada.tf.compat.v1._exporting import vocabulary
from tests.ops.cases import CASES

HERE = Path(__file__).absolute().parent
IMAGES = np.sin(np.arange(120, dtype=np.float32)).reshape(2, 5, 4, 3)
TEXTS = np.array([b"A b, c", " é d".encode()], object)
SHAPES = {"static": np.shape, "unknown sizes": lambda x: (None,) * x.ndim, "unknown ranks": lambda x: None}
FEATURES = {
    "fixed": tf.io.FixedLenFeature([1], tf.int64, [7]),
    "listed": tf.io.VarLenFeature(tf.int64),
    "ragged": tf.io.RaggedFeature(tf.int64, "listed"),
    "steps": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True),
}
ON_IMAGES = {
    "resize": lambda x: tf.image.resize(x, (3, 7)),
    "resize with padding": lambda x: tf.image.resize_with_pad(x, 6, 6),
    "crop or pad": lambda x: tf.image.resize_with_crop_or_pad(x, 3, 6),
    "crop to fit": lambda x: keras.ops.image.resize(x, (2, 3), crop_to_aspect_ratio=True),
    "middle": lambda x: keras.layers.CenterCrop(2, 3)(x),
    "flips": lambda x: tf.image.flip_up_down(tf.image.flip_left_right(x)),
    "warp": lambda x: keras.ops.image.affine_transform(x, np.float32([[1, 0.2, 0, 0, 1, 0.5, 0, 0]] * 2)),
    "pool": lambda x: tf.nn.max_pool(x, 2, 1, "VALID"),
    "frames": lambda x: tf.signal.frame(x, 2, 1),
    "gelu": lambda x: tf.nn.gelu(x),
    "attention": lambda x: keras.ops.dot_product_attention(x, x[:, :, :2], x[:, :, 2:], is_causal=True),
    "dropout": lambda x: dropout.dropout(ops.random.key_from([1]), x, 0.3, [tf.shape(x)[0], 1, 4, 1]),
    "normalizations": lambda x: [
        tf.nn.batch_normalization(x, 0.5, 2.0, None, x, 0.1),
        keras.ops.rms_normalization(x),
        tf.nn.l2_normalize(x, 1),
        tf.nn.local_response_normalization(x, 1),
    ],
    "recurrent": lambda x: [
        recurrent.layer(
            cell(ops.tile(x[0, 0, :3], [1, gates]), activation=keras.ops.hard_sigmoid),
            x[0],
            ops.tile(x[1, 0, 1:], [1, gates]),
            None,
            [x[1, 0]] * states,
            x[1, :, :, 0] > 0,
        )[0]
        for cell, gates, states in ((recurrent.Elman, 1, 1), (recurrent.Gru, 3, 1), (recurrent.Lstm, 4, 2))
    ],
    "noise": lambda x: x * tf.random.stateless_uniform(tf.shape(x), [1, 2]),
    "random crop": lambda x: tf.image.stateless_random_crop(x, (2, 2, 2, 3), [1, 2]),
    "complex": lambda x: [f(tf.complex(x, x * x)) for f in (tf.abs, tf.math.real, tf.math.imag, tf.math.conj)],
    "branch": lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: x * x, lambda: -x),
    "loop": lambda x: tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.sin(y)), (0, x))[1],
    "top k": lambda x: tf.math.top_k(x, 2),
    "scan": lambda x: tf.scan(lambda a, b: a * b, x),
    "array": lambda x: tf.TensorArray(tf.float32, 1, True).write(0, x).write(tf.shape(x)[0] - 1, -x).stack(),
    "growing array": lambda x: tf.while_loop(
        lambda i, rows: i < 3,
        lambda i, rows: (i + 1, rows.write(i, x[0, i:])),
        (0, tf.TensorArray(tf.float32, 0, True, infer_shape=False)),
    )[1].read(tf.shape(x)[0]),
    "diagonal": lambda x: tf.linalg.set_diag(tf.ensure_shape(x, (2, 5, 4, 3)), x[..., 0, :]),
    "repeats": lambda x: ops.repeat_each(ops.slice_axis(x, 1, 1, 3), 2, 2),
    "own gradient": lambda x: ops.stop_gradient(tf.custom_gradient(lambda y: (2 * y, lambda g: g))(x)),
    "assertion": lambda x: (tf.debugging.assert_less(x, 2.0), x)[1],
    "ragged": lambda x: tf.RaggedTensor.from_value_rowids(x, tf.range(tf.shape(x)[0])).value_rowids(),
}
ON_TEXTS = {
    "case": lambda x: [tf.strings.lower(x), tf.strings.upper(x), tf.strings.strip(x), tf.strings.length(x)],
    "patterns": lambda x: [tf.strings.regex_replace(x, "[a-c]", "_"), tf.strings.regex_full_match(x, "A.*")],
    "joins": lambda x: [tf.strings.join([x, x], "-"), tf.strings.reduce_join(x), tf.strings.substr(x, 0, 1)],
    "words": lambda x: tf.strings.ngrams(tf.strings.split(x), 2).to_tensor(),
    "rows": lambda x: tf.strings.reduce_join(tf.strings.split(x)[:, :2], axis=1),
    "characters": lambda x: [tf.strings.unicode_split(x, "UTF-8").values, tf.strings.bytes_split(x).values],
    "codes": lambda x: tf.strings.unicode_encode(tf.strings.unicode_decode(x, "UTF-8"), "UTF-8"),
    "transcode": lambda x: tf.strings.unicode_transcode(x, "UTF-8", "UTF-16-BE"),
    "numbers": lambda x: tf.strings.to_number(tf.strings.as_string(tf.strings.to_hash_bucket_fast(x, 9))),
    "bytes": lambda x: tf.io.decode_raw(tf.io.decode_base64(tf.io.encode_base64(x)), tf.uint8, fixed_length=4),
    "csv": lambda x: tf.io.decode_csv(x[:1], [[""], ["none"]]),
    "separators": lambda x: tf.compat.v1.string_split(x, " ,").values,
    "table": lambda x: tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(TEXTS, [4, 5]), -1).lookup(x),
    "tokens": lambda x: keras.layers.TextVectorization(vocabulary=["a", "d"])(x),
    "lookup": lambda x: keras.layers.StringLookup(vocabulary=["A b, c"])(x),
}


def _parsed(records):
    found = tf.io.parse_example(records, FEATURES)
    return [found["fixed"], found["listed"].values, found["ragged"].row_splits, found["steps"]]


def _calls():
    yield from ((case.name, case.op, case.arrays()) for case in CASES)
    yield from ((f"images: {name}", function, [IMAGES]) for name, function in ON_IMAGES.items())
    yield from ((f"texts: {name}", function, [TEXTS]) for name, function in ON_TEXTS.items())
    listed = tf.train.Feature(int64_list=tf.train.Int64List(value=[4, 5]))
    record = tf.train.Example(features=tf.train.Features(feature={"listed": listed, "steps": listed}))
    yield "examples", _parsed, [np.array([record.SerializeToString(), b""], object)]
    yield "png", tf.io.decode_png, [np.array(tf.io.encode_png(np.uint8(99 * abs(IMAGES[0]))).numpy(), object)]
    yield "wav", tf.audio.decode_wav, [np.array(tf.audio.encode_wav(IMAGES[0, 0], 8000).numpy(), object)]


def _with_gradients(function):
    def both(*inputs):
        sources = [x for x in inputs if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            results = nest.flatten(function(*inputs))
            targets = [ops.sin(y) for y in results if y.dtype.is_floating]
        return [*results, *(x.as_tensor() for x in tape.gradient(targets, sources) if x is not None)]

    return both


def results(graph, arrays):
    return [y.array for y in replay(graph, [Tensor.of(x) for x in arrays])]


def traced():
    """Each call with static shapes, unknown sizes and unknown ranks, where it takes those, and its gradients."""
    for name, function, arrays in _calls():
        for known, shape_of in SHAPES.items():
            types = [Tensor.of(x).type.with_shape(shape_of(x)) for x in arrays]
            for way in (_with_gradients(function), lambda *inputs, f=function: nest.flatten(f(*inputs))):
                with contextlib.suppress(LevadaError, AttributeError, TypeError, ValueError):
                    graph = trace(way, types)
                    yield f"{name}, {known}", graph, arrays, results(graph, arrays)
                    break


def _words(node):
    """Its op, and the names among its attributes."""
    return node.op, *re.findall(r'"([\w.]+)"', json.dumps(json.loads(node.attr["json"].s)[1]))


def _distinct():
    """The graphs that hold something which none before them does."""
    seen = set()
    for name, graph, arrays, expected in traced():
        message = graphs.encode(graph, vocabulary())
        if not graphs.unwritable(graph, vocabulary()) and (new := set(map(_words, message.node)) - seen):
            seen |= new
            yield name, (message.SerializeToString(deterministic=True), arrays, expected)


if __name__ == "__main__":
    content = pickle.dumps(dict(_distinct()))
    with lzma.open(HERE / f"{sys.argv[1]}.graphs.xz", "xb") as archive:
        archive.write(content)
