"""`levada run`."""

from typing import Annotated

import typer

from levada.interop.running import run_script

Version = Annotated[
    int | None, typer.Option(min=1, max=2, help="TensorFlow's version. By default it is told from the program.")
]


def run(
    script: Annotated[str, typer.Argument(help="A Python file.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="All that follows goes to the script.")] = None,
    tf: Version = None,
) -> None:
    """Run a program unchanged, with tensorflow, keras, caffe and mxnet resolving to Levada."""
    run_script(script, arguments or [], tf)
