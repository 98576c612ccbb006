"""Programs that were recorded on real Caffe, and on OpenCV for the SSD layers."""

import contextlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from levada import caffe
from levada.core.device import Device
from levada.core.dispatch import using
from tests.caffe import cases

HERE = Path(__file__).parent


def recorded(name):
    with np.load(HERE / "caffe.npz") as answers:
        return {key.partition(":")[2]: answers[key] for key in answers if key.startswith(f"{name}:")}


def assert_same(found, expected):
    assert set(found) == set(expected)
    for key, array in expected.items():
        if array.dtype.kind == "f":
            np.testing.assert_allclose(found[key], array, 1e-4, 1e-5, err_msg=key, strict=True)
        else:
            assert found[key].tolist() == array.tolist()


@pytest.mark.parametrize("name", cases.CASES)
def test_program(name, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_layers", None)
    with contextlib.nullcontext() if name in ("dreaming", "held_views", "after_steps") else using(device=Device()):
        assert_same(cases.CASES[name](caffe), recorded(name))


@pytest.mark.parametrize("kind", cases.SNAPSHOTS)
def test_training_goes_on_from_caffes_snapshot(kind, write, op_by_op):
    for name, content in recorded(f"{kind}_files").items():
        content.tofile(name)
    assert_same(cases.resumed(caffe, kind), recorded(kind))


@pytest.mark.parametrize("kind", cases.SNAPSHOTS)
def test_training_goes_on_from_its_own_snapshot(kind, write, op_by_op):
    assert_same(cases.trained_with_snapshot(caffe, kind), recorded(kind))
    assert_same(cases.resumed(caffe, kind), recorded(kind))


@pytest.mark.skipif("CAFFE_PYTHON" not in os.environ, reason="CAFFE_PYTHON does not name a Python with real Caffe")
@pytest.mark.parametrize("kind", cases.SNAPSHOTS)
def test_real_caffe_goes_on_from_its_snapshot(kind, write, op_by_op):
    cases.trained_with_snapshot(caffe, kind)
    program = f"import caffe, numpy, tests.caffe.cases as c; numpy.savez('resumed', **c.resumed(caffe, {kind!r}))"
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[1])}
    subprocess.run([*shlex.split(os.environ["CAFFE_PYTHON"]), "-c", program], env=environment, check=True)
    assert_same(dict(np.load("resumed.npz")), recorded(kind))


def test_detection_matches_opencv(write, op_by_op):
    net, expected = cases.deployed(caffe, cases.DETECTOR), dict(np.load(HERE / "opencv.npz"))
    net.forward(**cases.DETECTOR_INPUTS)
    found = expected["found"][0, 0]
    found[:] = found[np.argsort(found[:, 1], kind="stable")]  # The fork lists them by class, and OpenCV by score.
    assert_same({name: net.blobs[name].data for name in expected}, expected)


def test_an_image_without_detections_gets_a_row_of_minus_ones(write, op_by_op):
    net = cases.deployed(caffe, cases.DETECTOR.replace("confidence_threshold: 0.1", "confidence_threshold: 9"))
    assert net.forward(**cases.DETECTOR_INPUTS)["found"].tolist() == [[[[0, -1, -1, -1, -1, -1, -1]]]]
