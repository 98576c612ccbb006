"""Finding the syntax tree that a function was compiled from."""

import ast
import copy
import functools
import linecache
import os
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FunctionType

from levada.autograph.syntax import Definition

_STARTED = time.time()


def definition_of(function: FunctionType) -> Definition | None:
    """A tree of the function's own, or None if its source is missing or is no longer what Python compiled."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    if not (text := "".join(linecache.getlines(code.co_filename, function.__globals__))):
        return None
    if _is_recent(code.co_filename) and not _compiles_to(text, code):
        return None
    candidates = _definitions(text).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:
        candidates = _lambdas_around(code, candidates)
    return copy.deepcopy(candidates[0]) if candidates else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code object, and those of all the functions and classes in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _is_recent(path: str) -> bool:
    """Whether the file may have been edited since it was imported."""
    return os.path.isfile(path) and os.path.getmtime(path) > _STARTED


def _compiles_to(text: str, code: CodeType) -> bool:
    module = _compiled(text, 0)
    return isinstance(module, CodeType) and code in nested_code(module)


@functools.lru_cache(maxsize=16)
def _compiled(text: str, flags: int) -> CodeType | ast.AST | None:
    with warnings.catch_warnings():  # Python gave them when it first compiled the file.
        warnings.simplefilter("ignore")
        try:
            result: CodeType | ast.AST = compile(text, "<source>", "exec", flags, dont_inherit=True)
        except (SyntaxError, ValueError):
            return None
    return result


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], list[Definition]]:
    """A file's functions, by the name and the first line that their code objects have."""
    found: dict[tuple[str, int], list[Definition]] = defaultdict(list)
    tree = _compiled(text, ast.PyCF_ONLY_AST)
    for node in ast.walk(tree) if isinstance(tree, ast.AST) else ():
        if isinstance(node, ast.FunctionDef):
            found[node.name, min([node.lineno, *(x.lineno for x in node.decorator_list)])].append(node)
        elif isinstance(node, ast.Lambda):
            found["<lambda>", node.lineno].append(node)
    return found


def _lambdas_around(code: CodeType, candidates: list[Definition]) -> list[Definition]:
    """Those of one line's lambdas whose bodies hold all of the code's instructions, innermost first."""
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if column is not None and end_column
    ]

    def holds_all(node: Definition) -> bool:
        if not isinstance(node, ast.Lambda):
            return False
        first, last = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
        return bool(spans) and all(first <= start and end <= last for start, end in spans)

    return sorted(filter(holds_all, candidates), key=lambda node: -node.col_offset)
