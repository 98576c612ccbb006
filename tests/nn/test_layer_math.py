"""What the shared math promises beyond the cases of any one front end."""

import numpy as np
import pytest

from levada import ops
from levada.core.conversion import convert
from levada.core.tape import Tape
from levada.nn import activations, attention, convolution, dropout, normalization, recurrent

RANDOM = np.random.default_rng(0)


def gradient(function, x):
    with Tape() as tape:
        tape.watch(x := convert(x))
        y = function(x)
    return tape.gradients([(y, ops.ones_like(y))], [x])[0].numpy()


@pytest.mark.parametrize("name", ["elu", "selu", "celu", "gelu", "silu", "mish", "log_sigmoid", "softsign"])
def test_activations_stay_finite_far_from_zero(name):
    extremes = [-1e4, -100.0, 100.0, 1e4]
    assert np.isfinite(getattr(activations, name)(extremes)).all()
    assert np.isfinite(gradient(getattr(activations, name), extremes)).all()


def test_relu6_is_flat_at_its_corners():
    assert gradient(activations.relu6, [0.0, 3.0, 6.0]).tolist() == [0, 1, 0]


def test_a_query_that_sees_nothing():
    scores, mask = convert([[1.0, 5.0], [1.0, 5.0]]), [[True, False], [False, False]]
    assert attention.attention_weights(scores, mask).numpy().tolist() == [[1, 0], [0, 0]]
    assert attention.attention_weights(scores, mask, "replace").numpy().tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize("as_rate", [float, convert])
def test_dropout_at_the_extreme_rates(as_rate):
    key, ones = ops.random.key_from([0]), np.ones(50, np.float32)
    np.testing.assert_array_equal(dropout.dropout(key, ones, as_rate(0.0)), 1)
    np.testing.assert_array_equal(dropout.dropout(key, ones, as_rate(1.0)), 0)


def test_a_transposed_convolution_with_given_padding_is_the_adjoint():
    x, w, padding = RANDOM.normal(size=(1, 8, 2)), RANDOM.normal(size=(3, 2, 4)), [(1, 1)]
    y = convolution.conv(x, w, 2, padding)
    back = convolution.transposed_conv(y, w, 2, padding, output_padding=[1])
    assert np.vdot(back, x) == pytest.approx(np.vdot(y, y))


def test_a_depthwise_kernel_must_have_the_channels_of_its_input():
    with pytest.raises(ValueError, match="4 channels"):
        convolution.depthwise_conv(np.ones((1, 3, 4)), np.ones((1, 2, 2)))


def test_the_order_of_an_lstms_gates_is_an_argument():
    projected, kernel, state = (
        RANDOM.normal(size=(2, 4, 3)),
        RANDOM.normal(size=(3, 4, 3)),
        RANDOM.normal(size=(2, 2, 3)),
    )

    def output(order):
        places = ["ifco".index(gate) for gate in order]
        x, w = (convert(part[:, places].reshape(-1, 12)) for part in (projected, kernel))
        return recurrent.Lstm(w, order=order)(x, list(convert(state)))[0]

    np.testing.assert_allclose(output("icfo"), output("ifco"))


def test_masked_elements_do_not_count_in_batch_statistics():
    x, mask = RANDOM.normal(size=(2, 3, 4)), np.array([[True, True, False], [True, False, False]])
    _, mean, variance = normalization.batch_norm(x, -1, None, None, 1e-3, mask)
    np.testing.assert_allclose([mean, variance], [x[mask].mean(0), x[mask].var(0)])
