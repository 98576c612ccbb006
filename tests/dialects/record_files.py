"""Has an original save a model that depends on its dialect: `python -m tests.dialects.record_files DIALECT`.

The dialects are those of `record.py`, and `levada-0.1`, for which that release's `src` must be on PYTHONPATH.
"""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.dialects.record import MODULES
from tests.layers.layer_cases import wave

FILES = Path(__file__).parent / "files"
INPUTS = [np.array([[3, 1, 0, 0], [0, 2, 0, 4]], "int32"), wave((2, 2, 2, 1), "images")]


def model_of(keras):
    L = keras.layers
    tokens, images = keras.Input((4,), dtype="int32"), keras.Input((2, 2, 1))
    masked, plain = L.Embedding(5, 2, mask_zero=True)(tokens), L.Embedding(5, 2)(tokens)
    frozen = keras.Sequential([L.BatchNormalization(input_shape=(2, 2, 1)), L.Dense(1), L.BatchNormalization()])
    frozen.trainable = False
    interpolation = "nearest" if keras.__version__ == "2.2.4-tf" else "bilinear"  # That one does not save it.
    outputs = [
        L.GRU(2)(L.Bidirectional(L.LSTM(2, return_sequences=True))(masked)),
        L.SimpleRNN(2)(L.Add()([masked, plain])),
        L.SimpleRNN(2)(masked, initial_state=L.GlobalMaxPooling1D()(plain)),
        L.Dense(2, activation="hard_sigmoid")(L.UpSampling2D(interpolation=interpolation)(images)),
        frozen(images),
    ]
    return keras.Model([tokens, images], outputs)


def in_a_graph(keras, tf, act):
    """The results of layers that name themselves, after `act(model, session)`."""
    with tf.Graph().as_default(), tf.Session() as session:
        layers = [keras.layers.LSTM(2, recurrent_activation="sigmoid", return_sequences=True) for _ in range(2)]
        model = keras.Sequential([keras.Input((2, 2)), *layers, keras.layers.Dense(2), keras.layers.Dense(2)])
        y = model(tf.constant(INPUTS[1][..., 0]))
        act(model, session)
        return session.run(y)


def record_by_name(folder):
    """Files whose keys are the names that Levada 0.1 gave to layers."""
    from levada import keras, tf

    def save(model, session):
        tf.compat.v1.train.Saver().save(session, f"{folder}/saver", write_meta_graph=False, write_state=False)
        model.save_weights(f"{folder}/by_name.hdf5")

    np.save(f"{folder}/by_name.npy", in_a_graph(keras, tf.compat.v1, save))


def predictions(model):
    return np.concatenate([np.ravel(y) for y in model.predict(INPUTS, verbose=0)])


def record(dialect):
    model = model_of(importlib.import_module(MODULES.get(dialect, "levada.keras")))
    model.set_weights(
        [0.6 * wave(w.shape, f"weight {at}") ** (1 + (w.ndim == 1)) for at, w in enumerate(model.get_weights())]
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ["model.h5"] if dialect in ("2", "tf1") else ["model.h5", "model.keras"]:
            model.save(f"{folder}/{name}")
        Path(folder, "model.json").write_text(model.to_json())
        np.save(f"{folder}/predictions.npy", predictions(model))
        if dialect not in MODULES:
            record_by_name(folder)
        shutil.make_archive(str(FILES / dialect), "xztar", folder)


if __name__ == "__main__":
    record(sys.argv[1])
