"""Optimizers outside `fit`. Their numbers are checked against Keras in test_recorded_training.py."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import keras, tf


@pytest.mark.parametrize("options", [{}, {"momentum": 0.5, "gradient_accumulation_steps": 2}])
def test_rows_in_a_graph_update_as_their_dense_form_does(options):
    def step(optimizer, table, densify):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.gather(table, [2, 0, 2]) ** 2)
        optimizer.apply_gradients([(densify(tape.gradient(loss, table)), table)])

    tables = [tf.Variable(np.arange(6.0).reshape(3, 2)) for _ in range(2)]
    for run, table, densify in zip(
        (step, tf.function(step)), tables, (tf.convert_to_tensor, lambda x: x), strict=True
    ):
        optimizer = keras.optimizers.SGD(0.1, **options)
        for _ in range(2):
            run(optimizer, table, densify)
    assert_allclose(*tables)
    assert_allclose(tables[0][1], [2, 3])


def test_changed_settings_reach_the_compiled_update():
    weight, optimizer, rates = tf.Variable(0.0), keras.optimizers.SGD(1.0), [0.5]
    for change in ({}, {"learning_rate": 2.0}, {"clipvalue": 0.25}, {"learning_rate": rates.pop}):
        for name, value in change.items():
            setattr(optimizer, name, value)
        optimizer.minimize(lambda: -weight, [weight])
    assert float(weight) == 1 + 2 + 0.5 + 0.125


def test_a_users_optimizer():
    class Delayed(keras.optimizers.Optimizer):
        def build(self, variables):
            super().build(variables)
            self.last = [self.add_variable_from_reference(variable, "last") for variable in variables]

        def update_step(self, gradient, variable, learning_rate):
            last = self.last[self._get_variable_index(variable)]
            self.assign_sub(variable, learning_rate * last)
            self.assign(last, gradient)

    weight, optimizer = tf.Variable(1.0), Delayed(0.5)
    for gradient in (2.0, 7.0):
        optimizer.apply([gradient], [weight])
    assert [float(x) for x in (weight, *optimizer.variables)] == [0, 2, 0.5, 7]
    weights, state = optimizer.stateless_apply([0, 1.0, 3.0], [4.0], [10.0])
    assert [float(x) for x in (*weights, *state, weight)] == [7, 1, 1, 4, 0]


def test_mistakes_name_their_cause():
    weight = keras.Variable([1.0], name="w")
    with pytest.raises(ValueError, match=r"No gradients.*'w'"):
        keras.optimizers.Adam().apply_gradients([(None, weight)])
    with pytest.raises(ValueError, match=r"\(2,\) does not fit 'w'"):
        keras.optimizers.Adam().apply_gradients([([1.0, 2.0], weight)])
    with pytest.raises(TypeError, match="betas"):
        keras.optimizers.Adam(betas=(0.9, 0.99))


def test_a_users_optimizer_in_the_old_style():
    class Heavy(keras.optimizers.Optimizer):
        def __init__(self, learning_rate, name="Heavy"):
            super().__init__(name)
            self._set_hyper("learning_rate", learning_rate)
            self._set_hyper("mass", 2.0)

        def _create_slots(self, var_list):
            for var in var_list:
                self.add_slot(var, "total")

        def _resource_apply_dense(self, grad, var):
            total = self.get_slot(var, "total").assign_add(grad)
            var.assign_sub(total * self._decayed_lr(var.dtype) / self._get_hyper("mass", var.dtype))

    weight, optimizer = tf.Variable(0.0), Heavy(0.5)
    for _ in range(2):
        optimizer.apply_gradients([(4.0, weight)])
    assert float(weight) == -3
