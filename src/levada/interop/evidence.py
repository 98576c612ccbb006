"""What a program and the modules beside it use, read without running them."""

import ast
import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from levada.interop.libraries import folder_holding, imports_a_framework, modules_of
from levada.interop.reading import sources_of

_TF_KERAS = re.compile(r"tensorflow(\.python)?\.keras\b")
_MOST_FILES = 20  # Of libraries, which are read each time that a program starts.


@dataclass
class Evidence:
    """Each finding, with the place where it first stands."""

    names: dict[str, str] = field(default_factory=dict)
    """The full dotted names of what is imported, such as `keras.layers.Dense`."""
    spellings: dict[str, str] = field(default_factory=dict)
    """`.fit()` for a method, `Adam(lr=)` for a keyword, `monitor='loss'` for one with a string, `logs['loss']`
    for a key, and `'loss'` for any other string. Calls into other libraries are left out."""

    @staticmethod
    def of(program: Path) -> "Evidence":
        evidence = Evidence()
        evidence._read(program, program.parent, set())
        return evidence

    @staticmethod
    def of_libraries(program: Path) -> "Evidence":
        """That of the modules elsewhere which a program imports, and which themselves import a framework."""
        evidence, seen = Evidence(), set[Path]()
        for name in Evidence.of(program).names:
            if (root := folder_holding(name)) is not None:
                for path in modules_of(root, name):
                    if path.resolve() not in seen and len(seen) < _MOST_FILES and imports_a_framework(path):
                        evidence._read(path, root, seen, _MOST_FILES)
        if "keras" in evidence.names:  # A library that has both uses `tf.keras` only when it is asked to.
            evidence.names = {name: x for name, x in evidence.names.items() if not _TF_KERAS.match(name)}
        return evidence

    @staticmethod
    @functools.cache
    def files_reached(module: Path, root: Path) -> set[Path]:
        """A module, and those below `root` that it imports, directly or not."""
        seen: set[Path] = set()
        Evidence()._read(module, root, seen)
        return seen

    def _read(self, path: Path, root: Path, seen: set[Path], limit: float = math.inf) -> None:
        seen.add(path.resolve())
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
                        self.names.setdefault(name, f"{path.name}{label}:{node.lineno}")
                        level = getattr(node, "level", 0)
                        imported += modules_of(
                            path.parent.joinpath(*[".."] * (level - 1)).resolve() if level else root, name
                        )
            keys = {node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
            for node in (node for node in ast.walk(tree) if isinstance(node, ast.expr)):
                place = f"{path.name}{label}:{node.lineno}"
                if isinstance(node, ast.Attribute) and (name := _dotted(node, bound)):
                    self.names.setdefault(name, place)
                if node not in keys and not (isinstance(node, ast.Call) and _is_foreign(node.func, bound, root)):
                    for spelling in _spellings(node):
                        self.spellings.setdefault(spelling, place)
        for module_path in imported:
            if module_path.resolve() not in seen and len(seen) < limit:
                self._read(module_path, root, seen, limit)


def _is_foreign(callee: ast.expr, bound: dict[str, str], root: Path) -> bool:
    """Such as PyTorch's `Adam`, which has `lr` too."""
    package = _dotted(callee, bound).partition(".")[0]
    return package not in ("", "keras", "tensorflow", "tf_keras") and not any(modules_of(root, package))


def _spellings(node: ast.expr) -> Iterator[str]:
    match node:
        case ast.Constant(str(text)):
            yield repr(text)
        case ast.Subscript(ast.Name(name) | ast.Attribute(_, name), ast.Constant(str(key))):
            yield f"{name}[{key!r}]"
        case ast.Call(ast.Name(callee) | ast.Attribute(_, callee), _, keywords):
            if isinstance(node.func, ast.Attribute):
                yield f".{callee}()"
            for keyword in keywords:
                yield f"{callee}({keyword.arg}=)"
                if isinstance(keyword.value, ast.Constant) and isinstance(keyword.value.value, str):
                    yield f"{keyword.arg}={keyword.value.value!r}"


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
