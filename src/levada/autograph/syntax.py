"""Small constructors of syntax, and the names that converted code adds to the user's."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar, cast

N = TypeVar("N", bound=ast.AST)
Definition = ast.FunctionDef | ast.Lambda
Loop = ast.For | ast.While

PREFIX = "_ag_"
OPERATORS = "_ag_"
RESULT = "_ag_result"
RETURNED = "_ag_returned"

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef)


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def parameters(*names: str) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def thunk(body: ast.expr) -> ast.Lambda:
    return ast.Lambda(parameters(), body)


def define(name: str, arguments: ast.arguments, body: Sequence[ast.stmt]) -> ast.FunctionDef:
    fields: dict[str, Any] = {"name": name, "args": arguments, "body": [*body] or [ast.Pass()]}
    return ast.FunctionDef(**fields, decorator_list=[])


def operator(name: str, *arguments: ast.expr) -> ast.Call:
    """A call of a method of `Operators`."""
    return ast.Call(ast.Attribute(load(OPERATORS), name, ast.Load()), list(arguments), [])


def at(place: ast.stmt | ast.expr, node: N) -> N:
    """Put a new node on the first line of `place`, so that tracebacks show the user's code."""
    is_one_line = place.end_lineno == place.lineno
    vars(node).update(lineno=place.lineno, end_lineno=place.lineno, col_offset=place.col_offset)
    vars(node).update(end_col_offset=place.end_col_offset if is_one_line else place.col_offset)
    return node


def copied(node: N) -> N:
    """As `copy.deepcopy`, at several times its speed."""

    def copy(value: Any) -> Any:
        if isinstance(value, ast.AST):
            return type(value)(**{name: copy(field) for name, field in vars(value).items()})
        return list(map(copy, value)) if isinstance(value, list) else value

    return cast(N, copy(node))


def walk_scope(*roots: ast.AST) -> Iterator[ast.AST]:
    """The nodes in the order of the source, without the bodies of nested functions and classes."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, SCOPES):
            body = node.body if isinstance(node.body, list) else [node.body]
            children = [child for child in children if child not in body]
        pending.extend(reversed(children))


def blocks_of(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    """The lists of statements that are directly inside one, and in its scope."""
    if isinstance(statement, SCOPES):
        return
    for holder in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        for field in ("body", "orelse", "finalbody"):
            if block := getattr(holder, field, None):
                yield block
