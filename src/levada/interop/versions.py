"""Tells a TensorFlow 1 program from a TensorFlow 2 one, by reading it and the modules beside it."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from levada.interop.aliasing import exists
from levada.interop.reading import sources_of

# A program with one of the first names needs version 1, whatever else it has. The second speak for version 2.
_GRAPHS = re.compile(
    r"tensorflow\.(\w*Session|placeholder|enable_eager_execution|contrib|examples|estimator)\b"
    r"|.*\.backend\.(get_session|set_session|tensorflow_backend)\b"
)
_EAGER = re.compile(r"tensorflow\.(function|GradientTape|Module|optimizers|compat\.v1|random\.set_seed)\b")


class Choice(NamedTuple):
    version: int
    reason: str

    def __str__(self) -> str:
        return f"TensorFlow {self.version}, {self.reason}"


def choose_version(program: Path) -> Choice | None:
    """None for a program to which the version makes no difference."""
    uses: dict[str, str] = {}
    for name, place in _uses(program, program.parent, set()):
        uses.setdefault(name, place)
    names = [name for name in uses if ".compat.v1" not in name]
    old = next(filter(_GRAPHS.match, names), None)
    if old is None and not any(map(_EAGER.match, uses)):
        own = (name for name in names if name.startswith("tensorflow.") and not name.startswith("tensorflow.keras"))
        old = next((name for name in own if not exists(name, 2) and exists(name, 1)), None)
    if old is not None:
        return Choice(1, f"because of `{old}` at {uses[old]}")
    is_used = any(name.partition(".")[0] == "tensorflow" for name in uses)
    return Choice(2, "since nothing in it needs version 1") if is_used else None


def _uses(path: Path, root: Path, seen: set[Path]) -> Iterator[tuple[str, str]]:
    """The full dotted names that a program uses, each with its place; and then those of its own modules."""
    seen.add(path)
    bound: dict[str, str] = {}
    imported: list[Path] = []
    for label, tree in _trees(path):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None)
                for alias in node.names:
                    name = f"{module}.{alias.name}" if module else alias.name
                    own = alias.name.partition(".")[0]
                    bound[alias.asname or own] = name if alias.asname or module else own
                    yield name, f"{path.name}{label}:{node.lineno}"
                    imported += _modules(path.parent if getattr(node, "level", 0) else root, name)
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and (name := _dotted(node, bound)):
                yield name, f"{path.name}{label}:{node.lineno}"
    for module_path in imported:
        if module_path not in seen:
            yield from _uses(module_path, root, seen)


def _trees(path: Path) -> Iterator[tuple[str, ast.Module]]:
    """What cannot be read says nothing here. Running it, or checking it, reports why."""
    try:
        for label, source in sources_of(path).items():
            yield label, ast.parse(source)
    except (OSError, RecursionError, SyntaxError, ValueError):
        return


def _dotted(node: ast.expr, bound: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return (outer := _dotted(node.value, bound)) and f"{outer}.{node.attr}"
    return bound.get(node.id, "") if isinstance(node, ast.Name) else ""


def _modules(folder: Path, name: str) -> Iterator[Path]:
    for part in name.split("."):
        folder /= part
        yield from filter(Path.is_file, (folder.with_name(f"{part}.py"), folder / "__init__.py"))
