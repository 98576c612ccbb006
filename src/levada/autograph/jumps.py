"""Replacing `break`, `continue` and `return` with flags, so that every block runs to its end."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from levada.autograph.syntax import PREFIX, RESULT, RETURNED, Loop, assign, at, blocks_of, load, walk_scope

_JUMPS = (ast.Return, ast.Break, ast.Continue)
_TRIES = (ast.Try, ast.TryStar)


class _Flags(NamedTuple):
    skip: str
    """Set once the rest of this turn of the loop is not to run."""
    stop: str
    """Set once there is to be no further turn."""


def can_lower(body: Sequence[ast.stmt]) -> bool:
    """A jump out of `finally` drops an exception, which no flag can do."""
    tries = (node for node in walk_scope(*body) if isinstance(node, _TRIES))
    return not any(_jumps(statement) for node in tries for statement in node.finalbody)


class Lowering:
    """Lowers one function's body. `stops` has the flag that ends each loop which can be left early."""

    def __init__(self) -> None:
        self.stops: dict[Loop, str] = {}
        self._loops: list[_Flags] = []
        self._count = 0

    def function(self, body: list[ast.stmt]) -> list[ast.stmt]:
        controls = [node for node in walk_scope(*body) if isinstance(node, ast.If | ast.For | ast.While)]
        if not any(isinstance(node, ast.Return) for node in walk_scope(*controls)):
            self._lowers_returns = False
            return self._block(body)
        self._lowers_returns, last = True, body[-1]
        if not _always_jumps(body):
            body = [*body, at(last, ast.Return(None))]
        return [_set(RETURNED, False, body[0]), *self._block(body), at(last, ast.Return(load(RESULT)))]

    def _block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        lowered: list[ast.stmt] = []
        for position, statement in enumerate(statements):
            rest = list(statements[position + 1 :])
            if isinstance(statement, _JUMPS):
                return lowered + self._jump(statement)
            if not rest or not self._sets_flags(statement):
                lowered += self._statement(statement)
            elif isinstance(statement, ast.If) and _always_jumps(statement.body):
                statement.orelse += rest
                return lowered + self._statement(statement)
            elif isinstance(statement, ast.If) and _always_jumps(statement.orelse):
                statement.body += rest
                return lowered + self._statement(statement)
            else:
                return [*lowered, *self._statement(statement), _unless(self._skip, self._block(rest), statement)]
        return lowered

    @property
    def _skip(self) -> str:
        return self._loops[-1].skip if self._loops else RETURNED

    def _sets_flags(self, statement: ast.stmt) -> bool:
        return any(self._lowers_returns or not isinstance(jump, ast.Return) for jump in _jumps(statement))

    def _flags_of(self, jump: ast.stmt) -> list[str]:
        if isinstance(jump, ast.Return):
            return [RETURNED, *(flag for flags in self._loops for flag in flags)] if self._lowers_returns else []
        return [*self._loops[-1]] if isinstance(jump, ast.Break) else [self._loops[-1].skip]

    def _jump(self, jump: ast.stmt) -> list[ast.stmt]:
        flags = [_set(flag, True, jump) for flag in self._flags_of(jump)]
        if not isinstance(jump, ast.Return):
            return flags
        return [at(jump, assign(RESULT, jump.value or ast.Constant(None))), *flags] if flags else [jump]

    def _statement(self, statement: ast.stmt) -> list[ast.stmt]:
        if isinstance(statement, Loop):
            return self._loop(statement)
        tried = [jump for x in statement.body for jump in _jumps(x)] if isinstance(statement, _TRIES) else []
        for block in blocks_of(statement):
            block[:] = self._block(block)
        flags = sorted({flag for jump in tried for flag in self._flags_of(jump)})
        if flags and isinstance(statement, _TRIES):
            for handler in statement.handlers:  # An exception cancels the jump that it interrupts.
                handler.body[:0] = [_set(flag, False, statement) for flag in flags]
            if statement.orelse:
                statement.orelse = [_unless(self._skip, statement.orelse, statement)]
        return [statement]

    def _loop(self, loop: Loop) -> list[ast.stmt]:
        self._count += 1
        flags = _Flags(f"{PREFIX}skip_{self._count}", f"{PREFIX}stop_{self._count}")
        jumps = [jump for statement in loop.body for jump in _jumps(statement)]
        self._loops.append(flags)
        loop.body = [*([_set(flags.skip, False, loop)] if jumps else []), *self._block(loop.body)]
        self._loops.pop()
        otherwise, loop.orelse = self._block(loop.orelse), []
        if all(isinstance(jump, ast.Continue) for jump in jumps):
            return [loop, *otherwise]
        self.stops[loop] = flags.stop
        return [_set(flags.stop, False, loop), loop, *([_unless(flags.stop, otherwise, loop)] if otherwise else [])]


def _set(flag: str, value: bool, place: ast.stmt) -> ast.stmt:
    return at(place, assign(flag, ast.Constant(value)))


def _unless(flag: str, block: list[ast.stmt], place: ast.stmt) -> ast.stmt:
    return at(place, ast.If(at(place, load(flag)), [], block))


def _jumps(statement: ast.stmt) -> list[ast.stmt]:
    """The jumps that leave the statement."""
    if isinstance(statement, _JUMPS):
        return [statement]
    found = []
    for block in blocks_of(statement):
        is_loop_body = isinstance(statement, Loop) and block is statement.body
        inner = (jump for child in block for jump in _jumps(child))
        found += [jump for jump in inner if not is_loop_body or isinstance(jump, ast.Return)]
    return found


def _always_jumps(block: Sequence[ast.stmt]) -> bool:
    """Whether no path reaches the block's end."""

    def jumps(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.If):
            return _always_jumps(statement.body) and _always_jumps(statement.orelse)
        return isinstance(statement, (*_JUMPS, ast.Raise))

    return any(map(jumps, block))
