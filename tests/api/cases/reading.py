"""Finds the cases, and tells from their source which names, members and keywords they use."""

import ast
import re
import zlib
from pathlib import Path
from typing import NamedTuple

FILES = "tensorflow.txt", "keras.txt", "lacking.txt", "tensorflow_members.py", "keras_members.py", "cached.py"
ALIASES = {"layers": "keras.layers", "K": "keras.backend", "ops": "keras.ops"}


class Case(NamedTuple):
    file: str
    node: ast.stmt


def read(file):
    return Path(__file__).with_name(file).read_text(encoding="utf-8")


def cases_in(folder, files):
    for file in files:
        source = (folder / file).read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            if file.endswith(".txt"):
                yield f"{zlib.crc32(source.splitlines()[node.lineno - 1].encode()):08x}", Case(file, node)
            elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                yield node.name, Case(file, node)


CASES = dict(cases_in(Path(__file__).parent, FILES))


def checks_itself(case):
    return any(isinstance(node, ast.Assert) for node in ast.walk(case))


def _dotted(node, aliases):
    first, dot, rest = ast.unparse(node).partition(".")
    return aliases.get(first, first) + dot + rest


def callee(call, aliases=ALIASES):
    return f"{call.func.id}.__call__" if isinstance(call.func, ast.Name) else _dotted(call.func, aliases)


def uses(tree, owner="self", aliases=ALIASES):
    """Each (dotted name, kind of use, keyword or None). In a subclass of `Model`, `self` reads as `model`."""
    for node in ast.iter_child_nodes(tree):
        match node:
            case ast.ClassDef(bases=[ast.Attribute(attr=base)]):
                base = base.removeprefix("Hybrid")
                yield _dotted(node.bases[0], aliases), "get", None
                methods = (method for method in node.body if isinstance(method, ast.FunctionDef))
                yield from ((f"{base.lower()}.{method.name}", "override", None) for method in methods)
                yield from uses(node, base.lower(), aliases)
                continue
            case ast.Name(id=alias) if alias in aliases:
                yield aliases[alias], "get", None
            case ast.Call():
                name = re.sub(r"^self\b", owner, callee(node, aliases))
                yield from ((name, "call", keyword) for keyword in [None, *(x.arg for x in node.keywords)])
            case ast.Attribute(ctx=context):
                yield (
                    re.sub(r"^self\b", owner, _dotted(node, aliases)),
                    "set" if isinstance(context, ast.Store) else "get",
                    None,
                )
        yield from uses(node, owner, aliases)
