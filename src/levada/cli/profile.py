"""`levada profile`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import levada
from levada.cli.run import Keras, Version
from levada.interop.running import run_script


def profile(
    script: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A Python file.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="All that follows goes to the script.")] = None,
    trace: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a trace here, for Perfetto.")] = None,
    rows: Annotated[int, typer.Option(min=1, help="How many kernels and host ops to list.")] = 25,
    tf: Version = None,
    keras: Keras = None,
) -> None:
    """Run a program as `run` does, and then show where the time went."""
    if trace is not None and not (trace := trace.absolute()).parent.is_dir():
        raise typer.BadParameter("name a file in a folder that exists.", param_hint="--trace")
    with levada.profile() as report:
        try:
            run_script(str(script), arguments or [], tf, keras)
        finally:
            print(f"\n{report.table(rows)}", file=sys.stderr)
            if trace is not None:
                report.save_trace(trace)
