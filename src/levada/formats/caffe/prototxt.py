"""Nets and solvers in protobuf's text format."""

import codecs
import linecache
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from levada.core.errors import Location
from levada.formats import atomic, limits
from levada.formats.caffe import strings, upgrading
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages
from levada.formats.guard import blaming

_TOKEN = re.compile(r"""\#.* | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'? | \w+ | [{}<>\n]""", re.VERBOSE)
_HIGH_ESCAPES = re.compile(r"((?:\\[23][0-7]{2}|\\x[89a-fA-F][0-9a-fA-F])+)|\\.")
"""A run of escapes of bytes that are not ASCII, or else any other escape."""


class _Block(NamedTuple):
    """The lines of one layer, and the one that names it."""

    name: str
    named_at: int
    lines: range


def _source(path: str | os.PathLike[str]) -> str:
    """A file's text without its comments. They and its strings may hold any bytes, plain or escaped."""

    def rewritten(match: re.Match[str]) -> str:
        token = match[0]
        return "" if token[0] == "#" else _HIGH_ESCAPES.sub(unescaped, token)

    def unescaped(match: re.Match[str]) -> str:
        return (
            strings.decoded(codecs.decode(match[1], "unicode_escape").encode("latin-1")) if match[1] else match[0]
        )

    return _TOKEN.sub(rewritten, strings.decoded(Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)))


def _layer_blocks(source: str) -> Iterator[_Block]:
    """The parser keeps no places, so find them by the braces. A block that is never closed ends with the text."""
    line, last = 1, ""
    opened: list[str] = []
    start, name, named_at = 0, "", 0
    for token in _TOKEN.findall(source):
        if token == "\n":
            line += 1
        elif token in "{<":
            opened.append(last)
            if last in ("layer", "layers") and not start:
                start, name, named_at = line, "", line
        elif token in "}>":
            del opened[-1:]
            if start and not {"layer", "layers"}.intersection(opened):
                yield _Block(name, named_at, range(start, line + 1))
                start = 0
        elif token[0] in "\"'" and last == "name" and opened[-1:] in (["layer"], ["layers"]):
            name, named_at = token[1:-1], line
        if token != "\n":
            last = token
    if start:
        yield _Block(name, named_at, range(start, line + 1))


def _parse(path: str | os.PathLike[str], message: Any) -> dict[str, Location]:
    """Fill in `message`, and say where each layer is."""
    from google.protobuf import text_format

    source, file = _source(path), os.fspath(path)
    linecache.checkcache(file)  # Errors quote its lines, and programs write it again between nets.
    with blaming(file):
        limits.check_brackets(source)
    blocks = list(_layer_blocks(source))
    try:
        text_format.Parse(source, message)
    except text_format.ParseError as error:
        line, column = error.GetLine() or source.count("\n") + 1, error.GetColumn() or 1
        cause = re.sub(r"^\d+:\d+ : ('.*': )?", "", str(error)).rstrip(".")
        inside = next((f' In layer "{b.name}".' for b in reversed(blocks) if line in b.lines and b.name), "")
        is_unknown = "has no field named" in cause or "has no value named" in cause
        remedy = "If it comes from a fork of Caffe, declare it with caffe.register_fields." if is_unknown else ""
        raise DefinitionError(
            f"{file}:{line}:{column}: {cause}.{inside}", remedy=remedy, location=Location(file, line)
        ) from None
    return {block.name: Location(file, block.named_at) for block in reversed(blocks)}


def read_net(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Location]]:
    """A NetParameter in today's form, and the line of each layer."""
    places = _parse(path, net := messages.NetParameter())
    with blaming(path):
        net = upgrading.upgraded_net(net)
    return net, {layer.name: Location(os.fspath(path), 1) for layer in net.layer} | places


def read_solver(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Location]]:
    """A SolverParameter in today's form, and the line of each layer that it holds."""
    places = _parse(path, solver := messages.SolverParameter())
    with blaming(path):
        return upgrading.upgraded_solver(solver), places


def is_solver(path: str | os.PathLike[str]) -> bool:
    """Whether the first field of a file is one that only a solver has."""
    names = (token for token in _TOKEN.findall(_source(path)) if token.isidentifier())
    solver, net = (
        set(kind.DESCRIPTOR.fields_by_name) for kind in (messages.SolverParameter, messages.NetParameter)
    )
    return next((name for name in names if name in solver ^ net), "") in solver


def write(path: str | os.PathLike[str], message: Any) -> None:
    from google.protobuf import text_format

    atomic.write(path, strings.encoded(text_format.MessageToString(message, as_utf8=True)))
