"""What new shapes cost, from an empty cache: `python -m benchmarks.free_sizes [MODEL ...]`.

Each model trains on ten lengths, and then twice on 200 new ones. A second model has a plan for each of some of
those lengths, and the two take turns on them. Last, a small decoder generates 200 tokens with a growing cache.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

import numpy as np

from levada import keras, tf
from levada.runtime import retracing
from levada.runtime.device import Cpu

BATCH, WIDTH, WORDS, HEADS, TOKENS = 32, 128, 1000, 4, 200


def _convolution(x: Any) -> Any:
    x = keras.layers.Conv1D(WIDTH, 5, padding="same", activation="relu")(x)
    return keras.layers.Conv1D(WIDTH, 3, activation="relu")(keras.layers.MaxPooling1D(2)(x))


def _attention(x: Any) -> Any:
    layers = keras.layers
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(HEADS, WIDTH // HEADS)(x, x))
    return layers.LayerNormalization()(x + layers.Dense(WIDTH)(layers.Dense(2 * WIDTH, "relu")(x)))


MODELS: dict[str, Callable[[Any], Any]] = {
    "convolution": _convolution,
    "attention": _attention,
    "gru": lambda x: keras.layers.GRU(WIDTH, return_sequences=True)(x),
}


def _model(name: str) -> Any:
    tokens = keras.Input((None,), dtype="int32")
    features = keras.layers.GlobalAveragePooling1D()(MODELS[name](keras.layers.Embedding(WORDS, WIDTH)(tokens)))
    model = keras.Model(tokens, keras.layers.Dense(2, "softmax")(features))
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


def _seconds(model: Any, batches: Sequence[Any]) -> float:
    start = time.perf_counter()
    for batch in batches:
        model.train_on_batch(*batch)
    return time.perf_counter() - start


def lengths(name: str) -> None:
    rng = np.random.default_rng(0)
    batches = [
        (rng.integers(WORDS, size=(BATCH, n)), rng.integers(2, size=BATCH)) for n in rng.permutation(210) + 10
    ]
    free, fixed, some = _model(name), _model(name), batches[10:22]
    _seconds(free, batches[:10])
    first, second = (_seconds(free, batches[10:]) for _ in range(2))
    with mock.patch.object(retracing, "FAMILIES", 0), mock.patch("levada.keras.engine.steps.MOST_TRACES", None):
        _seconds(fixed, some)
    ours, theirs = np.min([[_seconds(model, some) for model in (free, fixed)] for _ in range(9)], axis=0)
    print(f"{name}: first pass {first:.2f} s, second {second:.2f} s ({first / second:.2f}x);", end=" ")
    print(f"{ours / theirs:.2f} times the time of fixed plans")


def generation() -> None:
    layers = [[keras.layers.Dense(size) for size in (3 * WIDTH, WIDTH, 4 * WIDTH, WIDTH)] for _ in range(2)]
    embed, head = keras.layers.Embedding(WORDS, WIDTH), keras.layers.Dense(WORDS)

    def step(token: Any, caches: Any) -> Any:
        x, grown = embed(token), []
        for (project, mix, widen, narrow), cache in zip(layers, caches, strict=True):
            query, *new = (tf.reshape(part, [1, HEADS, 1, -1]) for part in tf.split(project(x), 3, -1))
            keys, values = (tf.concat(pair, 2) for pair in zip(cache, new, strict=True))
            weights = tf.nn.softmax(tf.matmul(query, keys, transpose_b=True) / (WIDTH // HEADS) ** 0.5)
            x += mix(tf.reshape(weights @ values, [1, WIDTH]))
            x += narrow(tf.nn.gelu(widen(x)))
            grown.append([keys, values])
        return tf.argmax(head(x), -1, tf.int32), grown

    signature = [tf.TensorSpec([1], tf.int32), [[tf.TensorSpec([1, HEADS, None, WIDTH // HEADS])] * 2] * 2]
    ways = {
        "with a signature": tf.function(step, input_signature=signature),
        "with reduce_retracing": tf.function(step, reduce_retracing=True),
        "traced for each length": tf.function(step),
        "eagerly": step,
    }
    empty = tf.constant([0]), [[tf.zeros([1, HEADS, 0, WIDTH // HEADS])] * 2] * 2
    step(*empty)
    for way, function in ways.items():
        state = empty
        with (
            tempfile.TemporaryDirectory() as os.environ["LEVADA_CACHE_DIR"],
            mock.patch.object(Cpu, "executable", autospec=True, side_effect=Cpu.executable) as compiling,
        ):
            start = time.perf_counter()
            for _ in range(TOKENS):
                state = function(*state)
            print(
                f"{TOKENS} tokens {way}: {time.perf_counter() - start:.2f} s, {compiling.call_count} compilations"
            )


if __name__ == "__main__":
    for chosen in sys.argv[1:] or [*MODELS, "generation"]:
        with tempfile.TemporaryDirectory() as os.environ["LEVADA_CACHE_DIR"]:
            generation() if chosen == "generation" else lengths(chosen)
