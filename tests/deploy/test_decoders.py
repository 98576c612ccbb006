"""A greedy decoder with an early stop leaves as one model, in each format."""

import numpy as np
import onnxruntime
import pytest

import levada
from levada import keras, tf
from levada.deploy.model import ExportError
from tests.deploy.library.tools import made, needs, raw, run
from tests.deploy.onnx_out.exported import Exported, model_of

pytestmark = pytest.mark.filterwarnings("error")

WORDS, WIDTH, MOST, END = 12, 8, 5, 3
STARTS = [np.array([token], np.int32) for token in range(WORDS)]
SPEC = tf.TensorSpec([1], tf.int32)


class Decoder(tf.Module):
    def __init__(self):
        rng = np.random.default_rng(1)
        shapes = (WORDS, WIDTH), (WIDTH, WIDTH), (WIDTH, WORDS)
        self.table, self.mix, self.head = (tf.Variable(rng.standard_normal(x).astype("f")) for x in shapes)

    def pick(self, state):
        return tf.argmax(tf.tanh(state @ self.mix) @ self.head, -1, tf.int32)

    @tf.function(input_signature=[SPEC])
    def with_an_array(self, token):
        state, tokens = tf.zeros([1, WIDTH]), tf.TensorArray(tf.int32, 0, dynamic_size=True)
        for _ in tf.range(MOST):
            state = state / 2 + tf.gather(self.table, token)
            token = self.pick(state)
            if token[0] == END:
                break
            tokens = tokens.write(tokens.size(), token)
        return tf.transpose(tokens.stack())

    @tf.function(input_signature=[SPEC])
    def with_a_cache(self, token):
        cache, tokens, step = tf.zeros([1, 2, 0, WIDTH // 2]), token[None], tf.constant(0)
        while step < MOST:
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[
                    (cache, tf.TensorShape([1, 2, None, WIDTH // 2])),
                    (tokens, tf.TensorShape([1, None])),
                ]
            )
            query = tf.reshape(tf.gather(self.table, tokens[:, -1]), [1, 2, 1, -1])
            cache = tf.concat([cache, query], 2)
            attended = tf.nn.softmax(tf.matmul(query, cache, transpose_b=True) / 4) @ cache
            token = self.pick(tf.reshape(attended, [1, WIDTH]))
            tokens = tf.concat([tokens, token[None]], 1)
            if token[0] == END:
                break
            step += 1
        return tokens

    @tf.function(input_signature=[SPEC])
    def rereading(self, token):
        """As TensorFlow's tutorial on translation does, it gives the model all of the tokens so far."""
        tokens = tf.TensorArray(tf.int32, 0, dynamic_size=True).write(0, token)
        for i in tf.range(MOST):
            token = self.pick(tf.reduce_mean(tf.gather(self.table, tf.transpose(tokens.stack())), 1))
            tokens = tokens.write(i + 1, token)
            if token[0] == END:
                break
        return tf.transpose(tokens.stack())


@pytest.fixture(scope="module", params=["with_an_array", "with_a_cache", "rereading"])
def saved(request, tmp_path_factory):
    """The folder of a SavedModel, and what its function gives eagerly for each start."""
    decoder, folder = Decoder(), tmp_path_factory.mktemp("decoder")
    function = getattr(decoder, request.param)
    expected = [function.python_function(tf.constant(start)).numpy().reshape(1, -1) for start in STARTS]
    assert len({y.shape for y in expected}) > 1
    tf.saved_model.save(decoder, folder, signatures=function.get_concrete_function())
    return folder, request.param, expected


def test_saved_model(saved):
    folder, name, expected = saved
    loaded = tf.saved_model.load(folder)
    assert [getattr(loaded, name)(x).numpy().tolist() for x in STARTS] == [y.tolist() for y in expected]


def test_onnx(saved, tmp_path):
    levada.export(saved[0], tmp_path / "decoder.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "decoder.onnx")
    assert [session.run(None, {"token": x})[0].tolist() for x in STARTS] == [y.tolist() for y in saved[2]]


@needs("cc", "c++", "make")
def test_library(saved, tmp_path):
    written = run(made(saved[0], tmp_path) / "example", given=raw(*STARTS))
    for (*tokens, length), y in zip(np.frombuffer(written, np.int32).reshape(WORDS, -1), saved[2], strict=True):
        assert (length, tokens) == (y.size, [*y.flat, *[0] * (len(tokens) - y.size)])


def test_onnx_takes_layers_that_see_a_growing_length_at_any_batch_size(tmp_path):
    layers = keras.layers
    embed, attend, norm = (
        layers.Embedding(WORDS, WIDTH),
        layers.MultiHeadAttention(2, 4),
        layers.LayerNormalization(),
    )

    def extended(tokens):
        x = embed(tokens) * 30
        scores = norm(x + attend(x, x, use_causal_mask=True))[:, -1:]
        return [tf.concat([tokens, tf.argmax(scores, -1, tf.int32)], 1)]

    def decode(prompt):
        shapes = [tf.TensorShape([None, None])]
        return tf.while_loop(lambda x: x[0, -1] != END, extended, [prompt], shapes, maximum_iterations=MOST)

    extended(tf.zeros([1, 1], tf.int32))
    exported = Exported(model_of(decode, (None, None), dtype="int32"), tmp_path)
    for prompt in [[1]], [[END]], [[4, 5, 6], [9, 1, 2]]:
        exported.agrees(np.array(prompt, np.int32))


def test_a_library_refuses_a_growing_loop_that_has_no_bound(tmp_path):
    def halvings(x):
        found = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        while x > 1:
            x, found = x / 2, found.write(found.size(), x)
        return found.stack()

    with pytest.raises(ExportError, match="only the data limit its steps"):
        levada.export(tf.function(halvings), tmp_path, "c", inputs=[np.float32(9)])
