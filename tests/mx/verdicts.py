"""Judges the cases against MXNet's answers. `python -m tests.mx.verdicts` prints the shares that work."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.api.cases.reading import cases_in, checks_itself, uses
from tests.api.shares import share
from tests.mx.cases.listing import ALIASES, FILES, HERE
from tests.programs import levada_run

CASES = dict(cases_in(HERE, FILES))


def _fault(case, result, answer):
    if isinstance(result, str):
        return result
    if checks_itself(case.node):
        return None
    if not isinstance(answer, list):
        return f"No answer is recorded: see cases/run.py. {answer}"
    for place, (given, wanted) in enumerate(zip(result, answer, strict=False)):
        if given != (
            pytest.approx(wanted, rel=1e-4, abs=1e-4, nan_ok=True) if isinstance(wanted, float) else wanted
        ):
            arrays = [part for part in answer[:place] if isinstance(part, str)]
            return f"Item {len(arrays)}, {arrays[-1:]}, has {given}, not {wanted}."
    return None if len(result) == len(answer) else "The lengths differ."


def judge(folder, how):
    """What went wrong, or None, by the key of each case that ran."""
    levada_run(HERE / "run.py", how, folder=folder)
    results, answers = (json.loads(path.read_text()) for path in (folder / "results.json", HERE / "answers.json"))
    return {key: _fault(CASES[key], result, answers.get(key)) for key, result in results.items()}


def report(verdicts):
    return "\n".join(
        f"{CASES[key].file}:{CASES[key].node.lineno}: {fault}" for key, fault in verdicts.items() if fault
    )


def proven(verdicts):
    return {use for key, fault in verdicts.items() if not fault for use in uses(CASES[key].node, aliases=ALIASES)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = judge(Path(scratch), "--by-reference")
    print(report(found), f"{len(found)} cases", sep="\n")
    for table in "usage", "methods":
        print(table, share(table, "gluon", proven(found)))
