"""From files on disk, ordinary programs reach the accuracy that they reach on real Keras."""

import json
import statistics
from pathlib import Path

import pytest

from tests.api.samples import WRITERS
from tests.programs import levada_run

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", WRITERS)
def test_accuracy_is_within_two_points_of_keras(name, tmp_path):
    WRITERS[name](tmp_path)
    expected = statistics.mean(json.loads((HERE / "accuracies.json").read_text())[name])
    printed = levada_run(HERE / f"classifiers/{name}.py", tmp_path, 0, folder=tmp_path)
    assert expected < 0.9
    assert float(printed.split()[-1]) == pytest.approx(expected, abs=0.02)
