"""Classifies folders of text files. Usage: texts.py FOLDER SEED"""

import sys

from tensorflow import keras
from tensorflow.keras import layers

folder, seed = sys.argv[1:]
keras.utils.set_random_seed(int(seed))
train, test = (
    keras.utils.text_dataset_from_directory(f"{folder}/{half}", batch_size=50) for half in ("train", "test")
)
vectorize = layers.TextVectorization(max_tokens=500, output_sequence_length=40)
vectorize.adapt(train.map(lambda text, label: text))
train, test = (half.map(lambda text, label: (vectorize(text), label)).cache() for half in (train, test))

model = keras.Sequential(
    [
        layers.Embedding(500, 16, mask_zero=True),
        layers.GlobalAveragePooling1D(),
        layers.Dense(3, activation="softmax"),
    ]
)
model.compile(keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(train, epochs=5, verbose=0)
print(model.evaluate(test, verbose=0)[1])
