"""What the commands that take a model share: its options, and how errors end them."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from levada.deploy.model import Model


def _option(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Opening the model", show_default=False, **settings)


ModelPath = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL",
        show_default=False,
        help="A .keras, .h5, .pb, .onnx, .prototxt, .caffemodel or -symbol.json file, or a SavedModel folder.",
    ),
]
Weights = Annotated[Path | None, _option("--weights", help="The .caffemodel, .params or Keras weights file.")]
Inputs = Annotated[
    list[str] | None, _option("--input", metavar="NAME", help="A tensor of a graph to feed. Repeat it for several.")
]
Outputs = Annotated[
    list[str] | None,
    _option("--output", metavar="NAME", help="An output, layer, blob or tensor to give. Repeat it for several."),
]
Signature = Annotated[str | None, _option("--signature", metavar="NAME", help="Which of a SavedModel's to use.")]
Labels = Annotated[Path | None, _option("--labels", help="The names of the classes, one on each line.")]
Shapes = Annotated[
    list[str] | None, _option("--shape", metavar="NAME=1,3,224,224", help="An input's shape, with its batch.")
]
Feeds = Annotated[
    list[str] | None, _option("--feed", metavar="NAME=VALUE", help="Make an input a constant, as in keep_prob=1.")
]


@contextmanager
def reporting() -> Iterator[None]:
    """End the command with a message and status 1, and no traceback, if Levada or the system refuses something."""
    from levada.core.errors import LevadaError

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            yield
    except LevadaError as error:
        # The line of Python that an error points to is the command's own. One in a model's definition is of use.
        place = error.location
        if place is not None and Path(place.file).suffix != ".prototxt":
            error.location = place._replace(file="") if place.layer else None
        _fail("\n".join([str(error), *getattr(error, "__notes__", ())]))
    except BrokenPipeError:
        raise
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except (ImportError, NotImplementedError) as error:
        _fail(str(error))


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    raise typer.Exit(1)


def _pairs(given: Sequence[str] | None, option: str, example: str) -> dict[str, str]:
    parts = [text.rpartition("=") for text in given or ()]
    if not all(name and value for name, _, value in parts):
        raise typer.BadParameter(f"write it as in {example}.", param_hint=option)
    return {name: value for name, _, value in parts}


def parse_shapes(given: Sequence[str] | None, with_names: bool = False) -> dict[str, tuple[Any, ...]]:
    found = {}
    for name, text in _pairs(given, "--shape", "data=1,3,224,224").items():
        sizes = [size.strip() for size in re.split(r",|(?<![a-z_])x(?![a-z_])", text.strip("()[]"))]
        if not all(int(size) > 0 if size.isdecimal() else with_names and size.isidentifier() for size in sizes):
            raise typer.BadParameter(f"the sizes in {text!r} must be whole numbers above 0.", param_hint="--shape")
        found[name] = tuple(int(size) if size.isdecimal() else size for size in sizes)
    return found


def parse_bounds(given: Sequence[str] | None) -> dict[str, tuple[int, int]]:
    found = {}
    for name, text in _pairs(given, "--bound", "batch=32").items():
        if not (ends := re.fullmatch(r"(?:(\d+):)?(\d+)", text)):
            raise typer.BadParameter("write it as in batch=32 or length=8:512.", param_hint="--bound")
        found[name] = int(ends[1] or 1), int(ends[2])
    return found


def parse_feeds(given: Sequence[str] | None) -> dict[str, str]:
    return _pairs(given, "--feed", "keep_prob=1")


def open_model(
    path: Path,
    weights: Path | None = None,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    signature: str | None = None,
    labels: Path | None = None,
    shapes: Sequence[str] | None = None,
    feeds: Sequence[str] | None = None,
    **options: Any,
) -> "Model":
    """Takes the options as Typer gives them, and any others of `load`."""
    from levada.interop.loading import load

    values = parse_feeds(feeds)
    with reporting():
        return load(
            path,
            weights=weights,
            inputs=inputs,
            outputs=outputs,
            signature=signature,
            labels=labels,
            shapes=parse_shapes(shapes),
            feeds=values,
            **options,
        )
