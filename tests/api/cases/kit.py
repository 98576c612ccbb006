"""The inputs and helpers that the cases share."""

import os
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image
from tensorflow import keras


def wave(*shape):
    return np.sin(1 + 1.7 * np.arange(np.prod(shape, dtype=int))).reshape(shape).astype("float32")


x, y = tf.constant(wave(2, 3)), tf.constant(wave(3, 2).T)
p, hot = tf.constant([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]]), tf.constant([[0.0, 0, 1], [0, 1, 0]])
labels, ids = tf.constant([2, 1]), tf.constant([[1, 2, 0], [3, 0, 0]])
steps, images = tf.constant(wave(2, 4, 3)), tf.constant(wave(2, 8, 8, 3) / 2 + 0.5)
pixels = (wave(8, 8, 3) * 100 + 128).astype("uint8")
words = tf.constant(["The cat, the hat", "café cat"])


def fix(layer):
    """Gives `layer` the same weights in every framework."""
    for weight in layer.weights:
        weight.assign(wave(*weight.shape) / 4 + ("variance" in weight.name))
    return layer


def out(layer, *inputs, **options):
    """The layer's output from fixed weights, its penalties, and how many of its weights train."""
    layer(*inputs, **options)
    if getattr(layer, "stateful", False):
        layer.reset_states()
    return fix(layer)(*inputs, **options), sum(layer.losses), len(layer.trainable_weights)


def built(layer, inputs):
    layer(inputs)
    return layer.get_weights()


def adapted(layer, data):
    layer.adapt(data)
    return layer(data)


def drawn(values):
    """The mean and the deviation of many random numbers, to the nearest whole number."""
    return values.shape, np.round([np.mean(values), np.std(values)])


def changed(layer):
    """The shape that a random layer gives, and whether it changes any of many images."""
    batch = tf.tile(images, [16, 1, 1, 1])
    result = layer(batch, training=True)
    return result.shape, not np.array_equal(result, batch)


def descend(optimizer):
    variable = tf.Variable(x)
    for _ in range(3):
        optimizer.apply_gradients([(variable * 2 + y, variable)])
    return variable.numpy().tolist()


def network(**options):
    """A model from `x` to `hot`."""
    model = fix(keras.Sequential([keras.Input((3,)), keras.layers.Dense(3, "softmax", name="head")]))
    model.compile(keras.optimizers.SGD(0.5), "mse", run_eagerly=True, **options)
    return model


def fitted(callback):
    model = network()
    history = model.fit(x, hot, epochs=4, validation_data=(x, -hot), callbacks=[callback], verbose=0)
    return history.history["loss"], model.get_weights()


def files(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def text_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def folders():
    """Two classes of four pictures and four texts each."""
    for number in range(8):
        stem = os.path.join("classes", "ab"[number % 2], str(number))
        text_file(f"{stem}.txt", f"text {number}")
        Image.fromarray(pixels[:, :6] + number).save(f"{stem}.png")
    return "classes"


def outline(model):
    return model.output_shape, model.count_params()
