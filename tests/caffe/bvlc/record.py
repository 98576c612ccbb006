"""Record BVLC Caffe 1.0's answers to `definitions.txt`, on the CPU.

Run `CAFFE_PYTHON -m tests.caffe.bvlc.record`. docs/caffe.md says how to install that Python.
"""

import io
import os
import tarfile
import tempfile
from pathlib import Path

import caffe
import numpy as np
from google.protobuf import text_format

from tests.caffe.bvlc import files


def weights(net):
    return {f"{name}/{n}": blob for name, blobs in net.params.items() for n, blob in enumerate(blobs)}


def copies(kind, blobs, names=None, field="data"):
    return {f"{kind}/{name}": getattr(blobs[name], field).copy() for name in (blobs if names is None else names)}


def draw(rng, name, shape):
    """An input's name decides what kind of values it gets."""
    kind = name.rstrip("0123456789")
    if kind == "prob":
        return rng.dirichlet(np.ones(shape[1]), shape[0])
    if kind == "cont":
        return np.array([[0, 1], [1, 1], [1, 0], [1, 1]])
    if kind == "flag":
        return rng.permutation(int(np.prod(shape))).reshape(shape) % 2
    special = {
        "label": rng.randint(0, 3, shape),
        "ties": rng.randint(-1, 2, shape),
        "zeros": np.zeros(shape),
        "pos": rng.uniform(0.5, 2, shape),
        "big": 100 * rng.randn(*shape),
    }
    return special.get(kind, rng.randn(*shape))


def layers(path, rng):
    """A forward pass from `in` and `param` gives `out`, `loss` and `param_after`, and a second one `out_again`.

    A backward pass from `out_diff` gives `in_diff` and `param_diff`. A `filler_` case keeps its initial weights.
    """
    definition = text_format.Merge(files.DEFINITIONS[path], caffe.proto.caffe_pb2.NetParameter())
    net = caffe.Net(path, definition.state.phase)
    params = weights(net)
    statistics = [key for key in params if key.startswith("batchnorm")]
    for name in net.inputs:
        net.blobs[name].data[...] = draw(rng, name, net.blobs[name].data.shape)
    for key in params if "filler_" not in path else ():
        params[key].data[...] = rng.uniform(*((0.5, 2) if key in statistics else (-1, 1)), params[key].data.shape)
    found = {**copies("in", net.blobs, net.inputs), **copies("param", params)}
    found["loss"] = np.float32(net._forward(0, len(net.layers) - 1))
    found.update(copies("out", net.blobs, net.outputs), **copies("param_after", params, statistics))
    has_loss = any(net._blob_loss_weights)
    if definition.force_backward or has_loss:
        for name in net.outputs:
            if not has_loss and name != "mask":
                net.blobs[name].diff[...] = rng.standard_normal(net.blobs[name].diff.shape)
        found.update(copies("out_diff", net.blobs, net.outputs, "diff"))
        net.backward()
        found.update(copies("param_diff", params, field="diff"))
        found.update(copies("in_diff", net.blobs, net.inputs if definition.force_backward else (), "diff"))
    if "cont" in net.inputs:
        found.update(copies("out_again", net.blobs, net.forward()))
    return found


def solvers(path, rng):
    """Five steps from `param`, on `data` and `label`. `steps` and `loss` stack what each step leaves."""
    solver = caffe.get_solver(path)
    data, label = rng.randn(16, 2, 3, 3).astype("f"), rng.randint(0, 3, 16).astype("f")
    solver.net.set_input_arrays(data, label)
    params = weights(solver.net)
    for key, blob in params.items():
        if not key.startswith("batchnorm"):
            blob.data[...] = rng.uniform(-0.5, 0.5, blob.data.shape)

    def step():
        solver.step(1)
        return {"loss": solver.net.blobs["loss"].data.copy(), **copies("steps", params)}

    return {"data": data, "label": label, **copies("param", params), **stacked([step() for _ in range(5)])}


def data(path, rng):
    """`out` stacks the first two batches."""
    net = caffe.Net(path, caffe.TEST)
    return stacked([copies("out", net.blobs, net.forward()) for _ in range(2)])


def stacked(records):
    return {key: np.stack([record[key] for record in records]) for key in records[0]}


def main():
    answers = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(files.unpack(Path(folder), [files.HERE / "inputs.tar.xz"]))
        for run in layers, solvers, data:
            for name in files.cases(run.__name__):
                caffe.set_random_seed(1)
                content = answers[f"{run.__name__}/{name}.npz"] = io.BytesIO()
                np.savez(content, **run(f"{run.__name__}/{name}.prototxt", np.random.RandomState(0)))
    with tarfile.open(files.ANSWERS, "w:xz") as archive:
        for name, content in answers.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.getvalue())
            archive.addfile(member, io.BytesIO(content.getvalue()))


if __name__ == "__main__":
    main()
