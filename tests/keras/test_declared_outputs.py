"""What layers declare of their results, and `Sequential`'s arguments by position, are as in Keras."""

import pytest

from levada import keras


def test_the_one_hot_row_of_a_lone_value_is_declared_without_a_batch():
    layer = keras.layers.Discretization([0.0, 1.0], output_mode="one_hot")
    assert [layer.compute_output_shape(shape) for shape in ((), (None, 5, 1))] == [(3,), (None, 5, 3)]


def test_a_lookup_declares_its_encoding_as_floats():
    layer = keras.layers.IntegerLookup(vocabulary=[1, 2, 3], output_mode="one_hot")
    spec = layer.compute_output_spec(keras.Input((3, 4), dtype="int32"))
    assert (spec.shape, spec.dtype) == ((None, 3, 4, 4), "float32")


@pytest.mark.parametrize(
    ("arguments", "is_trainable"), [((None,), True), (("stack",), True), (("stack", False), False)]
)
def test_a_name_may_come_second(arguments, is_trainable):
    assert keras.Sequential([], *arguments).trainable is is_trainable
