"""Each dialect gives what its original gave."""

import functools
import gzip
import json
import math

import pytest

from levada import keras
from levada.keras import dialects
from tests.dialects.record import ANSWERS, cases_module, observe


def recorded():
    for path in sorted(ANSWERS.glob("*.json.gz")):
        name, dialect = path.name.split(".")[:2]
        for title, answer in json.loads(gzip.decompress(path.read_bytes())).items():
            yield pytest.param(name, dialect, title, answer, id=f"{name}-{dialect}-{title}")


@functools.cache
def cases(name, dialect):
    return cases_module(name).cases(keras)


def mismatches(found, wanted, tolerance, place=""):
    if isinstance(wanted, dict) and isinstance(found, dict) and found.keys() == wanted.keys():
        for key in wanted:
            yield from mismatches(found[key], wanted[key], tolerance, f"{place}[{key!r}]")
    elif isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        for at, pair in enumerate(zip(found, wanted, strict=True)):
            yield from mismatches(*pair, tolerance, f"{place}[{at}]")
    elif not is_close(found, wanted, tolerance):
        yield f"{place}: found {found!r:.300}, and the original has {wanted!r:.300}"


def is_close(found, wanted, tolerance):
    if not isinstance(wanted, float) or not isinstance(found, int | float):
        return found == wanted
    if math.isnan(wanted):
        return math.isnan(found)
    return math.isclose(found, wanted, rel_tol=tolerance, abs_tol=tolerance / 100)


@pytest.mark.parametrize(("name", "dialect", "title", "answer"), list(recorded()))
def test_a_case(name, dialect, title, answer):
    with dialects.speaking(dialects.Dialect.parse(dialect)):
        found = observe(keras, cases(name, dialect)[title])
    wrong = list(mismatches(found, answer, getattr(cases_module(name), "TOLERANCE", 1e-4)))
    assert not wrong, "\n".join(wrong[:8])
