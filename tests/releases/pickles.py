"""Pickles Keras models with what they predict and learn next: `python -m tests.releases.pickles NAME`.

A pickle holds private names, so run this for each release, and add a migration wherever an earlier one fails.
"""

import copyreg
import lzma
import pickle
import sys
from pathlib import Path

import numpy as np

from levada import keras
from levada.core.errors import Location

HERE = Path(__file__).absolute().parent
TOKENS = np.arange(40).reshape(8, 5) * (np.arange(40).reshape(8, 5) % 7 > 0)
"""Only the masked token is repeated: how optimizers treat another that is has changed since release 0.1."""
LABELS = np.arange(8) % 2


def _recurrent():
    layers = keras.layers
    tokens = keras.Input((5,), dtype="int32")
    x = layers.Embedding(40, 4, mask_zero=True)(tokens)
    x = layers.Bidirectional(layers.GRU(3, return_sequences=True))(x)
    return keras.Model(tokens, layers.Dense(2, activation="softmax")(layers.LSTM(3)(x)))


def _convolutional():
    layers = keras.layers
    first = [keras.Input((5,)), layers.Reshape((5, 1)), layers.Conv1D(3, 2, kernel_regularizer="l2")]
    last = [layers.BatchNormalization(), layers.GlobalMaxPooling1D(), layers.Dense(1, activation="sigmoid")]
    return keras.Sequential(first + last)


def _compiled(model, optimizer, loss, metrics, epochs):
    model.compile(optimizer, loss, metrics=metrics)
    if epochs:
        model.fit(TOKENS, LABELS, epochs=epochs, verbose=0)
    return model


def models():
    curves = [keras.metrics.AUC(), keras.metrics.Precision(), keras.metrics.BinaryIoU()]
    sparse = "sparse_categorical_crossentropy"
    return {
        "not compiled": _recurrent(),
        "compiled": _compiled(_recurrent(), "nadam", sparse, ["accuracy"], 0),
        "trained with masks": _compiled(_recurrent(), "rmsprop", sparse, ["accuracy"], 2),
        "trained with statistics": _compiled(_convolutional(), "adam", "binary_crossentropy", curves, 2),
        "trained by momentum": _compiled(_convolutional(), keras.optimizers.SGD(0.1, 0.9), "mse", ["mae"], 2),
    }


def numbers(model):
    """What it predicts, and if it is compiled, the logs of two more epochs."""
    found = {"predictions": model.predict(TOKENS, verbose=0).tolist()}
    if model.compiled:
        found |= model.fit(TOKENS, LABELS, epochs=2, shuffle=False, verbose=0).history
    return found


if __name__ == "__main__":
    copyreg.pickle(Location, lambda x: (Location, (Path(x.file).name, *x[1:])))
    keras.utils.set_random_seed(0)
    stored = {name: (pickle.dumps(model), numbers(model)) for name, model in models().items()}
    (HERE / f"{sys.argv[1]}.pickle.xz").write_bytes(lzma.compress(pickle.dumps(stored)))
