"""Published Caffe nets, laid out for `caffe_runner`. CAFFE_NETS names the folder that has their files."""

from os import environ
from pathlib import Path

import numpy as np

from levada import caffe
from levada.formats.caffe import database, prototxt, weights

TRAINED = {
    "lenet": ("bvlc/examples/mnist/lenet_train_test", "bvlc/examples/mnist/lenet_solver", (1, 28, 28)),
    "cifar10_quick": (
        "bvlc/examples/cifar10/cifar10_quick_train_test",
        "bvlc/examples/cifar10/cifar10_quick_solver",
        (3, 32, 32),
    ),
}
DEPLOYED = {
    "alexnet": "bvlc/models/bvlc_alexnet/deploy",
    "googlenet": "bvlc/models/bvlc_googlenet/deploy",
    "resnet50": "resnet/ResNet-50-deploy",
}


def folder() -> Path:
    return Path(environ.get("CAFFE_NETS", "../shared/caffe/files"))


def lay_out_training(name: str, target: Path) -> None:
    """The net and its solver as they are, on an LMDB of noise, with no tests, messages or snapshots."""
    net_file, solver_file, shape = TRAINED[name]
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(2000, *shape), dtype=np.uint8)
    database.write(target / "lmdb", ((f"{n:08}", database.datum_of(x, n % 10)) for n, x in enumerate(images)))
    weights.write_mean(target / "mean.binaryproto", images.mean(0))
    net = prototxt.read_net(folder() / f"{net_file}.prototxt")[0]
    for layer in net.layer:
        if layer.type == "Data":
            layer.data_param.source = str(target / "lmdb")
            if layer.transform_param.mean_file:
                layer.transform_param.mean_file = str(target / "mean.binaryproto")
    prototxt.write(target / "net.prototxt", net)
    caffe.Net(target / "net.prototxt", caffe.TRAIN).save(target / "net.caffemodel")
    solver = prototxt.read_solver(folder() / f"{solver_file}.prototxt")[0]
    for field in "test_iter", "test_interval", "display", "snapshot", "snapshot_prefix":
        solver.ClearField(field)
    solver.net, solver.solver_mode = "net.prototxt", solver.CPU
    prototxt.write(target / "solver.prototxt", solver)


def lay_out_inference(name: str, target: Path) -> None:
    """The net at its declared batch size, with weights that keep its values in range, and Levada's result."""
    rng = np.random.default_rng(0)
    prototxt.write(target / "net.prototxt", prototxt.read_net(folder() / f"{DEPLOYED[name]}.prototxt")[0])
    net = caffe.Net(target / "net.prototxt", caffe.TEST)
    for layer in net.layers:
        for blob in layer.blobs:
            if layer.type == "BatchNorm":
                blob.data[...] = blob is not layer.blobs[0]
            elif len(blob.shape) > 1:
                blob.data[...] = rng.standard_normal(blob.shape, np.float32) * (blob.num / blob.count) ** 0.5
    net.save(target / "net.caffemodel")
    np.save(target / "input.npy", x := 10 * rng.standard_normal(net.blobs["data"].shape, np.float32))
    np.save(target / "output.npy", net.forward(data=x)["prob"])
