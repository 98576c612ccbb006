"""Loops stay in generated code when their values grow, and when a step calls Python."""

import functools
import io

import numpy as np
import pytest

from levada import keras, ops, tf
from levada.backends.cpu.executable import Executable
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.ops.repetition import FIRST_ROWS
from tests.support import Watched, arrays, assert_close, compiled, normal, reference

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def device():
    with using(device=(watched := Watched())):
        yield watched


@pytest.fixture
def calls(monkeypatch):
    """Every call into generated code, but for those that go on after a pause."""
    made, run = [], Executable._run
    monkeypatch.setattr(Executable, "_run", lambda self, *args: made.append(self) or run(self, *args))
    return made


def counted(count, step, *start, invariants=None):
    shapes = invariants and [(), *invariants]
    return ops.while_loop(lambda s: s[0] < count, lambda s: (s[0] + 1, *step(*s)), (0, *start), shapes)[1:]


def dynamic():
    return tf.TensorArray(tf.float32, 0, dynamic_size=True)


def appended(x, count):
    def step(i, x, rows):
        return tf.tanh(x) + 0.1, rows.write(i, x)

    return counted(count, step, x, dynamic())[1].stack()


def appended_sometimes(x, count):
    def step(i, x, rows):
        rows = tf.cond(tf.reduce_sum(x) > -9, lambda: rows.write(rows.size(), x), lambda: rows)
        rows = tf.cond(i % 3 == 0, lambda: rows.write(rows.size(), rows.read(i // 2) * x), lambda: rows)
        return tf.sin(x) + 0.1, rows

    return counted(count, step, x, dynamic())[1].stack()


def grown(x, count):
    def step(i, cache):
        weights = tf.nn.softmax(tf.linalg.matvec(cache, cache[-1]))
        return (tf.concat([cache, [tf.tanh(tf.linalg.matvec(cache, weights, True) + x)]], 0),)

    return counted(count, step, x[None], invariants=[(None, 3)])[0]


def with_slope(function):
    def both(x, count):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x, count)
            loss = tf.reduce_sum(y * y)
        return y, tape.gradient(loss, x, unconnected_gradients="zero")

    return both


@pytest.mark.parametrize("function", [appended, appended_sometimes])
def test_a_dynamic_array_grows_without_leaving_generated_code_for_each_step(function, calls):
    (x,), traced, count = normal((3,)), tf.function(function), convert(2 * FIRST_ROWS + 1)
    expected = reference(function, x, count)
    calls.clear()
    assert_close(arrays(traced(x, count)), expected)
    assert len(calls) < 12
    assert traced(x, convert(0)).shape == (0, 3)


@pytest.mark.parametrize("function", [appended, appended_sometimes, grown])
def test_the_gradient_of_a_growing_loop_is_not_compiled_for_each_trip_count(function, device):
    (x,), plain = normal((3,)), with_slope(function)
    traced, totals = tf.function(plain), []
    for count in map(convert, [5, 8, 6, 7, 11, 17, 9]):
        assert_close(arrays(traced(x, count)), reference(plain, x, count))
        totals.append(len(device.executables))
    assert totals[3] == totals[-1]


def test_the_second_derivative_of_a_growing_loop():
    plain = with_slope(lambda x, count: with_slope(grown)(x, count)[1])
    arguments = *normal((3,)), convert(2)
    assert_close(arrays(tf.function(plain)(*arguments)), reference(plain, *arguments))


def test_a_growing_loop_is_not_compiled_for_each_size_of_what_it_reads(device):
    def attended(memory):
        def step(i, rows):
            return (tf.concat([rows, tf.reduce_mean(memory * rows[-1], 0, True)], 0),)

        return counted(4, step, tf.ones((2, 3)), invariants=[(None, 3)])[0]

    traced, totals = tf.function(attended), []
    for length in range(3, 10):
        (memory,) = normal((length, 3))
        assert_close(arrays(traced(memory)), reference(attended, memory))
        totals.append(len(device.executables))
    assert totals[3] == totals[-1]


@pytest.mark.parametrize("index, words", [(3, "index 3 is past the end"), (-2, "index is negative")])
def test_the_spare_rows_of_a_dynamic_array_cannot_be_read(index, words):
    @tf.function
    def read(count, index):
        return counted(count, lambda i, rows: (rows.write(i, 1.0),), dynamic())[0].read(index)

    assert read(convert(3), convert(2)) == 1
    with pytest.raises(tf.errors.InvalidArgumentError, match=words):
        read(convert(3), convert(index))


@pytest.mark.parametrize("size", [0, 4])
def test_elements_may_differ_in_length_without_infer_shape(size):
    def pieces(x, count):
        start = tf.TensorArray(tf.float32, size, dynamic_size=not size, infer_shape=False).write(0, x[:2])
        (found,) = counted(count, lambda i, found: (found.write(i + 1, tf.sin(x[i % 2 * 2 :])),), start)
        return tf.concat([found.concat(), found.read(2)], 0)

    arguments, plain = (*normal((3, 2)), convert(3)), with_slope(pieces)
    assert_close(arrays(tf.function(plain)(*arguments)), reference(plain, *arguments))

    def stacked(x, count):
        start = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False)
        return counted(count, lambda i, found: (found.write(i, x[i // 2 :]),), start)[0].stack()

    assert tf.function(stacked)(arguments[0], convert(2)).shape == (2, 3, 2)
    with pytest.raises(tf.errors.InvalidArgumentError, match="shapes differ"):
        tf.function(stacked)(*arguments)


def test_a_loop_that_prints_and_asserts_is_one_call(calls):
    stream, total = io.StringIO(), tf.Variable(0.0)

    def step(i):
        total.assign_add(1.0)
        tf.debugging.assert_less(total, 400.0)
        tf.cond(i % 100 == 0, lambda: tf.print("at", i, total, output_stream=stream), lambda: None)
        tf.cond(i == 100, lambda: tf.print("half", output_stream=stream), lambda: None)
        return ()

    train = tf.function(lambda count: counted(count, step))
    train(convert(201))
    assert stream.getvalue().splitlines() == ["at 0 1", "at 100 101", "half", "at 200 201"]
    assert (len(calls), total.numpy()) == (1, 201)
    with pytest.raises(tf.errors.InvalidArgumentError):
        train(convert(300))


def test_python_in_a_step_may_keep_its_arguments_and_use_variables(calls):
    kept, seen, total = [], tf.Variable(0), tf.Variable(0)

    def keep(x):
        kept.append(x)
        return np.int32(seen.assign_add(1).numpy())

    def step(i):
        total.assign_add(tf.numpy_function(keep, [i], tf.TensorSpec((), tf.int32)))
        tf.cond(i == 1, lambda: tf.numpy_function(kept.append, [tf.strings.as_string(i)], []), list)
        return ()

    tf.function(lambda count: counted(count, step))(convert(20))
    assert kept == [0, 1, b"1", *range(2, 20)]
    assert total == 210
    assert len(calls) < 5


def test_python_in_a_step_sees_the_variables_that_the_loop_assigns_and_may_not_change_them():
    seen, total = [], tf.Variable(0)

    def looking(python):
        def step(i):
            total.assign_add(i)
            tf.cond(i % 2 == 1, lambda: tf.py_function(python, [], []), list)
            return ()

        tf.function(lambda: counted(4, step))()

    looking(lambda: seen.append(total.numpy()))
    assert seen == [1, 6]
    with pytest.raises(tf.errors.InvalidArgumentError, match="which the loop uses too"):
        looking(lambda: total.assign(0))


@pytest.mark.parametrize("wrapped", ["loop", "both"])
def test_the_gradient_of_an_episode_steps_its_environment_no_further(wrapped):
    weight, steps = tf.Variable(0.5), []

    def environment():
        steps.append(np.float32(len(steps) + 1))
        return steps[-1]

    @tf.function
    def episode():
        def step(i, values):
            return (values.write(i, weight * weight * tf.numpy_function(environment, [], tf.float32)),)

        return tf.reduce_sum(counted(4, step, dynamic())[0].stack())

    def slope():
        with tf.GradientTape() as tape:
            value = episode()
        return tape.gradient(value, weight)

    assert (tf.function(slope) if wrapped == "both" else slope)() == 10
    assert len(steps) == 4


def test_steps_per_execution_are_one_call_with_the_same_results(calls):
    x, y = normal((44, 3), (44, 1))

    def trained(count):
        model, ends = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")]), []
        model.compile("adam", "mse", steps_per_execution=count)
        noting = keras.callbacks.LambdaCallback(on_train_batch_end=lambda number, logs: ends.append(number))
        calls.clear()
        history = model.fit(x, y, batch_size=5, shuffle=False, verbose=0, callbacks=[noting]).history
        steps, loss = len(calls), model.evaluate(x, y, batch_size=5, verbose=0)
        return [*model.get_weights(), np.float32([*history["loss"], loss])], ends, steps

    (expected, _, singly), (found, ends, together) = trained(1), trained(4)
    assert_close(found, expected)
    assert (ends, singly - together) == ([3, 7, 8], 6)


def test_a_gradient_repeats_no_print_of_a_nested_branch():
    stream = io.StringIO()

    def shown(x):
        tf.print("step", output_stream=stream)
        return x * x

    def powers(x, count):
        return counted(count, lambda i, x: (tf.cond(i > 0, lambda: shown(x), lambda: x),), x)[0]

    assert tf.function(with_slope(powers))(convert(1.0), convert(3))[1] == 8
    assert stream.getvalue() == "step\n" * 2


@pytest.mark.parametrize("drop_remainder", [False, True])
def test_the_steps_before_the_end_of_an_iterator_count(drop_remainder):
    total, rounds = tf.Variable(0.0), tf.Variable(0)

    def several(iterator):
        def inner(i):
            total.assign_add(tf.reduce_sum(next(iterator)))
            return ()

        counted(9, lambda i: (rounds.assign_add(1), counted(2, inner))[1])

    with pytest.raises(tf.errors.OutOfRangeError):
        tf.function(several)(iter(tf.data.Dataset.from_tensor_slices(tf.range(10.0)).batch(2, drop_remainder)))
    assert (total.numpy(), rounds.numpy()) == (45, 3)


def test_a_carried_value_stays_in_place_through_branches_and_inner_loops(device):
    def filled(x, count):
        def step(i, table):
            table = tf.cond(i % 2 == 0, lambda: ops.scatter(table, i, x), lambda: table)
            (table,) = counted(2, lambda j, table: (ops.scatter(table, i + j, x, "sum"),), table)
            return (tf.cond(i > 1, lambda: table, lambda: ops.scatter(table, i + 1, -x)),)

        return counted(count, step, tf.zeros((1000, 3)))[0]

    arguments = *normal((3,)), convert(5)
    assert_close(arrays(tf.function(filled)(*arguments)), reference(filled, *arguments))
    (body,) = (plan for plans in device.executables[-1].plan.nested.values() for plan in plans)
    assert body.arena_size < 1000
    assert all(task.volume < 1000 for task in body.tasks())


def random_steps(rng, depth):
    """A function of a counter and three tables, made of updates, swaps, branches and loops."""
    a, b, c = map(int, rng.integers(3, size=3))
    inner = [random_steps(rng, depth - 1) for _ in range(2)] if depth else []
    kind = rng.integers(8 if depth else 5)

    def step(i, tables):
        x, y, z = (tables[number] for number in (a, b, c))
        if kind == 4:
            return [tables[(number + 1) % 3] for number in range(3)]
        if kind == 5:
            return ops.cond((i + a) % 2 == 0, lambda: inner[0](i, tables), lambda: inner[1](i, tables))
        if kind == 6:
            return inner[1](i, list(counted(i % 3, lambda j, *tables: inner[0](i + j, list(tables)), *tables)))
        if kind == 7:
            return inner[1](i, ops.cond(i % 3 != b, lambda: inner[0](i, tables), lambda: tables))
        new = [lambda: ops.scatter(x, i % 4, z[(i + 1) % 4] + 1), lambda: y, lambda: y[::-1] - z / 2, lambda: x + 1]
        return [new[kind]() if number == a else table for number, table in enumerate(tables)]

    return step


@pytest.mark.parametrize("seed", range(6))
def test_updates_in_place_overwrite_nothing_that_is_still_needed(seed):
    rng = np.random.default_rng(seed)
    steps = [random_steps(rng, 2) for _ in range(3)]

    def stepped(count, *tables):
        return counted(count, lambda i, *x: functools.reduce(lambda x, step: step(i, x), steps, list(x)), *tables)

    arguments = convert(5), *normal((4, 2), (4, 2), (4, 2))
    assert_close(compiled(stepped, *arguments), reference(stepped, *arguments))
