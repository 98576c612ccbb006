"""`levada check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Python files, notebooks or folders.")],
) -> None:
    """List the names that Levada lacks, and Python 2 leftovers, without running anything."""
    from levada.interop.checking import check_program, programs_in

    programs = [program for path in paths for program in programs_in(path)]
    if not programs:
        raise typer.BadParameter("there is no .py or .ipynb file to check.")
    problems = 0
    for program in programs:
        for problem in check_program(program):
            problems += 1
            print(problem)
    print(f"{_count(problems, 'problem')} in {_count(len(programs), 'file')}.")
    raise typer.Exit(1 if problems else 0)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
