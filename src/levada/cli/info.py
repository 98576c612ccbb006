"""`levada info`."""

import typer

import levada


def info() -> None:
    """Show the processor, the vector width, the threads and the kernel cache."""
    from levada.runtime.description import describe

    try:
        facts = {"levada": levada.__version__, **describe()}
    except ValueError as error:
        raise typer.BadParameter(getattr(error, "message", str(error))) from error
    for name, value in facts.items():
        print(f"{name:9}{value}")
