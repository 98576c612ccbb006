"""The built-in callbacks, on figures that a script gives them."""

import os
import tempfile

import numpy as np


def cases(keras):
    callbacks, found = keras.callbacks, {}

    def case(function):
        found[function.__name__] = function

    def run(figures, *others, name="val_loss", **options):
        """The one weight is the number of the epoch, from 1."""

        class Script(callbacks.Callback):
            def on_epoch_end(self, epoch, logs=None):
                logs[name] = figures[epoch]
                self.model.set_weights([np.full((1, 1), epoch + 1.0)])

        model = keras.Sequential([keras.layers.InputLayer((1,)), keras.layers.Dense(1, use_bias=False)])
        model.compile(keras.optimizers.SGD(0.5), "mse", **options)
        zeros = np.zeros((4, 1))
        history = model.fit(zeros, zeros, 2, len(figures), 0, [Script(), *others]).history
        return history, model.get_weights()[0].item()

    def written(figures, name="val_loss", metrics=None, **options):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "{epoch}.weights.h5")
            run(
                figures,
                callbacks.ModelCheckpoint(path, save_weights_only=True, **options),
                name=name,
                metrics=metrics,
            )
            return sorted(os.listdir(folder))

    @case
    def early_stopping():
        return run([3.0, 2.0, 2.0, 1.0], callbacks.EarlyStopping())

    @case
    def early_stopping_with_a_baseline():
        return [run([3.0, 2.0, 2.5, 0.5, 0.4], callbacks.EarlyStopping(patience=n, baseline=1.0)) for n in (1, 2)]

    @case
    def best_weights():
        stoppers = [callbacks.EarlyStopping(patience=n, restore_best_weights=True) for n in (2, 9)]
        return [run([3.0, 1.0, 2.0, 2.0, 2.0], stopper) for stopper in stoppers]

    @case
    def a_first_figure_that_is_not_a_number():
        return run([np.nan, 2.0, 1.0, 0.5], callbacks.EarlyStopping(patience=2))

    @case
    def early_stopping_on_an_area():
        metrics = [keras.metrics.AUC(name="auc")]
        return run([0.5, 0.6, 0.7, 0.6], callbacks.EarlyStopping("val_auc"), name="val_auc", metrics=metrics)[1]

    @case
    def a_plateau():
        return run([2.0, 2.0, 2.0, 2.0, 1.0], callbacks.ReduceLROnPlateau(patience=1, cooldown=2))

    @case
    def a_schedule():
        return run([1.0, 1.0], callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2))

    @case
    def best_checkpoints():
        return written([3.0, 4.0, 2.0], save_best_only=True)

    @case
    def checkpoints_by_a_named_metric():
        metrics = [keras.metrics.Recall(name="found")]
        return written([0.5, 0.7, 0.2], "val_found", metrics, monitor="val_found", save_best_only=True)

    @case
    def checkpoints_without_their_figure():
        return written([3.0, 2.0], "other", save_best_only=True)

    @case
    def checkpoints_by_count():
        return written([1.0] * 4, save_freq=4)

    @case
    def a_table():
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "log.csv")
            run([np.array([1.0, 2.0])], callbacks.CSVLogger(path), name="pair")
            with open(path) as file:
                return file.read().split()

    @case
    def hooks_by_position():
        calls = []
        run([1.0], callbacks.LambdaCallback(None, None, lambda *args, **kwargs: calls.append(1)))
        return calls

    return found
