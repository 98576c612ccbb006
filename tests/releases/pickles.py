"""Pickles models with what they predict and learn next: `python -m tests.releases.pickles NAME`.

A pickle holds private names, so run this for each release, and add a migration wherever an earlier one fails.
"""

import contextlib
import copyreg
import lzma
import pickle
import sys
from pathlib import Path

import numpy as np

from levada import keras, mx
from levada.core.errors import Location
from tests.layers import layer_cases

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


def _gluon(optimizer, scheduler, average):
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.nn.Dense(3, "tanh"), mx.gluon.nn.BatchNorm(), mx.gluon.nn.Dense(2))
    net.initialize()
    trainer = mx.gluon.Trainer(net.collect_params(), optimizer, {"lr_scheduler": scheduler})
    numbers(run := (net, trainer, mx.metric.F1(average=average)))
    return run


def trainers():
    return {
        "gluon with adam": _gluon("adam", mx.lr_scheduler.FactorScheduler(2, 0.5, base_lr=0.1), "micro"),
        "gluon with sgd": _gluon("sgd", mx.lr_scheduler.MultiFactorScheduler([1, 4], 0.5, base_lr=0.1), "macro"),
    }


def _gluon_numbers(net, trainer, metric):
    x, labels = mx.nd.array(np.sin(TOKENS)), mx.nd.array(LABELS)
    for _ in range(3):
        with mx.autograd.record():
            loss = mx.gluon.loss.SoftmaxCrossEntropyLoss()(scores := net(x), labels)
        loss.backward()
        trainer.step(len(x))
        metric.update(labels, scores)
    return {"predictions": net(x).asnumpy().tolist(), "rate": trainer.learning_rate, "f1": float(metric.get()[1])}


def numbers(model):
    """What it predicts, and if it can be trained, the logs of a few more steps."""
    if isinstance(model, tuple):
        return _gluon_numbers(*model)
    found = {"predictions": model.predict(TOKENS, verbose=0).tolist()}
    if model.compiled:
        found |= model.fit(TOKENS, LABELS, epochs=2, shuffle=False, verbose=0).history
    return found


def outputs(model, inputs):
    return np.concatenate([np.ravel(y) for y in layer_cases.leaves(model(inputs))])


def _layers():
    for name in layer_cases.CASES:
        model, inputs = layer_cases.model_of(keras, name), layer_cases.inputs_of(name)
        with contextlib.suppress(pickle.PicklingError):  # Release 0.1 could not pickle an activity's penalty.
            yield name, (pickle.dumps(model), inputs, outputs(model, inputs))


if __name__ == "__main__":
    copyreg.pickle(Location, lambda x: (Location, (Path(x.file).name, *x[1:])))
    keras.utils.set_random_seed(0)
    mx.random.seed(0)
    stored = {name: (pickle.dumps(model), numbers(model)) for name, model in (models() | trainers()).items()}
    for suffix, content in {"pickle": stored, "layers": dict(_layers())}.items():
        with lzma.open(HERE / f"{sys.argv[1]}.{suffix}.xz", "xb") as archive:
            pickle.dump(content, archive)
