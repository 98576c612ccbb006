"""Which variables may still be read, before and after each branch and loop of a function without jumps."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from levada.autograph.scopes import bindings, reads
from levada.autograph.syntax import Loop, walk_scope

Names = frozenset[str]


class Live(NamedTuple):
    before: Names
    """For a loop, those that a turn may read from the turn before."""
    after: Names


class Liveness:
    """`at` has each `if`, `for` and `while`. As in TensorFlow, a lambda reads its variables where it is written."""

    def __init__(self, body: Sequence[ast.stmt], stops: Mapping[Loop, str]) -> None:
        self.at: dict[ast.stmt, Live] = {}
        self._stops = stops
        self._effects: dict[ast.AST, tuple[Names, Names]] = {}
        self._turns: dict[Loop, Names] = {}
        self._on_error: Names = frozenset()
        self._block(body, frozenset())

    def _block(self, statements: Sequence[ast.stmt], live: Names) -> Names:
        for statement in reversed(statements):
            live = self._statement(statement, live | self._on_error)
        return live

    def _statement(self, node: ast.stmt, after: Names) -> Names:
        match node:
            case ast.If():
                self.at[node] = Live(self._block(node.body, after) | self._block(node.orelse, after), after)
                return self._through(node.test, self.at[node].before)
            case ast.For() | ast.While():
                return self._loop(node, after)
            case ast.With():
                live = self._block(node.body, after)
                for item in reversed(node.items):
                    live = self._through(item, live)
                return live
            case ast.Try() | ast.TryStar():
                return self._try(node, after)
            case ast.Match():
                live = after
                for case in node.cases:
                    body = self._block(case.body, after)
                    live |= self._through(case.pattern, self._through(case.guard, body) if case.guard else body)
                return self._through(node.subject, live)
            case ast.Raise() | ast.Return():
                return self._through(node, self._on_error)
            case ast.AnnAssign(value=None):
                return after
        return self._through(node, after)

    def _loop(self, node: Loop, after: Names) -> Names:
        """One pass finds what a turn reads first, and a second gives the body what the next turn needs."""
        stop = frozenset([self._stops[node]] if node in self._stops else [])

        def turn(following: Names) -> Names:
            if isinstance(node, ast.For):
                return self._through(node.target, self._block(node.body, following | stop)) | stop
            return self._block(node.body, self._through(node.test, following) | stop) | stop

        if node not in self._turns:
            self._turns[node] = turn(frozenset())
        self.at[node] = Live(turn(self._turns[node] | after), after)
        return self._through(node.iter if isinstance(node, ast.For) else node.test, self.at[node].before | after)

    def _try(self, node: ast.Try | ast.TryStar, after: Names) -> Names:
        outer, finishing = self._on_error, self._block(node.finalbody, after)
        handled = self._on_error = outer.union(*map(reads, node.finalbody))
        for handler in node.handlers:
            handled |= self._block(handler.body, finishing) - {handler.name}
            handled |= reads(handler.type) if handler.type else set()
        otherwise = self._block(node.orelse, finishing)
        self._on_error = handled
        live = self._block(node.body, otherwise) | handled
        self._on_error = outer
        return live

    def _through(self, node: ast.AST, after: Names) -> Names:
        """What is live before a node that holds no statements of this scope."""
        if node not in self._effects:
            self._effects[node] = frozenset(reads(node) - _bound_first(node)), frozenset(bindings(node))
        read, bound = self._effects[node]
        return (after - bound) | read


def _bound_first(node: ast.AST) -> set[str]:
    """The names that `:=` binds before anything in the expression reads them."""
    seen: set[str] = set()
    found = set()
    for part in walk_scope(node):
        if isinstance(part, ast.NamedExpr) and part.target.id not in seen | reads(part.value):
            found.add(part.target.id)
        elif isinstance(part, ast.Name):
            seen.add(part.id)
    return found
