import numpy as np
import pytest

from levada import keras, tf
from tests.files.models import floats
from tests.files.reading import accumulated, series

X, Y = floats(20, 3), floats(20, 1)


class Interrupt(keras.callbacks.Callback):
    def __init__(self, steps):
        self.steps = steps

    def on_train_batch_end(self, batch, logs=None):
        self.steps -= 1
        if not self.steps:
            raise KeyboardInterrupt


def shuffled_by_numpy():
    while True:
        rows = np.random.permutation(20)[:4]
        yield X[rows], Y[rows]


SOURCES = {
    "arrays": lambda: {"x": X, "y": Y, "batch_size": 4, "validation_data": (X, Y)},
    "dataset": lambda: {"x": tf.data.Dataset.from_tensor_slices((X, Y)).shuffle(20).batch(4).prefetch(2)},
    "generator": lambda: {"x": shuffled_by_numpy(), "steps_per_epoch": 5},
}


def train(source, callbacks, seed=0, width=8):
    """Three epochs of five steps. The model is built by the first of them."""
    keras.utils.set_random_seed(seed)
    layers = keras.layers
    model = keras.Sequential(
        [
            layers.Dense(width),
            layers.BatchNormalization(),
            layers.Dropout(0.5),
            layers.Dropout(0.2, seed=1),
            layers.Dense(1),
        ]
    )
    model.compile("adam", "mse", metrics=["mae"], run_eagerly=source != "arrays")
    halving = keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2)
    model.fit(**SOURCES[source](), epochs=3, verbose=0, callbacks=[halving, *callbacks])
    return model


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(("frequency", "stop", "steps_left"), [(2, 3, 13), (2, 10, 6), ("epoch", 8, 10)])
def test_resumed_training_ends_with_the_same_bits(tmp_path, source, frequency, stop, steps_left):
    folder = tmp_path / "备份"
    whole = train(source, [])
    with pytest.raises(KeyboardInterrupt):
        train(source, [keras.callbacks.BackupAndRestore(folder, frequency), Interrupt(stop)])
    # The order of arrays is in the backup, so that it needs no seed.
    counter, seed = Interrupt(100), int(source == "arrays")
    resumed = train(source, [keras.callbacks.BackupAndRestore(folder, frequency), counter], seed)
    assert 100 - counter.steps == steps_left
    assert [x.tobytes() for x in resumed.get_weights()] == [x.tobytes() for x in whole.get_weights()]
    for name, values in resumed.history.history.items():
        assert values == whole.history.history[name][-len(values) :]
    assert not folder.exists()


def test_another_models_backup_is_refused(tmp_path):
    train("dataset", [keras.callbacks.BackupAndRestore(tmp_path, delete_checkpoint=False)])
    with pytest.raises(ValueError, match="another model's backup"):
        train("dataset", [keras.callbacks.BackupAndRestore(tmp_path)], width=3)


def test_tensorboard_gets_logs_weights_embeddings_and_the_graph(tmp_path):
    layers = [
        keras.layers.Embedding(3, 2, name="words"),
        keras.layers.Flatten(name="flat"),
        keras.layers.Dense(1, name="out"),
    ]
    model = keras.Sequential([keras.Input((2,), name="in"), *layers])
    model.compile(keras.optimizers.SGD(0.5), "mse", run_eagerly=True)
    board = keras.callbacks.TensorBoard(tmp_path, 2, write_images=True, update_freq=3, embeddings_freq=1)
    data = np.arange(40).reshape(20, 2) % 3, Y
    history = model.fit(*data, 10, epochs=3, verbose=0, validation_data=data, callbacks=[board]).history

    training, validation = series(tmp_path / "train", "scalars"), series(tmp_path / "validation", "scalars")
    assert training["epoch_loss"] == pytest.approx(dict(enumerate(history["loss"])))
    assert validation["epoch_loss"] == pytest.approx(dict(enumerate(history["val_loss"])))
    assert training["epoch_learning_rate"][2] == 0.5
    assert (list(training["batch_loss"]), list(validation["evaluation_loss_vs_iterations"])) == ([3, 6], [2, 4, 6])
    counts = {
        step: rows[:, 2].sum()
        for step, rows in series(tmp_path / "train", "histograms")["out/kernel/histogram"].items()
    }
    assert counts == {0: 4, 2: 4}
    assert series(tmp_path / "train", "images")["words/embeddings/image"][0][:2].tolist() == [b"2", b"3"]
    nodes = [(node.name, node.op, *node.input) for node in accumulated(tmp_path / "train").Graph().node]
    assert nodes == [
        ("in", "InputLayer"),
        ("words", "Embedding", "in"),
        ("flat", "Flatten", "words"),
        ("out", "Dense", "flat"),
    ]
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "embedding-0.tsv", "float32"), layers[0].embeddings)
