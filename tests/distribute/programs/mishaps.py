"""A training job in which rank 1 meets the mishap that the first argument names."""

import json
import os
import signal
import sys

import numpy as np
import tensorflow as tf
from tensorflow import keras

strategy = tf.distribute.MultiWorkerMirroredStrategy()
rank = json.loads(os.environ["TF_CONFIG"])["task"]["index"]
mishap = sys.argv[1] if rank == 1 else None
keras.utils.set_random_seed(0)


class Mishap(keras.callbacks.Callback):
    def on_train_batch_begin(self, batch, logs=None):
        if int(self.model.optimizer.iterations) != 11:
            return
        if mishap == "raises":
            raise ZeroDivisionError("rank 1's own fault")
        if mishap == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if mishap in ("leaves", "exits"):
            sys.exit(3 * (mishap == "exits"))


with strategy.scope():
    width = 9 if mishap == "differs" else 8
    model = keras.Sequential([keras.layers.Dense(width, "tanh"), keras.layers.Dropout(0.2), keras.layers.Dense(1)])
    model.compile("adam", "mse")
x = np.random.default_rng(0).normal(size=(64, 5))
history = model.fit(x, x.sum(1), 8, 3, 0, [keras.callbacks.BackupAndRestore("backup", 2), Mishap()])
np.save(f"rank-{rank}", np.concatenate([*map(np.ravel, model.get_weights()), history.history["loss"][-2:]]))
print("epochs", history.epoch)
