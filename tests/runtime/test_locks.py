"""Models with no variable in common run at once, and those that share one lose no update."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from levada import ops, tf
from levada.ops.host import Foreign

PATIENCE = 60


@dataclass(frozen=True, eq=False)
class Meet(Foreign):
    """Waits, in the middle of a compiled call, until the other parties are there too."""

    barrier: threading.Barrier

    def infer(self, x):
        return x

    def reference(self, x):
        self.barrier.wait(PATIENCE)
        return x

    def differentiable(self, which):
        return False


def at_once(*jobs):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(jobs)) as threads:
            return [future.result(PATIENCE) for future in [threads.submit(job) for job in jobs]]
    finally:
        sys.setswitchinterval(interval)


def under_a_tape(function):
    def call(*arguments):
        with tf.GradientTape():
            return function(*arguments)

    return call


@pytest.mark.parametrize("wrap", [lambda step: step, under_a_tape], ids=["plain", "taped"])
def test_unrelated_models_are_inside_their_steps_at_once(wrap):
    tf.random.set_seed(None)  # So that both draw from the shared generator.
    meet, variables = Meet(threading.Barrier(3)), [tf.Variable(1.0) for _ in range(3)]
    steps = [
        wrap(tf.function(lambda v=v: v.assign(meet(v + tf.math.ceil(tf.random.uniform((), 0.5, 1))))))
        for v in variables[:2]
    ]

    def eager():
        while meet.barrier.n_waiting < 2 and not meet.barrier.broken:
            pass
        variables[2].assign_add(1.0)
        meet.barrier.wait(PATIENCE)

    at_once(*steps, eager)
    assert [float(v) for v in variables] == [2, 2, 2]


def test_no_update_is_lost_while_models_come_to_share_variables():
    ring, zero = [tf.Variable(0.0) for _ in range(6)], tf.Variable(0.0)

    def adding(*variables):
        return tf.function(lambda: [v.assign_add(1.0) for v in variables] and None)

    def compiled(start, wrap):
        for number in range(start, start + len(ring)):
            step = wrap(adding(ring[number % len(ring)], ring[(number + 1) % len(ring)]))
            for _ in range(10):
                step()

    def eager(order):
        for _ in range(20):
            for variable, other in zip(order, order[::-1], strict=True):
                variable.modify(lambda old, other=other: old + 1 + zero * other)

    at_once(
        lambda: compiled(0, lambda step: step),
        lambda: compiled(3, under_a_tape),
        lambda: eager(ring),
        lambda: eager(ring[::-1]),
    )
    assert [float(v) for v in ring] == [80] * len(ring)


@pytest.mark.parametrize("wrap", [lambda step: step, under_a_tape], ids=["plain", "taped"])
def test_threads_and_failed_calls_neither_skip_nor_repeat_a_key(wrap):
    def keys(index):
        return tf.gather(ops.stack([ops.random.next_key(), ops.random.next_key()]), index)

    def drawing(function):
        return lambda: [key for _ in range(50) for key in function(tf.constant([0, 1])).numpy().tolist()]

    tf.random.set_seed(1)
    expected, step = [key for _ in range(3) for key in drawing(keys)()], wrap(tf.function(keys))
    tf.random.set_seed(1)
    with pytest.raises(tf.errors.InvalidArgumentError):
        step(tf.constant([0, 2]))
    found = at_once(drawing(step), drawing(step), drawing(keys))
    assert sorted(key for part in found for key in part) == sorted(expected)


def test_an_update_may_call_a_compiled_function_of_its_variable():
    v, w = tf.Variable(1.0), tf.Variable(2.0)
    total = tf.function(lambda: v + w)
    v.modify(lambda _: total())
    assert float(total()) == 5
    v.modify(lambda _: total())
    assert float(v) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_fork_waits_for_a_step_that_is_under_way():
    meet, v = Meet(threading.Barrier(2)), tf.Variable(1.0)
    step = tf.function(lambda: v.assign(meet(meet(v + 1) * 2)))
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(int(v.assign_add(3.0))))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(step)
        meet.barrier.wait(PATIENCE)
        threading.Timer(0.05, meet.barrier.wait, [PATIENCE]).start()
        child.start()
    child.join(PATIENCE)
    assert child.exitcode == 7
