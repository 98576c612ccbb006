"""Rewriting calls and the expressions that Python evaluates lazily."""

import ast
from collections.abc import Callable
from typing import Any

from levada.autograph.syntax import PREFIX, at, load, operator, parameters, thunk

_LEFT, _RIGHT = f"{PREFIX}left", f"{PREFIX}right"


class Expressions(ast.NodeTransformer):
    """Rewrites the expressions of one function. `receiver` is its first parameter, which `super()` needs."""

    def __init__(self, receiver: str | None, nested: Callable[[ast.FunctionDef], ast.FunctionDef]) -> None:
        self._receiver, self._nested = receiver, nested

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self._nested(node)

    def visit_ClassDef(self, node: ast.AST) -> ast.AST:
        """Its methods are converted when they are called."""
        return node

    def visit_AsyncFunctionDef(self, node: ast.AST) -> ast.AST:
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("super"), []) if self._receiver:
                node.args = [load("__class__"), load(self._receiver)]
                return node
            case ast.Call(ast.Attribute(end_lineno=int(line))) if line > node.lineno:
                node.lineno, node.col_offset = line, 0  # Python charges a chained call to its method's line.
        node.func = operator("callee", node.func)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return at(node, operator("not_", node.operand)) if isinstance(node.op, ast.Not) else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        if _binds(*node.values[1:]):
            return node
        *others, result = node.values
        for value in reversed(others):
            result = at(value, operator("and_" if isinstance(node.op, ast.And) else "or_", value, thunk(result)))
        return result

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        if _binds(node.body, node.orelse):
            return node
        return at(node, operator("if_expression", node.test, thunk(node.body), thunk(node.orelse)))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """`a < b < c` is `a < b and b < c`, with `b` evaluated once."""
        self.generic_visit(node)
        if len(node.ops) == 1 or _binds(*node.comparators):
            return node

        def chain(left: ast.expr, ops: list[ast.cmpop], operands: list[ast.expr]) -> ast.expr:
            if len(ops) == 1:
                return ast.Compare(left, ops, operands)
            first = ast.Compare(load(_LEFT), ops[:1], [load(_RIGHT)])
            both = operator("and_", first, thunk(chain(load(_RIGHT), ops[1:], operands[1:])))
            return ast.Call(ast.Lambda(parameters(_LEFT, _RIGHT), both), [left, operands[0]], [])

        return at(node, chain(node.left, node.ops, node.comparators))

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self.generic_visit(node)
        message = [] if node.msg is None or _binds(node.msg) else [thunk(node.msg)]
        node.test = at(node.test, operator("asserted", node.test, *message))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        """Python refuses to annotate a name that is declared `nonlocal`."""
        self.generic_visit(node)
        return at(node, ast.Pass() if node.value is None else ast.Assign([node.target], node.value))


def _binds(*operands: ast.expr) -> bool:
    """Whether they hold `:=`, which in a lambda would bind a variable of the lambda's own."""
    return any(isinstance(node, ast.NamedExpr) for operand in operands for node in ast.walk(operand))
