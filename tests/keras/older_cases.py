"""Calls and files of Keras 1 and of early `tf.keras`. Each case takes `keras`, and gives arrays.

To record Keras 2.3's answers: `python -m tests.keras.older_cases`.
"""

import gzip
import json
import os
import tempfile
from pathlib import Path

import h5py
import numpy as np

ANSWERS = Path(__file__).with_name("older_answers.json.gz")


def values(*shape):
    return np.sin(np.arange(np.prod(shape), dtype="float32") * 1.7 + sum(shape)).reshape(shape)


def predicted(keras, layer, *shape):
    x = keras.Input(shape[1:])
    model = keras.Model(x, layer(x))
    model.set_weights([values(*weight.shape) / 2 for weight in model.get_weights()])
    return model.predict(values(*shape), verbose=0)


def positional_kernels(keras):
    layers = keras.layers
    return [
        predicted(keras, layers.Convolution2D(2, 3, 2), 1, 5, 5, 2),
        predicted(
            keras, layers.Convolution2D(2, 3, 3, border_mode="same", subsample=(2, 2), bias=False), 1, 5, 5, 2
        ),
        predicted(keras, layers.Conv2D(nb_filter=2, nb_row=1, nb_col=2, dim_ordering="tf"), 1, 3, 3, 2),
        predicted(keras, layers.Conv3D(1, 1, 2, 3), 1, 2, 3, 4, 1),
        predicted(keras, layers.Deconvolution2D(2, 2, 2), 1, 2, 2, 1),
        predicted(keras, layers.SeparableConv2D(2, 2, 2, init="ones"), 1, 3, 3, 2),
        predicted(keras, layers.Convolution1D(nb_filter=2, filter_length=2, subsample_length=2), 1, 5, 2),
        predicted(keras, layers.MaxPooling1D(pool_length=2, stride=1), 1, 4, 2),
    ]


def locally_connected(keras):
    layers = keras.layers
    return [
        predicted(keras, layers.LocallyConnected1D(3, 2, strides=2, activation="tanh"), 2, 6, 2),
        predicted(keras, layers.LocallyConnected2D(2, (2, 3), strides=(2, 1)), 2, 5, 4, 2),
        predicted(keras, layers.LocallyConnected2D(2, (2, 3), data_format="channels_first"), 2, 3, 4, 4),
    ]


def keras1_file(keras):
    recurrent = {"output_dim": 3, "inner_activation": "hard_sigmoid", "consume_less": "cpu", "dropout_W": 0.0}
    layers = {
        "Embedding": {"input_dim": 5, "output_dim": 2, "batch_input_shape": [None, 4], "init": "uniform"},
        "Convolution1D": {"nb_filter": 2, "filter_length": 2, "border_mode": "same", "bias": False},
        "LSTM": {"forget_bias_init": "one", "return_sequences": True, "U_regularizer": None, **recurrent},
        "GRU": recurrent,
        "Dense": {"output_dim": 2, "bias": True, "W_constraint": None},
    }
    shapes = [[(5, 2)], [(2, 1, 2, 2)], [(2, 3), (3, 3), (3,)] * 4, [(3, 3), (3, 3), (3,)] * 3, [(3, 2), (2,)]]
    config = [{"class_name": kind, "config": dict(x, name=kind.lower())} for kind, x in layers.items()]
    with tempfile.TemporaryDirectory() as folder:
        with h5py.File(os.path.join(folder, "old.h5"), "w") as file:
            file.attrs["keras_version"] = np.bytes_("1.2.2")
            file.attrs["model_config"] = np.bytes_(json.dumps({"class_name": "Sequential", "config": config}))
            weights = file.create_group("model_weights")
            weights.attrs["layer_names"] = np.array([kind.lower() for kind in layers], "S")
            for kind, own in zip(layers, shapes):  # noqa: B905
                group = weights.create_group(kind.lower())
                group.attrs["weight_names"] = np.array([f"w{at}" for at in range(len(own))], "S")
                for at, shape in enumerate(own):
                    group[f"w{at}"] = np.cos(values(*shape) * 3 + at)
        model = keras.models.load_model(os.path.join(folder, "old.h5"), compile=False)
    return [model.predict(np.array([[1, 4, 0, 2]]), verbose=0)]


def random_changes(keras):
    image, x, axes = keras.preprocessing.image, values(6, 5, 2), (0, 1, 2)
    np.random.seed(0)
    return [
        image.random_rotation(x, 40, *axes),
        image.random_shift(x, 0.3, 0.2, *axes),
        image.random_shear(x, 30, *axes),
        image.random_zoom(x, (0.6, 1.4), *axes),
        image.random_channel_shift(x, 0.5),
    ]


def backend_functions(keras):
    k = keras.backend
    chances, lengths = k.softmax(k.constant(values(2, 6, 4) * 2)), np.array([6, 4])
    labels = k.constant([[0, 0, 2], [1, -1, -1]])
    greedy, beam = k.ctc_decode(chances, lengths), k.ctc_decode(chances, lengths, False, 4, 2)
    results = [
        k.ctc_batch_cost(labels, chances, k.constant(lengths[:, None]), k.constant([[3], [1]])),
        *greedy[0],
        greedy[1],
        *beam[0],
        beam[1],
        k.slice(chances, [0, 1, 1], [-1, 2, 2]),
        *k.normalize_batch_in_training(chances, k.constant(values(4)), k.constant(values(4) + 1), [0, 1]),
        k.separable_conv1d(chances, k.constant(values(2, 4, 2)), k.constant(values(1, 8, 3))),
    ]
    return list(map(k.eval, results))


CASES = [positional_kernels, locally_connected, keras1_file, random_changes, backend_functions]

if __name__ == "__main__":
    import keras

    answers = {case.__name__: [np.round(np.float64(x), 6).tolist() for x in case(keras)] for case in CASES}
    ANSWERS.write_bytes(gzip.compress(json.dumps(answers).encode()))
