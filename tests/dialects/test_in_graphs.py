"""Keras 2 in a TensorFlow 1 graph. The values are those of Keras 2.3.1."""

import numpy as np

from levada import keras, tf
from levada.keras import dialects

v1 = tf.compat.v1


def test_a_penalty_that_the_graph_computes_from_a_weight_trains_the_model():
    with v1.Graph().as_default(), dialects.speaking(dialects.KERAS_2):
        model = keras.Sequential([keras.layers.Dense(2, input_shape=(3,), kernel_initializer="ones")])
        model.add_loss(v1.nn.l2_loss(model.layers[0].kernel))
        model.compile(keras.optimizers.SGD(0.1), "mse")
        losses = [model.train_on_batch(np.ones((2, 3)), np.zeros((2, 2))) for _ in range(3)]
    np.testing.assert_allclose(losses, [12, 3.33, 0.9747], rtol=1e-5)
