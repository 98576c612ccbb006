"""Attention, recurrent layers, dropout and normalizations are one node each, and cost what their bodies do."""

import functools
from collections import Counter

import numpy as np
import pytest

from levada import caffe, keras, mx, ops, tf
from levada.compiler.compilation import compile_graph
from levada.compiler.passes.inlining import inline
from levada.core.composite import Block
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.interop.loading import as_model
from levada.nn import attention, dropout, recurrent
from levada.ops.reduction import Reduce
from levada.runtime.taped import _lifted, _Passes

layers = keras.layers
X = np.sin(np.arange(48, dtype="f")).reshape(3, 4, 4)


class AttendingCell(layers.Layer):
    state_size = 4

    def call(self, x, states):
        rows = ops.reshape(x + states[0], (3, 2, 2))
        hidden = ops.reshape(attention.attend(rows, rows, rows)[0], (3, 4))
        return hidden, [hidden]


def called_twice(layer, **options):
    return lambda x: layer(x, x, **options)


def masked(layer):
    return lambda x: layer(x, mask=x[..., 0] > 0)


KERAS = {
    "attention": lambda: called_twice(
        layers.MultiHeadAttention(2, 3, dropout=0.5), use_causal_mask=True, training=True
    ),
    "attention in groups": lambda: called_twice(layers.GroupQueryAttention(2, 4, 2)),
    "attention of Luong": lambda: lambda x: layers.Attention()([x, x]),
    "attention as a function": lambda: lambda x: keras.ops.dot_product_attention(*[x[..., None]] * 3),
    "elman_layer": lambda: layers.SimpleRNN(2, "relu"),
    "gru_layer": lambda: masked(layers.GRU(2, return_sequences=True)),
    "lstm_layer": lambda: layers.LSTM(2, recurrent_activation="hard_sigmoid"),
    "dropout": lambda: functools.partial(layers.SpatialDropout1D(0.5), training=True),
    "normalize": layers.LayerNormalization,
    "standardize": layers.BatchNormalization,
    "rms_normalize": layers.RMSNormalization,
    "l2_normalize": layers.UnitNormalization,
    "local_response": lambda: lambda x: tf.nn.local_response_normalization(x[None], 1),
}


def names(graph):
    return Counter(node.primitive.name for node in graph.nodes)


@pytest.mark.parametrize("name", KERAS)
def test_it_is_one_node_with_the_types_of_its_body(name):
    (function := KERAS[name]())(convert(X))
    graph = trace(lambda x: [function(x)], [convert(X).type])
    assert names(graph)[name.split()[0]] == 1
    for node in graph.nodes:
        if isinstance(node.primitive, Block):
            body = node.primitive.graph(x.type for x in node.inputs)
            assert [y.type for y in body.outputs] == [y.type for y in node.outputs]


def test_gluon_and_caffe_have_the_same_ops(tmp_path):
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.rnn.GRU(2, 2), mx.gluon.nn.Dropout(0.5), mx.gluon.nn.InstanceNorm())
    net.initialize()
    net(mx.nd.array(X))
    model = as_model(net, [X], training=True)
    assert names(model.graph(model.types(3))) >= Counter(gru_layer=2, dropout=1, normalize=1)
    (tmp_path / "net.prototxt").write_text("""
        layer { name: "in" type: "Input" top: "x" top: "cont"
                input_param { shape { dim: [3, 2, 4] } shape { dim: [3, 2] } } }
        layer { name: "lstm" type: "LSTM" bottom: "x" bottom: "cont" top: "y" recurrent_param { num_output: 2 } }
    """)
    model = as_model(caffe.Net(str(tmp_path / "net.prototxt"), caffe.TEST))
    assert names(model.graph(model.types()))["lstm_layer"] == 1


def cost(*graphs):
    plans = [
        compile_graph(inline(graph).pruned(), context.device.backend[0].target.machine).plan for graph in graphs
    ]
    tasks = [task for plan in plans for task in plan.tasks()]
    return len(tasks), sum(task.flops for task in tasks)


@pytest.mark.parametrize("name", ["attention", "gru_layer", "lstm_layer", "dropout", "in a loop"])
def test_a_gradient_repeats_no_work_of_the_forward_pass(name, monkeypatch):
    (function := KERAS.get(name, lambda: layers.RNN(AttendingCell()))())(convert(X))

    def step(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = ops.sin(function(x))
        return [y, tape.gradient(y, x)]

    def costs():
        pure = _lifted(trace(lambda x: [function(x)], [convert(X).type]).pruned())[0].graph
        passes = _Passes(pure, (True,) * len(pure.inputs))
        backward, _ = passes.backward(tuple(y.dtype.is_floating for y in pure.outputs))
        return cost(trace(step, [convert(X).type])), cost(passes.forward, backward)

    named = costs()
    monkeypatch.setattr(Block, "results", lambda op, *inputs: op.expand(inputs))
    assert named == costs()


@pytest.mark.parametrize("only_last", [False, True])
@pytest.mark.parametrize("zero_masked", [False, True])
@pytest.mark.parametrize("activation", [ops.tanh, lambda x: ops.tanh(x) / 2])
def test_a_layer_is_the_plain_loop_of_its_cell(activation, zero_masked, only_last):
    x, kernel, start = convert(X), convert(X[0]), [convert(X[1])]
    mask = convert([[False, False, True, True], [True, False, False, True], [False, False, True, False]])
    cell, options = recurrent.Elman(kernel, activation), (mask, zero_masked, only_last)
    found, expected = (
        recurrent.compiled_layer(cell, x, kernel, None, start, *options),
        recurrent.recur(cell, x @ kernel, start, *options),
    )
    np.testing.assert_allclose(found[0], expected[0], atol=1e-6)
    np.testing.assert_allclose(found[1], expected[1], atol=1e-6)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: attention.attend(x, x[..., :2], x), "cannot multiply"),
        (lambda x: attention.attend(x, x, x, mask=x[:2] > 0), "attention: incompatible shapes"),
        (lambda x: recurrent.layer(recurrent.Gru(x[0]), x, x[0], None, [x[0]]), "gru_layer: a state of"),
        (lambda x: dropout.dropout(ops.random.key_from([0]), x[:1], 0.5, [3, 1, 1]), "noise of shape"),
    ],
)
def test_shapes_that_do_not_fit_are_refused_as_the_graph_is_traced(function, message):
    with pytest.raises(ShapeError, match=message):
        trace(function, [convert(X).type])


def test_a_stored_layer_cannot_bring_in_an_unchecked_op_as_its_activation():
    op = recurrent.ElmanLayer(("x", "input_kernel", "kernel", "hidden"), Reduce("sum", (7,), False))
    with pytest.raises(InvalidArgumentError, match="not a standard one"):
        op.infer(*(TensorType(tf.float32, (2,) * rank) for rank in (3, 2, 2, 2)))
