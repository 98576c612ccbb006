"""In Keras 2, NumPy's seed alone makes training repeat."""

import numpy as np

from levada import keras
from levada.keras import dialects


def trained(seed):
    np.random.seed(seed)
    with dialects.speaking(dialects.KERAS_2):
        model = keras.Sequential(
            [keras.layers.Dropout(0.5, input_shape=(8,)), keras.layers.Dense(1, None, False, "ones")]
        )
        model.compile("sgd", "mse")
        return [model.train_on_batch(np.arange(32).reshape(4, 8) / 32, np.zeros(4)) for _ in range(2)]


def test_dropout_follows_numpy_s_seed():
    assert trained(1) == trained(1) != trained(2)
