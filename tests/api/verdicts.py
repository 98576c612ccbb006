"""Judges the cases against the originals' answers. `python -m tests.api.verdicts` prints the shares that work."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.api.cases.reading import CASES, checks_itself, uses
from tests.api.shares import share
from tests.programs import levada_run

HERE = Path(__file__).absolute().parent
FAMILIES, TABLE_NAMES = ("keras", "tf2"), ("usage", "methods")
KEEPING_ANY_KEYWORD = {"keras.callbacks.LambdaCallback"}  # As an attribute, which Keras does too.


class Verdicts(NamedTuple):
    faults: dict[str, str]  # What went wrong, by the key of a case.
    refusing: set[str]  # The names that were offered a keyword which means nothing, and said so.
    swallowing: set[str]  # Those that did not.

    def proven(self):
        """The uses in the cases that pass, less those of a name whose keywords prove nothing."""
        passing = (case for key, case in CASES.items() if key not in self.faults)
        return {use for case in passing for use in uses(case.node) if use[0] not in self.swallowing}


def _fault(case, result, answer):
    if isinstance(result, str):
        return result
    if checks_itself(case.node):
        return None
    if answer is None:
        return "No answer is recorded: see record_answers.py."
    expected = [pytest.approx(part, rel=1e-4, abs=1e-4) if isinstance(part, float) else part for part in answer]
    return None if result == expected else f"Gave {result}, not {answer}."


def judge(folder):
    levada_run(HERE / "cases/run.py", folder=folder)
    results, answers = (json.loads(path.read_text()) for path in (folder / "results.json", HERE / "answers.json"))
    faults = {key: _fault(case, results[key], answers.get(key)) for key, case in CASES.items()}
    swallowing = set(results["swallowing"]) - KEEPING_ANY_KEYWORD
    return Verdicts({key: fault for key, fault in faults.items() if fault}, set(results["refusing"]), swallowing)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        proven = judge(Path(scratch)).proven()
    for family in FAMILIES:
        for table in TABLE_NAMES:
            print(family, table, share(table, family, proven))
