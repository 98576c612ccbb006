"""`levada run`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from levada.interop.running import run_script

Version = Annotated[
    int | None, typer.Option(min=1, max=2, help="TensorFlow's version. By default it is told from the program.")
]


def _checked_dialect(name: str | None) -> str | None:
    if name is not None:
        from levada.keras.dialects import Dialect

        try:
            Dialect.parse(name)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
    return name


Keras = Annotated[
    str | None,
    typer.Option(
        callback=_checked_dialect,
        help="Keras's dialect: 1, 2, 3, tf1, tf2, or a release, as in 2.2. By default it is told from the program.",
    ),
]


def run(
    script: Annotated[str, typer.Argument(help="A Python file.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="All that follows goes to the script.")] = None,
    tf: Version = None,
    keras: Keras = None,
    device: Annotated[str, typer.Option(help="The default device, such as gpu or gpu:1.")] = "",
    soft_placement: Annotated[
        bool, typer.Option("--soft-placement", help="Use another device for a missing one.")
    ] = False,
    processes: Annotated[
        int | None, typer.Option("-n", "--processes", min=1, help="Start so many MPI ranks.")
    ] = None,
    tasks: Annotated[
        str,
        typer.Option(
            help="Start a rank for each task, as in ps=1,worker=2. {job} and {task} in the arguments are filled in."
        ),
    ] = "",
    hosts: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file of the machines to start them on.")
    ] = None,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="Train the program's Keras models on all ranks together.")
    ] = False,
) -> None:
    """Run a program unchanged, with tensorflow, keras, caffe and mxnet resolving to Levada."""
    from levada.core.errors import LevadaError

    if processes and tasks:
        raise typer.BadParameter("give a number of ranks or the tasks, but not both.", param_hint="--tasks")
    if hosts and not (processes or tasks):
        raise typer.BadParameter("say how many ranks to start on them, with -n or --tasks.", param_hint="--hosts")
    os.environ.update(
        {"LEVADA_DEVICE": device} if device else {}, **{"LEVADA_SOFT_PLACEMENT": "1"} if soft_placement else {}
    )
    try:
        if processes or tasks:
            from levada.distribute import launching

            options = [
                *["--tf", str(tf)] * bool(tf),
                *["--keras", str(keras)] * bool(keras),
                *["--mirrored"] * mirrored,
            ]
            command = [sys.executable, "-m", "levada", "run", *options, script, *(arguments or [])]
            commands = (
                [(processes, command)] if processes else launching.by_tasks(command, launching.parse_tasks(tasks))
            )
            launching.launch(commands, hosts)
        if device:
            import levada.runtime  # noqa: F401  A missing device is reported before the program starts.
        if mirrored:
            from levada.tf import distribute

            distribute.experimental_set_strategy(distribute.MultiWorkerMirroredStrategy())
    except LevadaError as error:
        error.location = None
        sys.exit(f"levada run: {error}")
    run_script(script, arguments or [], tf, keras)
