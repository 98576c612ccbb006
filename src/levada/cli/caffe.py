"""`levada caffe`: Caffe's own program and its tools."""

from __future__ import annotations

import logging
import os
import signal
import sys
import warnings
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from levada.cli._gflags import as_long_options

if TYPE_CHECKING:
    from levada.caffe import Net

app = typer.Typer(
    help="Caffe's commands. A flag is written -name value, -name=value, --name value or --name=value.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
_SWITCHES = {"allow_python", "gray", "shuffle", "check_size", "encoded"}


class Effect(StrEnum):
    stop = "stop"
    snapshot = "snapshot"
    none = "none"


class Phase(StrEnum):
    TRAIN = "TRAIN"
    TEST = "TEST"


def _flag(name: str, help: str, **settings: Any) -> Any:
    return typer.Option(f"--{name}", help=help, **settings)


Model = Annotated[str, _flag("model", "The net's prototxt.")]
Weights = Annotated[str, _flag("weights", "Models to take weights from, by layer name, separated by commas.")]
Iterations = Annotated[int, _flag("iterations", "How many batches to run.", min=1)]
Level = Annotated[int, _flag("level", "The net's level.")]
Stage = Annotated[str, _flag("stage", "The net's stages, separated by commas.")]
Gpu = Annotated[
    str, _flag("gpu", "The GPU to use. Training takes several, as in 0,1 or all, with a process for each.")
]
AllowPython = Annotated[bool, _flag("allow_python", "Let Python layers import the modules that they name.")]
Plugins = Annotated[list[str] | None, _flag("plugin", "A Python file to run first, which registers layers.")]
LogDir = Annotated[str, _flag("log_dir", "Write the log to caffe.INFO in this folder as well.")]
Backend = Annotated[str, _flag("backend", "Only lmdb.")]


def caffe(arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Train, test and time Caffe's nets, and prepare their data."""
    from levada.core.errors import LevadaError

    try:
        app(as_long_options(arguments or [], _SWITCHES), prog_name="levada caffe")
    except LevadaError as error:
        if error.location and error.location.file.startswith(os.path.dirname(typer.__file__)):
            error.location = None  # There is no program of the user's to point into.
        _fail(f"Error: {error}")
    except OSError as error:
        _fail("\n  ".join([f"Error: {error}", *getattr(error, "__notes__", ())]))


def _fail(message: str) -> None:
    from levada.distribute.world import MpiWorld, world

    if world.cache_info().currsize and isinstance(job := world(), MpiWorld):
        job.abort(f"Rank {job.rank} of {job.size}: {message}\n")
    sys.exit(message)


def _prepare(
    gpu: str = "", allow_python: bool = False, plugins: list[str] | None = None, log_dir: str = ""
) -> None:
    import runpy

    from levada import caffe
    from levada.caffe.devices import use_gpu
    from levada.caffe.layer import PythonLayers
    from levada.caffe.logs import GlogFormatter, logger
    from levada.interop.installing import install

    if log_dir and caffe.solver_rank() == 0:
        os.makedirs(log_dir, exist_ok=True)
        logger.addHandler(file := logging.FileHandler(os.path.join(log_dir, "caffe.INFO"), encoding="utf-8"))
        file.setFormatter(GlogFormatter())
    warnings.showwarning = lambda message, *place: logger.log(max(logging.WARNING, logger.level), message)
    if cards := _cards(gpu):
        use_gpu(cards[caffe.solver_rank() % len(cards)], of_all=True)
    PythonLayers.allowed = allow_python
    if allow_python or plugins:
        install(None, 2)
    if allow_python:
        sys.path.append(os.getcwd())
    for plugin in plugins or ():
        runpy.run_path(plugin)


def _cards(gpu: str) -> list[int]:
    from levada.runtime import devices

    if gpu == "all":
        return list(devices.all_cards()) or [0]
    if not all(map(str.isdecimal, _listed(gpu))):
        raise typer.BadParameter(f"give numbers, as in 0,1, or all, not {gpu!r}.", param_hint="-gpu")
    return list(map(int, _listed(gpu)))


def _listed(names: str) -> list[str]:
    return list(filter(None, map(str.strip, names.split(","))))


@app.command()
def train(
    solver: Annotated[str, _flag("solver", "The solver's prototxt.")],
    snapshot: Annotated[str, _flag("snapshot", "A .solverstate to go on from.")] = "",
    weights: Weights = "",
    level: Level = 0,
    stage: Stage = "",
    sigint_effect: Annotated[Effect, _flag("sigint_effect", "What Ctrl-C does.")] = Effect.stop,
    sighup_effect: Annotated[Effect, _flag("sighup_effect", "What a hangup does.")] = Effect.snapshot,
    gpu: Gpu = "",
    ranks: Annotated[int, _flag("ranks", "Train in so many processes, each on a batch of its own.")] = 0,
    allow_python: AllowPython = False,
    plugin: Plugins = None,
    log_dir: LogDir = "",
) -> None:
    """Train or fine-tune a net."""
    from levada.caffe import Solver
    from levada.caffe.devices import use_gpu
    from levada.distribute import launching
    from levada.formats.caffe import prototxt

    if snapshot and weights:
        raise typer.BadParameter("give a snapshot to go on from, or weights to fine-tune, but not both.")
    if (count := ranks or len(_cards(gpu))) > 1 and launching.launched_size() == 1:
        launching.launch([(count, [sys.executable, "-m", "levada", *sys.argv[1:]])])
    _prepare(gpu, allow_python, plugin, log_dir)
    param, places = prototxt.read_solver(solver)
    if not gpu and param.HasField("solver_mode") and param.solver_mode == param.GPU:
        use_gpu(param.device_id, soft=True)  # Most published solvers say so, whoever is to run them.
    if snapshot or weights:
        param.weights[:] = _listed(weights)
    if level:
        param.train_state.level = level
    param.train_state.stage.extend(_listed(stage))
    effects: dict[int, str] = {signal.SIGINT: sigint_effect}
    if hasattr(signal, "SIGHUP"):
        effects[signal.SIGHUP] = sighup_effect
    Solver._of(solver, param, places)._solve(snapshot or None, effects)


def _net(model: str, phase: Phase, level: int, stage: str, weights: str) -> Net:
    from levada.caffe import Net, saving

    net = Net(model, list(Phase).index(phase), level, _listed(stage))
    if weights:
        saving.load(net._wiring, _listed(weights))
    return net


@app.command()
def test(
    model: Model,
    weights: Weights,
    iterations: Iterations = 50,
    level: Level = 0,
    stage: Stage = "",
    gpu: Gpu = "",
    allow_python: AllowPython = False,
    plugin: Plugins = None,
    log_dir: LogDir = "",
) -> None:
    """Score a trained net: the mean of each output over some batches."""
    from levada.caffe import tools

    _prepare(gpu, allow_python, plugin, log_dir)
    tools.test(_net(model, Phase.TEST, level, stage, weights), iterations)


@app.command()
def time(
    model: Model,
    weights: Weights = "",
    iterations: Iterations = 50,
    phase: Annotated[Phase, _flag("phase", "The net's phase.")] = Phase.TRAIN,
    level: Level = 0,
    stage: Stage = "",
    gpu: Gpu = "",
    allow_python: AllowPython = False,
    plugin: Plugins = None,
    log_dir: LogDir = "",
) -> None:
    """Time a net's forward and backward passes, in all and by layer."""
    from levada.caffe import tools

    _prepare(gpu, allow_python, plugin, log_dir)
    tools.time_passes(_net(model, phase, level, stage, weights), iterations)


@app.command("device_query")
def device_query(gpu: Gpu = "") -> None:
    """Describe the processor that nets run on."""
    from levada.cli.info import info

    _prepare(gpu)
    info()


def _check_backend(backend: str) -> None:
    if backend != "lmdb":
        raise typer.BadParameter(f"{backend} is not supported. Use lmdb.", param_hint="-backend")


@app.command("convert_imageset")
def convert_imageset(
    root: Annotated[str, typer.Argument(help="What goes before each name, such as a folder and a slash.")],
    listfile: Annotated[str, typer.Argument(help="A line for each image: its name and its label.")],
    database: Annotated[str, typer.Argument(help="The LMDB to make.")],
    gray: Annotated[bool, _flag("gray", "Store one channel.")] = False,
    shuffle: Annotated[bool, _flag("shuffle", "Store them in a random order.")] = False,
    resize_height: Annotated[int, _flag("resize_height", "The height to resize to.", min=0)] = 0,
    resize_width: Annotated[int, _flag("resize_width", "The width to resize to.", min=0)] = 0,
    check_size: Annotated[bool, _flag("check_size", "Require that all images have one size.")] = False,
    encoded: Annotated[bool, _flag("encoded", "Store files, rather than pixels.")] = False,
    encode_type: Annotated[str, _flag("encode_type", "Store files of this kind: png, jpg or bmp.")] = "",
    backend: Backend = "lmdb",
) -> None:
    """Make an LMDB from a list of images."""
    import random

    from levada.caffe import pictures, tools

    _check_backend(backend)
    if bool(resize_height) != bool(resize_width):
        raise typer.BadParameter("give both -resize_height and -resize_width, or neither.")
    if (encoding := encode_type.lower().lstrip(".")) and encoding not in tools.ENCODINGS:
        raise typer.BadParameter(f"it must be one of {', '.join(tools.ENCODINGS)}.", param_hint="-encode_type")
    entries, size = pictures.read_list(listfile, root), (resize_height, resize_width)
    if shuffle:
        random.shuffle(entries)
    tools.convert_imageset(entries, database, not gray, size, check_size, encoding if encoded or encoding else None)


@app.command("convert_mnist_data")
def convert_mnist_data(images: str, labels: str, database: str, backend: Backend = "lmdb") -> None:
    """Make an LMDB from idx files of images and labels, gzipped or not."""
    from levada.caffe import tools

    _check_backend(backend)
    tools.convert_mnist(images, labels, database)


@app.command("compute_image_mean")
def compute_image_mean(
    database: str, output: Annotated[str | None, typer.Argument()] = None, backend: Backend = "lmdb"
) -> None:
    """Write the mean image of an LMDB as a .binaryproto, and show the mean of each channel."""
    from levada.caffe import tools

    _check_backend(backend)
    tools.compute_mean(database, output)


@app.command()
def upgrade(source: str, target: str, plugin: Plugins = None) -> None:
    """Write an old net, solver or .caffemodel in today's form."""
    from levada.caffe import tools

    _prepare(plugins=plugin)
    tools.upgrade(source, target)


@app.command()
def draw(
    model: str,
    picture: str,
    rankdir: Annotated[str, _flag("rankdir", "LR for left to right, or TB for top to bottom.")] = "LR",
    phase: Annotated[str, _flag("phase", "TRAIN, TEST or ALL.")] = "ALL",
    plugin: Plugins = None,
) -> None:
    """Draw a net as a .png, .svg, .pdf or .jpg."""
    from levada.caffe.draw import draw_net_to_file
    from levada.formats.caffe import prototxt

    if phase not in (phases := {"TRAIN": 0, "TEST": 1, "ALL": None}):
        raise typer.BadParameter("it must be TRAIN, TEST or ALL.", param_hint="-phase")
    _prepare(plugins=plugin)
    net = prototxt.read_net(model)[0]
    try:
        draw_net_to_file(net, picture, rankdir, phases[phase])
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
