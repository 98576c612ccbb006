"""A resumed `fit` goes on with the state that its callbacks had."""

import json

import numpy as np
import pytest

from levada import keras
from levada.formats import hdf5
from levada.keras import callbacks

LOSSES = [3.0, 1.0, 2.0, 2.5, 2.2, 2.1]


class Script(callbacks.Callback):
    """Gives each epoch its loss, and makes the one weight the number of the epoch."""

    def __init__(self, losses):
        self.losses = losses

    def on_epoch_end(self, epoch, logs=None):
        logs["val_loss"] = self.losses[epoch]
        self.model.set_weights([np.full((1, 1), float(epoch))])


class Interrupt(callbacks.Callback):
    def __init__(self, epoch):
        self.epoch = epoch

    def on_epoch_end(self, epoch, logs=None):
        if epoch == self.epoch:
            raise KeyboardInterrupt


def fit(*others, losses=LOSSES):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False)])
    model.compile(keras.optimizers.SGD(1.0), "mse")
    model.fit(
        np.zeros((1, 1)), np.zeros((1, 1)), epochs=len(losses), verbose=0, callbacks=[Script(losses), *others]
    )
    return model


def interrupted_and_resumed(make, epoch):
    with pytest.raises(KeyboardInterrupt):
        fit(*make(), Interrupt(epoch))
    return fit(*make())


def best_only(folder):
    return callbacks.ModelCheckpoint(folder / "best.keras", save_best_only=True)


def saved_epoch(folder):
    return keras.models.load_model(folder / "best.keras").get_weights()[0].item()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("epoch", [1, 2])
def test_the_best_model_is_kept(tmp_path, order, epoch):
    interrupted_and_resumed(
        lambda: [callbacks.BackupAndRestore(tmp_path / "b"), best_only(tmp_path)][::order], epoch
    )
    assert saved_epoch(tmp_path) == 1
    assert not (tmp_path / "b").exists()


def test_a_best_model_that_is_newer_than_the_backup_is_kept(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(best_only(tmp_path), Interrupt(1), callbacks.BackupAndRestore(tmp_path / "b"))
    fit(best_only(tmp_path), callbacks.BackupAndRestore(tmp_path / "b"), losses=[3.0, 2.5, 2.0])
    assert saved_epoch(tmp_path) == 1


def test_patience_the_best_weights_the_rate_and_the_table_go_on(tmp_path):
    def make(name):
        return [
            callbacks.BackupAndRestore(tmp_path / name),
            callbacks.EarlyStopping(patience=3, restore_best_weights=True),
            callbacks.ReduceLROnPlateau(patience=2),
            callbacks.CSVLogger(tmp_path / f"{name}.csv"),
        ]

    fit(*make("whole"))
    model = interrupted_and_resumed(lambda: make("resumed"), 2)
    assert model.history.epoch == [3, 4]
    assert model.get_weights()[0].item() == 1
    assert float(model.optimizer.learning_rate) == pytest.approx(0.1)
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "whole.csv").read_text()


def test_a_checkpoint_of_another_path_starts_afresh(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(callbacks.BackupAndRestore(tmp_path / "b"), best_only(tmp_path), Interrupt(2))
    fit(callbacks.BackupAndRestore(tmp_path / "b"), best_only(tmp_path / "other"))
    assert saved_epoch(tmp_path / "other") == 5


def test_a_backup_without_the_state_of_callbacks_resumes(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(callbacks.BackupAndRestore(tmp_path), Interrupt(2))
    with (path := tmp_path / "backup.h5").open("rb") as file:
        contents = hdf5.read(file, path)
    position = json.loads(contents.groups[""]["position"])
    del position["callbacks"]
    with path.open("w+b") as file:
        hdf5.write(file, hdf5.Contents(contents.arrays, {"": {"position": json.dumps(position)}}))
    assert fit(callbacks.BackupAndRestore(tmp_path), callbacks.EarlyStopping(patience=9)).history.epoch == [3, 4, 5]


def test_a_shuffled_pass_that_spans_epochs_goes_on(tmp_path):
    def trained(seed, *others):
        keras.utils.set_random_seed(seed)
        model, x = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]), np.arange(12.0)[:, None] / 12
        model.compile("sgd", "mse")
        model.fit(x, x**2, 2, 3, 0, list(others), steps_per_epoch=2)
        return model.get_weights()[0].item()

    with pytest.raises(KeyboardInterrupt):
        trained(0, callbacks.BackupAndRestore(tmp_path), Interrupt(0))
    assert trained(1, callbacks.BackupAndRestore(tmp_path)) == trained(0)
