"""TensorFlow 1 programs, on Levada and on TensorFlow 1.14. TF1_PYTHON names the Python that has it."""

import json
import subprocess
import sys
import tempfile
from os import environ
from pathlib import Path
from typing import Any

PROGRAMS = "regression mlp cnn batch_norm dynamic_rnn word2vec autoencoder gan dqn estimator".split()
RANDOM = {"word2vec"}
"""The programs whose losses depend on random ops."""


def run(runner: str, name: str, folder: str | Path, seconds: float) -> dict[str, Any]:
    python = [sys.executable, "-m", "levada", "run"] if runner == "levada" else [environ["TF1_PYTHON"]]
    command = [*python, str(Path(__file__).with_name("graphs") / f"{name}.py"), str(folder), str(seconds)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def both(name: str, seconds: float) -> tuple[dict[str, Any], dict[str, Any]]:
    """Levada's results, and TensorFlow's from the checkpoint that Levada started from."""
    with tempfile.TemporaryDirectory() as folder:
        return run("levada", name, folder, seconds), run("tensorflow", name, folder, seconds)
