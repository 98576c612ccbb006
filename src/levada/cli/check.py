"""`levada check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Python files, notebooks or folders.")],
) -> None:
    """List the names that Levada lacks, and Python 2 leftovers, without running anything."""
    from levada.interop.checking import check_program, libraries_of, programs_in

    programs = [program for path in paths for program in programs_in(path)]
    if not programs:
        raise typer.BadParameter("there is no .py or .ipynb file to check.")
    problems, libraries = 0, libraries_of(programs)
    for program, version in [*((program, None) for program in programs), *libraries.files.items()]:
        for problem in check_program(program, version):
            problems += 1
            print(problem)
    beside = f", and {len(libraries.files)} of the libraries that they import" if libraries.files else ""
    print(f"{_count(problems, 'problem')} in {_count(len(programs), 'file')}{beside}.")
    if libraries.missing:
        print(f"Not installed, and so not checked: {', '.join(libraries.missing)}.")
    if not problems:
        print("Only names were checked. Arguments and methods show when the program runs.")
    raise typer.Exit(1 if problems else 0)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
