"""One runner on one Caffe net: `python -m benchmarks.caffe_runner RUNNER FOLDER SECONDS`.

FOLDER holds either a solver, or a net with its weights and an input. Real Caffe runs this on Python 3.6.
"""

import json
import os
import statistics
import sys
import time

import numpy as np


def prepare(runner):
    """A function that takes a step or makes a forward pass, and returns an array that shows what it computed."""
    if runner == "opencv":
        import cv2

        network, x = cv2.dnn.readNetFromCaffe("net.prototxt", "net.caffemodel"), np.load("input.npy")
        return lambda: (network.setInput(x), network.forward())[1]
    if runner == "caffe":
        import caffe
    else:
        from levada import caffe
    if os.path.exists("solver.prototxt"):
        solver = caffe.get_solver("solver.prototxt")
        solver.net.copy_from("net.caffemodel")
        return lambda: solver.step(10)
    net, x = caffe.Net("net.prototxt", caffe.TEST, weights="net.caffemodel"), np.load("input.npy")
    if runner == "levada-blobs":  # A program that reads `blobs` makes the net keep them all.
        net.blobs["data"].reshape(*x.shape)
    return lambda: net.forward(data=x)["prob"]


def measure(runner, seconds):
    start = time.perf_counter()
    action = prepare(runner)
    result = action()
    first, times = time.perf_counter() - start, []
    if result is not None and not np.allclose(result, np.load("output.npy"), 1e-2, 1e-6):
        raise SystemExit(f"{runner} gives other probabilities than Levada.")
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return {"ms": 1e3 * statistics.median(times) / (10 if result is None else 1), "first_s": first}


if __name__ == "__main__":
    sys.path[:] = map(os.path.abspath, sys.path)
    os.chdir(sys.argv[2])
    print(json.dumps(measure(sys.argv[1], float(sys.argv[3]))))
