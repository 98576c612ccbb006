"""Real Caffe's answers for published nets."""

import contextlib
import json
import shutil
import sys
import types

import numpy as np
import pytest

from levada import caffe
from levada.core.device import Device
from levada.core.dispatch import using
from levada.formats.caffe import database, prototxt
from tests.caffe.published import PUBLISHED, TRAINED, needs_published, rows
from tests.caffe.test_recorded import assert_match, recorded

pytestmark = needs_published


@pytest.fixture(autouse=True)
def among_the_nets(monkeypatch):
    monkeypatch.chdir(PUBLISHED)


@pytest.mark.parametrize("name", TRAINED)
def test_trained_model(name):
    _, path, model = map(str, TRAINED[name])
    with contextlib.nullcontext() if name in ("lenet", "mtcnn_det1", "vdsr", "waifu2x") else using(device=Device()):
        net, expected = caffe.Net(path, model, caffe.TEST), recorded("trained", name)
        shapes = {name: net._wiring.blobs[name].shape for name in net.inputs}
        net.forward(**{name: np.random.RandomState(0).rand(*shape) for name, shape in shapes.items()})
        assert_match(net.blobs, expected["out"] | expected.get("blob", {}))


NETS = [json.loads(row.rstrip(",")) for row in rows("nets.json")[:-1]]


@pytest.mark.parametrize("entry", [e for e in NETS if "error" not in e], ids=lambda e: f"{e['net']}-{e['phase']}")
def test_net_has_the_recorded_shapes(entry, op_by_op):
    definition, places = prototxt.read_net(entry["net"])
    definition.state.phase = getattr(caffe, entry["phase"])
    definition.state.stage.extend(entry.get("stages", ()))
    for layer in definition.layer:
        if layer.type in ("Data", "HDF5Data"):
            layer.type, batch = "Input", layer.data_param.batch_size or layer.hdf5_data_param.batch_size
            for _, shape in zip(layer.top, entry["feeds"], strict=False):
                layer.input_param.shape.add(dim=[batch, *shape])
    net = caffe.Net._of(definition, places)
    shapes = {name: list(blob.shape) for name, blob in net.blobs.items() if "_split_" not in name}
    assert list(shapes.items()) == list(entry["blobs"].items())
    assert (net.inputs, net.outputs) == (list(entry["inputs"]), list(entry["outputs"]))
    assert {name: [list(blob.shape) for blob in blobs] for name, blobs in net.params.items()} == entry["params"]


def test_the_ssd_net_builds(op_by_op):
    net = caffe.Net("files/ssd/MobileNetSSD_deploy.prototxt", caffe.TEST)
    assert (net.blobs["mbox_priorbox"].shape, net.blobs["detection_out"].shape) == ((1, 2, 7668), (1, 1, 1, 7))


def test_the_net_with_a_python_loss_builds(op_by_op, monkeypatch):
    loss = type("Loss", (caffe.Layer,), {"reshape": lambda self, bottom, top: top[0].reshape(1)})
    monkeypatch.setitem(sys.modules, "pyloss", types.SimpleNamespace(EuclideanLossLayer=loss))
    net = caffe.Net("files/bvlc/examples/pycaffe/linreg.prototxt", caffe.TEST)
    assert (net.outputs, net.blob_loss_weights["loss"]) == (["loss"], 1)


@pytest.mark.parametrize(
    ("name", "type", "tests"),
    [
        ("bvlc/examples/mnist/lenet_consolidated_solver", "SGD", 2),
        ("bvlc/examples/mnist/mnist_autoencoder_solver_adagrad", "AdaGrad", 2),
        ("v1/mnist_autoencoder_solver_nesterov", "Nesterov", 2),
    ],
)
def test_solvers_with_an_inline_net_or_staged_test_nets(name, type, tests, op_by_op, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(PUBLISHED / "files/bvlc/examples/mnist", "examples/mnist", copy_function=shutil.copyfile)
    for half in "train", "test":
        database.write(
            f"examples/mnist/mnist_{half}_lmdb", [("0", database.datum_of(np.ones((1, 28, 28), "u1"), 3))]
        )
    solver = caffe.get_solver(PUBLISHED / f"files/{name}.prototxt")
    solver.param.test_initialization = False
    before = [net._forward() for net in solver.test_nets]
    solver.step(1)
    assert (solver.param.type, len(before)) == (type, tests)
    assert all(net._forward() < loss for net, loss in zip(solver.test_nets, before, strict=True))
