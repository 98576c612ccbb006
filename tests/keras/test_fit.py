"""The training loop: its sources of data, its callbacks and its errors."""

import csv
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import keras, tf
from levada.keras import layers
from tests.keras.training_cases import LABELS, VALUES, X, seeded


def regressor(**options):
    model = seeded(keras.Sequential([keras.Input((4,)), layers.Dense(1)]))
    model.compile(**{"optimizer": "sgd", "loss": "mse", "run_eagerly": True} | options)
    return model


class Fives(keras.utils.Sequence):
    def __init__(self, **options):
        super().__init__(**options)
        self.ended = 0

    def __len__(self):
        return 2

    def __getitem__(self, index):
        return X[index * 5 :][:5], VALUES[index * 5 :][:5]

    def on_epoch_end(self):
        self.ended += 1


SOURCES = {
    "lists": lambda: {"x": X.tolist(), "y": VALUES.tolist(), "batch_size": 5},
    "tensors": lambda: {"x": tf.constant(X), "y": tf.constant(VALUES), "steps_per_epoch": 2},
    "frames": lambda: {"x": pd.DataFrame(X, index=range(20, 10, -1)), "y": pd.Series(VALUES), "batch_size": 5},
    "sequence": lambda: {"x": Fives()},
    "workers": lambda: {"x": Fives(workers=2)},
    "generator": lambda: {"x": (batch for batch in itertools.cycle(Fives())), "steps_per_epoch": 2},
    "dataset": lambda: {"x": tf.data.Dataset.from_tensor_slices((X, VALUES)).batch(5)},
    "endless": lambda: {
        "x": tf.data.Dataset.from_tensor_slices((X, VALUES)).batch(5).repeat(),
        "steps_per_epoch": 2,
    },
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_trains_as_arrays_do(source):
    expected, model = regressor(), regressor()
    history = expected.fit(X, VALUES, 5, 2, 0, shuffle=False).history
    assert model.fit(**SOURCES[source](), epochs=2, shuffle=False, verbose=0).history == history
    assert_array_equal(model.weights[0], expected.weights[0])


def test_a_sequence_hears_of_each_epoch_and_its_workers_errors_arrive():
    batches = Fives()
    regressor().fit_generator(batches, steps_per_epoch=1, nb_epoch=3, verbose=0)
    assert batches.ended == 3

    class Broken(Fives):
        def __getitem__(self, index):
            raise OSError("unreadable")

    with pytest.raises(OSError, match="unreadable"):
        regressor().fit(Broken(workers=2), verbose=0)


def test_a_seeded_run_repeats_and_visits_each_sample_once_an_epoch():
    class Noting(keras.Model):
        def train_step(self, data):
            seen.extend(data.numpy().tolist())
            return {}

    runs = []
    for _ in range(2):
        keras.utils.set_random_seed(1)
        model, seen = Noting(), []
        model.compile(run_eagerly=True)
        model.fit(np.arange(9), batch_size=4, epochs=2, verbose=0)
        runs.append(seen)
    assert runs[0] == runs[1] and seen[:9] != seen[9:] and sorted(seen[:9]) == sorted(seen[9:]) == list(range(9))


def test_the_step_is_traced_once_and_follows_the_learning_rate():
    calls = []
    model = keras.Sequential([keras.Input((4,)), layers.Lambda(lambda x: calls.append(x) or x), layers.Dense(1)])
    model.compile("adam", "mse")
    calls.clear()
    model.fit(X, VALUES, 5, 2, 0)
    before, model.optimizer.lr = model.get_weights(), 0
    model.fit(X, VALUES, 5, 2, 0)
    assert len(calls) == 1 and int(model.optimizer.iterations) == 8
    assert_array_equal(model.weights[0], before[0])


def test_batches_of_many_shapes_come_to_share_a_graph():
    calls = []
    model = keras.Sequential(
        [keras.Input((None,)), layers.Lambda(lambda x: calls.append(x) or tf.reduce_sum(x, 1))]
    )
    assert_allclose(model.predict((np.ones((1, n)) for n in range(1, 9)), verbose=0), range(1, 9))
    assert len(calls) < 8


def test_the_progress_bar_leaves_one_line_an_epoch(capsys):
    history = regressor(metrics=["accuracy"]).fit(X, VALUES, 4, 2, validation_data=(X, VALUES)).history
    lines = capsys.readouterr().out.splitlines()
    assert lines[::2] == ["Epoch 1/2", "Epoch 2/2"] and lines[3].startswith("3/3 [====")
    assert f"val_loss: {history['val_loss'][1]:.4f}" in lines[3] and history["val_acc"] == history["val_accuracy"]


def test_hooks_run_in_order_with_floats_and_can_stop_training():
    events = []

    class Noting(keras.callbacks.Callback):
        def on_batch_end(self, batch, logs=None):
            events.append((batch, type(logs["loss"])))
            self.model.stop_training = len(events) > 4

    on_epoch = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: events.append(sorted(logs)))
    regressor().fit(X, VALUES, 4, 9, 0, [Noting(), on_epoch], validation_data=(X, VALUES), validation_freq=2)
    assert events == [(0, float), (1, float), (2, float), ["loss"], (0, float), ["loss", "val_loss"]]


def test_logs_and_checkpoints_are_written(tmp_path):
    model = regressor()
    best = keras.callbacks.ModelCheckpoint(tmp_path / "to/{epoch:02d}.weights.h5", "loss", 0, True, True, "max")
    for epochs in ({"epochs": 2}, {"initial_epoch": 2, "epochs": 3}):
        logger = keras.callbacks.CSVLogger(tmp_path / "log.csv", append=True)
        history = model.fit(X, VALUES, verbose=0, callbacks=[best, logger], **epochs).history
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text().splitlines()))
    assert [row["epoch"] for row in rows] == ["0", "1", "2"] and float(rows[2]["loss"]) == history["loss"][0]
    assert [path.name for path in (tmp_path / "to").iterdir()] == ["01.weights.h5"]


def test_a_nan_ends_training():
    history = regressor().fit(X, VALUES * np.nan, epochs=5, verbose=0, callbacks=[keras.callbacks.TerminateOnNaN()])
    assert history.epoch == [0]


def test_an_interrupted_model_is_as_its_user_left_it():
    def interrupt(y_true, y_pred):
        raise KeyboardInterrupt

    model = regressor(loss=interrupt)
    model.trainable = False
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, VALUES, verbose=0)
    assert not model.layers[0].trainable and keras.engine.state.call_state.depth == 0


@pytest.mark.parametrize(
    ("loss", "data", "message"),
    [
        (
            "categorical_crossentropy",
            (X, LABELS),
            r"(?s)shape \(10,\) do not fit an output of shape \(10, 3\).*sparse",
        ),
        ("sparse_categorical_crossentropy", (X, np.eye(3)[LABELS]), r"(?s)\(10, 3\) do not fit.*one-hot"),
        ("sparse_categorical_crossentropy", (X, LABELS + 1), r"label 3 is not in \[0, 3\)"),
        ("binary_crossentropy", (X, LABELS), r"do not fit an output of shape \(10, 3\)"),
        ("mse", (X, np.ones((10, 2))), r"output 'scores': targets \(10, 2\), output \(10, 3\)"),
        ("mse", (X, LABELS[:9]), r"same number of samples.*\(10, 9\)"),
        ("mse", (X[:0], LABELS[:0]), "empty"),
        ("mse", (iter([]),), "empty"),
        ("mse", (tf.data.Dataset.range(3).repeat(),), "steps_per_epoch"),
        ("mse", (X,), "no targets"),
        ({"score": "mse"}, (X, LABELS), r"\['score'\], are not the model's outputs, \['scores'\]"),
        (None, (X, LABELS), "No loss"),
    ],
)
def test_bad_data_is_named_and_changes_no_weight(loss, data, message):
    model = keras.Sequential([keras.Input((4,)), layers.Dense(3, "softmax", name="scores")])
    model.compile("sgd", loss)
    before = model.get_weights()
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError), match=message):
        model.fit(*data, verbose=0)
    assert_array_equal(model.weights[0], before[0])


def test_a_generator_that_ends_ends_training_with_a_warning():
    with pytest.warns(UserWarning, match="used up"):
        assert regressor().fit(iter(Fives()), epochs=3, verbose=0).epoch == [0]


@pytest.mark.parametrize("run_eagerly", [False, True])
def test_a_loss_may_use_the_models_symbolic_tensors(run_eagerly):
    def trained(is_added):
        x = keras.Input((4,))
        code = layers.Dense(2)(x)
        model = seeded(keras.Model(x, layers.Dense(1)(code)))
        penalty = tf.reduce_mean((code - x[:, :2]) ** 2)
        if is_added:
            model.add_loss(penalty)
        loss = "mse" if is_added else lambda y_true, y_pred: keras.losses.mse(y_true, y_pred) + penalty
        model.compile("sgd", loss, run_eagerly=run_eagerly)
        return [model.train_on_batch(X, VALUES) for _ in range(3)]

    assert_allclose(trained(False), trained(True), rtol=1e-5)
