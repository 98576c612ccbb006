import numpy as np
import pytest

from levada import tf


@pytest.fixture(autouse=True)
def checking():
    tf.debugging.enable_check_numerics()
    yield
    tf.debugging.disable_check_numerics()


@pytest.fixture(params=["eager", "compiled", "compiled under the tape"])
def run(request):
    """Runs a function of one tensor, and takes its gradient."""

    def gradient(function, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return tape.gradient(y, x)

    outer = tf.function(gradient) if request.param == "compiled" else gradient
    inner = tf.function if request.param == "compiled under the tape" else lambda function: function
    return lambda function, x: outer(inner(function), tf.constant(x))


def model(x):
    roots = tf.sqrt(x)
    return tf.reduce_sum(roots) * 2


def looping(x):
    return tf.scan(lambda total, item: total + model(item), x)


@pytest.mark.parametrize("function", [model, looping])
@pytest.mark.parametrize(("value", "report"), [(-1.0, "sqrt made a NaN"), (0.0, "divide made an infinity")])
def test_the_first_op_and_its_line_are_named_in_either_pass(run, function, value, report):
    with pytest.raises(tf.errors.InvalidArgumentError, match=report) as caught:
        run(function, [1.0, value])
    assert "roots = tf.sqrt(x)" in str(caught.value)


def test_a_nan_in_the_data_is_told_from_one_that_an_op_made(run):
    with pytest.raises(tf.errors.InvalidArgumentError, match="sqrt was given a NaN"):
        run(model, [np.nan])


def test_the_infinities_of_masks_and_padding_are_no_alarm(run):
    def masked(x):
        pooled = tf.nn.max_pool1d(x[None, :, None], 2, 2, "SAME")[0, :, 0]
        return tf.nn.softmax(tf.where([True, False], pooled, -np.inf))[0] + tf.random.normal([])

    assert run(masked, [1.0, 2.0, 3.0]).numpy().tolist() == [0, 0, 0]


def test_a_function_compiled_earlier_is_checked_only_while_checking_is_on():
    log = tf.function(tf.math.log)
    tf.debugging.disable_check_numerics()
    assert log(tf.zeros([])) == -np.inf
    tf.debugging.enable_check_numerics()
    with pytest.raises(tf.errors.InvalidArgumentError, match="log made an infinity"):
        log(tf.zeros([]))


class Roots(tf.keras.layers.Layer):
    def call(self, inputs):
        return model(inputs)


@pytest.mark.parametrize("eagerly", [False, True])
@pytest.mark.parametrize(
    ("make", "line"),
    [
        (Roots, "roots = "),
        (lambda: tf.keras.layers.Lambda(model), "roots = "),
        (lambda: tf.keras.layers.Activation(model), "roots = "),
        (lambda: tf.keras.Sequential([Roots()]), "roots = "),
        (lambda: tf.keras.layers.Lambda(tf.sqrt), "network = "),
    ],
)
def test_training_names_the_users_own_line_or_else_the_one_that_added_the_layer(make, line, eagerly):
    network = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1), make()])
    network.compile("sgd", lambda targets, outputs: outputs, run_eagerly=eagerly)
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"(?s)sqrt made a NaN.*{line}"):
        network.fit(np.array([[1.0], [-1.0]]), np.zeros(2), verbose=0)
