"""An LSTM that reads made-up reviews. The verdict after "but" is the one that counts, so word order matters."""

import itertools
import random

import numpy as np

from levada import keras
from levada.keras import layers

keras.utils.set_random_seed(0)
PRAISE = dict.fromkeys(["good", "clever", "moving", "not bad", "not dull"], 1)
BLAME = dict.fromkeys(["bad", "dull", "silly", "not good", "not clever"], 0)
VERDICTS = PRAISE | BLAME
PARTS = itertools.permutations(["plot", "music", "acting", "ending", "script"], 2)
reviews = [
    (f"The {first} was {aside}, but the {second} was {verdict}.", VERDICTS[verdict])
    for (first, second), aside, verdict in itertools.product(PARTS, VERDICTS, VERDICTS)
]
random.shuffle(reviews)
texts, labels = map(np.array, zip(*reviews, strict=True))

vectorize = layers.TextVectorization(output_sequence_length=12)
vectorize.adapt(texts[:1500])
words = vectorize(texts).numpy()

model = keras.Sequential(
    [
        layers.Embedding(vectorize.vocabulary_size(), 16, mask_zero=True),
        layers.LSTM(32),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy", metrics=["accuracy"])
model.fit(words[:1500], labels[:1500], batch_size=50, epochs=5, verbose=2)

loss, accuracy = model.evaluate(words[1500:], labels[1500:], batch_size=50, verbose=0)
print(f"test accuracy: {accuracy:.3f}")
