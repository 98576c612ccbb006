"""Measurements other than a step's time: `python -m benchmarks.probes RUNNER PROBE [ARGUMENT...]`."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from benchmarks import keras_runner
from benchmarks.entry import peak_megabytes
from benchmarks.workloads import ALL


def seconds(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action: Callable[[], Any], times: int = 9) -> float:
    return statistics.median([seconds(action) for _ in range(times + 1)][1:])


def matmul(runner: str) -> dict[str, float]:
    """A product of 2048-square matrices, and then the processor time that a second of idling takes."""
    x = np.random.default_rng(0).standard_normal((2048, 2048), np.float32)
    a = getattr(keras_runner.framework(runner), "from_numpy" if runner == "torch" else "constant")(x)
    rate, before = 2 * 2048**3 / median_seconds(lambda: a @ a, 19), time.process_time()
    time.sleep(1)
    figures = {"gflops": rate / 1e9, "idle_ms": 1e3 * (time.process_time() - before)}
    return figures | (_peaks() if runner == "levada" else {})


def _peaks() -> dict[str, float]:
    """Of all cores: each one's best moment alone, and what they usually give together, which neighbours lessen."""
    from levada.backends.cpu.measuring import peak_flops
    from levada.runtime.device import Cpu

    jit, pool = Cpu().backend
    with ThreadPoolExecutor(pool.threads) as cores:
        usual = list(cores.map(lambda _: peak_flops(jit, statistics.median), range(8 * pool.threads)))
    return {
        "best_peak": pool.threads * peak_flops(jit) / 1e9,
        "usual_peak": pool.threads * statistics.mean(usual) / 1e9,
    }


def work(runner: str, name: str) -> dict[str, float]:
    """The operations in the products of one of Levada's steps, and one core's peak."""
    import levada

    step, tensor = keras_runner.prepare(runner, "", ALL[name])
    with levada.profile() as profile:
        step(*map(tensor, ALL[name].batches(1)[0]))
    products = [entry for entry in profile.entries if entry.name.startswith(("matmul", "conv"))]
    return {"gflop": sum(entry.flops for entry in products) / 1e9, "peak": profile.peak / 1e9}


def _compiled(tf: Any, model: Any, optimizer: Any) -> Any:
    model.compile(optimizer, tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def fit(runner: str) -> dict[str, float]:
    """An epoch of `fit` on arrays over as many bare steps, on LeNet."""
    tf, workload = keras_runner.framework(runner), ALL["lenet"]
    arrays, model = workload.batches(100), _compiled(tf, *keras_runner.build(tf, workload))
    x, labels = (np.concatenate(part) for part in zip(*arrays, strict=True))
    step, tensor = keras_runner.prepare(runner, "", workload)
    batches = [tuple(map(tensor, batch)) for batch in arrays]
    ratios = [
        seconds(lambda: model.fit(x, labels, workload.input[0], verbose=1))
        / seconds(lambda: [float(step(*batch)) for batch in batches])
        for _ in range(6)
    ]
    return {"ratio": statistics.median(ratios[1:])}


def lengths(runner: str) -> dict[str, float]:
    """Two passes of an LSTM over batches of 200 different lengths."""
    tf, rng = keras_runner.framework(runner), np.random.default_rng(0)
    layers = [tf.keras.layers.Embedding(1000, 64), tf.keras.layers.LSTM(128), tf.keras.layers.Dense(2)]
    model = _compiled(tf, tf.keras.Sequential(layers), "adam")
    batches = [(rng.integers(1000, size=(32, n)), rng.integers(2, size=32)) for n in rng.permutation(200) + 10]
    first, second = (seconds(lambda: [model.train_on_batch(*batch) for batch in batches]) for _ in range(2))
    return {"first_pass_s": first, "second_pass_s": second, "peak_mb": peak_megabytes()}


def photos(runner: str, folder: str, repeats: str) -> dict[str, float]:
    """A small network that is trained on a folder of JPEGs, with augmentation, as they are read."""
    tf = keras_runner.framework(runner)
    layers = tf.keras.layers
    augment = [layers.Rescaling(1 / 255), layers.RandomFlip(), layers.RandomRotation(0.1), layers.RandomZoom(0.1)]
    stages = [layer for n in (16, 32, 64) for layer in (layers.Conv2D(n, 3, activation="relu"), layers.MaxPool2D())]
    model = _compiled(tf, tf.keras.Sequential([*augment, *stages, layers.Flatten(), layers.Dense(4)]), "adam")
    data = tf.keras.utils.image_dataset_from_directory(folder, image_size=(96, 96), batch_size=32)
    model.fit(data, verbose=0)
    spent = seconds(lambda: model.fit(data.repeat(int(repeats)), verbose=0))
    return {"images_per_s": 32 * len(data) * int(repeats) / spent, "peak_mb": peak_megabytes()}


if __name__ == "__main__":
    probe: Any = {probe.__name__: probe for probe in (matmul, work, fit, lengths, photos)}[sys.argv[2]]
    print("\n" + json.dumps(probe(sys.argv[1], *sys.argv[3:])))
