"""The command line, as it is typed."""

import enum
import importlib
import typing

import typer

from levada import cli


def _choices(hint):
    if isinstance(hint, enum.EnumType):
        return [member.value for member in hint]
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    return [choice for part in typing.get_args(hint) for choice in _choices(part)]


def _lines(path, command):
    hints = typing.get_type_hints(command.callback)
    yield path
    for option in (x for x in command.params if x.param_type_name != "argument"):
        for flag in option.opts + option.secondary_opts:
            yield f"{path} {flag}"
            yield from (f"{path} {flag} {choice}" for choice in _choices(hints[option.name]))


def command_line():
    """Each command, each with one of its flags, and each flag with one of its choices."""
    app = typer.Typer(add_completion=False)
    for name in cli.COMMANDS:
        app.command()(getattr(importlib.import_module(f"levada.cli.{name}"), name))
    groups = {"levada": app, "levada caffe": importlib.import_module("levada.cli.caffe").app}
    return {
        line
        for prefix, group in groups.items()
        for name, command in typer.main.get_command(group).commands.items()
        for line in _lines(f"{prefix} {name}", command)
    }
