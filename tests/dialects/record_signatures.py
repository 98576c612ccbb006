"""Records the arguments of every public name: `python -m tests.dialects.record_signatures DIALECT`.

The dialects are those of `record.py`. This file runs on Python 3.7 too.
"""

import importlib
import inspect
import json
import lzma
import sys
from pathlib import Path

from tests.dialects.record import MODULES

SIGNATURES = Path(__file__).parent / "signatures"
FAMILIES = """activations applications backend callbacks constraints datasets.boston_housing datasets.cifar100
    datasets.imdb datasets.mnist datasets.reuters initializers layers losses metrics models ops ops.image ops.linalg
    optimizers optimizers.schedules preprocessing.image preprocessing.sequence preprocessing.text random
    regularizers utils""".split()
METHODS = """compile evaluate evaluate_generator fit fit_generator predict predict_generator test_on_batch
    train_on_batch"""
OTHER = {"other": True}
"""Stands for a default that is missing, or that JSON cannot hold."""


def lookup(keras, name):
    for part in name.split("."):
        keras = getattr(keras, part, None)
    return keras


def literal(value):
    try:
        return json.loads(json.dumps(value))
    except TypeError:
        return OTHER


def arguments(function):
    """Each one's name, its default, and whether it can be given by position."""
    function = function.__init__ if inspect.isclass(function) else function
    parameters = inspect.signature(getattr(function, "_original_function", function)).parameters.values()
    named = [p for p in parameters if p.name != "self" and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return [[p.name, literal(p.default), p.kind is not p.KEYWORD_ONLY] for p in named]


def record(dialect):
    keras = importlib.import_module(MODULES[dialect])
    names = [f"{family}.{name}" for family in FAMILIES for name in dir(lookup(keras, family)) if name[0] != "_"]
    names += [f"Model.{name}" for name in METHODS.split()]
    public = {name: lookup(keras, name) for name in names}
    found = {name: arguments(x) for name, x in public.items() if inspect.isfunction(x) or inspect.isclass(x)}
    (SIGNATURES / f"{dialect}.json.xz").write_bytes(lzma.compress(json.dumps(found).encode()))


if __name__ == "__main__":
    record(sys.argv[1])
