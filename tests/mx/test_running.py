"""What is compiled, what is copied, and what is kept alive."""

import copy
import weakref

import numpy as np
import pytest

from levada import mx
from levada.compiler import pipeline
from levada.core.dispatch import using
from levada.mx import autograd, gluon, nd
from levada.mx.gluon import nn
from levada.mx.gluon.data.vision import transforms
from levada.mx.optimizer._base import GROUPINGS
from levada.ops.loops import Scan
from levada.ops.shaping import Transpose
from levada.runtime.function import EagerFallbackWarning
from tests.support import Watched


def train(net, x, trainer=None):
    with autograd.record():
        y = net(x)
    y.backward()
    if trainer is not None:
        trainer.step(len(x))
    return y


def simplified_graphs(monkeypatch, net, x):
    """Those of the forward and the backward call, as they are before lowering."""
    net.initialize("ones")
    net.hybridize()
    graphs, lower = [], pipeline._lower

    def watched(graph, machine, repeated=False, **options):
        graphs.extend([] if repeated else [graph])
        return lower(graph, machine, repeated, **options)

    monkeypatch.setattr(pipeline, "_lower", watched)
    train(net, x)
    *_, forward, backward = graphs
    return forward, backward


def test_no_activation_is_transposed_between_layers_or_between_the_passes(monkeypatch):
    class Branches(nn.HybridBlock):
        def __init__(self):
            super().__init__()
            self.residual = gluon.model_zoo.vision.BasicBlockV1(3, 1)

        def hybrid_forward(self, F, x):
            return F.concat(x, self.residual(x))

    net, batch = nn.HybridSequential(), 11
    net.add(nn.Conv2D(3, 3, activation="relu"), Branches(), nn.Dropout(0.1), nn.MaxPool2D(), nn.Conv2D(4, 1))
    net.add(nn.GlobalAvgPool2D(), nn.Dense(5))
    for graph in simplified_graphs(monkeypatch, net, nd.ones((batch, 2, 8, 8))):
        turned = [node.inputs[0] for node in graph.nodes if isinstance(node.primitive, Transpose)]
        assert [x.dims for x in turned if x.rank == 4 and x.dims[0] == batch] == [(batch, 2, 8, 8)]
        assert not [y for y in graph.outputs if y.node and isinstance(y.node.primitive, Transpose) and y.rank == 2]


def test_the_backward_pass_does_not_repeat_a_recurrent_loop(monkeypatch):
    graphs = simplified_graphs(monkeypatch, gluon.rnn.RNN(2), nd.ones((5, 3, 4)))
    loops = [
        [node.primitive.reverse for node in graph.nodes if isinstance(node.primitive, Scan)] for graph in graphs
    ]
    assert loops == [[False], [True]]


def test_a_step_is_three_programs_whatever_the_rate_and_updates_in_place(dense):
    (net := dense(4, 2)).initialize("ones")
    net.hybridize()
    trainer, addresses = gluon.Trainer(net.collect_params(), "sgd", {"momentum": 0.9}), set()
    with using(device=(device := Watched())):
        for number in range(1, 4):
            trainer.set_learning_rate(0.1 / number)
            trainer.optimizer.momentum /= 2
            train(net, nd.ones((2, 3)), trainer)
            addresses.add(net[0].weight.data()._values("").ctypes.data)
    assert (len(device.executables), len(addresses)) == (3, 1)


@pytest.mark.usefixtures("by_reference")
class TestByReference:
    def test_a_compiled_net_follows_changes_to_its_parameters(self, dense):
        (net := dense(1)).initialize("ones")
        net.hybridize()
        x, twin = nd.ones((1, 3)), copy.deepcopy(net)
        assert train(net, x) == 3
        net[0].weight.data()[0, 0] = 5
        assert (net(x), twin(x)) == (7, 3)
        net[0].bias.grad_req = "add"
        assert train(net, x) == 7 and net[0].bias.grad() == 1
        assert train(net, x) == 7 and net[0].bias.grad() == 2
        net.cast("float64")
        assert net(x.astype("float64")).dtype == np.float64

    def test_reading_a_value_while_tracing_runs_the_block_op_by_op(self):
        (block := nn.HybridLambda(lambda F, x: x * 2 if x.sum() > 0 else x * x.detach())).hybridize()
        (x := nd.array([-3])).attach_grad()
        with pytest.warns(EagerFallbackWarning):
            train(block, x)
        assert x.grad == -3

    def test_a_record_goes_with_the_last_array_that_needs_it(self):
        (x := nd.ones(3)).attach_grad()
        with autograd.record():
            hidden = x.exp()
            loss, values = hidden.sum(), weakref.ref(hidden._values(""))
        del hidden
        assert values() is not None
        del loss
        assert values() is None

    def test_a_write_after_recording_leaves_the_gradient_of_what_was_computed(self):
        (x := nd.array([3])).attach_grad()
        with autograd.record():
            y = x * x
        x[0] = 100
        y.backward()
        assert x.grad == 6

    def test_filling_rows_does_not_copy_the_array_each_time(self):
        x, addresses = nd.zeros((4, 3)), set()
        for row in range(4):
            x[row] = x[row - 1] + 1
            addresses.add(x._values("").ctypes.data)
        assert len(addresses) == 1 and x[:, 0].asnumpy().tolist() == [1, 2, 3, 4]

    def test_ever_other_sets_of_parameters_share_a_few_programs(self, dense):
        (net := dense(*[3] * 5)).initialize("zeros")
        trainer = gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 1})
        for choice in range(1, 32):
            with autograd.record():
                y = sum(block(nd.ones((1, 3))) for place, block in enumerate(net) if choice >> place & 1)
            y.backward()
            trainer.step(1, ignore_stale_grad=True)
        assert len(trainer.optimizer._functions) == GROUPINGS + 10
        assert all(block.bias.data().mean() == -16 for block in net)

    def test_an_optimizer_of_ones_own(self, dense):
        class Halving(mx.optimizer.SGD):
            def update(self, index, weight, grad, state):
                super().update(index, weight, grad, state)
                weight /= 2

        (net := dense(1)).initialize("ones")
        train(net, nd.ones((1, 3)), gluon.Trainer(net.collect_params(), Halving(learning_rate=0.5)))
        assert net[0].weight.data().asnumpy().tolist() == [[0.25] * 3]

    def test_a_loader_gives_the_same_by_batches_by_samples_and_on_threads(self):
        pixels = nd.array(np.arange(5 * 4 * 6 * 3).reshape(5, 4, 6, 3) % 256, dtype="uint8")
        change = transforms.Compose(
            [transforms.Resize(5), transforms.ToTensor(), transforms.Normalize((1, 2, 3), 2)]
        )
        dataset = gluon.data.ArrayDataset(pixels, np.arange(5))
        whole = gluon.data.DataLoader(dataset.transform_first(change), 2)
        single = gluon.data.DataLoader(dataset.transform_first(lambda x: change(x)), 2, num_workers=2)
        assert [[x.asnumpy().tolist() for x in b] for b in whole] == [
            [x.asnumpy().tolist() for x in b] for b in single
        ]

    def test_trained_weights_come_from_mxnets_folder(self, tmp_path):
        with pytest.raises(FileNotFoundError, match=r"resnet18_v1-\*\.params"):
            gluon.model_zoo.vision.resnet18_v1(pretrained=True, root=tmp_path)
        (net := gluon.model_zoo.vision.resnet18_v1(classes=2)).initialize("ones")
        net(nd.zeros((1, 3, 1, 1)))
        net.save_parameters(tmp_path / "resnet18_v1-a0666292.params")
        assert gluon.model_zoo.vision.resnet18_v1(True, root=tmp_path, classes=2).output.weight.data().min() == 1


def test_a_module_differentiates_one_of_a_ctc_loss_s_results():
    """The gradient of only some outputs needs a forward value that the gradient of all of them does not."""
    data, label = mx.nd.ones((2, 9, 3)), mx.nd.array([[0, 1], [2, 2]])
    scores = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=5, flatten=False, name="scores")
    loss = mx.gluon.loss.CTCLoss()
    module = mx.mod.Module(mx.sym.make_loss(loss(scores, mx.sym.var("label"))), label_names=("label",))
    module.bind([("data", data.shape)], [("label", label.shape)], inputs_need_grad=True)
    module.init_params(mx.init.Xavier())
    module.forward_backward(mx.io.DataBatch([data], [label]))
    weights, _ = module.get_params()
    data.attach_grad()
    with mx.autograd.record():
        value = loss(mx.nd.dot(data, weights["scores_weight"].T) + weights["scores_bias"], label)
    value.backward()
    np.testing.assert_allclose(module.get_input_grads()[0].asnumpy(), data.grad.asnumpy(), atol=1e-5)
