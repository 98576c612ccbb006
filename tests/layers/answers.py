"""What `record.py` recorded from Keras."""

import gzip
import json
from pathlib import Path


def recorded(name):
    return json.loads(gzip.decompress((Path(__file__).parent / f"{name}.json.gz").read_bytes()))
