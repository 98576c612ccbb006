"""Real Caffe's answers for the small nets and solvers in `bvlc/`."""

import contextlib
import json

import numpy as np
import pytest

from levada import caffe
from levada.core.device import Device
from levada.core.dispatch import using
from levada.formats.caffe import prototxt
from tests.caffe.bvlc import files

COMPILED = """
    batchnorm_train conv_group_dilated deconv_group lrn_across lstm_static net_in_place pool_ave_pad pool_max_ceil
    softmaxloss_ignore adam_combined batchnorm
""".split()


@pytest.fixture(autouse=True)
def among_the_cases(monkeypatch, bvlc_files):
    monkeypatch.chdir(bvlc_files)


def cases(kind):
    return [name for name in files.cases(kind) if not name.endswith("_random")]


def device_for(name):
    return contextlib.nullcontext() if name in COMPILED else using(device=Device())


def recorded(folder, name):
    """By kind, and then by the rest of the key."""
    kinds = {}
    for key, array in np.load(f"{folder}/{name}.npz").items():
        kind, _, rest = key.partition("/")
        kinds.setdefault(kind, {})[rest] = array
    return kinds


def weights(net):
    return {f"{name}/{n}": blob for name, blobs in net.params.items() for n, blob in enumerate(blobs)}


def assert_match(blobs, expected, field="data"):
    for name, array in expected.items():
        np.testing.assert_allclose(getattr(blobs[name], field), array, 1e-4, 1e-4, err_msg=name, strict=True)


def layer_case(name):
    path, answers = f"layers/{name}.prototxt", recorded("layers", name)
    net = caffe.Net(path, prototxt.read_net(path)[0].state.phase)
    if name.startswith("filler_"):
        assert_match(weights(net), answers["param"])
    for blobs, kind in (net.blobs, "in"), (weights(net), "param"):
        for key, array in answers.get(kind, {}).items():
            blobs[key].data[...] = array
    return net, answers


@pytest.mark.parametrize("name", cases("layers"))
def test_layer(name):
    with device_for(name):
        net, answers = layer_case(name)
        loss = net._forward(0, len(net.layers) - 1)
        assert set(net.outputs) == set(answers.get("out", ())) and set(weights(net)) == set(
            answers.get("param", ())
        )
        assert loss == pytest.approx(answers["loss"][""], 1e-4, 1e-4)
        assert_match(net.blobs, answers.get("out", {}))
        assert_match(weights(net), answers.get("param_after", {}))
        if {"in_diff", "param_diff"} & set(answers):
            if any(net.blob_loss_weights.values()):
                assert_match(net.blobs, answers.get("out_diff", {}), "diff")
            for key, array in answers.get("out_diff", {}).items():
                net.blobs[key].diff[...] = array
            net.backward()
            assert_match(net.blobs, answers.get("in_diff", {}), "diff")
            assert_match(weights(net), answers.get("param_diff", {}), "diff")
        if "out_again" in answers:
            net.forward()
            assert_match(net.blobs, answers["out_again"])


@pytest.mark.parametrize("name", cases("solvers"))
def test_solver(name):
    with device_for(name):
        solver, answers = caffe.get_solver(f"solvers/{name}.prototxt"), recorded("solvers", name)
        solver.net.set_input_arrays(answers["data"][""], answers["label"][""])
        blobs, loss = weights(solver.net), solver.net.blobs["loss"]
        for key, array in answers["param"].items():
            blobs[key].data[...] = array
        for step in range(5):
            solver.step(1)
            assert loss.data == pytest.approx(answers["loss"][""][step], 1e-4, 1e-4)
            assert_match(blobs, {key: steps[step] for key, steps in answers["steps"].items()})


@pytest.mark.parametrize("name", cases("data"))
def test_data_layer(name, op_by_op):
    net, answers = caffe.Net(f"data/{name}.prototxt", caffe.TEST), recorded("data", name)["out"]
    for batch in range(2):
        net.forward()
        assert_match(net.blobs, {key: batches[batch] for key, batches in answers.items()})


def test_mirroring_flips_half_of_the_images(op_by_op):
    caffe.set_random_seed(0)
    plain, mirrored = (caffe.Net(f"data/{name}.prototxt", caffe.TEST) for name in ("lmdb", "lmdb_mirror_random"))
    pairs = [
        pair
        for _ in range(100)
        for pair in zip(*(n.forward()["data"].copy() for n in (plain, mirrored)), strict=True)
    ]
    flipped = [(a[..., ::-1] == b).all() for a, b in pairs]
    assert all(is_flipped or (a == b).all() for is_flipped, (a, b) in zip(flipped, pairs, strict=True))
    assert 0.42 < np.mean(flipped) < 0.58


def test_dropout_keeps_the_share_and_the_scale_that_caffe_does(op_by_op):
    caffe.set_random_seed(0)
    net, answers = layer_case("dropout_train_random")
    x, theirs = answers["in"]["x"], answers["out"]["y"] / answers["in"]["x"]
    masks = np.array([net.forward()["y"] / x for _ in range(50)])
    np.testing.assert_allclose(masks[masks != 0], theirs.max(), 1e-5)
    assert masks.mean() == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(net.backward(y=np.ones_like(x))["x"], masks[-1], 1e-5)


def test_the_schema_has_every_field():
    file = caffe.proto.caffe_pb2.DESCRIPTOR
    rows = (files.HERE / "schema.tsv").read_text().splitlines()[1:]
    for _, kind, owner, name, number, _, type, default, packed in (row.split("\t") for row in rows):
        if kind == "enum":
            assert file.pool.FindEnumTypeByName(f"caffe.{owner}").values_by_name[name].number == int(number)
            continue
        field = file.message_types_by_name[owner].fields_by_name[name]
        assert (field.number, field.GetOptions().packed) == (int(number), bool(packed))
        if default and type.startswith("enum"):
            assert field.enum_type.values_by_number[field.default_value].name == default
        elif default:
            assert field.default_value == pytest.approx(json.loads(default))
