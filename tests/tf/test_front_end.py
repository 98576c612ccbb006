"""What TensorFlow cannot be the oracle for: Levada's own limits, warnings and random numbers."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import keras, tf
from levada.runtime.function import EagerFallbackWarning


@pytest.mark.parametrize("path", ["nothing", "nn.nothing", "math.nothing", "config.experimental.nothing"])
def test_a_missing_name_says_so(path):
    with pytest.raises(AttributeError, match=f"^Levada lacks `tf.{path}`"):
        eval(f"tf.{path}")


def test_importing_loads_neither_keras_nor_the_compiler():
    code = "import sys; from levada import tf; tf.ones(2) + 1; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"levada.keras", "levada.data", "llvmlite"} & set(loaded)


def test_keras_s_weights_are_variables_and_a_module_finds_them():
    owner = tf.Module()
    owner.layers = {"dense": keras.layers.Dense(2)}
    owner.layers["dense"](tf.ones((1, 3)))
    assert tf.keras is keras
    assert [(isinstance(w, tf.Variable), w.shape) for w in owner.trainable_variables] == [
        (True, (3, 2)),
        (True, (2,)),
    ]


def test_functions_have_their_public_names():
    for function in tf.nn.relu, tf.tanh, tf.reduce_sum, tf.reshape:
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: tf.linalg.diag_part(tf.eye(3), k=(0, 1)), "k="),
        (lambda: tf.nn.max_pool(tf.ones((1, 2, 2, 2)), [1, 1, 1, 2], 1, "VALID"), "ksize"),
        (lambda: tf.nn.conv2d(tf.ones((1, 2, 2, 2)), tf.ones((1, 1, 2, 2)), 1, "SAME", "HWCN"), "data_format"),
        (
            lambda: tf.config.set_logical_device_configuration(
                tf.config.list_physical_devices()[0], [tf.config.LogicalDeviceConfiguration(1024)]
            ),
            "memory_limit",
        ),
        (lambda: tf.zeros([2], layout="x"), "layout"),
    ],
)
def test_an_argument_that_is_not_honoured_is_refused_by_name(call, argument):
    with pytest.raises((NotImplementedError, ValueError, TypeError), match=argument):
        call()


def test_asking_for_a_missing_device_warns_and_runs_on_the_cpu():
    with pytest.warns(UserWarning, match="no device /device:TPU:0.*run on /device:CPU:0"), tf.device("/TPU:0"):
        assert tf.ones(1).device.endswith("CPU:0")


FILTERS = tf.reshape(tf.range(36.0), (3, 3, 2, 2))


@pytest.mark.parametrize(
    "op",
    [
        lambda x, order, layout: tf.nn.conv2d(
            x, FILTERS, order([1, 2, 1, 1]), order([[0, 0], [1, 0], [0, 2], [0, 0]]), layout
        ),
        lambda x, order, layout: tf.nn.conv2d_transpose(x, FILTERS, order([1, 8, 12, 2]), 2, "SAME", layout),
        lambda x, order, layout: tf.nn.separable_conv2d(x, FILTERS, tf.ones((1, 1, 4, 3)), [1] * 4, "SAME", layout),
        lambda x, order, layout: tf.nn.max_pool(x, order([1, 2, 3, 1]), 2, "SAME", layout),
        lambda x, order, layout: tf.nn.avg_pool2d(x, 3, order([1, 1, 2, 1]), "VALID", layout),
        lambda x, order, layout: tf.nn.space_to_depth(x, 2, layout),
    ],
)
def test_channels_first_is_channels_last_transposed(op):
    """TensorFlow's own CPU kernels lack most of this layout."""
    x, first = tf.reshape(tf.range(48.0), (1, 4, 6, 2)), [0, 3, 1, 2]
    found = op(tf.transpose(x, first), lambda values: [values[axis] for axis in first], "NCHW")
    assert_allclose(found, tf.transpose(op(x, list, "NHWC"), first))


def test_a_function_that_needs_values_warns_once_and_names_its_line():
    @tf.function
    def size(x):
        return x if x.numpy() > 0 else -x

    with pytest.warns(EagerFallbackWarning, match="return x if x.numpy") as warnings:
        assert [int(size(tf.constant(x))) for x in (2, -3, -4.0)] == [2, 3, 4]
    assert len(warnings) == 1


def test_a_function_that_gives_a_sparse_tensor_runs_eagerly():
    with pytest.warns(EagerFallbackWarning, match="SparseTensor"):
        assert_array_equal(tf.function(tf.sparse.from_dense)(tf.constant([0, 7])).values, [7])


def test_a_compiled_method_does_not_keep_its_instance_alive():
    class Scaler:
        @tf.function
        def twice(self, x):
            return x * 2

    scaler = Scaler()
    assert scaler.twice(tf.ones([])) == 2
    watch = weakref.ref(scaler)
    del scaler
    gc.collect()
    assert watch() is None


def test_a_deep_copy_s_function_uses_the_copy_s_variables():
    class Counter(tf.Module):
        def __init__(self):
            self.count, self.step = tf.Variable(0), tf.function(self.advance)

        def advance(self):
            return self.count.assign_add(1)

    original = Counter()
    original.step()
    assert (int(copy.deepcopy(original).step()), int(original.count)) == (2, 1)


def test_print_runs_on_every_call_and_in_order(capsys):
    count = tf.Variable(0)

    @tf.function
    def step():
        tf.print("before", count, end=" ")
        count.assign_add(1)
        tf.print("after", count)

    step(), step()
    assert capsys.readouterr().err == "before 0 after 1\nbefore 1 after 2\n"


def test_python_functions_are_decorators_too():
    @tf.numpy_function(Tout=tf.TensorSpec([], tf.int32))
    def length(text):
        return len(text.decode())

    @tf.py_function(Tout=tf.int32)
    def halved(n):
        return n.numpy() // 2

    assert tf.function(lambda text: halved(length(text)))(tf.constant("四个汉字")) == 2


def test_an_exclusive_case_refuses_two_true_conditions():
    with pytest.raises(tf.errors.InvalidArgumentError, match="exclusive"):
        tf.case([(True, lambda: 1), (True, lambda: 2)], exclusive=True)


def test_distributions_take_their_parameters():
    tf.random.set_seed(0)
    for draws, mean, deviation in [
        (tf.random.normal([9000], 3, 2), 3, 2),
        (tf.random.uniform([9000], -1, 5), 2, 3**0.5),
        (tf.random.truncated_normal([9000], 1, 2), 1, 2 * 0.8796),
        (tf.random.gamma([9000], 4.0, 2.0), 2, 1),
        (tf.random.Generator.from_seed(1).binomial([9000], 16, 0.5), 8, 2),
        (tf.nn.dropout(tf.ones(9000), 0.2), 1, 0.5),
    ]:
        assert_allclose([np.mean(draws), np.std(draws)], [mean, deviation], rtol=0.04)


def test_a_sampler_s_expected_counts_are_its_frequencies():
    tf.random.set_seed(0)
    every = tf.range(20, dtype=tf.int64)[:, None]
    sample = tf.random.log_uniform_candidate_sampler(every, 1, 9000, False, 20)
    assert_allclose(np.bincount(sample.sampled_candidates), sample.true_expected_count[:, 0], rtol=0.25)
    assert sorted(tf.random.log_uniform_candidate_sampler(every, 1, 20, True, 20)[0].numpy()) == list(range(20))


@pytest.mark.parametrize("loss", [tf.nn.nce_loss, tf.nn.sampled_softmax_loss])
def test_a_sampled_loss_teaches_the_full_classifier(loss):
    tf.random.set_seed(0)
    weights, inputs, labels = tf.Variable(tf.zeros((30, 4))), tf.eye(4), tf.constant([[3], [11], [20], [29]])

    @tf.function
    def step():
        with tf.GradientTape() as tape:
            losses = loss(weights, tf.zeros(30), labels, inputs, 8, 30)
        weights.scatter_sub(tape.gradient(losses, weights))

    for _ in range(50):
        step()
    assert_array_equal(tf.argmax(weights), labels[:, 0])


def test_a_cast_keeps_a_tensor_sparse_or_ragged():
    sparse = tf.cast(tf.SparseTensor([[0, 1]], np.array([2.5]), [1, 2]), tf.float32)
    assert sparse.dtype == tf.float32
    assert tf.sparse.to_dense(sparse).numpy().tolist() == [[0, 2.5]]
    assert tf.cast(tf.ragged.constant([[[1.5], []], [[2.5, 3.5]]]), tf.int32).to_list() == [[[1], []], [[2, 3]]]


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ((), [[b"a,;b", b"c"], [b"", b""]]),
        ((",;",), [[b"a", b"b c"], [b"", b""]]),
        ((",;", False), [[b"a", b"", b"b c"], [b"", b"", b""]]),
        (("",), [[b"a", b",", b";", b"b", b" ", b"c"], [b""] * 6]),
    ],
)
def test_the_old_string_split_separates_at_each_byte_of_the_delimiter(arguments, rows):
    pieces = tf.string_split(["a,;b c", ""], *arguments)
    assert tf.sparse.to_dense(pieces).numpy().tolist() == rows
    assert pieces.values.numpy().tolist() == rows[0]
