"""What the commands do besides training: making databases and means, upgrading files, testing and timing."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from levada.caffe import pictures, reports
from levada.caffe.logs import logger
from levada.caffe.net import Net
from levada.caffe.stretches import accumulate
from levada.core.errors import Location, ShapeError
from levada.formats import atomic, images
from levada.formats.caffe import database, prototxt, upgrading, weights
from levada.formats.caffe.schema import messages
from levada.runtime import profiling

ENCODINGS = {"png": "PNG", "jpg": "JPEG", "jpeg": "JPEG", "bmp": "BMP"}


def _encoded(entry: pictures.Entry, pixels: np.ndarray, encoding: str) -> bytes:
    """The file itself, if it already is what was asked for. With no `encoding`, its own kind is."""
    with images.opened(content := entry.content(), entry.path) as image:
        kind = ENCODINGS.get(encoding, image.format)
        if (image.format, image.size, image.mode) == (kind, pixels.shape[:0:-1], images.MODES[len(pixels)]):
            return content
    return images.encode(pixels[::-1].transpose(1, 2, 0), kind, quality=95)


def convert_imageset(
    entries: Sequence[pictures.Entry],
    target: str,
    color: bool,
    size: Sequence[int],
    same: bool,
    encoding: str | None,
) -> None:
    """If `same`, all images must have one shape. With an `encoding`, which may be empty, files are stored."""

    def records() -> Iterator[tuple[str, Any]]:
        first = None
        for number, entry in enumerate(entries):
            pixels = pictures.decode(entry.content(), f"{entry.path} ({entry.place})", color, size)
            if same and pixels.shape != (first := first or pixels.shape):
                raise ShapeError(
                    f"{entry.place}: {entry.path} has the shape {pixels.shape}, but the first {first}."
                )
            if encoding is None:
                datum = database.datum_of(pixels, entry.label)
                datum.encoded = False
            else:
                datum = messages.Datum(data=_encoded(entry, pixels, encoding), label=entry.label, encoded=True)
            yield f"{number:08}_{entry.name}", datum

    logger.info(f"A total of {len(entries)} images.")
    logger.info(f"Processed {database.write(target, records())} files.")


def convert_mnist(image_file: str, label_file: str, target: str) -> None:
    pixels, labels = pictures.read_idx(image_file, label_file)
    records = ((f"{n:08}", database.datum_of(x, int(labels[n]))) for n, x in enumerate(pixels))
    logger.info(f"Processed {database.write(target, records)} files.")


def compute_mean(source: str, target: str | None) -> None:
    total, count = np.zeros(0), 0
    for key, datum in database.read(source):
        pixels = pictures.pixels_of(datum, name := f"Record {key!r} of {source}")
        if count and pixels.shape != total.shape:
            raise ShapeError(f"{name} has the shape {pixels.shape}, but those before it have {total.shape}.")
        total, count = total + pixels if count else pixels.astype(np.float64), count + 1
    logger.info(f"Processed {count} files.")
    if target is not None:
        logger.info(f"Write to {target}")
        weights.write_mean(target, total / count)
    logger.info(f"Number of channels: {len(total)}")
    for channel, mean in enumerate(total.mean((1, 2)) / count):
        logger.info(f"mean_value channel [{channel}]: {mean:g}")


def upgrade(source: str, target: str) -> None:
    """A .caffemodel, or a net or a solver as text."""
    if Path(source).suffix == ".caffemodel":
        weights.read_model(source)  # For its errors, which name the layer.
        net = upgrading.upgraded_net(messages.NetParameter.FromString(Path(source).read_bytes()))
        atomic.write(target, net.SerializeToString())
    else:
        prototxt.write(
            target, (prototxt.read_solver if prototxt.is_solver(source) else prototxt.read_net)(source)[0]
        )


def test(net: Net, iterations: int) -> None:
    logger.info(f"Running for {iterations} iterations.")
    loss, totals = 0.0, dict[str, Any]()
    for batch in range(iterations):
        loss += net._forward(recoverable=False)
        reports.log_outputs(net, f"Batch {batch}, {{name}}", outputs := reports.outputs(net), weighted=False)
        totals = {name: totals.get(name, 0) + x for name, x in outputs.items()}
    logger.info(f"Loss: {loss / iterations:g}")
    reports.log_outputs(net, "{name}", {name: total / iterations for name, total in totals.items()})


def _milliseconds(action: Callable[[], Any], iterations: int) -> float:
    start = time.perf_counter()
    for _ in range(iterations):
        action()
    return 1e3 * (time.perf_counter() - start) / iterations


def _by_place(action: Callable[[], Any], iterations: int, total: float) -> dict[Location | None, float]:
    """`total`, shared out among the lines of the layers as the time of their kernels is."""
    with profiling.profile() as profile:
        _milliseconds(action, iterations)
    spent = Counter[Location | None]()
    for entry in profile.entries:
        spent[entry.location] += int(entry.seconds * 1e9) * entry.is_native
    return {place: total * part / max(spent.total(), 1) for place, part in spent.items()}


def time_passes(net: Net, iterations: int) -> None:
    """The backward pass is compiled together with the forward one, so its time is a difference."""
    passes: list[Callable[[], float]] = [lambda: net._forward(recoverable=False)]
    if any(stage.runs_backward for stage in net._stages()):
        passes.append(lambda: net._train(False, accumulate))
    initial, *_ = [action() for action in passes]
    logger.info(f"Initial loss: {initial:g}")
    logger.info("*** Benchmark begins ***")
    logger.info(f"Testing for {iterations} iterations.")
    totals = [_milliseconds(action, iterations) for action in passes]
    parts = [_by_place(action, min(iterations, 5), total) for action, total in zip(passes, totals, strict=True)]
    logger.info("Average time per layer: ")
    for step in filter(lambda step: step.made or not step.outputs, net._wiring.steps):
        forward, both = parts[0].get(step.place, 0), parts[-1].get(step.place, 0)
        logger.info(f"{step.name:>10}\tforward: {forward:g} ms.")
        logger.info(f"{step.name:>10}\tbackward: {max(both - forward, 0):g} ms.")
    logger.info(f"Average Forward pass: {totals[0]:g} ms.")
    logger.info(f"Average Backward pass: {max(totals[-1] - totals[0], 0):g} ms.")
    logger.info(f"Average Forward-Backward: {totals[-1]:g} ms.")
    logger.info(f"Total Time: {totals[-1] * iterations:g} ms.")
    logger.info("*** Benchmark ends ***")
