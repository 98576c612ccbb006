"""Which names a piece of syntax reads and binds."""

import ast
from collections.abc import Iterator

from levada.autograph.syntax import FUNCTIONS, SCOPES, walk_scope

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bindings(*roots: ast.AST) -> dict[str, int]:
    """The names that are assigned or deleted in the scope of `roots`, each with the last line that does so."""
    nodes = list(walk_scope(*roots))
    private = {x for node in nodes if isinstance(node, ast.comprehension) for x in ast.walk(node.target)}
    return {name: getattr(node, "lineno", 0) for node in nodes if node not in private for name in _bound_by(node)}


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return [name]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
            return [name]
        case ast.MatchMapping(rest=str(name)):
            return [name]
    return []


def parameter_names(arguments: ast.arguments) -> list[str]:
    every = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    return [argument.arg for argument in every if argument is not None]


def declared(kind: type[ast.Global | ast.Nonlocal], *roots: ast.AST) -> set[str]:
    return {name for node in walk_scope(*roots) if isinstance(node, kind) for name in node.names}


def reads(node: ast.AST) -> set[str]:
    """The names of the enclosing scope that `node` uses, at once or from a function that it defines."""
    match node:
        case ast.Name(name, context):
            return set() if isinstance(context, ast.Store) else {name}
        case ast.AugAssign(target=ast.Name(name)):
            return {name} | reads(node.value)
    found = set().union(*map(reads, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        targets = {x.id for part in node.generators for x in ast.walk(part.target) if isinstance(x, ast.Name)}
        return (found - targets) | reads(node.generators[0].iter)
    if isinstance(node, FUNCTIONS):
        body = node.body if isinstance(node.body, list) else [node.body]
        shared = declared(ast.Nonlocal, *body)
        own = {*parameter_names(node.args), *bindings(*body)} - shared
        return (found - own) | shared | reads(node.args)
    return found


def closures(*roots: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """The functions, lambdas and classes that are defined in the scope of `roots`."""
    return (node for node in walk_scope(*roots) if isinstance(node, SCOPES))


def stored_parts(*roots: ast.AST) -> list[ast.Attribute | ast.Subscript]:
    """The attributes and items that are assigned, such as `self.total` and `row["x"]`, if they are plain paths."""
    nodes = (node for node in walk_scope(*roots) if isinstance(node, ast.Attribute | ast.Subscript))
    return [node for node in nodes if isinstance(node.ctx, ast.Store) and _is_path(node)]


def _is_path(node: ast.expr) -> bool:
    match node:
        case ast.Attribute(owner):
            return _is_path(owner)
        case ast.Subscript(owner, ast.Constant() | ast.UnaryOp(operand=ast.Constant())):
            return _is_path(owner)
        case ast.Subscript(owner, key):
            return _is_path(owner) and _is_path(key)
    return isinstance(node, ast.Name)
