"""A loss that a graph computes from a model's weights. The numbers are those of Keras 2.3.1."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import keras
from levada.keras import backend as K, dialects
from levada.tf.compat import v1 as tf


@pytest.mark.parametrize(
    ("penalty", "loss", "kernel"), [(lambda w: K.sum(w * w), 22, [0.78, 0.58]), (tf.nn.l2_loss, 21, [0.79, 0.59])]
)
def test_a_model_trains_on_it(penalty, loss, kernel):
    x = np.array([[1, 2], [3, 6]], "float32")
    with dialects.speaking(dialects.KERAS_2), tf.Graph().as_default():
        model = keras.Sequential([keras.layers.Dense(1, input_shape=(2,), kernel_initializer="ones")])
        model.add_loss(penalty(model.weights[0]))
        model.compile(keras.optimizers.SGD(0.01), "mse")
        assert_allclose(model.train_on_batch(x, x[:, :1]), loss)
        assert_allclose(model.get_weights()[0].ravel(), kernel, 1e-6)
