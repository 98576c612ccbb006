"""Finding the syntax tree that a function was compiled from."""

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from levada.autograph.syntax import Definition, copied


def definition_of(function: FunctionType) -> Definition | None:
    """A tree of the function's own, or None if its source is missing or is no longer what Python compiled."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    if (tree := _compiled(text, ast.PyCF_ONLY_AST)) is None:
        return None
    if _may_have_changed(function) and code not in _code_in(text):
        return None
    candidates = list(_definitions(tree, code))
    if len(candidates) > 1:
        candidates = _lambdas_around(code, candidates)
    return copied(candidates[0]) if candidates else None


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code object, and those of all the functions and classes in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _may_have_changed(function: FunctionType) -> bool:
    """A file can be edited while its program runs. A notebook's cell cannot, and pytest compiles other code."""
    entry = linecache.cache.get(function.__code__.co_filename, ())
    is_file = len(entry) > 1 and entry[1] is not None  # Its time of modification.
    return is_file and "@pytest_ar" not in function.__globals__


@functools.lru_cache(maxsize=16)
def _compiled(text: str, flags: int) -> Any:
    with warnings.catch_warnings():  # Python gave them when it first compiled the file.
        warnings.simplefilter("ignore")
        try:
            return compile(text, "<source>", "exec", flags, dont_inherit=True)
        except (SyntaxError, ValueError):
            return None


def _code_in(text: str) -> Iterator[CodeType]:
    module = _compiled(text, 0)
    return iter(()) if module is None else nested_code(module)


def _definitions(node: ast.AST, code: CodeType) -> Iterator[Definition]:
    """The functions that have the code's name and first line."""
    first = min(getattr(x, "lineno", 0) for x in (node, *getattr(node, "decorator_list", ())))
    if first and not first <= code.co_firstlineno <= getattr(node, "end_lineno", 0):
        return
    is_named = getattr(node, "name", "<lambda>") == code.co_name
    if isinstance(node, Definition) and is_named and first == code.co_firstlineno:
        yield node
    for child in ast.iter_child_nodes(node):
        yield from _definitions(child, code)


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
