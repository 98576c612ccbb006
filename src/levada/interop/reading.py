"""The Python source in a script or a notebook."""

import json
import re
from importlib.util import decode_source
from pathlib import Path

_MAGIC_LINE = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?(?:!(?!=)|%+[a-z])(?:.*\\\n)*.*|\?+[\w.]+|[\w.]+\?+)$", re.M)
_TIMING_MAGIC = re.compile(r"^([ \t]*)%+(?:time|timeit|capture)\b *(?:-\S+ *)*", re.M)


def sources_of(path: Path) -> dict[str, str]:
    """Each piece of source, by the words that say where in the file it is."""
    return _cells(path) if path.suffix.lower() == ".ipynb" else {"": decode_source(path.read_bytes())}


def _cells(path: Path) -> dict[str, str]:
    """A notebook's code cells, with IPython's own lines blanked."""
    match json.loads(path.read_text(encoding="utf-8-sig")):
        case {"cells": [*cells]}:
            pass
        case _:
            raise ValueError("it is not a notebook of format 4.")
    sources = {}
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"cell_type": "code", "source": lines}:
                source = _TIMING_MAGIC.sub(r"\1", "".join(lines))
                if not source.startswith("%%"):
                    sources[f":cell {number}"] = _MAGIC_LINE.sub(_blanked, source)
    return sources


def _blanked(magic: re.Match[str]) -> str:
    return magic[1] + "pass" + "\n" * magic[0].count("\n")
