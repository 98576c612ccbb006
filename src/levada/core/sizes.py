"""Symbolic shapes: a size is an integer expression, which stands in shapes and attributes wherever an int does.

Every symbol has an example value, like the hint of PyTorch's SymInt. A comparison that bounds cannot decide is
answered for the example, and kept as a guard. So code for ints is right for all sizes that pass the guards.
Code that should serve more values adds fewer guards: it uses `maximum` for `max`, `same` for `==` where a wrong
"no" is harmless, and `estimate` for a choice that only affects speed.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from levada.core import polynomials
from levada.core.errors import Location, SymbolicValueError, user_location
from levada.core.polynomials import Polynomial

LEAST, MOST = 2, 2**40
"""The range of a symbol. Sizes of 0 and 1 are specialized, since they broadcast and fold in other ways."""

TYPICAL = 32
"""The least value of a symbol that plans are tuned for."""

Extent = Any
"""An int or a Size."""

_is_structural = ContextVar("structural", default=False)


class FreeSizeError(SymbolicValueError):
    """The value of a symbolic size is needed, but no guard can be added for it any more."""


def _largest_divisor(number: int, most: int) -> int:
    return next((count for count in range(min(most, number), 1, -1) if number % count == 0), 1)


OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "maximum": max,
    "minimum": min,
    "largest_divisor": _largest_divisor,
}
"""The operations of size expressions. A divisor is always positive."""


class Atom(NamedTuple):
    """A variable of the polynomials: the symbol with the number `first`, or one of OPERATIONS on two operands."""

    operation: str
    first: Extent
    second: Extent = None


class Guard(NamedTuple):
    """A condition that a graph assumes of its sizes: `size` is ">=", "==" or "!=" 0."""

    size: Size
    relation: str
    location: Location | None

    def __str__(self) -> str:
        return f"{self.size} {self.relation} 0"


RELATIONS: dict[str, Callable[[Any, Any], Any]] = {">=": operator.ge, "==": operator.eq, "!=": operator.ne}


class Family:
    """A shape environment: symbols, the sizes that are made of them, and the guards that limit their values."""

    def __init__(self, is_exported: bool = False, shows_examples: bool = True) -> None:
        self.is_exported = is_exported
        """Whether one graph is to serve the sizes that fail its guards too, if a trace at those gives the same.

        Only inequalities then narrow bounds.
        """
        self.shows_examples = shows_examples and not is_exported
        """Whether users' code sees a size as a true int. If it sees the Size, guards cover all that it does."""
        self.symbols: list[Size] = []
        self.guards: dict[tuple[Size, str], Guard] = {}
        self.is_open = True
        """Whether guards may still be added."""
        self.is_observed = False
        """Whether a size was handed out as a plain int, so that the guards may not cover all that depends on it."""
        self.atoms: list[Atom] = []
        self._columns: tuple[list[int], ...] = [], [], [], []  # Each atom's example, typical, least and most value.
        self._sizes: dict[Polynomial | Atom, Size] = {}
        self._ranges: dict[
            Polynomial, list[int]
        ] = {}  # The least and the most value of each normalized polynomial.
        self._results: dict[tuple[Any, ...], Extent] = {}

    def symbol(self, example: int, least: int = LEAST, most: int = MOST) -> Size:
        typical = min(max(TYPICAL, 1 << (example - 1).bit_length()), most)
        self.symbols.append(self._add(Atom("symbol", len(self.symbols)), example, typical, least, most))
        return self.symbols[-1]

    def _add(self, atom: Atom, *values: int) -> Size:
        self.atoms.append(atom)
        for column, value in zip(self._columns, values, strict=True):
            column.append(value)
        size: Size = self.size((((len(self.atoms) - 1,), 1),))
        return self._sizes.setdefault(atom, size)

    def apply(self, operation: str, a: Extent, b: Extent, low: int, high: int) -> Extent:
        """Return the atom for `operation(a, b)`, whose values lie between `low` and `high`."""
        if (atom := Atom(operation, a, b)) not in self._sizes and low < high:
            function = OPERATIONS[operation]
            self._add(atom, function(example(a), example(b)), function(estimate(a), estimate(b)), low, high)
        return self._sizes.get(atom, low)

    def size(self, terms: Polynomial) -> Extent:
        """Return a polynomial's Size, or an int if it is constant. Equal expressions are interned as one object."""
        if not terms or not terms[0][0]:
            return terms[0][1] if terms else 0
        if terms not in self._sizes:
            examples, typicals, lows, highs = self._columns
            values = (sum(c * math.prod([row[n] for n in m]) for m, c in terms) for row in (examples, typicals))
            base, scale, offset = polynomials.normalized(terms)
            if base not in self._ranges:
                self._ranges[base] = list(polynomials.bounds(base, lows, highs))
            self._sizes[terms] = Size(self, terms, self._ranges[base], scale, offset, *values)
        return self._sizes[terms]

    def remembered(self, function: Callable[[Any, Any], Extent], a: Extent, b: Extent) -> Extent:
        key = function, a, b
        if key not in self._results:
            if any(isinstance(x, Size) and x.family is not self for x in (a, b)):
                raise FreeSizeError(f"The sizes {a} and {b} are those of different graphs.")
            self._results[key] = function(a, b)
        return self._results[key]

    def require(self, size: Size, relation: str) -> None:
        """Add a guard, and refine the value ranges by what it says."""
        if (size, relation) in self.guards:
            return
        if not self.is_open or _is_structural.get():
            raise FreeSizeError(f"The value of the size {size} is needed outside the graph that it belongs to.")
        self.guards[size, relation] = Guard(size, relation, user_location())
        if self.is_exported and relation != ">=":
            return
        low, high = bounds(size)
        size.narrow(
            *((low + (low == 0), high - (high == 0)) if relation == "!=" else (0, high * (relation == ">=")))
        )
        match polynomials.normalized(size.terms)[0]:
            case [((number,), _)] as atom if bounds(size) != (low, high):
                _, _, lows, highs = self._columns
                lows[number], highs[number] = self._ranges[atom]
                for base, ends in self._ranges.items():
                    least, most = polynomials.bounds(base, lows, highs)
                    ends[:] = max(ends[0], least), min(ends[1], most)

    def range_of(self, atom: int) -> tuple[int, int]:
        return self._columns[2][atom], self._columns[3][atom]

    @property
    def pinned(self) -> list[Size]:
        """The symbols that guards have specialized to their examples."""
        return [symbol for symbol in self.symbols if symbol.low == symbol.high]


def _arithmetic(symbolic: Callable[[Any, Any], Any] | None, plain: Callable[[Any, Any], Any], way: int = 1) -> Any:
    """Make an operator of Size. With floats, arrays or no `symbolic` form, it specializes the size to an int."""

    def method(self: Size, other: Any) -> Any:
        if symbolic and isinstance(other, Size | int | np.integer):
            return self.family.remembered(symbolic, *(self, lift(other))[::way])
        if isinstance(other, Size | int | float | complex | np.generic | np.ndarray):
            return plain(*(int(self), int(other) if isinstance(other, Size) else other)[::way])
        return NotImplemented

    return method


def _comparison(sign: int, margin: int, plain: Callable[[Any, Any], bool]) -> Any:
    def method(self: Size, other: Any) -> Any:
        if isinstance(other, Size | int | np.integer):
            return _is_natural((self - other) * sign - margin)
        return plain(int(self), other) if isinstance(other, float | np.generic | np.ndarray) else NotImplemented

    return method


def _is_natural(size: Extent) -> bool:
    low, high = bounds(size)
    if low < 0 <= high:
        size.family.require(size if size.example >= 0 else -size - 1, ">=")
    return example(size) >= 0


def _terms(size: Extent) -> Polynomial:
    return size.terms if isinstance(size, Size) else polynomials.constant(size)


def _family(a: Extent, b: Extent) -> Family:
    family: Family = (a if isinstance(a, Size) else b).family
    return family


def _within(size: Extent, *ends: int) -> Extent:
    """Return the size, after recording that it lies between the least and the greatest of `ends`."""
    if isinstance(size, Size):
        size.narrow(min(ends), max(ends))
    return size


def _add(a: Extent, b: Extent) -> Extent:
    total = _family(a, b).size(polynomials.collected(_terms(a) + _terms(b)))
    return _within(total, *map(operator.add, bounds(a), bounds(b)))


def _subtract(a: Extent, b: Extent) -> Extent:
    return a + b * -1


def _multiply(a: Extent, b: Extent) -> Extent:
    product = _family(a, b).size(polynomials.product(_terms(a), _terms(b)))
    return _within(product, *(x * y for x in bounds(a) for y in bounds(b)))


def _exact_quotient(a: Extent, b: Extent) -> Extent:
    terms = polynomials.quotient(_terms(a), _terms(b))
    return None if terms is None else _family(a, b).size(terms)


def _floor_divide(a: Extent, b: Extent) -> Extent:
    if not _is_structural.get() and b <= 0:
        return -a // -b if b else example(a) // 0
    family, ends = _family(a, b), [x // max(y, 1) for x in bounds(a) for y in bounds(b)]
    if min(ends) == max(ends):
        return ends[0]
    if (whole := exact_quotient(a, b)) is not None:
        return _within(whole, *ends)
    if isinstance(b, Size):
        if (whole := exact_quotient(a + 1, b)) is not None:
            return whole - 1
        if is_at_least(a, 0) and is_at_least(b, a + 1):
            return 0
        return family.apply("floor_divide", a, b, min(ends), max(ends))
    # What divides evenly is taken out, so that equal quotients are more often one atom.
    whole = family.size(polynomials.collected((m, c // b) for m, c in a.terms))
    rest = a - whole * b
    if isinstance(rest, Size) and (common := math.gcd(b, *(c for m, c in rest.terms if m))) > 1:
        return whole + rest // common // (b // common) if common < b else whole
    match family.atoms[rest.terms[0][0][0]] if isinstance(rest, Size) else None:
        case Atom("floor_divide", inner, int(by)) if isinstance(offset := rest - inner // by, int):
            return whole + (inner + offset * by) // (by * b)
    return _within(whole + family.apply("floor_divide", rest, b, *(end // b for end in bounds(rest))), *ends)


def _remainder(a: Extent, b: Extent) -> Extent:
    return _within(a - a // b * b, 0, bounds(b)[1] - 1) if _is_structural.get() or b > 0 else -(-a % -b)


def _power(a: Extent, b: Extent) -> Extent:
    return math.prod([a] * b) if isinstance(b, int) and b >= 0 else int(a) ** int(b)


class Size:
    """A symbolic integer: a polynomial in the atoms of a family. A result that is constant is an int instead."""

    __slots__ = ("_offset", "_range", "_scale", "example", "family", "terms", "typical")
    __array_priority__ = 10  # Makes NumPy's scalars leave the arithmetic to this class.
    __hash__ = object.__hash__

    def __init__(self, family: Family, terms: Polynomial, range: list[int], *numbers: int) -> None:
        """`range` bounds the normalized polynomial, and is shared by sizes that differ only in scale and offset."""
        self.family, self.terms, self._range = family, terms, range
        self._scale, self._offset, self.example, self.typical = numbers

    @property
    def low(self) -> int:
        return self._range[self._scale < 0] * self._scale + self._offset

    @property
    def high(self) -> int:
        return self._range[self._scale > 0] * self._scale + self._offset

    def narrow(self, low: int, high: int) -> None:
        """Record that the size lies between `low` and `high`."""
        first, last = (end - self._offset for end in ((low, high) if self._scale > 0 else (high, low)))
        self._range[:] = max(self._range[0], -(-first // self._scale)), min(self._range[1], last // self._scale)

    __add__ = __radd__ = _arithmetic(_add, operator.add)
    __mul__ = __rmul__ = _arithmetic(_multiply, operator.mul)
    __sub__, __rsub__ = _arithmetic(_subtract, operator.sub), _arithmetic(_subtract, operator.sub, -1)
    __mod__, __rmod__ = _arithmetic(_remainder, operator.mod), _arithmetic(_remainder, operator.mod, -1)
    __pow__, __rpow__ = _arithmetic(_power, operator.pow), _arithmetic(_power, operator.pow, -1)
    __truediv__, __rtruediv__ = _arithmetic(None, operator.truediv), _arithmetic(None, operator.truediv, -1)
    __floordiv__ = _arithmetic(_floor_divide, operator.floordiv)
    __rfloordiv__ = _arithmetic(_floor_divide, operator.floordiv, -1)
    __ge__, __gt__ = _comparison(1, 0, operator.ge), _comparison(1, 1, operator.gt)
    __le__, __lt__ = _comparison(-1, 0, operator.le), _comparison(-1, 1, operator.lt)

    def __neg__(self) -> Extent:
        return self * -1

    def __abs__(self) -> Extent:
        return maximum(self, -self)

    def __divmod__(self, other: Extent) -> tuple[Extent, Extent]:
        return self // other, self % other

    def __rdivmod__(self, other: Extent) -> tuple[Extent, Extent]:
        return other // self, other % self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Size | int | np.integer):
            return int(self) == other if isinstance(other, float | np.generic | np.ndarray) else NotImplemented
        if self is other or _is_structural.get():
            return self is other
        low, high = bounds(difference := self - other)
        if low <= 0 <= high and low < high:
            self.family.require(difference, "!=" if difference.example else "==")
        return example(difference) == 0

    def __ne__(self, other: object) -> Any:
        return int(self) != other if isinstance(other, np.ndarray) else object.__ne__(self, other)

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        """Specialize (pin) the size: guard each of its symbols to equal its example."""
        for symbol in self.symbols():
            if symbol.low < symbol.high:
                self.family.require(symbol - symbol.example, "==")
        return self.example

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(int(self), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)

    def __deepcopy__(self, memo: Any) -> Size:
        return self

    @property
    def is_symbol(self) -> bool:
        return any(self is symbol for symbol in self.family.symbols)

    def symbols(self) -> list[Size]:
        found: list[Size] = []
        for atom in (self.family.atoms[n] for monomial, _ in self.terms for n in monomial):
            if atom.operation == "symbol":
                found.append(self.family.symbols[atom.first])
            found += [symbol for x in atom[1:] if isinstance(x, Size) for symbol in x.symbols()]
        return list(dict.fromkeys(found))

    def __repr__(self) -> str:
        def name(atom: Atom) -> str:
            return f"s{atom.first}" if atom.operation == "symbol" else f"{atom.operation}{atom[1:]}"

        products = (
            "*".join([str(c)] * (c != 1 or not m) + sorted(name(self.family.atoms[n]) for n in m))
            for m, c in self.terms
        )
        return " + ".join(sorted(products, reverse=True)).replace("+ -", "- ")


class ObservedSize(int):
    """A size's example, as an int for users' code. Ops recover the size from it, and from its sums and products."""

    size: Size

    def _carrying(name: str) -> Any:  # type: ignore[misc]
        def method(self: ObservedSize, *others: Any) -> Any:
            is_integral = all(isinstance(other, int) for other in others)
            if is_integral and all(getattr(x, "size", self.size).family.is_open for x in (self, *others)):
                return observe(getattr(self.size, name)(*map(lift, others)))
            return getattr(int, name)(self, *others)

        return method

    __add__, __radd__, __sub__, __rsub__ = map(_carrying, ("__add__", "__radd__", "__sub__", "__rsub__"))
    __mul__, __rmul__, __floordiv__, __mod__ = map(_carrying, ("__mul__", "__rmul__", "__floordiv__", "__mod__"))

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def observe(size: Extent) -> Any:
    """Hand a size out as a true int. Uses of that add no guards, so the graph is valid for this call alone."""
    if not isinstance(size, Size) or not size.family.shows_examples:
        return size
    size.family.is_observed = True
    if not size.family.is_open:  # A tensor that has outlived its trace shows the shape that it had there.
        return size.example
    observed = ObservedSize(size.example)
    observed.size = size
    return observed


def lift(number: Any) -> Extent:
    """Like `operator.index`, but a symbolic size stays symbolic."""
    if isinstance(number, ObservedSize) and number.size.family.is_open:
        return number.size
    return number if isinstance(number, Size) else int(operator.index(number))


def bounds(size: Extent) -> tuple[int, int]:
    return (size.low, size.high) if isinstance(size, Size) else (size, size)


def example(size: Extent) -> int:
    return size.example if isinstance(size, Size) else size


def estimate(size: Extent) -> int:
    """Return a likely value of a size, for heuristics that cannot change a result."""
    return max(size.typical, size.example) if isinstance(size, Size) else size


def same(a: Any, b: Any) -> bool:
    """Whether two sizes, or tuples of them, are equal for all values of their symbols. It adds no guard."""
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    return a is b if isinstance(a, Size) or isinstance(b, Size) else bool(a == b)


def is_at_least(a: Extent, b: Extent) -> bool:
    """Whether the bounds show that `a >= b`. It adds no guard."""
    return bounds(a - b)[0] >= 0


def magnitude(size: Extent) -> tuple[int, int]:
    """A sort key by which positive sizes come before their multiples."""
    return (size.example, max(len(m) for m, _ in size.terms)) if isinstance(size, Size) else (size, 0)


@contextmanager
def structurally() -> Iterator[None]:
    """Compare structurally in this block: `==` is `same`, divisors count as positive, and a new guard raises."""
    token = _is_structural.set(True)
    try:
        yield
    finally:
        _is_structural.reset(token)


def _extreme(operation: str, a: Extent, b: Extent) -> Extent:
    function, (low, high) = OPERATIONS[operation], bounds(a - b)
    if low >= 0 or high <= 0:
        return a if (low >= 0) == (operation == "maximum") else b
    a, b = sorted((a, b), key=_terms)
    return _family(a, b).apply(operation, a, b, *map(function, bounds(a), bounds(b)))


def maximum(a: Extent, b: Extent) -> Extent:
    return _extreme("maximum", a, b)


def minimum(a: Extent, b: Extent) -> Extent:
    return _extreme("minimum", a, b)


def largest_divisor(number: Extent, most: Extent) -> Extent:
    """The largest divisor of `number` that is no more than `most`, or else 1."""
    if not isinstance(number, Size) and not isinstance(most, Size):
        return _largest_divisor(number, most)
    return _family(number, most).apply("largest_divisor", number, most, 1, max(1, bounds(most)[1]))


def grouped_sum(a: Extent, b: Extent) -> Extent:
    """`a + b` as one atom, so that a long running total does not grow a term at each step."""
    if not isinstance(a, Size) or not isinstance(b, Size):
        return a + b
    return a.family.apply("add", a, b, a.low + b.low, a.high + b.high)


def exact_quotient(a: Extent, b: Extent) -> Extent:
    """`a / b` if that is a whole number for all values of their symbols, and otherwise None."""
    if not isinstance(a, Size) and not isinstance(b, Size):
        return None if a % b else a // b
    return _family(a, b).remembered(_exact_quotient, a, b)


def gcd(a: Extent, b: Extent) -> Extent:
    """A positive size that divides both for all values of their symbols: large, but perhaps not the greatest."""
    if not isinstance(a, Size) and not isinstance(b, Size):
        return math.gcd(a, b)
    contents = [polynomials.content(_terms(x)) for x in (a, b)]
    parts = [exact_quotient(x, content or 1) for x, content in zip((a, b), contents, strict=True)]
    common = (p for p, q in (parts, parts[::-1]) if not same(p, 0) and exact_quotient(q, p) is not None)
    divisor = math.gcd(*contents) * next(common, 1)
    return -divisor if example(divisor) < 0 else divisor


def ceil_div(a: Extent, b: Extent) -> Extent:
    return (a + b - 1) // b


def round_up(a: Extent, multiple: Extent) -> Extent:
    return ceil_div(a, multiple) * multiple
