"""What the cases have at hand. It runs on MXNet 1.9.1 and on Levada."""

import contextlib
import gzip
import struct
import zlib
from math import nan  # noqa: F401
from pathlib import Path

import mxnet
import numpy as onp
from mxnet import autograd, gluon, image, init, nd, np, npx, sym  # noqa: F401
from mxnet.gluon import loss, nn, rnn  # noqa: F401
from mxnet.gluon.data.vision import transforms  # noqa: F401
from PIL import Image

IS_LEVADA = mxnet.__name__ == "levada.mx"
cpu = mxnet.cpu()


def values(*shape, seed=0):
    return onp.random.RandomState(seed).uniform(-1, 1, shape).astype("float32")


def r(*shape, seed=0):
    return (np if npx.is_np_array() else nd).array(values(*shape, seed=seed))


def a(*items, dtype="float32"):
    return nd.array(onp.array(items), dtype=dtype)


x, y, p = r(2, 3), r(2, 3, seed=1), r(2, 3, seed=2) * 0.4 + 0.5
images, steps, labels = r(2, 4, 7, 6), r(4, 2, 3), nd.array([2, 0])
pixels = nd.array(onp.arange(8 * 6 * 3).reshape(8, 6, 3), dtype="uint8")
photo = nd.array(onp.random.RandomState(0).randint(0, 256, (12, 18, 3)), dtype="uint8")
detections = nd.concat(
    (r(2, 8, 1) * 1.4 + 1.5).floor(), r(2, 8, 3, seed=1) / 4 + 0.3, r(2, 8, 2, seed=2) / 5 + 0.78, dim=2
)
"""Rows of a class, a score and a box."""
priors = nd.contrib.MultiBoxPrior(r(1, 1, 3, 4), sizes=(0.5, 0.3), ratios=(1, 2, 0.5))
regions, factor = a([1, 1, 2, 9, 11], [0, -4, 3, 15, 4]), r(2, 3, 3) * nd.array(onp.tri(3)) + nd.eye(3) * 2


def flat(value):
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, (list, tuple)) else [value]


def grads(function, *inputs):
    """The results, and the gradient of a fixed mixture of them by each input."""
    inputs = [one.copy() for one in inputs]
    for one in inputs:
        one.attach_grad()
    with autograd.record():
        results = flat(function(*inputs))
    autograd.backward(results, [r(*one.shape, seed=3) for one in results])
    return results, [one.grad for one in inputs]


def slopes(function, data):
    """The gradient of the sum of the results."""
    (data := data.copy()).attach_grad()
    with autograd.record():
        result = function(data)
    result.backward()
    return data.grad


def follows(take):
    """Whether what is taken from an array shows a later change to it."""
    part = take(whole := r(2, 3, 4))
    whole[:] = 7
    return bool((part.asnumpy() == 7).all())


class Fixed(init.Initializer):
    """The same values in both frameworks."""

    def _init_weight(self, name, arr):
        arr[:] = r(*arr.shape, seed=zlib.crc32(str(arr.shape).encode()) % 99) / 2


def layer(block, *inputs, call=None, compiled=False):
    """Outputs and gradients in training, what that leaves in the parameters, their paths, and then a prediction."""
    block.initialize(Fixed())
    block.hybridize(compiled)
    found = grads(call or block, *inputs)
    by_path = sorted(block._collect_params_with_prefix().items())
    state = [(path, one.data() if one.grad_req == "null" else one.grad()) for path, one in by_path]
    return found, state, (call or block)(*inputs)


def stateful(block, *inputs, **settings):
    return layer(block, *inputs, call=lambda data, *states: block(data, list(states)), **settings)


def unrolled(cell, **settings):
    return layer(cell, steps, call=lambda data: cell.unroll(4, data, layout="TNC", merge_outputs=True, **settings))


def chain(*blocks, kind=nn.HybridSequential):
    made = kind()
    for block in blocks:
        made.add(block)
    return made


def fitted(block, trainer, data=x, count=4, contexts=(cpu,)):
    for _ in range(count):
        with autograd.record():
            losses = [(block(part) - 1) ** 2 for part in gluon.utils.split_and_load(data, contexts)]
        for one in losses:
            one.backward()
        trainer.step(2)
    return [one.data(contexts[0]) for one in block.collect_params().values()]


def optimized(name, **settings):
    """Weights after some steps, with decay and with clipping that bites."""
    (block := nn.Dense(2, in_units=3)).initialize(Fixed())
    return fitted(block, gluon.Trainer(block.collect_params(), name, {"wd": 0.1, "clip_gradient": 0.9, **settings}))


def measured(metric, *batches):
    for batch in batches or [(labels, p), (labels, p[::-1] * p)]:
        metric.update(*([one] for one in batch))
    return metric.get()


def moments(drawn):
    """The shape, and the mean and the deviation to within about a tenth."""
    found = drawn.asnumpy()
    return found.shape, str(found.dtype), round(float(found.mean()) * 4), round(float(found.std()) * 4)


def started(initializer, shape=(200, 50)):
    (parameter := gluon.Parameter("a_weight", shape=shape)).initialize(initializer)
    return parameter.data()


def in_numpy(function):
    npx.set_np()
    try:
        return function(r(2, 3), r(2, 3, seed=1))
    finally:
        npx.reset_np()


def idx_files(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for split in "train", "t10k":
        content = (onp.arange(3 * 784) % 251).astype("uint8").tobytes()
        Path(folder, f"{split}-images-idx3-ubyte.gz").write_bytes(
            gzip.compress(struct.pack(">4I", 2051, 3, 28, 28) + content)
        )
        Path(folder, f"{split}-labels-idx1-ubyte.gz").write_bytes(
            gzip.compress(struct.pack(">2I", 2049, 3) + b"\4\0\7")
        )
    return folder


def picture(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.asnumpy()).save(path)
    return path


def fails(function):
    with contextlib.suppress(mxnet.base.MXNetError):
        function()
        return False
    return True
