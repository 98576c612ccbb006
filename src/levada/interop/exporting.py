"""Any model, in any form that can leave Python."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from levada.deploy.adapting import OptionError
from levada.deploy.bounds import Bounds, NamedShapes, free_shapes, ranges_of, unnamed
from levada.interop.loading import as_model
from levada.interop.loading.options import refuse

FORMS = ("onnx", "c", "wasm")


def export(
    thing: Any,
    path: str | os.PathLike[str],
    to: str | None = None,
    *,
    batch: int | None = None,
    shapes: NamedShapes | None = None,
    bounds: Bounds | None = None,
    name: str | None = None,
    target: str | None = None,
    vectors: str | None = None,
    train: bool = False,
    loss: Any = None,
    optimizer: Any = None,
    learning_rate: float | None = None,
    **options: Any,
) -> None:
    to = "onnx" if to is None and Path(path).suffix == ".onnx" else to
    if to not in FORMS:
        raise OptionError(f"`to` must be 'onnx', 'c' or 'wasm', not {to!r}.")
    if batch is not None and batch < 1:
        raise OptionError(f"`batch` must be 1 or more, not {batch}.")
    if to != "c":
        refuse(f"an export to {to}", target=target, vectors=vectors, train=train and to == "onnx")
    if not train:
        refuse("an export without `train`", loss=loss, optimizer=optimizer, learning_rate=learning_rate)
    if to == "onnx":
        refuse("an export to onnx, whose sizes need no bounds", bounds=bounds)
    if batch is not None and "batch" in (bounds or ()):
        raise OptionError(f"The batch cannot both be {batch} and have a bound.")
    ranges, named = ranges_of(bounds or {}, shapes or {}), shapes or {}
    fixed = unnamed(named, ranges)
    model = as_model(thing, shapes=fixed or None, training=train, **options)
    model = replace(model, name=name or model.name)
    if batch is not None and not any(
        x.shape and x.shape[0] == batch for x in model.narrowed(batch, fixed).values()
    ):
        raise OptionError(f"The shapes of the inputs of {model.name} are fixed, so the batch cannot be {batch}.")
    if to == "onnx":
        from levada.deploy.onnx import writing

        return writing.write(model, path, batch, fixed)

    from levada.deploy import library
    from levada.deploy.library import platforms

    platform = platforms.WASM if to == "wasm" else platforms.named(target, vectors)
    free = free_shapes(model, batch or 1, named, ranges)
    if train and (model.step is None or any(x is not None for x in (loss, optimizer, learning_rate))):
        from levada.keras.training_steps import with_step

        model = with_step(model, free.symbolic(), loss, optimizer, learning_rate)
    return library.write(model, path, platform, free, train)
