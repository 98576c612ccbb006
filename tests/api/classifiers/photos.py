"""Classifies folders of JPEG files. Usage: photos.py FOLDER SEED"""

import sys

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

folder, seed = sys.argv[1:]
keras.utils.set_random_seed(int(seed))
train, test = (
    keras.utils.image_dataset_from_directory(f"{folder}/{half}", image_size=(28, 28), batch_size=50)
    for half in ("train", "test")
)
model = keras.Sequential(
    [
        keras.Input((28, 28, 3)),
        layers.Rescaling(1 / 255),
        layers.Conv2D(16, 3, activation="relu"),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(64, activation="relu"),
        layers.Dense(len(train.class_names), activation="softmax"),
    ]
)
rate = keras.optimizers.schedules.CosineDecay(0.005, 5 * len(train))
model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(train.cache().prefetch(tf.data.AUTOTUNE), epochs=5, verbose=0)
print(model.evaluate(test, verbose=0)[1])
