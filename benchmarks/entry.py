"""One runner on one workload, in a process of its own: `python -m benchmarks.entry RUNNER WORKLOAD SECONDS`."""

import importlib
import itertools
import json
import resource
import shlex
import statistics
import subprocess
import sys
import time
from os import environ
from pathlib import Path
from typing import Any

from benchmarks.workloads import ALL

MODULES = {"levada": "keras_runner", "tensorflow": "keras_runner", "torch": "torch_runner", "jax": "jax_runner"}
MODULES |= {"gluon": "gluon_runner", "mxnet": "gluon_runner"}
PYTHONS = {"caffe": "CAFFE_PYTHON", "opencv": "OPENCV_PYTHON", "mxnet": "MXNET_PYTHON"}
"""The variables that hold the commands of the peers that need an environment of their own."""

PATIENCE = 8
"""After this many passes over its batches, a runner must have lowered the loss."""


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(runner: str, name: str, seconds: float) -> dict[str, float]:
    """A step is forward, backward, update and reading the loss. The first includes the imports and the model."""
    workload, (package, _, mode) = ALL[name], runner.partition("-")
    arrays, start = workload.batches(), time.perf_counter()
    step, tensor = importlib.import_module(f"benchmarks.{MODULES[package]}").prepare(package, mode, workload)
    batches = itertools.cycle([(tensor(x), tensor(labels)) for x, labels in arrays])
    losses, moments = [], [start]

    def has_learned() -> bool:
        return len(losses) >= 2 * len(arrays) and sum(losses[-len(arrays) :]) < sum(losses[: len(arrays)])

    while not has_learned() or moments[-1] < moments[len(arrays)] + seconds:
        if len(losses) >= PATIENCE * len(arrays) and not has_learned():
            raise SystemExit(f"{runner} did not lower the loss of {name}.")
        losses.append(float(step(*next(batches))))
        moments.append(time.perf_counter())
    times = [after - before for before, after in itertools.pairwise(moments)]
    return {
        "step_ms": 1e3 * statistics.median(times[len(arrays) :]),
        "first_s": times[0],
        "peak_mb": peak_megabytes(),
    }


def spawn(runner: str, *arguments: Any, module: str = "entry", ranks: int = 0, **settings: str) -> dict[str, float]:
    """What a module of this package prints last, given the runner and the arguments."""
    python = None if runner.startswith(("levada", "gluon")) else environ.get(PYTHONS.get(runner, "PEER_PYTHON"))
    command = [
        *([str(Path(sys.executable).with_name("mpiexec")), "-n", str(ranks)] if ranks else []),
        *(shlex.split(python) if python else [sys.executable]),
        "-m",
        f"benchmarks.{module}",
        runner,
        *map(str, arguments),
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=environ | settings)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], sys.argv[2], float(sys.argv[3]))))
