"""Stores one small file of each format, as this code writes it: `python -m tests.releases.write NAME [KIND...]`.

Run it for a release in which a format is new or has changed. NAME.tar.xz holds a folder for each kind of file, the
numbers that each reads as, and the names that graph files may hold. An archive is never changed or removed.
"""

import contextlib
import inspect
import json
import sys
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

from levada.tf.compat.v1._exporting import vocabulary
from tests.reliability.formats import KINDS, STREAMS, contents, quiet
from tests.surface.signatures import describe

HERE = Path(__file__).absolute().parent
STORED = {name: kind for name, kind in (KINDS | STREAMS).items() if name != "library"}
"""A library is machine code, which Levada never opens."""


def _signature(term):
    def written():
        """A function whose parameters are the term's attributes."""

    parameters = [term.signature.parameters[own].replace(name=name) for name, own in term.attributes.items()]
    written.__signature__ = inspect.Signature(parameters)
    return describe(written)


def graph_vocabulary():
    """Each term that a graph file can hold, with its attributes in order and their defaults."""
    return {term.name: _signature(term) for term in vocabulary()}


def _anonymous(member):
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


def write(release, names):
    numbers = {}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in names:
            (folder := Path("files", name)).mkdir(parents=True)
            with quiet(), mock.patch("platform.node", lambda: "host"):
                STORED[name].prepare(1)(folder)
                numbers[name] = contents(STORED[name], folder).tolist()
        Path("files/expected.json").write_text(json.dumps({"numbers": numbers, "vocabulary": graph_vocabulary()}))
        with tarfile.open(HERE / f"{release}.tar.xz", "x:xz") as archive:
            archive.add("files", ".", filter=_anonymous)


if __name__ == "__main__":
    write(sys.argv[1], sys.argv[2:] or STORED)
