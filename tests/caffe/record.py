"""Record the answers to `cases.py`. docs/caffe.md says how to install the first two of these Pythons.

CAFFE_PYTHON -m tests.caffe.record caffe           writes caffe.npz
OPENCV_PYTHON -m tests.caffe.record opencv MODEL   writes opencv.npz, for the SSD layers that stock Caffe lacks
python -m tests.caffe.record detector MODEL        writes, with Levada, the weights that the last one needs
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.caffe import cases

HERE = Path(__file__).resolve().parent


def of_caffe():
    import caffe

    answers = {name: {key: np.array(x) for key, x in case(caffe).items()} for name, case in cases.CASES.items()}
    for kind, (_, ending) in cases.SNAPSHOTS.items():
        answers[kind] = cases.trained_with_snapshot(caffe, kind)
        files = [f"run_iter_3.{suffix}{ending}" for suffix in ("caffemodel", "solverstate")]
        answers[f"{kind}_files"] = {name: np.fromfile(name, np.uint8) for name in files}
    flat = {f"{name}:{key}": x for name, arrays in answers.items() for key, x in arrays.items()}
    np.savez_compressed(HERE / "caffe.npz", **flat)


def of_opencv(model):
    import cv2

    net = cv2.dnn.readNetFromCaffe(cases.write("net.prototxt", cases.DETECTOR), model)
    for name, x in cases.DETECTOR_INPUTS.items():
        net.setInput(x, name)
    np.savez_compressed(
        HERE / "opencv.npz", **{name: net.forward(name).copy() for name in ("norm", "priors", "found")}
    )


def of_detector(model):
    from levada import caffe

    cases.deployed(caffe, cases.DETECTOR).save(model)


if __name__ == "__main__":
    job, paths = globals()[f"of_{sys.argv[1]}"], list(map(os.path.abspath, sys.argv[2:]))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        job(*paths)
