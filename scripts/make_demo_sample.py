"""Writes the demo's sample: the first images of each half of Fashion-MNIST.

Usage: python scripts/make_demo_sample.py [FOLDER], where FOLDER holds the full set.
"""

import gzip
import struct
import sys
from pathlib import Path

from levada.cli.demo import SAMPLE
from levada.formats import idx

COUNTS = {"train": 6000, "t10k": 1000}
UNSIGNED_BYTE = 0x08

source = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/datasets/fashion-mnist")
for half, count in COUNTS.items():
    for path in source.glob(f"{half}-*-ubyte.gz"):
        array = idx.read(path)[:count]
        header = struct.pack(f">2x2B{array.ndim}I", UNSIGNED_BYTE, array.ndim, *array.shape)
        (SAMPLE / path.name).write_bytes(gzip.compress(header + array.tobytes(), mtime=0))
