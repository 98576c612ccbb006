"""Records real Keras's accuracies. Usage: python -m tests.api.record_accuracies PYTHON_WITH_TENSORFLOW"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.api.samples import WRITERS

here, accuracies = Path(__file__).parent, {}
for name, write in WRITERS.items():
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        command = [sys.argv[1], here / f"classifiers/{name}.py", folder]
        accuracies[name] = [
            round(float(subprocess.check_output([*command, seed]).split()[-1]), 4) for seed in "012"
        ]
(here / "accuracies.json").write_text(json.dumps(accuracies) + "\n")
