"""A function that takes any keyword must look at what it is given, or a misspelled one would pass in silence."""

import ast
from pathlib import Path

import levada


def swallowing(source):
    """The public functions that never read their `**keywords`, other than those that a subclass must define."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.args.kwarg and (node.name[0] != "_" or node.name[1] == "_"):
            inner = [x for statement in node.body for x in ast.walk(statement)]
            is_abstract = isinstance(node.body[-1], ast.Raise)
            if not is_abstract and not any(isinstance(x, ast.Name) and x.id == node.args.kwarg.arg for x in inner):
                yield node.name


def test_the_scan_tells_dropped_keywords_from_those_passed_on():
    assert list(swallowing("def f(x, **rest): return x\ndef g(x, **rest): return f(x, **rest)")) == ["f"]


def test_no_keyword_is_swallowed():
    root = Path(levada.__file__).parent
    files = [file for package in ("caffe", "data", "keras", "mx", "tf") for file in (root / package).rglob("*.py")]
    sources = {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
    found = [f"{path}: {name}" for path, text in sources.items() if b"**" in text for name in swallowing(text)]
    assert sorted(found) == [  # `__init__` takes what `__new__` leaves, and a bare Layer is the identity.
        "keras/dialects/speaker.py: __new__",
        "keras/engine/layer.py: call",
        "tf/compat/v1/layers/_base.py: call",
    ]
