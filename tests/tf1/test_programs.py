"""Programs in the styles of the well-known tutorials follow TensorFlow 1.14's losses from the same checkpoint.

To record those: `TF1_PYTHON=... python -m tests.tf1.test_programs`.
"""

import json
from pathlib import Path

import pytest

from benchmarks.graph_race import PROGRAMS, RANDOM, both, run

LOSSES = Path(__file__).with_name("program_losses.json")

TOLERANCES = {"batch_norm": 3e-3}
"""Rounding decides a few of this network's maxima and rectifiers, and the losses then part. In float64 Levada's
losses equal TensorFlow's. In float32, TensorFlow's are up to 1.0e-3 from those, and Levada's up to 8e-4."""


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_first_ten_losses(name, tmp_path):
    losses, expected = run("levada", name, tmp_path, 0)["losses"], json.loads(LOSSES.read_text())[name]
    if name in RANDOM:
        assert sum(losses) == pytest.approx(sum(expected), rel=0.1)
    else:
        assert losses == pytest.approx(expected, abs=TOLERANCES.get(name, 1e-3))


if __name__ == "__main__":
    lines = (f'"{name}": {both(name, 0)[1]["losses"]}' for name in PROGRAMS)
    LOSSES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
