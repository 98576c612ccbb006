"""Reads programs without running them, for names that Levada lacks and for Python 2 leftovers."""

import ast
import functools
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from levada.interop import old_libraries, python2
from levada.interop.aliasing import FRONT_ENDS, exists, lacks
from levada.interop.evidence import Evidence
from levada.interop.libraries import folder_holding, imports_a_framework, is_library, modules_of
from levada.interop.reading import sources_of
from levada.interop.versions import choose_version

_GUARDS = {"AttributeError", "ImportError", "ModuleNotFoundError", "NameError"}


def programs_in(path: Path) -> Iterator[Path]:
    """`path` itself, or the programs below it that are neither hidden nor installed packages."""
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        if entry.name.startswith(".") or entry.name == "site-packages":
            continue
        if not entry.is_symlink() if entry.is_dir() else entry.suffix.lower() in (".py", ".ipynb"):
            yield from programs_in(entry)


class Libraries(NamedTuple):
    files: dict[Path, int]
    """Those that import a framework, each with the version of TensorFlow of the program that needs it."""
    missing: list[str]
    """The packages that were not found, and so cannot be checked."""


def libraries_of(programs: Sequence[Path]) -> Libraries:
    """What the programs import from elsewhere. A library that uses a framework is followed through its imports."""
    own, files, missing = {path.resolve() for path in programs}, dict[Path, int](), set[str]()
    for program in programs:
        evidence = Evidence.of(program)
        for name in filter(is_library, evidence.names):
            top = name.partition(".")[0]
            if (root := folder_holding(name)) is not None:
                found = _files_using_frameworks(root, name) - own
                files |= dict.fromkeys(sorted(found - files.keys()), _version_of(program) if found else 2)
            elif not any(top == path.stem or top in path.parts for path in own) and find_spec(top) is None:
                missing.add(top)
    return Libraries(files, sorted(missing - set(python2.IMPORTED)))


@functools.cache
def _uses_a_framework(package: Path) -> bool:
    return any(map(imports_a_framework, [package.with_suffix(".py"), *package.rglob("*.py")]))


def _files_using_frameworks(root: Path, name: str) -> set[Path]:
    if not _uses_a_framework(root / name.partition(".")[0]):
        return set()
    reached = (file for path in modules_of(root, name) for file in Evidence.files_reached(path, root))
    return {file.resolve() for file in reached if imports_a_framework(file)}


def _version_of(program: Path) -> int:
    choice = choose_version(Evidence.of(program))
    return 2 if choice is None else choice.version


def check_program(path: Path, version: int | None = None) -> Iterator[str]:
    """The problems of a Python file or a notebook, each as `file:line: what is wrong`."""
    try:
        pieces = sources_of(path)
    except (OSError, SyntaxError, ValueError) as error:
        yield f"{path}: Cannot be read: {error}"
        return
    checker = _Checker(version or _version_of(path))
    for label, source in pieces.items():
        for line, problem in checker.check(source):
            yield f"{path}{label}:{line}: {problem}"


class _Checker(ast.NodeVisitor):
    """Follows a program from top to bottom, knowing which of its names stand for something imported."""

    def __init__(self, version: int) -> None:
        self.version = version
        self.bound: dict[str, str | None] = {}
        """The program's names, each with the full dotted name of what it imports, if it does."""
        self.problems: set[tuple[int, str]] = set()

    def check(self, source: str) -> list[tuple[int, str]]:
        self.problems = set()
        try:
            self.visit(python2.parse(source, self.report))
        except SyntaxError as error:
            self.report(error.lineno or 1, f"Syntax error, so no names were checked: {error.msg}.")
        except (RecursionError, ValueError) as error:
            self.report(1, f"Cannot be parsed: {error}.")
        return sorted(self.problems)

    def report(self, line: int, problem: str) -> None:
        self.problems.add((line, problem))

    def use(self, name: str, line: int) -> str | None:
        """Check a full dotted name. What is below one that was reported is not reported again."""
        if name in python2.IMPORTED:
            self.report(line, python2.advice(name, python2.IMPORTED[name]))
            return None
        if name in old_libraries.GONE:
            self.report(line, old_libraries.advice(name))
            return None
        if name.partition(".")[0] in FRONT_ENDS[self.version] and not exists(name, self.version):
            self.report(line, lacks(name))
            return None
        return name

    def meaning(self, node: ast.expr) -> str | None:
        """The full dotted name that an expression stands for, if any."""
        match node:
            case ast.Name(name):
                return self.bound.get(name)
            case ast.Attribute(value, attribute):
                return (outer := self.meaning(value)) and f"{outer}.{attribute}"
        return None

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            imported, top = self.use(alias.name, alias.lineno), alias.name.partition(".")[0]
            self.bound[alias.asname or top] = imported if alias.asname else top

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self.use(node.module, node.lineno) if node.module and not node.level else None
        for alias in node.names:
            if alias.name != "*":
                self.bound[alias.asname or alias.name] = module and self.use(f"{module}.{alias.name}", alias.lineno)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if not (name := self.meaning(node)) or not isinstance(node.ctx, ast.Load):
            self.visit(node.value)
        else:
            self.use(name, node.lineno)

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.bound[node.id] = None
        elif node.id in python2.NAMES and node.id not in self.bound:
            self.report(node.lineno, python2.advice(node.id, python2.NAMES[node.id]))

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        meaning = self.meaning(node.value)
        for target in node.targets:
            self.visit(target)
            if isinstance(target, ast.Name):
                self.bound[target.id] = meaning

    def visit_Call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Attribute) and (new := python2.METHODS.get((node.func.attr, len(node.args)))):
            self.report(node.lineno, python2.advice(f".{node.func.attr}()", new))
        self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        match node:
            case ast.BinOp(ast.Name("print"), ast.RShift()):
                self.report(node.lineno, python2.advice("print >>file", "print(..., file=file)"))
        self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> None:
        """A program that is ready for a missing name has no problem with it."""
        caught = [name for handler in node.handlers if handler.type for name in ast.walk(handler.type)]
        before = set(self.problems)
        for statement in node.body:
            self.visit(statement)
        if any(isinstance(name, ast.Name) and name.id in _GUARDS for name in caught):
            self.problems = before
        for part in (*node.handlers, *node.orelse, *node.finalbody):
            self.visit(part)

    def visit_scope(self, node: ast.AST) -> None:
        """A name that a function binds hides the outer one everywhere inside it."""
        if name := getattr(node, "name", None):
            self.bound[name] = None
        outer, self.bound = self.bound, dict(self.bound)
        for inner in ast.walk(node):
            match inner:
                case ast.arg(name) | ast.Name(name, ast.Store()):
                    self.bound[name] = None
        self.generic_visit(node)
        self.bound = outer

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = visit_scope
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_scope
