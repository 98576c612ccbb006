"""Loops in a `tf.function`, as TensorFlow's guides write them. `benchmarks/loops.py` runs this on both frameworks.

It prints one line of JSON: for each case, its best time in milliseconds and a number that sums up its result.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

STEPS, BATCH, FEATURES, HIDDEN, CLASSES = 300, 32, 64, 128, 10
TOKENS, WIDTH, WORDS, HEADS, END = 100, 128, 1000, 4, -1

Case = Callable[[], Any]


def _seeded(layers: list[Any]) -> None:
    rng = np.random.default_rng(0)
    for weight in (weight for layer in layers for weight in layer.weights):
        weight.assign(rng.standard_normal(weight.shape).astype(np.float32) / weight.shape[0] ** 0.5)


def training(way: str) -> Case:
    rng = np.random.default_rng(0)
    features = rng.standard_normal((STEPS * BATCH, FEATURES)).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices((features, features[:, :CLASSES].argmax(1))).batch(BATCH)
    dense = tf.keras.layers.Dense
    model = tf.keras.Sequential([tf.keras.Input((FEATURES,)), dense(HIDDEN, "relu"), dense(CLASSES)])
    optimizer, loss_of = tf.keras.optimizers.Adam(), tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    _seeded([model])
    optimizer.build(model.trainable_variables)

    def step(x: Any, y: Any, is_guarded: bool = False) -> Any:
        with tf.GradientTape() as tape:
            loss = loss_of(y, model(x, training=True))
        gradients = tape.gradient(loss, model.trainable_variables)
        if not is_guarded or tf.math.is_finite(loss):
            optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    @tf.function
    def over_dataset(dataset: Any) -> Any:
        loss = tf.constant(0.0)
        for x, y in dataset:
            loss = step(x, y, is_guarded=True)
            if loss > 100:
                tf.print("The loss has risen to", loss)
        return loss

    @tf.function
    def over_range(xs: Any, ys: Any) -> Any:
        loss = tf.constant(0.0)
        for i in tf.range(STEPS):
            loss = step(xs[i], ys[i], is_guarded=True)
        return loss

    batches, compiled = list(dataset), tf.function(step)
    stacks = [tf.stack(column) for column in zip(*batches, strict=True)]
    return {
        "calls": lambda: [compiled(x, y) for x, y in batches][-1],
        "calls on a dataset": lambda: [compiled(x, y) for x, y in dataset][-1],
        "range": lambda: over_range(*stacks),
        "dataset": lambda: over_dataset(dataset),
    }[way]


def recurrent_decoder() -> Case:
    """A GRU picks each next token, until the end token, which these weights never give."""
    layers = tf.keras.layers
    embed, cell, head = layers.Embedding(WORDS, WIDTH), layers.GRUCell(WIDTH), layers.Dense(WORDS)

    def step(token: Any, state: Any) -> Any:
        output, (state,) = cell(embed(token) * 30, [state])
        return tf.argmax(head(output), -1, output_type=tf.int32), state

    @tf.function
    def decode(token: Any) -> Any:
        state, tokens = tf.zeros([1, WIDTH]), tf.TensorArray(tf.int32, size=0, dynamic_size=True)
        for i in tf.range(TOKENS):
            token, state = step(token, state)
            tokens = tokens.write(i, token)
            if tf.reduce_all(token == END):
                break
        return tokens.stack()

    step(start := tf.constant([1]), tf.zeros([1, WIDTH]))
    _seeded([embed, cell, head])
    return lambda: decode(start)


def attending_decoder() -> Case:
    """Two Transformer layers, whose keys and values grow by one position for each token."""
    dense = tf.keras.layers.Dense
    blocks = [[dense(size) for size in (3 * WIDTH, WIDTH, 4 * WIDTH, WIDTH)] for _ in range(2)]
    embed, head = tf.keras.layers.Embedding(WORDS, WIDTH), dense(WORDS)
    empty = [[tf.zeros([1, HEADS, 0, WIDTH // HEADS])] * 2] * 2

    def step(token: Any, caches: Any) -> Any:
        x, grown = embed(token) * 30, []
        for (project, mix, widen, narrow), cache in zip(blocks, caches, strict=True):
            query, *new = [tf.reshape(part, [1, HEADS, 1, -1]) for part in tf.split(project(x), 3, -1)]
            keys, values = [tf.concat([old, row], 2) for old, row in zip(cache, new, strict=True)]
            weights = tf.nn.softmax(tf.matmul(query, keys, transpose_b=True) / (WIDTH // HEADS) ** 0.5)
            x += mix(tf.reshape(weights @ values, [1, WIDTH]))
            x += narrow(tf.nn.gelu(widen(x)))
            grown.append([keys, values])
        return tf.argmax(head(x), -1, output_type=tf.int32), grown

    @tf.function
    def decode(token: Any) -> Any:
        caches, tokens = empty, tf.TensorArray(tf.int32, size=0, dynamic_size=True)
        for i in tf.range(TOKENS):
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[(caches, [[tf.TensorShape([1, HEADS, None, WIDTH // HEADS])] * 2] * 2)]
            )
            token, caches = step(token, caches)
            tokens = tokens.write(i, token)
            if tf.reduce_all(token == END):
                break
        return tokens.stack()

    step(start := tf.constant([1]), empty)
    _seeded([embed, head, *(layer for block in blocks for layer in block)])
    return lambda: decode(start)


CASES: dict[str, Callable[[], Case]] = {
    "300 calls of the unguarded step": lambda: training("calls"),
    "300 calls of the unguarded step, fed by a dataset": lambda: training("calls on a dataset"),
    "300 guarded steps over tf.range": lambda: training("range"),
    "300 guarded steps over a dataset": lambda: training("dataset"),
    "100 tokens from a GRU": recurrent_decoder,
    "100 tokens with a growing cache": attending_decoder,
}


def measured(case: Case, seconds: float) -> tuple[float, float]:
    result, times = float(np.sum(case().numpy())), list[float]()
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        case().numpy()
        times.append(time.perf_counter() - start)
    return 1000 * min(times), result


if __name__ == "__main__":
    print(json.dumps({name: measured(make(), float(sys.argv[1])) for name, make in CASES.items()}))
