"""`levada export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from levada.cli import _models


def _for_libraries(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Libraries", show_default=False)


def export(
    model: _models.ModelPath,
    out: Annotated[Path, typer.Option("-o", "--out", help="The ONNX file, or the folder for a library.")],
    to: Annotated[
        str | None, typer.Option(metavar="onnx|c|wasm", help="The form. A .onnx file needs none.")
    ] = None,
    batch: Annotated[
        int | None, typer.Option(min=1, help="The batch size. By default it is free in ONNX, and 1 in a library.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Starts the names of a library's files and functions.")] = None,
    bounds: Annotated[
        list[str] | None,
        _for_libraries("Take a size at run time: batch=32, length=8:512, or one that --shape names.", "--bound"),
    ] = None,
    target: Annotated[str | None, _for_libraries("Such as aarch64-linux-gnu. By default, this machine.")] = None,
    vectors: Annotated[str | None, _for_libraries("For x86-64: sse, avx2 (the default) or avx512.")] = None,
    train: Annotated[bool, _for_libraries("Export a step of training too.", "--train")] = False,
    loss: Annotated[str | None, _for_libraries("A Keras loss, unless the model was compiled with one.")] = None,
    optimizer: Annotated[str | None, _for_libraries("A Keras optimizer for that loss; adam by default.")] = None,
    learning_rate: Annotated[float | None, _for_libraries("That optimizer's rate.")] = None,
    weights: _models.Weights = None,
    inputs: _models.Inputs = None,
    outputs: _models.Outputs = None,
    signature: _models.Signature = None,
    labels: _models.Labels = None,
    shapes: _models.Shapes = None,
    feeds: _models.Feeds = None,
) -> None:
    """Write a model as ONNX, as a C library or as WebAssembly."""
    from levada.interop import exporting

    with _models.reporting():
        exporting.export(
            model,
            out,
            to,
            batch=batch,
            name=name,
            target=target,
            vectors=vectors,
            train=train,
            loss=loss,
            optimizer=optimizer,
            learning_rate=learning_rate,
            weights=weights,
            inputs=inputs,
            outputs=outputs,
            signature=signature,
            labels=labels,
            shapes=_models.parse_shapes(shapes, with_names=True),
            bounds=_models.parse_bounds(bounds),
            feeds=_models.parse_feeds(feeds),
        )
    print(f"Wrote {out}")
