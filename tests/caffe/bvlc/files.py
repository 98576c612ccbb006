"""Small nets and solvers, with BVLC Caffe 1.0's answers. Caffe's own Python, 3.6, imports this too.

definitions.txt   the prototxt files, each after a line `# file: NAME`
inputs.tar.xz     six images, the LMDBs and the mean that Caffe's tools made of them, and an HDF5 file
answers.tar.xz    for a definition NAME.prototxt, the arrays NAME.npz, whose keys `record.py` describes
"""

import re
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ANSWERS = HERE / "answers.tar.xz"

_PARTS = re.split(r"(?m)^# file: (.+)\n", (HERE / "definitions.txt").read_text(encoding="utf-8"))
DEFINITIONS = dict(zip(_PARTS[1::2], _PARTS[2::2]))


def cases(kind):
    """The names of those that have answers, of the kind "layers", "solvers" or "data"."""
    paths = [Path(name) for name in DEFINITIONS if not name.startswith("solvers/net")]
    return [path.stem for path in paths if path.parent.name == kind]


def unpack(folder, archives=(HERE / "inputs.tar.xz", ANSWERS)):
    """The definitions name other files by their paths from this folder."""
    contents = {name: text.encode() for name, text in DEFINITIONS.items()}
    for path in archives:
        with tarfile.open(path) as archive:
            contents.update((member.name, archive.extractfile(member).read()) for member in archive)
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
