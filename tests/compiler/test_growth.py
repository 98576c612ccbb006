"""Work grows with the graph, and no faster. These count it; `benchmarks/compile_time.py` times it."""

import sys

import numpy as np
import pytest

from levada import tf
from levada.compiler import debugging
from levada.compiler.passes.layout import simplify_layout
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.runtime import Function
from tests.support import Watched, assert_close, compiled, normal, plan_of, reference


def python_calls(action, *arguments, most=2_000_000):
    count = 0

    def hear(frame, event, argument):
        nonlocal count
        count += event == "call"
        assert count < most

    sys.setprofile(hear)
    try:
        action(*arguments)
    finally:
        sys.setprofile(None)
    return count


def residual_blocks(depth):
    def network(x):
        for _ in range(depth):
            x = x + tf.nn.moments(x, [0])[1]
        return x

    x = convert(np.zeros((4, 8), "f"))
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(network)(x)
    tape.gradient(y, x)


def test_compiling_under_a_tape_takes_work_in_proportion_to_the_depth(monkeypatch):
    monkeypatch.setattr(debugging, "observers", [])
    with using(device=Watched()):
        residual_blocks(5)
        assert python_calls(residual_blocks, 25) < 6 * python_calls(residual_blocks, 5)


def unrolled(rows):
    def gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = sum(x[row] * (1.0 + number) for number, row in enumerate(rows))
        return tape.gradient(y, x)

    return gradient


def test_the_gradient_of_an_unrolled_loop_over_rows_is_joined_with_work_in_proportion():
    def work(count):
        graph = Function(unrolled(range(count))).trace(tf.zeros((count, 3)).type).graph
        assert not any(node.primitive.name == "add" for node in simplify_layout(graph.pruned()).nodes)
        return python_calls(simplify_layout, graph.pruned())

    assert work(200) < 11 * work(20)


def test_rows_that_are_read_twice_out_of_order_or_never_have_their_gradients():
    plan_of(unrolled([5, 1, 7, 2, 2, 6, 5, 3]), *normal((9, 3)))


def filling(steps, pick):
    def gradient(x):
        def step(i, h, array):
            return i + 1, tf.tanh(h + pick(x, i)), array.write(i, h * h)

        with tf.GradientTape() as tape:
            tape.watch(x)
            start = (0, pick(x, 0), tf.TensorArray("float32", steps))
            y = tf.while_loop(lambda i, *_: i < steps, step, start)[2].stack()
        return y, tape.gradient(y, x)

    return gradient


def copied_bytes(plan):
    return sum(y.type.nbytes for y, _ in plan.moves)


PICKS = {0: lambda x, i: x[i], 1: lambda x, i: x[:, i], 2: lambda x, i: tf.gather(x, i // 2, axis=2)}


@pytest.mark.parametrize("axis", PICKS)
def test_a_step_of_a_loop_and_of_its_gradient_costs_the_same_at_any_length(axis):
    def work_of_steps(steps):
        (x,), device = normal(tuple(steps if n == axis else 8 for n in range(3))), Watched()
        function = filling(steps, PICKS[axis])
        assert_close(compiled(function, x, device=device), reference(function, x))
        bodies = [body for call in device.executables for plans in call.plan.nested.values() for body in plans]
        assert len(bodies) == 3
        return sum(copied_bytes(body) + sum(task.cycles for task in body.tasks()) for body in bodies)

    assert work_of_steps(60) < 1.1 * work_of_steps(6)


def test_a_loop_of_no_steps_leaves_an_array_of_zeros():
    @tf.function
    def fill(count):
        step = lambda i, array: (i + 1, array.write(i, tf.ones(2)))  # noqa: E731
        return tf.while_loop(lambda i, _: i < count, step, (0, tf.TensorArray("float32", 3)))[1].stack()

    assert fill(tf.constant(0)).numpy().tolist() == [[0, 0]] * 3
    assert fill(tf.constant(2)).numpy().tolist() == [[1, 1], [1, 1], [0, 0]]


def test_an_array_is_written_in_place_though_a_branch_follows():
    def fill(x):
        def step(i, h, array):
            array = array.write(i, h)
            return i + 1, tf.cond(i < 3, lambda: h * 2, lambda: h + 1), array

        return tf.while_loop(lambda i, *_: i < 50, step, (0, x, tf.TensorArray("float32", 50)))[2].stack()

    (x,) = normal(8)
    ((body,),) = plan_of(fill, x).nested.values()
    assert copied_bytes(body) < 2 * x.nbytes
