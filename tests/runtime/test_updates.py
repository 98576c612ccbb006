"""Assignments: what they do to gradients, and what threads see of them. The values are TensorFlow 2.22's."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from levada import ops, tf
from levada.core.errors import LevadaError
from levada.ops.differentiation import with_gradient


def called(step):
    return step


def in_a_branch(step):
    return lambda x: tf.cond(x[0] > 0, lambda: step(x), lambda: x)


def in_a_loop(step):
    return lambda x: tf.while_loop(lambda i, x: i < 2, lambda i, x: (i + 1, step(x)), (0, x))[1]


@pytest.mark.parametrize("tape_is", ["eager", "outside", "inside"])
@pytest.mark.parametrize(
    ("place", "expected"),
    [(called, [[7, 4], [1, 2]]), (in_a_branch, [[7, 4], [1, 2]]), (in_a_loop, [[147, 64], [28, 40]])],
)
def test_the_gradient_of_a_read_goes_to_the_variable_and_not_to_what_was_assigned(place, expected, tape_is):
    w = tf.Variable([3.0, 1.0])
    function = place(lambda x: x * w.assign(w * 2 + x))

    def gradients(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = (tf.function(function) if tape_is == "outside" else function)(x)
        return tape.gradient(y, [x, w])

    found = (tf.function(gradients) if tape_is == "inside" else gradients)(tf.constant([1.0, 2.0]))
    np.testing.assert_array_equal(found, expected)


def test_a_custom_gradient_of_a_compiled_call_keeps_its_assignments():
    calls, x = tf.Variable(0), tf.constant(2.0)

    def rule(upstream):
        calls.assign_add(1)
        return [upstream * 3]

    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = tf.function(lambda x: with_gradient([x * x], [x], rule)[0])(x)
    assert [float(tape.gradient(y, x)) for _ in range(2)] == [3, 3]
    assert calls.numpy() == 2


UPDATES = {
    "rows": lambda v, row, count: v.scatter_add(tf.IndexedSlices(tf.ones((1, 64)), [row])),
    "places": lambda v, row, count: v.scatter_nd_sub([[row, 0]], [-1.0]),
    "part": lambda v, row, count: v[row].assign(tf.fill([64], count + 1.0)),
    "whole": lambda v, row, count: v.assign_add(np.eye(4, dtype="f")[row][:, None] * np.ones(64, "f")),
}


@pytest.mark.parametrize("kind", UPDATES)
def test_threads_lose_none_of_each_other_s_updates(kind):
    v, interval = tf.Variable(tf.zeros((4, 64))), sys.getswitchinterval()

    def work(row):
        for count in range(100):
            UPDATES[kind](v, row, count)
            assert v.numpy()[row, 0] == count + 1

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert v.numpy()[:, 0].tolist() == [100] * 4


def test_an_eager_scatter_writes_in_place_unless_a_read_is_alive():
    v, change = tf.Variable(tf.zeros((100, 2))), tf.IndexedSlices(tf.ones((1, 2)), [5])
    v.scatter_add(change)
    address = v.cell.read().ctypes.data
    v.scatter_add(change)
    assert v.cell.read().ctypes.data == address
    earlier = v.read_value()
    v.scatter_add(change)
    assert (earlier[5, 0], v[5, 0]) == (2, 3)


def test_compiled_code_sees_an_eager_scatter():
    v, x = tf.Variable(tf.zeros((64, 512))), tf.ones((128, 64))
    total = tf.function(lambda x: tf.reduce_max(x @ v))
    for count in 1, 2, 3:
        v.scatter_nd_add([[3, 4]], [1.0])
        assert total(x) == count


@pytest.mark.parametrize("kind", ["set", "sum", "prod", "max", "min"])
@pytest.mark.parametrize(
    ("indices", "shape", "nd"),
    [([2, 0, 2], (3, 3), False), (1, (3,), False), ([], (0, 3), False), ([[1, 2], [0, 0], [1, 2]], (3,), True)],
)
def test_an_eager_scatter_gives_what_the_op_gives(kind, indices, shape, nd):
    rng = np.random.default_rng(0)
    start, updates = rng.standard_normal((4, 3)), rng.standard_normal(shape)
    ops.gathering.scatter_into(v := tf.Variable(start), indices, updates, kind, nd)
    np.testing.assert_array_equal(v, (ops.scatter_nd if nd else ops.scatter)(start, indices, updates, kind))


def test_a_scatter_with_a_bad_index_changes_nothing():
    v = tf.Variable([1.0, 2.0])
    with pytest.raises(LevadaError, match="7"):
        v.scatter_add(tf.IndexedSlices([1.0, 1.0], [0, 7]))
    assert v.numpy().tolist() == [1, 2]


def test_strings_are_scattered_too():
    assert tf.Variable(["a", "b"]).scatter_nd_update([[1]], ["c"]).numpy().tolist() == [b"a", b"c"]


def test_a_sparse_gradient_stays_sparse_through_an_identity():
    table = tf.Variable(tf.ones((5, 2)))
    with tf.GradientTape() as tape:
        y = tf.gather(tf.identity(table), [3, 1])
    assert tape.gradient(y, table).indices.numpy().tolist() == [3, 1]


def test_an_eager_read_knows_its_variable_and_a_copy_of_it_does_not():
    read = (v := tf.Variable([1.0, 2.0])).read_value()
    copied = pickle.loads(pickle.dumps(read))
    assert read.source is v and not hasattr(copied, "source") and copied.numpy().tolist() == [1, 2]
