"""Compile symbolic sizes to a straight-line program, which computes them from the values of their symbols."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from levada.core.sizes import OPERATIONS, Extent, Size


class Parameter(NamedTuple):
    """A placeholder for a symbolic size in plain data. `number` is the position of its value in a table."""

    number: int


class Formulas(NamedTuple):
    """A straight-line program, as plain data. Its values are the constants, the symbols, and each step's result."""

    constants: tuple[int, ...]
    symbols: int
    steps: tuple[tuple[str, int, int], ...]
    """Each step is the name of one of OPERATIONS, and the numbers of its two operands."""
    results: tuple[int, ...]

    @staticmethod
    def of(sizes: Iterable[Extent]) -> Formulas:
        """Compile the sizes. Their common subexpressions are computed once."""
        writer = _Writer()
        results = list(map(writer.size, sizes))
        starts = 0, len(writer.constants), len(writer.constants) + writer.symbols
        steps = tuple((name, starts[a[0]] + a[1], starts[b[0]] + b[1]) for name, a, b in writer.steps)
        numbers = tuple(starts[kind] + number for kind, number in results)
        return Formulas(tuple(writer.constants), writer.symbols, steps, numbers)

    def __call__(
        self, symbols: Sequence[Any], operations: Mapping[str, Callable[[Any, Any], Any]] = OPERATIONS
    ) -> list[Any]:
        """Evaluate the sizes. With other `operations`, values may be anything, such as LLVM registers."""
        values = [*self.constants, *symbols[: self.symbols]]
        for name, a, b in self.steps:
            values.append(operations[name](values[a], values[b]))
        return [values[number] for number in self.results]


_CONSTANT, _SYMBOL, _STEP = range(3)
_Operand = tuple[int, int]


class _Writer:
    def __init__(self) -> None:
        self.constants: dict[int, int] = {}
        self.symbols = 0
        self.steps: dict[tuple[str, _Operand, _Operand], int] = {}
        self._atoms: dict[int, _Operand] = {}
        self._sizes: dict[Size, _Operand] = {}

    def _step(self, name: str, a: _Operand, b: _Operand) -> _Operand:
        return _STEP, self.steps.setdefault((name, a, b), len(self.steps))

    def size(self, size: Extent) -> _Operand:
        if not isinstance(size, Size):
            return _CONSTANT, self.constants.setdefault(int(size), len(self.constants))
        if size not in self._sizes:
            self._write_atoms(size)
            terms = []
            for monomial, coefficient in size.terms:
                factors = [self._atoms[n] for n in monomial]
                factors += [self.size(coefficient)] if coefficient != 1 or not monomial else []
                terms.append(functools.reduce(functools.partial(self._step, "multiply"), factors))
            self._sizes[size] = functools.reduce(functools.partial(self._step, "add"), terms)
        return self._sizes[size]

    def _write_atoms(self, size: Size) -> None:
        """Emit a size's atoms, oldest first, so operands precede uses. Chains of thousands rule out recursion."""
        atoms, needed, waiting = size.family.atoms, set[int](), [size]
        while waiting:
            for number in {n for monomial, _ in waiting.pop().terms for n in monomial}:
                if number not in self._atoms and number not in needed:
                    needed.add(number)
                    waiting += [x for x in atoms[number][1:] if isinstance(x, Size)]
        for number in sorted(needed):
            name, first, second = atoms[number]
            if name == "symbol":
                self._atoms[number], self.symbols = (_SYMBOL, first), max(self.symbols, first + 1)
            else:
                self._atoms[number] = self._step(name, self.size(first), self.size(second))
