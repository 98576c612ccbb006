"""Classifies the rows of a CSV file with strings and empty cells. Usage: table.py FOLDER SEED"""

import sys

import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

folder, seed = sys.argv[1:]
keras.utils.set_random_seed(int(seed))


def read(half):
    rows = tf.data.TextLineDataset(f"{folder}/{half}.csv").skip(1).batch(100)
    return rows.map(lambda lines: tf.io.decode_csv(lines, [-1.0, 0.0, "unknown", "unknown", 0])).cache()


def numbers(age, income, *_):
    return tf.stack([age, tf.cast(age < 0, tf.float32), tf.math.log1p(income), tf.sign(income)], axis=1)


def encode(age, income, city, job, label):
    categories = [tf.cast(x, tf.float32) for x in (cities(city), jobs(job))]
    return tf.concat([scale(numbers(age, income)), *categories], axis=1), label


train, test = read("train"), read("test")
scale = layers.Normalization()
scale.adapt(train.map(numbers))
cities, jobs = layers.StringLookup(output_mode="one_hot"), layers.StringLookup(output_mode="one_hot")
cities.adapt(train.map(lambda *row: row[2]))
jobs.adapt(train.map(lambda *row: row[3]))

model = keras.Sequential([layers.Dense(32, activation="relu"), layers.Dense(1, activation="sigmoid")])
model.compile(keras.optimizers.Adam(0.005), "binary_crossentropy", metrics=["accuracy"])
model.fit(train.map(encode).cache(), epochs=10, verbose=0)
print(model.evaluate(test.map(encode), verbose=0)[1])
