"""Writes keras2.2.zip. Run with Python 3.7, Keras 2.2.4 and TensorFlow 1.14."""

import os
import shutil
import tempfile

import keras
import numpy as np
from keras import layers

np.random.seed(0)
x, y = np.random.randn(4, 6, 3), np.eye(2)[[0, 1, 1, 0]]
inner = keras.Sequential(
    [
        layers.Conv1D(3, 2, input_shape=(6, 3), kernel_initializer="he_normal", kernel_regularizer="l2"),
        layers.BatchNormalization(),
        layers.MaxPooling1D(),
        layers.LSTM(3, return_sequences=True),
        layers.Bidirectional(layers.GRU(2)),
    ]
)
inputs = keras.Input((6, 3))
model = keras.Model(inputs, layers.Dense(2, activation="softmax")(inner(inputs)))
model.compile(keras.optimizers.Adam(lr=0.01), "categorical_crossentropy", metrics=["acc"])
model.train_on_batch(x, y)
with tempfile.TemporaryDirectory() as folder:
    model.save(os.path.join(folder, "model.h5"))
    state = keras.backend.batch_get_value(model.optimizer.weights[1:2])[0]
    np.savez(os.path.join(folder, "answers.npz"), x=x, y=y, saved=model.predict(x), first_moment=state)
    shutil.make_archive(os.path.join(os.path.dirname(os.path.abspath(__file__)), "keras2.2"), "zip", folder)
