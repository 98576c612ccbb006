"""Files that one framework writes and the other reads: `exchange.py write FOLDER`, and `exchange.py read FOLDER`.

saved/ was written by MXNet 1.9.1. To check the other direction, write with `levada run` and read with MXNet.
"""

import sys

import mxnet as mx
import numpy as np
from mxnet import gluon, nd, sym
from mxnet.gluon import nn

action, folder = sys.argv[1:]
draw = np.random.RandomState(0).uniform
images, labels = nd.array(draw(-1, 1, (4, 2, 7, 7))), nd.array([0, 2, 1, 2])


class Net(gluon.HybridBlock):
    def __init__(self):
        super().__init__(prefix="net_")
        with self.name_scope():
            self.stem = nn.HybridSequential()
            self.stem.add(nn.Conv2D(2, 3, padding=1), nn.BatchNorm(), nn.PReLU(), nn.MaxPool2D(ceil_mode=True))
            self.up, self.pool = nn.Conv2DTranspose(2, 1, activation="relu"), nn.GlobalAvgPool2D()
            self.reader, self.drop, self.head = gluon.rnn.LSTM(2, layout="NTC"), nn.Dropout(0.5), nn.Dense(3)

    def hybrid_forward(self, F, x):
        x = self.stem(x)
        x = F.concat(x + self.up(x), F.clip(1 - x * 2, 0, 6))
        return self.head(self.drop(self.reader(self.pool(x).reshape((0, 2, -1))))).softmax()


def trained(module, **settings):
    module.fit(mx.io.NDArrayIter(images, labels, 2), optimizer_params={"learning_rate": 0.1}, **settings)
    return module.predict(mx.io.NDArrayIter(images, labels, 2))


def write():
    (net := Net()).initialize(mx.init.Uniform(1))
    net.hybridize()
    answers = {"net": net(images), "bytes": labels.astype("uint8"), "wide": labels.astype("float64")}
    net.save_parameters(f"{folder}/net.params")
    net.export(f"{folder}/net")
    hidden = sym.BatchNorm(sym.Convolution(sym.var("data"), kernel=(3, 3), num_filter=2), fix_gamma=False)
    hidden = sym.Pooling(sym.LRN(sym.Activation(hidden, "tanh"), nsize=3), kernel=(2, 2), pool_type="avg")
    module = mx.mod.Module(sym.SoftmaxOutput(sym.FullyConnected(sym.Flatten(hidden), num_hidden=3), name="softmax"))
    trained(module, num_epoch=1, initializer=mx.init.Xavier())
    module.save_checkpoint(f"{folder}/module", 1)
    nd.save(f"{folder}/answers.nd", {**answers, "resumed": trained(module, begin_epoch=1, num_epoch=3)})


def read():
    answers = nd.load(f"{folder}/answers.nd")
    (net := Net()).load_parameters(f"{folder}/net.params")
    imported = gluon.SymbolBlock.imports(f"{folder}/net-symbol.json", ["data"], f"{folder}/net-0000.params")
    resumed = trained(mx.mod.Module.load(f"{folder}/module", 1), begin_epoch=1, num_epoch=3)
    for name, found in ("net", net(images)), ("net", imported(images)), ("resumed", resumed), ("bytes", labels):
        np.testing.assert_allclose(found.asnumpy(), answers[name].asnumpy(), atol=1e-5)
    print("The same.")


{"write": write, "read": read}[action]()
