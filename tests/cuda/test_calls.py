"""Variables, graphs, errors and front ends on a GPU."""

import numpy as np
import pytest

from levada import caffe, keras, mx, ops, tf
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.variable import Variable
from levada.distribute.collectives import sum_over_ranks
from levada.runtime import Function
from tests.cuda import simulator
from tests.distribute.test_overlap import Twins
from tests.support import assert_close, normal


@pytest.fixture
def calls(gpu):
    if gpu.card.name != "Simulated":
        pytest.skip("only the simulator lists its calls")
    return simulator.calls


def test_a_step_is_one_graph_and_moves_only_its_batch_and_its_loss(gpu, calls):
    w = Variable(normal((5, 3))[0])

    @Function
    def step(x, labels):
        with tf.GradientTape() as tape:
            loss = ops.reduce_mean(ops.sparse_softmax_cross_entropy(labels, x @ w))
        w.assign_sub(tape.gradient(loss, w))
        return loss

    with using(device=gpu):
        for _ in range(3):
            calls.clear()
            step(normal((4, 5))[0], np.array([0, 1, 2, 0], np.int32))
    assert calls == ["upload 80", "upload 16", "graph", "download 4", "download 1"]


def test_the_host_and_the_card_see_each_other_s_updates(gpu):
    count = Variable(np.zeros(3, "f"))
    look = Function(lambda: count * 1)
    bump = Function(lambda: (count.assign(count + 1), None)[1])

    def on_card(function):
        with using(device=gpu):
            return function()

    for expected, change in enumerate([lambda: on_card(bump)] * 3 + [bump, lambda: count.assign(count + 1)] * 2, 1):
        change()
        assert (on_card(look).numpy()[0], look().numpy()[0]) == (expected, expected)
    view = count.cell.expose()
    for value in 20, 30:
        view[:] = value
        on_card(bump)
        assert view[0] == value + 1


def test_a_failed_check_names_its_line_and_assigns_nothing(gpu):
    table = Variable(np.ones((3, 2), "f"))

    @Function
    def step(index):
        table.assign(table + ops.gather(table, index))

    with using(device=gpu):
        for _ in range(2):
            step(convert(0))
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)index 90000000.*table.assign"):
            step(convert(90_000_000))
        step(convert(0))
    assert table.numpy().tolist() == [[8, 8]] * 3


def test_running_out_of_memory(gpu):
    with using(device=gpu), pytest.raises(tf.errors.ResourceExhaustedError, match="GPU is out of memory"):
        Function(lambda x: ops.broadcast_to(x, (2**20, 2**20)) + 1)(convert(1.0))


def test_a_graph_that_is_split_between_the_cpu_and_the_gpu(gpu):
    def function(where, x, w):
        with tf.GradientTape() as tape:
            tape.watch(w)
            with tf.device(where):
                y = tf.tanh(x @ w)
            loss = tf.reduce_sum(y * y)
        return loss, tape.gradient(loss, w)

    inputs = normal((4, 5), (5, 3))
    assert_close(*([y.numpy() for y in tf.function(function)(where, *inputs)] for where in ("GPU:0", "CPU:0")))


def fitted(scope):
    keras.utils.set_random_seed(0)
    with scope:
        layers = keras.layers
        model = keras.Sequential([layers.Conv1D(4, 3), layers.LSTM(3), layers.Dense(1)])
        model.compile("sgd", "mse")
        model.fit(*normal((24, 7, 2), (24, 1)), batch_size=8, epochs=2, verbose=0)
    return model.get_weights()


def test_fit_gives_the_cpu_s_weights(gpu):
    expected = fitted(tf.device("CPU:0"))
    assert_close(fitted(tf.device("GPU:0")), expected)
    assert_close(fitted(tf.distribute.MirroredStrategy().scope()), expected)


def test_fit_sends_each_batch_ahead(gpu, calls):
    calls.clear()
    fitted(tf.device("GPU:0"))
    assert calls.count(f"upload {8 * 7 * 2 * 4}") == calls.count(f"copy {8 * 7 * 2 * 4}") == 6


@pytest.mark.parametrize(
    ("others_card", "way"), [("another", ["graph"]), (None, ["graph", "download 48", "upload 1"])]
)
def test_a_sum_over_ranks_is_in_the_graph_unless_they_share_a_card(others_card, way, gpu, calls):
    world = Twins()
    world.gather = lambda own: [own, others_card or own]
    function, (x,) = Function(lambda x: sum_over_ranks(world, [x + 1, x * x])), normal((2, 3))
    with using(device=gpu):
        for _ in range(3):
            calls.clear()
            assert_close([y.numpy() for y in function(x)], [2 * x + 2, 2 * x * x])
    assert calls[1 : len(way) + 1] == way and ("download 48" in calls) == (others_card is None)


def test_a_caffe_net_that_switches_mode_in_mid_training(gpu, tmp_path):
    (path := tmp_path / "solver.prototxt").write_text("""
        net_param {
            layer { name: "in" type: "DummyData" top: "x" top: "y" dummy_data_param {
                shape { dim: 4 dim: 2 dim: 5 dim: 5 } shape { dim: 4 dim: 3 dim: 3 dim: 3 }
                data_filler { type: "gaussian" } } }
            layer { name: "conv" type: "Convolution" bottom: "x" top: "z"
                    convolution_param { num_output: 3 kernel_size: 3 weight_filler { type: "xavier" } } }
            layer { name: "loss" type: "EuclideanLoss" bottom: "z" bottom: "y" top: "loss" }
        }
        base_lr: 0.01 momentum: 0.9 lr_policy: "fixed" random_seed: 1""")

    def trained(*modes):
        solver = caffe.get_solver(path)
        for set_mode in modes:
            set_mode()
            solver.step(3)
        return [blob.data for blob in solver.net.params["conv"]]

    try:
        switched = trained(caffe.set_mode_gpu, caffe.set_mode_cpu, caffe.set_mode_gpu)
    finally:
        caffe.set_mode_cpu()
    assert_close(switched, trained(*[caffe.set_mode_cpu] * 3))


def test_gluon_computes_in_its_context(gpu, calls):
    def trained(ctx):
        net = mx.gluon.nn.Dense(2, weight_initializer="ones")
        net.initialize(ctx=ctx)
        net.hybridize()
        calls.clear()
        with mx.autograd.record():
            y = net(mx.nd.array(normal((4, 3))[0], ctx))
        y.backward()
        mx.gluon.Trainer(net.collect_params(), "adam").step(4)
        return [net.weight.data().asnumpy()], calls.count("library")

    (on_gpu, products), (on_cpu, none) = trained(mx.gpu()), trained(mx.cpu())
    assert_close(on_gpu, on_cpu)
    assert (products, none) == (2, 0)
