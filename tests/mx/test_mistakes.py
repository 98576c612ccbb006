"""Each common mistake gets an error that names the cause and the remedy."""

import pytest

from levada import mx
from levada.mx import autograd, gluon, nd
from levada.mx.base import MXNetError
from levada.mx.gluon import nn

pytestmark = pytest.mark.usefixtures("by_reference")


def raises(*parts):
    return pytest.raises(MXNetError, match="(?s)" + ".*".join(parts))


@pytest.fixture
def watched():
    (x := nd.ones((2, 3))).attach_grad()
    return x


@pytest.mark.parametrize("compiled", [False, True])
def test_an_uninitialized_parameter(dense, compiled):
    (net := dense(2)).hybridize(compiled)
    with raises("'net_dense0_weight' has not been initialized", "test_mistakes.py", r"net\.initialize\(\)"):
        net(nd.ones((1, 3)))


def test_a_parameter_that_waits_for_its_shape(dense):
    (net := dense(2, in_units=0)).initialize()
    with raises("'net_dense0_weight' has no values yet", "Pass one batch"):
        net[0].weight.data()
    net(nd.ones((1, 3)))
    with raises(r"shape \(1, 4\) needs a weight of shape \(2, 4\)", "first called with"):
        net(nd.ones((1, 4)))


def test_backward_with_nothing_recorded(watched):
    with raises("nothing was recorded", r"autograd\.record"):
        (watched * 2).backward()


def test_backward_twice(watched):
    with autograd.record():
        shared = watched.exp()
        first, second = shared * 2, shared * 3
    first.backward()
    for loss in first, second:
        with raises("freed", "retain_graph=True"):
            loss.backward()


def test_a_stale_gradient_changes_no_parameter(dense):
    (net := dense(2, 1)).initialize("ones")
    trainer = gluon.Trainer(net.collect_params(), "sgd")
    with autograd.record():
        loss = net[0](nd.ones((1, 3)))
    loss.backward()
    with pytest.raises(UserWarning, match=r"(?s)'net_dense1_bias' on cpu\(0\) is stale.*ignore_stale_grad=True"):
        trainer.step(1)
    assert net[0].weight.data().min() == 1
    trainer.step(1, ignore_stale_grad=True)
    assert net[0].weight.data().max() < 1 == net[1].weight.data().min()


@pytest.mark.parametrize("write", ["x += 1", "y *= 2", "y[0] = 1", "y[:] = 1", "nd.exp(x, out=y)"])
def test_an_in_place_write_to_a_recorded_array(watched, write):
    with autograd.record():
        y = watched * 3
        with raises("Cannot write in place", "x = x \\+ y"):
            exec(write, {"x": watched, "y": y, "nd": nd})
    y.backward()
    assert (y.min(), watched.max(), watched.grad.min()) == (3, 1, 3)


def test_what_does_not_fit_is_not_assigned():
    x = nd.zeros((2, 3))
    with raises(r"shape \(2,\) to a part of shape \(3,\)"):
        x[0] = nd.ones(2)
    with pytest.raises(IndexError, match=r"shape \(2, 3\)"):
        x[[0, 2]] = 1
    assert x.max() == 0


def test_blocks_in_a_list_are_pointed_out():
    (net := nn.Block()).layers = [nn.Dense(1)]
    with pytest.warns(UserWarning, match=r"Block\.layers are not its children"):
        net.initialize()


def test_only_soft_placement_stands_in_for_a_missing_gpu(monkeypatch):
    with pytest.raises(mx.MXNetError, match="no device /device:GPU:9"):
        nd.ones(1, mx.gpu(9))
    monkeypatch.setenv("LEVADA_SOFT_PLACEMENT", "1")
    with pytest.warns(UserWarning, match="Its ops run on"):
        assert (nd.ones(1, mx.gpu(9)) + 1).context == mx.gpu(9)


@pytest.mark.parametrize(
    "make",
    [
        lambda **given: nd.sum(nd.ones(1), **given),
        lambda **given: nd.zeros(1, **given),
        lambda **given: nd.FullyConnected(nd.ones((1, 1)), nd.ones((1, 1)), **given),
        lambda **given: mx.np.ones(1).mean(**given),
        lambda **given: mx.sym.relu(mx.sym.var("x"), **given),
        lambda **given: nn.Conv2D(1, 1, **given),
        lambda **given: nn.Sequential().hybridize(**given) or nn.Dense(1).hybridize(**given),
        lambda **given: gluon.rnn.LSTM(1, **given),
        lambda **given: gluon.loss.L2Loss(**given),
        lambda **given: gluon.Trainer([], "adam", given),
        lambda **given: gluon.ParameterDict().get("a", **given),
        lambda **given: mx.metric.create("acc", **given),
    ],
)
def test_an_unknown_keyword_is_refused(make):
    with pytest.raises(TypeError, match="nonsense"):
        make(nonsense=1)
