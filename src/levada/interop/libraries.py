"""Finds the files of the libraries that a program imports, without importing them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from levada.interop.aliasing import FRONT_ENDS

_IMPORT = re.compile(rf"^\s*(?:from|import) +(?:{'|'.join(FRONT_ENDS[2])})\b".encode(), re.MULTILINE)


def is_library(name: str) -> bool:
    """Whether a dotted name is of neither Python's own modules, nor a framework, nor Levada."""
    return name.partition(".")[0] not in {*sys.stdlib_module_names, *FRONT_ENDS[2], "levada"}


def folder_holding(name: str) -> Path | None:
    """The working folder, or one on Python's path, that has the source of a library."""
    top = name.partition(".")[0]
    folders = map(Path, ("", *sys.path)) if is_library(name) else ()
    return next((folder for folder in folders if any(modules_of(folder, top))), None)


def modules_of(folder: Path, name: str) -> Iterator[Path]:
    """The files below `folder` that importing a dotted name runs."""
    for part in name.split("."):
        folder /= part
        yield from filter(Path.is_file, (folder.with_name(f"{part}.py"), folder / "__init__.py"))


def imports_a_framework(path: Path) -> bool:
    try:
        return _IMPORT.search(path.read_bytes()) is not None
    except OSError:
        return False
