"""What modules own, and TensorFlow's own initializers."""

import collections

import numpy as np
import pytest

from levada import keras, tf


def test_a_module_owns_the_variables_in_any_sequence_or_mapping():
    module = tf.Module()
    module.queue = collections.deque([tf.Variable(1.0)])
    module.table = collections.UserDict(b=tf.Variable(3.0), a=tf.Variable(2.0))
    assert list(map(float, module.trainable_variables)) == [1, 2, 3]


@pytest.mark.parametrize("kind", [tf.random_normal_initializer, tf.random_uniform_initializer])
def test_an_initializer_repeats_only_with_a_seed(kind, tmp_path):
    unseeded, seeded = kind(), kind(seed=3)
    assert not np.array_equal(unseeded([9]), unseeded([9]))
    assert np.array_equal(seeded([9]), seeded([9]))
    model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1, kernel_initializer=seeded)])
    model.save(tmp_path / "model.keras")
    assert keras.models.load_model(tmp_path / "model.keras").layers[0].kernel_initializer.seed == 3
