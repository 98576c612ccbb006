"""Datasets and iterators inside a graph."""

import gc

import numpy as np
import pytest

from levada import tf
from levada.data import loops
from levada.ops import handles
from levada.runtime.function import EagerFallbackWarning

Dataset = tf.data.Dataset
pytestmark = pytest.mark.filterwarnings("error")


def total(items, condition=None):
    return items.for_each(lambda sum, x: sum + tf.reduce_sum(tf.cast(x, tf.float32)), 0.0, condition)


@pytest.mark.parametrize("length", [0, 1, 7, 2 * loops.BLOCK_ELEMENTS + 3])
def test_a_loop_takes_each_element_once_and_in_order(length):
    digest = tf.function(lambda items: items.for_each(lambda sum, x: (sum * 31 + x) % 1009, np.int64(0)))
    expected = 0
    for x in range(length):
        expected = (expected * 31 + x) % 1009
    assert digest(Dataset.range(length)) == digest(iter(Dataset.range(length))) == expected


def test_one_graph_serves_datasets_of_one_spec_with_short_last_batches_and_keeps_none_alive():
    summed, before = tf.function(total), len(handles._objects)
    for rows in 10, 9, 4:
        assert summed(Dataset.from_tensor_slices(np.ones((rows, 2), np.float32)).batch(4)) == 2 * rows
    gc.collect()
    assert summed.experimental_get_tracing_count() == 1
    assert len(handles._objects) <= before


def test_a_loop_that_stops_takes_no_further_element_of_an_iterator_or_a_generator():
    made = []
    numbers = Dataset.from_generator(lambda: (made.append(x) or x for x in range(100)), tf.int32, ())
    until = tf.function(lambda items: total(items, lambda sum: sum < 6))
    assert until(numbers) == 6
    assert made == [0, 1, 2, 3]
    assert until(iterator := iter(Dataset.range(100))) == 6
    assert next(iterator) == 4


def test_an_error_in_an_element_that_was_only_read_ahead_is_not_raised():
    failing = Dataset.range(9).map(lambda x: tf.gather([1, 2, 3], x))
    assert tf.function(lambda: total(failing, lambda sum: sum < 6))() == 6
    with pytest.raises(tf.errors.InvalidArgumentError, match="index 3"):
        tf.function(lambda: total(failing))()


def test_a_dataset_is_built_from_arguments_each_time_that_the_graph_runs():
    @tf.function
    def batch_maxima(x, size, count):
        batches = Dataset.from_tensor_slices(x).map(lambda v: v + 1).batch(size).take(count)
        return batches.reduce(0.0, lambda sum, batch: sum + tf.reduce_max(batch)), batches.cardinality()

    assert batch_maxima(tf.range(6.0), np.int64(2), np.int64(9))[0] == 2 + 4 + 6
    assert batch_maxima(tf.range(6.0) * 2, np.int64(3), np.int64(1))[0] == 5
    assert batch_maxima.experimental_get_tracing_count() == 1
    assert tf.function(lambda n: Dataset.range(n).cardinality())(np.int64(5)) == 5
    assert tf.function(lambda x: Dataset.from_tensors(x).get_single_element())(tf.constant(3)) == 3


def test_a_mapped_function_uses_the_tensors_of_the_graph_around_it():
    scaled = tf.function(lambda items, by: total(items.map(lambda x: x * by).filter(lambda x: x > by).batch(2)))
    assert [scaled(Dataset.range(5), np.int64(by)) for by in (2, 3)] == [18, 27]
    assert scaled.experimental_get_tracing_count() == 1


def test_a_concrete_function_takes_any_dataset_of_its_spec():
    concrete = tf.function(total).get_concrete_function(tf.data.DatasetSpec(tf.TensorSpec((), tf.int64)))
    assert concrete(Dataset.range(5)) == 10
    with pytest.raises(TypeError, match="takes `items`"):
        concrete(Dataset.range(5).batch(2))
    declared = tf.function(total, input_signature=[tf.data.DatasetSpec(tf.TensorSpec([None], tf.int64))])
    assert declared(Dataset.range(5).batch(2, drop_remainder=True)) == declared(Dataset.range(4).batch(3)) == 6


def test_enumerate_zip_nested_datasets_and_strings():
    def weighted(items):
        return items.enumerated(1).for_each(lambda sum, x: sum + x[0] * x[1][0] * x[1][1], np.int64(0))

    assert tf.function(lambda a, b: weighted(a.zipped(b)))(iter(Dataset.range(3)), Dataset.range(5, 9)) == 54
    windows = Dataset.range(6).window(2)
    assert tf.function(lambda: windows.for_each(lambda sum, window: sum * 10 + total(window), 0.0))() == 159
    words = Dataset.from_tensor_slices(["a", "b", "c"])
    assert tf.function(lambda: words.for_each(lambda text, word: text + word, ""))() == b"abc"


def test_an_iterator_made_in_a_function_starts_anew_and_tells_of_its_end():
    @tf.function
    def drained(items):
        iterator = iter(items)
        return tf.while_loop(
            lambda sum, optional: optional.has_value(),
            lambda sum, optional: (sum + optional.get_value(), iterator.get_next_as_optional()),
            (next(iterator), iterator.get_next_as_optional()),
        )[0]

    assert drained(Dataset.range(5)) == drained(Dataset.range(5)) == 10
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not have a value"):
        iter(Dataset.range(0)).get_next_as_optional().get_value()


def test_the_gradient_of_a_loop_over_an_iterator_takes_no_element_again():
    weight = tf.Variable(2.0)

    @tf.function
    def slope(items):
        with tf.GradientTape() as tape:
            value = items.for_each(lambda sum, x: sum + tf.reduce_sum(x) * weight**2, 0.0)
        return tape.gradient(value, weight)

    batches = Dataset.from_tensor_slices(tf.range(5.0)).batch(2)
    assert slope(batches) == slope(iter(batches)) == 40

    @tf.function
    def by_next(iterator):
        with tf.GradientTape() as tape:
            _, value = tf.while_loop(
                lambda i, _: i < 2, lambda i, y: (i + 1, y + weight * next(iterator)), (0, 0.0)
            )
        return tape.gradient(value, weight)

    assert by_next(iterator := iter(batches.unbatch().skip(1))) == 1 + 2
    assert next(iterator) == 3
    weighted = tf.function(lambda items: items.for_each(lambda sum, x: sum + tf.reduce_sum(x) * weight**2, 0.0))
    with tf.GradientTape() as tape:
        value = weighted(iter(batches)) * 2
    gc.collect()
    assert tape.gradient(value, weight) == 80


@pytest.mark.parametrize("collect", [list, lambda items: [x for _, x in enumerate(items)]])
def test_a_python_loop_that_is_not_converted_ends(collect):
    with pytest.warns(EagerFallbackWarning, match="Python loop over a dataset"):
        assert tf.function(lambda items: collect(items), autograph=False)(Dataset.range(3)) == [0, 1, 2]
