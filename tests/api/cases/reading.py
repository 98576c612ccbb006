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


def _cases():
    for file in FILES:
        source = read(file)
        for node in ast.parse(source).body:
            if file.endswith(".txt"):
                yield f"{zlib.crc32(source.splitlines()[node.lineno - 1].encode()):08x}", Case(file, node)
            elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                yield node.name, Case(file, node)


CASES = dict(_cases())


def checks_itself(case):
    return any(isinstance(node, ast.Assert) for node in ast.walk(case))


def _dotted(node):
    first, dot, rest = ast.unparse(node).partition(".")
    return ALIASES.get(first, first) + dot + rest


def callee(call):
    return f"{call.func.id}.__call__" if isinstance(call.func, ast.Name) else _dotted(call.func)


def uses(tree, owner="self"):
    """Each (dotted name, kind of use, keyword or None). In a subclass of `Model`, `self` reads as `model`."""
    for node in ast.iter_child_nodes(tree):
        match node:
            case ast.ClassDef(bases=[ast.Attribute(attr=base)]):
                methods = (method for method in node.body if isinstance(method, ast.FunctionDef))
                yield from ((f"{base.lower()}.{method.name}", "override", None) for method in methods)
                yield from uses(node, base.lower())
                continue
            case ast.Name(id=alias) if alias in ALIASES:
                yield ALIASES[alias], "get", None
            case ast.Call():
                name = re.sub(r"^self\b", owner, callee(node))
                yield from ((name, "call", keyword) for keyword in [None, *(x.arg for x in node.keywords)])
            case ast.Attribute(ctx=context):
                yield (
                    re.sub(r"^self\b", owner, _dotted(node)),
                    "set" if isinstance(context, ast.Store) else "get",
                    None,
                )
        yield from uses(node, owner)
