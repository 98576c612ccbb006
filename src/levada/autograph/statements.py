"""Rewriting a function's branches and loops as functions, which `Operators` either calls or traces."""

import ast
from collections.abc import Iterable, Sequence

from levada.autograph import jumps
from levada.autograph.expressions import Expressions
from levada.autograph.liveness import Liveness
from levada.autograph.scopes import bindings, closures, declared, parameter_names, reads, stored_parts
from levada.autograph.state import Use
from levada.autograph.syntax import (
    PREFIX,
    Definition,
    Loop,
    at,
    blocks_of,
    copied,
    define,
    load,
    operator,
    parameters,
    thunk,
    walk_scope,
)

_ITEM = f"{PREFIX}item"
_INTROSPECTING = {"eval", "exec", "locals", "vars"}


def rewrite(definition: Definition, owner: str, shares_loop_variables: bool) -> None:
    """Convert a function in place. `owner` is the class that it is written in, whose private names it may use."""
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in walk_scope(*_body(definition))):
        return
    _Function(definition, owner, shares_loop_variables).rewrite()


def _body(definition: Definition) -> list[ast.stmt] | list[ast.expr]:
    return definition.body if isinstance(definition, ast.FunctionDef) else [definition.body]


class _Function:
    def __init__(self, definition: Definition, owner: str, shares_loop_variables: bool) -> None:
        self._definition, self._owner, self._shares_loop_variables = definition, owner, shares_loop_variables
        self._parameters = parameter_names(definition.args)
        self._expressions = Expressions(next(iter(self._parameters), None), self._nested)
        self._count = self._depth = 0

    def _nested(self, definition: ast.FunctionDef) -> ast.FunctionDef:
        rewrite(definition, self._owner, self._shares_loop_variables)
        return definition

    def rewrite(self) -> None:
        node = self._definition
        controls = (x for x in walk_scope(*_body(node)) if isinstance(x, ast.If | ast.For | ast.While))
        if isinstance(node, ast.Lambda) or not any(controls) or not jumps.can_lower(node.body):
            node.body = self._simple(node)
            return
        docstring = node.body[:1] if ast.get_docstring(node, clean=False) is not None else []
        self._globals, self._nonlocals = declared(ast.Global, *node.body), declared(ast.Nonlocal, *node.body)
        lowering = jumps.Lowering()
        body = lowering.function(node.body[len(docstring) :])
        self._stops, self._live = lowering.stops, Liveness(body, lowering.stops).at
        self._closures = [(x, reads(x)) for x in closures(*body)]
        self._assignments = [
            (x.id, x.lineno)
            for x in walk_scope(*body)
            if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store) and hasattr(x, "lineno")
        ]
        shared = self._globals | self._nonlocals
        own = set(bindings(*body)) - shared - set(self._parameters)
        introspects = any(isinstance(x, ast.Name) and x.id in _INTROSPECTING for x in walk_scope(*body))
        self._always_visible = {*own, *self._parameters} if introspects else set()
        node.body = [*docstring, *self._declarations(shared), *_locals(own), *self._block(body)]

    def _simple(self, node: Definition) -> ast.expr | list[ast.stmt]:
        """The body, with only its expressions rewritten."""
        if isinstance(node, ast.Lambda):
            return self._expression(node.body)
        return [self._expressions.visit(statement) for statement in node.body]

    def _expression(self, node: ast.expr) -> ast.expr:
        rewritten: ast.expr = self._expressions.visit(node)
        return rewritten

    def _block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        return [new for statement in statements for new in self._statement(statement)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.If():
                return self._if(node)
            case ast.For() | ast.While():
                return self._loop(node)
            case ast.Global() | ast.Nonlocal():
                return [at(node, ast.Pass())]
        blocks = [(block, list(block)) for block in blocks_of(node)]
        for block, _ in blocks:
            block.clear()
        node = self._expressions.visit(node)
        for block, statements in blocks:
            block += self._block(statements)
        return [node]

    def _if(self, node: ast.If) -> list[ast.stmt]:
        state = self._state(node, [node.body, node.orelse])
        branches = [self._function(node, "if_true", node.body), self._function(node, "if_false", node.orelse)]
        call = operator("if_", self._expression(node.test), *(load(x.name) for x in branches), state)
        return [*branches, at(node.test, ast.Expr(call))]

    def _loop(self, node: Loop) -> list[ast.stmt]:
        options = next(filter(_sets_loop_options, node.body), None)
        body = [statement for statement in node.body if statement is not options]
        if isinstance(node, ast.For):
            body.insert(0, at(node.target, ast.Assign([node.target], load(_ITEM))))
            head: list[ast.stmt] = []
        else:
            head = [at(node.test, ast.Return(node.test))]
        private = self._private(node, body)
        state = self._state(node, [body + head], private)
        self._depth += 1
        if isinstance(node, ast.For):
            functions = [self._function(node, "body", body, [_ITEM], private)]
        else:
            functions = [self._function(node, "test", head), self._function(node, "body", body, [], private)]
        self._depth -= 1
        arguments: list[ast.expr] = [*(load(x.name) for x in functions), state]
        if isinstance(node, ast.For):
            arguments.insert(0, self._expression(node.iter))
        call = operator("for_" if isinstance(node, ast.For) else "while_", *arguments)
        if node in self._stops:
            call.keywords.append(ast.keyword("is_stopped", thunk(load(self._stops[node]))))
        if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
            call.keywords.append(ast.keyword("target", ast.Constant(node.target.id)))
        if isinstance(options, ast.Expr):
            call.keywords.append(ast.keyword("options", thunk(self._expression(options.value))))
        return [*functions, at(node.iter if isinstance(node, ast.For) else node.test, ast.Expr(call))]

    def _private(self, node: Loop, body: list[ast.stmt]) -> set[str]:
        """The variables that each turn has to itself, as in TensorFlow. Only a lambda can tell."""
        if self._shares_loop_variables:
            return set()
        inside = {x for x in closures(*body) if isinstance(x, ast.Lambda)}
        captured = set().union(*(names for x, names in self._closures if x in inside))
        captured.difference_update(*(names for x, names in self._closures if x not in inside))
        tested = reads(node.test) if isinstance(node, ast.While) else set()
        shared = self._globals | self._nonlocals | self._always_visible | tested
        return captured.intersection(bindings(*body)).difference(*self._live[node], shared)

    def _function(
        self, node: ast.stmt, role: str, body: list[ast.stmt], names: Sequence[str] = (), own: Iterable[str] = ()
    ) -> ast.FunctionDef:
        """A block as a function, whose variables are those of the user's function, but for its `own`."""
        self._count += 1
        name = f"{PREFIX}{role}_{self._count}"
        declarations = self._declarations({*bindings(*body), *self._always_visible}.difference(own))
        return at(node, define(name, parameters(*names), [*declarations, *_locals(own), *self._block(body)]))

    def _declarations(self, names: set[str]) -> list[ast.stmt]:
        kinds = (ast.Global, names & self._globals), (ast.Nonlocal, names - self._globals)
        return [kind(sorted(some)) for kind, some in kinds if some]

    def _state(self, node: ast.stmt, blocks: list[list[ast.stmt]], private: Iterable[str] = ()) -> ast.expr:
        """A function that lists the `Slot`s which the blocks assign. It is called only to build a graph."""
        live, bound = self._live[node], [bindings(*block) for block in blocks]
        assigned = set().union(*bound)
        slots = []
        for name in sorted(assigned.difference(private)):
            earlier = (line for other, line in self._assignments if other == name and line < node.lineno)
            lines = max(earlier, default=0), *(names.get(name, 0) for names in bound)
            use = ast.Constant(self._use(node, name).value)
            slots.append(operator("variable", ast.Constant(name), _numbers(lines), thunk(load(name)), use))
        stored = [{ast.unparse(part): part for part in stored_parts(*block)} for block in blocks]
        for text, part in sorted({k: x for parts in stored for k, x in parts.items()}.items()):
            if reads(part) & assigned <= live.before - set(private):
                lines = 0, *(parts[text].lineno if text in parts else 0 for parts in stored)
                slots.append(self._part(text, _numbers(lines), copied(part)))
        return thunk(ast.List([*slots], ast.Load()))

    def _use(self, node: ast.stmt, name: str) -> Use:
        if name in self._live[node].after or name in self._globals or name in self._nonlocals:
            return Use.AFTER
        if isinstance(node, Loop) and name in self._live[node].before:
            return Use.NEXT_TURN
        last = max(getattr(x, "lineno", 0) for x in walk_scope(node))
        for closure, names in self._closures:
            if name in names and not isinstance(closure, ast.Lambda) and (self._depth or closure.lineno <= last):
                return Use.CLOSURE
        return Use.CLOSURE if name in self._always_visible else Use.NONE

    def _part(self, text: str, lines: ast.expr, part: ast.Attribute | ast.Subscript) -> ast.Call:
        if isinstance(part, ast.Subscript):
            return operator("item", ast.Constant(text), lines, thunk(part.value), thunk(part.slice))
        is_private = self._owner.strip("_") and part.attr.startswith("__") and not part.attr.endswith("__")
        name = f"_{self._owner.lstrip('_')}{part.attr}" if is_private else part.attr
        return operator("attribute", ast.Constant(text), lines, thunk(part.value), ast.Constant(name))


def _numbers(values: Iterable[int]) -> ast.expr:
    return ast.Tuple([ast.Constant(value) for value in values], ast.Load())


def _locals(names: Iterable[str]) -> list[ast.stmt]:
    """An annotation makes a name local without giving it a value."""
    return [ast.AnnAssign(ast.Name(name, ast.Store()), ast.Constant(...), None, 1) for name in sorted(names)]


def _sets_loop_options(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("set_loop_options") | ast.Attribute(attr="set_loop_options"))):
            return True
    return False
