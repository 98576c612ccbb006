"""One Gluon program for Levada and for MXNet. Both get the layouts that MXNet is fastest in."""

import importlib
from collections.abc import Callable
from typing import Any

from benchmarks.workloads import Workload


def _block(gluon: Any, layer: Any) -> Any:
    nn = gluon.nn
    match layer:
        case list(layers):
            chain = nn.HybridSequential()
            chain.add(*(_block(gluon, inner) for inner in layers))
            return chain
        case "lstm", units:
            chain = nn.HybridSequential()
            chain.add(gluon.rnn.LSTM(units), nn.HybridLambda(lambda F, y: F.slice_axis(y, 0, -1, None).squeeze(0)))
            return chain
    kinds = {"dense": nn.Dense, "conv": nn.Conv2D, "max_pool": nn.MaxPool2D, "flatten": nn.Flatten}
    return nn.Activation("relu") if layer == ("relu",) else kinds[layer[0]](*layer[1:])


def prepare(name: str, mode: str, workload: Workload) -> tuple[Callable[..., Any], Callable[..., Any]]:
    mx = importlib.import_module("levada.mx" if name == "gluon" else name)
    net, loss = _block(mx.gluon, workload.layers), mx.gluon.loss.SoftmaxCrossEntropyLoss()

    def tensor(array: Any) -> Any:
        """Images have their channels first, and sequences their time."""
        return mx.nd.array(
            array.transpose({4: (0, 3, 1, 2), 3: (1, 0, 2)}.get(array.ndim)) if array.ndim > 2 else array
        )

    net.initialize(mx.init.Xavier())
    for block in net, loss:
        block.hybridize(static_alloc=True, static_shape=True)
    settings = {"learning_rate": 0.01, "momentum": 0.9} if workload.optimizer == "momentum" else None
    trainer = mx.gluon.Trainer(net.collect_params(), "sgd" if settings else "adam", settings)

    def step(x: Any, labels: Any) -> Any:
        with mx.autograd.record():
            losses = loss(net(x), labels)
        losses.backward()
        trainer.step(len(labels))
        mx.nd.waitall()
        return losses.asnumpy().mean()

    return step, tensor
