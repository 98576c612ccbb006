"""Measure Levada beside other frameworks. PEER_PYTHON names the Python that has them, if it is not this one."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from os import environ
from pathlib import Path

import numpy as np

from benchmarks import graph_race
from benchmarks.entry import PYTHONS, spawn
from benchmarks.workloads import LARGER, SETS
from levada.backends.cpu.target import chosen_threads
from levada.runtime import devices

RUNNERS = ["levada", "torch", "torch-compile", "jax", "tensorflow", "tensorflow-xla"]


NEEDED = {"graphs": ["TF1_PYTHON"], "gluon": ["MXNET_PYTHON"], "caffe": list(PYTHONS.values())}
NEEDED["inference"] = NEEDED["warm"] = ["ONNX_MODELS"]


def show(*cells: object) -> None:
    print(
        "|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True
    )


def race(options: argparse.Namespace, names: list[str], runners: list[str]) -> None:
    """Milliseconds a step. Rounds take the runners in turn, so that a drifting machine slows them alike."""
    show("workload", *runners, "fastest other / first")
    ratios = []
    for name in names:
        rounds = [[spawn(r, name, options.seconds)["step_ms"] for r in runners] for _ in range(options.rounds)]
        own, *others = map(statistics.median, zip(*rounds, strict=True))
        ratios.append(min(others) / own)
        show(name, own, *others, ratios[-1])
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


def start(options: argparse.Namespace) -> None:
    show("workload", "cold s", "warm s", "torch s", "MB", "torch MB", "share of peak")
    for name in SETS["usual"]:
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (spawn("levada", name, options.seconds, LEVADA_CACHE_DIR=cache) for _ in range(2))
        torch, work = spawn("torch", name, 0), spawn("levada", "work", name, module="probes")
        share = 1e3 * work["gflop"] / warm["step_ms"] / work["peak"] / chosen_threads()
        show(
            name,
            *(run["first_s"] for run in (cold, warm, torch)),
            warm["peak_mb"],
            torch["peak_mb"],
            f"{share:.0%}",
        )


def warm(options: argparse.Namespace) -> None:
    """Seconds to the first result with a filled cache, imports included, and the most that the ratio should be."""
    show("work", "levada s", "peer", "peer's s", "ratio", "target")
    resnet50 = Path(environ["ONNX_MODELS"], "resnet50.onnx")
    entries = [(name, "entry", "torch", 0.2) for name in ("resnet20", "transformer")]
    for work, module, peer, target in [*entries, (resnet50, "inference", "ort", 2.0)]:
        with tempfile.TemporaryDirectory() as cache:
            runners = ["levada", *["levada", peer] * options.rounds]
            _, *seconds = (spawn(r, work, 0, module=module, LEVADA_CACHE_DIR=cache)["first_s"] for r in runners)
        own, other = statistics.median(seconds[::2]), statistics.median(seconds[1::2])
        show(Path(str(work)).name, own, peer, other, own / other, target)


def cores(options: argparse.Namespace) -> None:
    show("runner", "one thread ms", "all threads ms", "each of two processes ms")
    for runner in "levada", "torch":
        entry = (runner, "resnet20", 4 * options.seconds)
        one, alone = spawn(*entry, LEVADA_NUM_THREADS="1", OMP_NUM_THREADS="1"), spawn(*entry)
        with ThreadPoolExecutor() as both:
            shared = [run.result()["step_ms"] for run in [both.submit(spawn, *entry) for _ in range(2)]]
        show(runner, one["step_ms"], alone["step_ms"], max(shared))


def growth(options: argparse.Namespace) -> None:
    show("workload", "runner", "step ms", "cold first step s", "MB")
    for name in "resnet20", *LARGER:
        for runner in "levada", "torch":
            with tempfile.TemporaryDirectory() as cache:
                show(name, runner, *spawn(runner, name, 0, LEVADA_CACHE_DIR=cache).values())


def probe(name: str, peer: str, *arguments: object) -> None:
    for runner in "levada", peer:
        figures = spawn(runner, name, *arguments, module="probes")
        show(runner, *(f"{label} {value:.4g}" for label, value in figures.items()))


def photos(options: argparse.Namespace) -> None:
    from PIL import Image

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(640):
            (path := Path(folder, str(number % 4), f"{number}.jpg")).parent.mkdir(exist_ok=True)
            Image.fromarray(rng.integers(256, size=(24, 32, 3), dtype=np.uint8)).resize((320, 240)).save(path)
        for repeats in 2, 20:
            probe("photos", "tensorflow", folder, repeats)


def graphs(options: argparse.Namespace) -> None:
    show("program", "levada ms", "tensorflow 1.14 ms", "ratio", "largest difference of losses")
    ratios = {}
    for name in *graph_race.PROGRAMS, "trivial":
        rounds = list(zip(*(graph_race.both(name, options.seconds) for _ in range(options.rounds)), strict=True))
        own, other = (statistics.median(run["step_ms"] for run in runs) for runs in rounds)
        ratios[name], gap = other / own, np.abs(np.subtract(*(runs[0]["losses"] for runs in rounds))).max()
        show(name, own, other, ratios[name], "random" if name in graph_race.RANDOM else gap)
        if name == "cnn":
            show("the same net in Keras", spawn("levada", "lenet", options.seconds)["step_ms"])
    print(f"geometric mean {statistics.geometric_mean(ratios[name] for name in graph_race.PROGRAMS):.2f}")


def caffe(options: argparse.Namespace) -> None:
    """Milliseconds a training step beside real Caffe, and a forward pass beside it and OpenCV's dnn."""
    environ["GLOG_minloglevel"] = "2"
    from benchmarks import caffe_nets

    for names, lay_out, others in (
        (caffe_nets.TRAINED, caffe_nets.lay_out_training, ["caffe"]),
        (caffe_nets.DEPLOYED, caffe_nets.lay_out_inference, ["levada-blobs", "caffe", "opencv"]),
    ):
        show("net", "levada", *others, *(f"{other} / levada" for other in others))
        ratios = []
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                lay_out(name, Path(folder))
                rounds = [
                    [spawn(r, folder, options.seconds, module="caffe_runner")["ms"] for r in ("levada", *others)]
                    for _ in range(options.rounds)
                ]
            own, *theirs = map(statistics.median, zip(*rounds, strict=True))
            ratios.append([time / own for time in theirs])
            show(name, own, *theirs, *ratios[-1])
        show("geometric mean", "", *[""] * len(others), *map(statistics.geometric_mean, zip(*ratios, strict=True)))


def gluon(options: argparse.Namespace) -> None:
    """Milliseconds a step for hybridized nets. MXNET_PYTHON names a Python that has MXNet 1.9.1."""
    runners = "gluon", "mxnet", "levada"
    show("workload", "Levada's Gluon", "MXNet", "Levada's Keras", "MXNet / Gluon", "Gluon / Keras")
    for name in "lenet", "lstm":
        rounds = [[spawn(r, name, options.seconds)["step_ms"] for r in runners] for _ in range(options.rounds)]
        own, original, keras = map(statistics.median, zip(*rounds, strict=True))
        show(name, own, original, keras, original / own, own / keras)


def ranks(options: argparse.Namespace) -> None:
    """Milliseconds a step of resnet20, whose batch single-threaded ranks divide."""

    def step_ms(runner: str, count: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            settings = {"LEVADA_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MEETING": f"{folder}/meeting"}
            return spawn(runner, "resnet20", 20, module="ranks", ranks=count, **settings)["step_ms"]

    show("runner", "one rank", "two ranks", "ratio")
    rounds = [[step_ms(r, count) for r in ("levada", "torch") for count in (1, 2)] for _ in range(options.rounds)]
    times = map(statistics.median, zip(*rounds, strict=True))
    for runner, one, two in zip(("levada", "torch"), times, times, strict=False):
        show(runner, one, two, one / two)


def inference(options: argparse.Namespace) -> None:
    """Milliseconds at batch 1. ONNX_MODELS names the folder that `benchmarks/onnx_models.py` has filled."""
    show("model", "levada", "onnxruntime", "ratio", "levada's first s", "onnxruntime's", "largest difference")
    ratios = []
    for name in "resnet50", "mobilenetv2", "minilm":
        entry = Path(environ["ONNX_MODELS"], f"{name}.onnx"), options.seconds
        rounds = [[spawn(r, *entry, module="inference") for r in ("levada", "ort")] for _ in range(options.rounds)]
        own, other = (statistics.median(run["ms"] for run in runs) for runs in zip(*rounds, strict=True))
        ratios.append(other / own)
        gap = np.abs(np.subtract(*(run["outputs"] for run in rounds[-1]))).max()
        show(name, own, other, ratios[-1], *(run["first_s"] for run in rounds[-1]), gap)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "usual": lambda options: race(options, list(SETS["usual"]), options.runners),
    "odd": lambda options: race(options, list(SETS["odd"]), options.runners),
    "eager": lambda options: race(options, list(SETS["usual"]), ["levada-eager", "tensorflow-eager", "torch"]),
    "start": start,
    "warm": warm,
    "cores": cores,
    "growth": growth,
    "matmul": lambda options: probe("matmul", "torch"),
    "fit": lambda options: probe("fit", "tensorflow"),
    "lengths": lambda options: probe("lengths", "tensorflow"),
    "photos": photos,
    "ranks": ranks,
    "gpu": lambda options: race(options, list(SETS["usual"]), ["levada-cuda", "torch-cuda", "torch-cuda-graphs"]),
    "gluon": gluon,
    "graphs": graphs,
    "caffe": caffe,
    "inference": inference,
}


def _has_peer(part: str) -> bool:
    """Some parts need a Python or files of their own, which a variable must name. Two parts need an extra."""
    if part in ("gpu", "ranks"):
        return bool(devices.listed("GPU") if part == "gpu" else find_spec("mpi4py"))
    return all(variable in environ for variable in NEEDED.get(part, ()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=[part for part in PARTS if _has_peer(part)])
    parser.add_argument("--runners", nargs="+", default=RUNNERS, help="the first is compared with the others")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=2, help="how long each entry is timed")
    chosen = parser.parse_args()
    for part in chosen.parts:
        print(f"\n{part}")
        PARTS[part](chosen)
