"""What `tf.function` gives when Python's state, variables, iterators and branches meet, as TensorFlow 2.22 does."""

import pytest

from levada import tf


def test_python_runs_only_while_tracing():
    calls = []
    twice = tf.function(lambda x: calls.append(x) or 2 * x)
    assert [float(twice(tf.constant(x))) for x in (1.0, 2.0)] == [2, 4]
    assert len(calls) == 1


def test_equal_arguments_give_one_concrete_function():
    concrete = tf.function(tf.abs).get_concrete_function
    assert concrete(1) is concrete(1)
    assert concrete(tf.constant(1)) is concrete(tf.constant(2)) is concrete(tf.TensorSpec([], tf.int32))
    assert len({concrete(1), concrete(1.0), concrete(2), concrete(tf.constant([1]))}) == 4


def test_assignments_in_a_loop_keep_their_order():
    last, present = tf.Variable(1), tf.Variable(1)

    def step(count):
        earlier = last.read_value()
        last.assign(present)
        present.assign_add(earlier)
        return (count - 1,)

    advance = tf.function(lambda count: tf.while_loop(lambda count: count > 0, step, (count,)))
    advance(tf.constant(6))
    assert (int(last), int(present)) == (13, 21)


@pytest.mark.filterwarnings("ignore::levada.runtime.function.EagerFallbackWarning")
def test_an_iterator_that_is_made_inside_starts_again():
    numbers = tf.data.Dataset.range(5, 10)
    first = tf.function(lambda: next(iter(numbers)))
    assert [int(first()), int(first())] == [5, 5]


def test_only_the_chosen_branch_runs():
    low, high = iter(tf.data.Dataset.range(9)), iter(tf.data.Dataset.range(100, 109))
    draw = tf.function(lambda flag: tf.cond(flag, lambda: next(low), lambda: next(high)))
    assert [int(draw(tf.constant(flag))) for flag in (True, False, True)] == [0, 100, 1]
    guarded = tf.function(lambda i: tf.cond(i < 3, lambda: tf.gather([1, 2, 3], i) // (9 - i), lambda: -1))
    assert int(guarded(tf.constant(9))) == -1


def test_a_dropped_write_to_a_tensor_array_shows_only_in_eager_code():
    def fill(x):
        array = tf.TensorArray(tf.float32, 2, element_shape=[]).write(0, x)
        array.write(1, x)
        return array.stack()

    assert [f(tf.constant(5.0)).numpy().tolist() for f in (fill, tf.function(fill))] == [[5, 5], [5, 0]]


def test_loop_variables_may_grow():
    def step(i, array, powers):
        return i + 1, array.write(i, i * i), tf.concat([powers, 2 * powers[-1:]], 0)

    @tf.function
    def grow(count):
        start = 0, tf.TensorArray(tf.int32, 0, dynamic_size=True), tf.ones([1])
        shapes = tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape([None])
        _, array, powers = tf.while_loop(lambda i, *_: i < count, step, start, shapes)
        return array.stack(), powers

    assert [x.numpy().tolist() for x in grow(tf.constant(3))] == [[0, 1, 4], [1, 2, 4, 8]]
