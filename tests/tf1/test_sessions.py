"""What Levada promises of graphs and sessions beyond TensorFlow's answers."""

import threading

import numpy as np
import pytest

import levada.tf as tf2
from levada.core.dispatch import using
from levada.tf.compat import v1 as tf
from tests.support import Watched
from tests.tf1.cases.kit import started, wave


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as made:
        yield made


@pytest.fixture
def device():
    with using(device=(watched := Watched())):
        yield watched


def regression():
    x, w = tf.placeholder(tf.float32, [None, 3]), tf.Variable(wave(3, 2))
    loss = tf.reduce_mean(tf.tanh(x @ w) ** 2)
    return x, loss, tf.train.AdamOptimizer(0.1).minimize(loss)


def test_a_step_is_one_native_call_that_new_ops_do_not_recompile(device):
    x, loss, step = regression()
    session, losses = started(tf), []
    for _ in range(4):
        tf.constant(1) + 1
        losses.append(session.run([step, tf.reduce_mean(loss * 2.0)], {x: wave(4, 3)})[1])
    assert len(device.executables) == 1
    assert losses == sorted(losses, reverse=True)


def test_a_fed_flag_is_compiled_in(device):
    x, training = tf.placeholder(tf.float32, [4]), tf.placeholder(tf.bool)
    y = tf.cond(training, lambda: sum(tf.sin(x + n) for n in range(5)), lambda: x)
    assert tf.Session().run(y, {x: np.ones(4), training: True})[0] == pytest.approx(
        np.sin(np.arange(1, 6)).sum(), 1e-4
    )
    assert not device.executables[0].plan.nested


def test_an_update_of_some_rows_costs_no_more_than_those(device):
    table, ids = tf.Variable(tf.zeros([5000, 64])), tf.placeholder(tf.int32, [None])
    step = tf.train.AdagradOptimizer(0.1).minimize(tf.reduce_sum(tf.nn.embedding_lookup(table, ids)))
    session = started(tf)
    session.run(step, {ids: [7, 7, 9]})
    assert np.flatnonzero(session.run(table)[:, 0]).tolist() == [7, 9]
    plan = device.executables[-1].plan
    assert plan.arena_size < 5000 * 8 and not plan.moves
    assert sum(task.cycles for task in plan.tasks()) < 5000 * 8


def test_a_deep_graph_needs_no_recursion():
    y = x = tf.placeholder(tf.float64, ())
    for _ in range(1500):
        y = y * 1.0001
    assert tf.Session().run([y, *tf.gradients(y, x)], {x: 2}) == pytest.approx([2 * 1.0001**1500, 1.0001**1500])


def test_an_error_in_a_run_shows_the_line_that_built_the_op():
    x, ids = tf.placeholder(tf.float32), tf.placeholder(tf.int32)
    product, picked = tf.matmul(x, x), tf.gather([1, 2], ids)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)\(2, 3\).*product, picked = "):
        tf.Session().run(product, {x: wave(2, 3)})
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)5 is not in.*product, picked = "):
        tf.Session().run(picked, {ids: 5})
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"(?s)feed a value .* 'Placeholder'.*product, picked = "
    ):
        tf.Session().run(product)


def test_a_constant_that_decided_a_shape_cannot_be_fed():
    size = tf.constant(2)
    square = tf.reshape(tf.range(4), [size + 0, -1])
    with pytest.raises(ValueError, match="Const:0 may not be fed"):
        tf.Session().run(square, {size: 4})


def test_threads_share_a_session_and_lose_no_update():
    count = tf.Variable(0)
    step, session = count.assign_add(1), started(tf)
    threads = [threading.Thread(target=lambda: [session.run(step) for _ in range(100)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert session.run(count) == 400


def test_version_2_s_spellings_build_the_graph_too():
    with tf2.name_scope("outer"):
        w = tf2.Variable([1.0, 2.0], name="w")
    with tf2.control_dependencies([w.assign_add([1, 1])]):
        y = tf2.reduce_sum(tf2.nn.relu(w), name="y")
    with tf2.GradientTape() as tape:
        square = tf2.reduce_sum(w * w)
    assert (w.name, y.name, tf2.executing_eagerly()) == ("outer/w:0", "y:0", False)
    session = started(tf)
    assert session.run(y) == 5
    assert session.run(tape.gradient(square, w)).tolist() == [4, 6]


def test_without_a_graph_the_ops_are_eager():
    with using(graph=None):
        w = tf.get_variable("w", initializer=[1.0, 2.0])
        tf.train.MomentumOptimizer(lambda: 0.25, 0.5).minimize(lambda: tf.reduce_sum(w * w, keep_dims=True))
        assert w.numpy().tolist() == [0.5, 1]
        with pytest.raises(RuntimeError, match="disable_eager_execution"):
            tf.placeholder(tf.float32)


def test_nothing_can_wait_for_an_op_that_its_branch_dropped():
    with tf.Graph().as_default():
        count, made = tf.Variable(0), []
        tf.cond(tf.placeholder(tf.bool), lambda: made.append(count.assign_add(1)) or 1, lambda: 0)
        with pytest.raises(ValueError, match="whose results do not need it"):
            tf.group(made)
