"""Compiling a rewritten function under the user's own file name and lines."""

import __future__

import ast
import inspect
import itertools
from types import CodeType, FunctionType

from levada.autograph import sources, statements
from levada.autograph.syntax import OPERATORS, PREFIX, Definition, at, define, parameters

_FUNCTION, _FACTORY = f"{PREFIX}function", f"{PREFIX}factory"
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def rewritten(function: FunctionType, shares_loop_variables: bool) -> Definition | None:
    """The converted syntax, or None if there is no source. The original function supplies the defaults."""
    if (definition := sources.definition_of(function)) is None:
        return None
    if isinstance(definition, ast.FunctionDef):
        definition.decorator_list = []
    statements.rewrite(definition, _class_of(function.__code__), shares_loop_variables)
    return ast.fix_missing_locations(definition)


def converted_code(function: FunctionType, shares_loop_variables: bool) -> CodeType | None:
    """Code whose free variables are the function's own, and `OPERATORS`. Nothing is run to make it."""
    original = function.__code__
    if original.co_flags & _SUSPENDS or OPERATORS in original.co_freevars:
        return None
    if (definition := rewritten(function, shares_loop_variables)) is None:
        return None
    definition.args.defaults, definition.args.kw_defaults = [], [None] * len(definition.args.kwonlyargs)
    if isinstance(definition, ast.FunctionDef):
        definition.name, definition.returns = _FUNCTION, None
    inner = definition if isinstance(definition, ast.FunctionDef) else ast.Expr(definition)
    outer: ast.stmt = define(_FACTORY, parameters(OPERATORS, *original.co_freevars), [inner])
    if owner := _class_of(original):  # So that Python mangles private names as it did.
        outer = ast.ClassDef(owner, [], [], [outer], [])
    module = ast.fix_missing_locations(ast.Module([at(definition, outer)], []))
    flags = original.co_flags & __future__.annotations.compiler_flag
    compiled = compile(module, original.co_filename, "exec", flags, dont_inherit=True)
    code = next(x for x in sources.nested_code(compiled) if x.co_name == getattr(definition, "name", "<lambda>"))
    return _renamed(code, original.co_name, original.co_qualname)


def _class_of(code: CodeType) -> str:
    """The innermost class that the code is written in."""
    parts = code.co_qualname.split(".")
    classes = [a for a, b in itertools.pairwise(parts) if a.isidentifier() and b != "<locals>"]
    return classes[-1] if classes else ""


def _renamed(code: CodeType, name: str, qualified: str) -> CodeType:
    """With blocks named after the function that they are part of, as tracebacks and profiles should show them."""

    def inner(constant: object) -> object:
        if not isinstance(constant, CodeType):  # A class's body holds its qualified name.
            return qualified if isinstance(constant, str) and constant == code.co_qualname else constant
        if constant.co_name.startswith(PREFIX):
            return _renamed(constant, name, qualified)
        separator = ".<locals>." if code.co_flags & inspect.CO_NEWLOCALS else "."
        return _renamed(constant, constant.co_name, qualified + separator + constant.co_name)

    return code.replace(co_name=name, co_qualname=qualified, co_consts=tuple(map(inner, code.co_consts)))
