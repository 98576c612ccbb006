"""A function that has seen a size vary stops compiling for it."""

from dataclasses import make_dataclass

import numpy as np
import pytest

from levada import keras, ops, tf
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.deferred import defer
from levada.core.dispatch import using
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.deploy.onnx.reading.converters.resizing import resize as onnx_resize
from levada.nn import resizing
from levada.nn.pooling import Pool
from levada.runtime import Function, program
from levada.runtime.function import EagerFallbackWarning
from tests.support import Watched, arrays, assert_close, compiled, normal, reference, with_gradients

LENGTHS = [9, 14, 5, 33, 70, 300, 12]
OPEN = TensorType(dtypes.float32, (3, None, 4))


@pytest.fixture
def device():
    with using(device=(watched := Watched())):
        yield watched


def counts(function, plain, inputs, device):
    """How many graphs had been compiled after each call. The results are those of `plain`."""
    found = []
    for arguments in inputs:
        assert_close(arrays(function(*map(convert, arguments))), reference(plain, *arguments))
        found.append(len(device.executables))
    return found


def sequences(lengths=LENGTHS):
    return [normal((3, n, 4)) for n in lengths]


def attend(x):
    positions = ops.cast(ops.iota(ops.shape(x)[1]), x.dtype)[:, None]
    x = ops.conv(x + ops.sin(positions), ops.ones((3, 4, 4)) / 12, 2, "same")
    return ops.reduce_mean(ops.softmax(ops.matmul(x, x, transpose_b=True)) @ x, 1)


@pytest.mark.parametrize("signature", [None, [OPEN]])
def test_the_second_shape_is_the_last_to_be_traced_or_compiled(signature, device):
    function = Function(step := with_gradients(attend), signature)
    assert counts(function, step, sequences(), device) == [1, 2, 2, 2, 2, 2, 2]
    assert function.trace_count == (1 if signature else 2)


def test_a_last_batch_gets_a_plan_of_its_own_and_a_third_batch_size_frees_it(device):
    function = Function(ops.tanh)
    assert counts(function, ops.tanh, [normal((n, 4)) for n in (8, 5, 6, 7, 90)], device) == [1, 2, 3, 3, 3]
    assert [x.binding is None for x in device.executables] == [False, False, True]


def test_bits_do_not_depend_on_the_shapes_that_came_before(device):
    def step(x, w):
        return ops.normalize(ops.conv(x, w, 1, "same") @ w[0], (0, 1), 1e-3)[0] * attend(x)[:, None]

    function = Function(with_gradients(step))
    for n in 9, 14, 1100:
        inputs = normal((3, n, 4), (3, 4, 4))
        found = arrays(function(*inputs))
    assert len(device.executables) == 2
    assert [x.tobytes() for x in found] == [x.tobytes() for x in compiled(with_gradients(step), *inputs)]


@pytest.mark.parametrize("side", [24, 48])
def test_a_filter_s_gradient_in_a_free_number_of_parts_has_the_same_bits(side, device):
    function = Function(step := with_gradients(lambda x, w: ops.conv(x, w, 1, "same")))
    for batch in 2, 3, 4, 37:
        found = arrays(function(*(inputs := normal((batch, side, side, 2), (3, 3, 2, 4)))))
    assert len(device.executables) == 3
    assert [x.tobytes() for x in found] == [x.tobytes() for x in compiled(step, *inputs)]


def test_sizes_that_part_company_get_symbols_of_their_own(device):
    def join(x, y):
        return ops.concat([x, y], 1) * 2

    inputs = [normal((2, n), (2, m)) for n, m in [(3, 4), (5, 6), (8, 9), (8, 2), (4, 4), (30, 7)]]
    assert counts(Function(join), join, inputs, device) == [1, 2, 2, 3, 3, 3]


def test_a_size_of_one_still_broadcasts(device):
    inputs = [normal((2, n), (2, m)) for n, m in [(3, 3), (5, 5), (6, 1), (1, 4), (0, 1), (7, 1)]]
    step = with_gradients(ops.multiply)
    counts(function := Function(step), step, inputs, device)
    with pytest.raises(ShapeError, match=r"\(2, 4\) and \(2, 5\)"):
        function(*normal((2, 4), (2, 5)))


def test_a_trip_count_is_free_in_a_loop_and_in_its_gradient(device):
    def iterate(x):
        steps = ops.cast(ops.reduce_max(x), "int32")
        return ops.while_loop(lambda s: s[0] < steps, lambda s: [s[0] + 1, ops.tanh(s[1] + x)], [convert(0), x])[1]

    step, inputs = with_gradients(iterate), [[np.array([n + 0.5, -1], "f")] for n in (3, 4, 6, 9, 40)]
    assert len(set(counts(Function(step), step, inputs, device)[1:])) == 1


def filled_in_a_loop(x):
    rows = tf.TensorArray(x.dtype, length := tf.shape(x)[1], element_shape=x[:, 0].shape)
    return tf.while_loop(lambda i, _: i < length, lambda i, a: (i + 1, a.write(i, x[:, i])), (0, rows))[1].stack()


@pytest.mark.parametrize(
    "step",
    [
        filled_in_a_loop,
        lambda x: x * tf.range(tf.shape(x)[1], dtype=x.dtype)[:, None],
        lambda x: tf.range(tf.cast(tf.shape(x)[1], x.dtype), -3.0, -2.0) * x[0, 0, 0],
    ],
)
def test_a_length_that_is_counted_stays_free(step, device):
    function = Function(step)
    assert counts(function, step, sequences([9, 14, 5, 33]), device) == [1, 2, 2, 2]
    assert function.trace_count == 2


def test_a_deferred_op_that_was_given_a_shape_follows_its_sizes(device):
    function = Function(step := lambda x: tf.reshape(x[x < 99], x.shape))
    counts(function, step, sequences([9, 14, 5, 33]), device)
    assert function.trace_count == 2


def test_both_passes_of_a_call_under_a_tape_are_free(device):
    function = Function(attend)
    assert counts(with_gradients(function), with_gradients(attend), sequences(), device)[1:] == [4] * 6


def test_the_stretches_around_a_host_step_are_free(device):
    def step(x):
        total = ops.host_call(np.sum, [ops.tanh(x)], [x.type.with_shape(())], pure=True)[0]
        return ops.ones(ops.shape(x)[1:]) * total

    assert counts(Function(step), step, sequences(), device)[1:] == [4] * 6


def test_a_host_function_that_holds_a_size_gets_the_right_one(device):
    def step(x):
        length = x.dims[1]
        return ops.host_call(lambda x: np.float32(length + 1), [x], [x.type.with_shape(())], pure=True)[0]

    counts(Function(step), step, sequences(), device)


def test_a_failed_check_names_the_size_of_its_own_call(device):
    function = Function(lambda x, i: ops.gather(x, i, 1))
    for (x,) in sequences([9, 14]):
        function(x, convert(8))
    with pytest.raises(InvalidArgumentError, match=r"index 8 is not in \[0, 5\)"):
        function(*sequences([5])[0], convert(8))


@pytest.mark.parametrize("use", [lambda n: n + 1, lambda n: n**0.5, lambda n: len(range(n)), lambda n: n > 20])
def test_tf_function_runs_its_python_for_each_shape_with_true_ints(use, device):
    seen = []

    def step(x):
        seen.append(n := x.shape[1])
        return tf.reshape(x, [3, n * 4]) * tf.cast(use(n), x.dtype)

    function = tf.function(step)
    for (x,) in sequences():
        assert_close(arrays(function(x)), [x.reshape(3, -1) * np.float32(use(x.shape[1]))])
    assert seen == LENGTHS and all(isinstance(n, int) for n in seen)
    assert function.experimental_get_tracing_count() == len(LENGTHS)


def test_graphs_that_come_out_alike_share_their_plan(device):
    def step(x):
        _, n, depth = x.shape
        return tf.scan(lambda total, item: tf.tanh(total + item), tf.reshape(x, [3 * n, depth]))[n - 1]

    assert counts(tf.function(step), step, sequences(), device) == [1, 2, 2, 2, 2, 2, 2]


def test_a_graph_that_pins_a_size_is_not_like_the_next_one():
    function = tf.function(lambda x: tf.ensure_shape(x, [3, int(x.shape[1]), 4]) + 1)
    assert [function(x).shape[1] for (x,) in sequences([9, 14, 5, 33])] == [9, 14, 5, 33]


def test_calls_that_are_refused_do_not_use_up_the_attempts_at_free_sizes(device):
    function = Function(lambda x: x @ ops.ones((4, 2)))
    function(ops.ones((3, 9, 4)))
    for n in range(5, 11):
        with pytest.raises(ShapeError):
            function(ops.ones((3, n, n)))
    assert counts(function, lambda x: x @ ops.ones((4, 2)), sequences(), device) == [1, 2, 2, 2, 2, 2, 2]


def test_sizes_that_part_company_one_by_one_still_end_in_one_plan(device):
    shapes = [[2] * 5, *([3 + n] * (5 - n) + [9 * n + 7 * k for k in range(n)] for n in range(5))]
    inputs = [normal(*[(n,) for n in sizes]) for sizes in [*shapes, (4, 9, 3, 8, 2), (7, 2, 2, 5, 6)]]
    join = tf.function(lambda *xs: tf.concat(xs, 0))
    assert counts(join, join.python_function, inputs, device)[-3:] == [6] * 3


def test_graphs_are_alike_whichever_size_is_the_largest(device):
    inputs = [normal(shape) for shape in [(2, 9), (3, 14), (20, 5), (4, 30)]]
    assert counts(tf.function(lambda x: x + 1), lambda x: x + 1, inputs, device) == [1, 2, 2, 2]


def test_each_shape_starts_its_own_seeded_streams_in_one_plan(device):
    def noisy(x):
        return tf.nn.dropout(x, 0.5) + tf.random.uniform(x.shape, seed=3)

    tf.random.set_seed(1)
    function, inputs = tf.function(noisy), sequences([9, 14, 5, 33, 5])
    found = [function(x).numpy() for (x,) in inputs]
    assert len(device.executables) == 2
    fresh = tf.function(noisy)
    np.testing.assert_array_equal([found[2], found[4]], [fresh(*inputs[2]), fresh(*inputs[4])])
    tf.random.set_seed(1)
    np.testing.assert_array_equal(function(*inputs[2]), found[2])


def test_a_shape_that_is_kept_has_the_sizes_of_its_own_call():
    kept = [tf.TensorShape([3, 9, 4])]

    @tf.function
    def step(x):
        kept.append(x.shape)
        return x.shape != kept[-2], x.shape, int(tf.get_static_value(tf.size(x)))

    for number, n in enumerate([9, 14, 5]):
        is_new, shape, size = step(*normal((3, n, 4)))
        assert (bool(is_new), shape.numpy().tolist(), int(size)) == (number > 0, [3, n, 4], 12 * n)
        assert kept[-1] == tf.zeros(kept[-1]).shape == (3, n, 4) and not kept[-1].is_compatible_with([3, 2, 4])


def reads_its_shape_when_it_runs(x):
    return ops.host_call(lambda _: np.float32(x.shape[1]), [x], [x.type.with_shape(())], pure=True)[0]


def reads_its_shape_when_it_is_specialized(x):
    return x / float(x.shape[1]) if x.type.is_static else defer(reads_its_shape_when_it_is_specialized, [x], x.type)


def compares_a_size_with_an_array(x):
    return x * int((np.arange(10) == x.dims[1]).sum() + (np.arange(10) * x.dims[1] < 30).sum())


@pytest.mark.parametrize(
    ("step", "signature"),
    [
        (reads_its_shape_when_it_runs, None),
        (reads_its_shape_when_it_is_specialized, [OPEN]),
        (compares_a_size_with_an_array, None),
    ],
)
def test_a_size_that_becomes_a_number_is_not_kept_for_other_shapes(step, signature, device):
    counts(Function(step, signature), step, sequences([9, 14, 5, 7]), device)


def test_results_that_are_no_tensors_have_the_sizes_of_their_call():
    shaped = make_dataclass("Shaped", ["dims"])
    function = Function(lambda x: shaped(x.dims))
    assert [repr(function(x).dims) for (x,) in sequences([9, 14, 5])] == [f"(3, {n}, 4)" for n in (9, 14, 5)]


@pytest.mark.parametrize(
    "step",
    [
        lambda x: resizing.resize(x, [2 * n for n in x.dims[1:3]]),
        lambda x: resizing.resize_to_fit(x, (5, 4), "nearest", crop=True),
        lambda x: resizing.resize(x, (5, 4), "bicubic", grid="corners"),
        lambda x: onnx_resize(x, sizes=(2, 11, 3 * x.dims[2], 3), mode="linear"),
        Pool((3, 3), (2, 2), (1, 1)).average,
        lambda x: ops.concat([x[..., :0] * 2, x], -1) + tf.ones(x.shape),
    ],
)
def test_images_of_any_size_share_a_plan_and_its_bits(step, device):
    function = Function(step)
    for height, width in (6, 9), (13, 12), (20, 23):
        found = arrays(function(*(inputs := normal((2, height, width, 3)))))
    assert len(device.executables) == 2
    assert [x.tobytes() for x in found] == [x.tobytes() for x in compiled(step, *inputs)]


def test_reduce_retracing_hides_a_size_from_the_second_trace(device):
    seen = []
    function = tf.function(lambda x: seen.append(x.shape.as_list()) or x + 1, reduce_retracing=True)
    counts(function, lambda x: x + 1, sequences(), device)
    assert seen == [[3, 9, 4], [3, None, 4]]


def test_a_keras_model_trains_on_new_lengths_as_one_that_is_compiled_for_each(device):
    def losses(is_fresh):
        keras.utils.set_random_seed(0)
        layers = [keras.layers.Embedding(9, 4, mask_zero=True), keras.layers.GRU(3), keras.layers.Dense(1)]
        model, found = keras.Sequential([keras.Input((None,), dtype="int32"), *layers]), []
        model.compile("sgd", "mse")
        for n in 4, 7, 20, 33:
            if is_fresh:
                model.compile("sgd", "mse")
            model.reset_metrics()
            found.append(model.train_on_batch(np.arange(3 * n).reshape(3, n) % 9, np.ones(3)))
            compilations.append(len(device.executables))
        return found

    compilations = []
    assert losses(is_fresh=False) == losses(is_fresh=True)
    assert compilations[1] == compilations[3] < compilations[5] < compilations[7]


def test_an_eager_op_stops_compiling_too(device):
    inputs = [normal((n, 64)) for n in range(20, 30)]
    assert counts(ops.softmax, ops.softmax, inputs, device)[4:] == [5] * 6


def test_going_op_by_op_comes_with_a_warning(device, monkeypatch):
    monkeypatch.setattr(program, "DATA_SPECIALIZATIONS", 1)
    monkeypatch.setattr("levada.runtime.families.FAMILIES", 1)

    key = ops.random.key_from([1, 2])

    def step(x):
        return ops.reduce_sum(x[x > 0], 0) + ops.random.sample("poisson", key, ops.shape(x[x > 0]), [0.0], x.dtype)

    with pytest.warns(EagerFallbackWarning, match="op by op"):
        counts(Function(step), step, [[np.arange(8.0) - n] for n in range(5)], device)
