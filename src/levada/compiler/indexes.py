"""Index arithmetic: quasi-affine expressions of loop counters, kept as sums so that strides can be read off them.

Factors, extents and divisors may be symbolic sizes, which are compared `structurally`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from levada.core.shapes import contiguous_strides
from levada.core.sizes import Extent, Size, exact_quotient, is_at_least, magnitude

_UNBOUNDED = 1 << 62


class Axis(NamedTuple):
    """A loop's counter, or induction variable."""

    number: int
    extent: Extent


class Quotient(NamedTuple):
    """The floor division of an index by a size."""

    dividend: Index
    divisor: Extent


class Computed(NamedTuple):
    """A data-dependent term: one of the kernel's values, such as an index that it has loaded."""

    value: int


Atom = Axis | Quotient | Computed


class Index(NamedTuple):
    """A constant plus multiples of atoms, in a canonical order."""

    constant: Extent = 0
    terms: tuple[tuple[Atom, Extent], ...] = ()

    def factor(self, atom: Atom) -> Extent:
        return next((factor for other, factor in self.terms if other == atom), 0)

    @property
    def is_affine(self) -> bool:
        return all(type(atom) is Axis for atom, _ in self.terms)

    def nested(self) -> Iterator[Index]:
        """Yield this index and, recursively, the dividends of its quotients."""
        yield self
        for atom, _ in self.terms:
            if isinstance(atom, Quotient):
                yield from atom.dividend.nested()

    def bounds(self) -> tuple[Extent, Extent]:
        """Return a lower and an upper bound, both inclusive, by interval arithmetic."""
        low = high = self.constant
        for atom, factor in self.terms:
            if isinstance(atom, Axis):
                ends = [0, atom.extent - 1]
            elif isinstance(atom, Quotient):
                ends = [end // atom.divisor for end in atom.dividend.bounds()]
            else:
                ends = [-_UNBOUNDED, _UNBOUNDED]
            is_rising = is_at_least(factor, 0)
            if not is_rising and not is_at_least(0, factor):
                return -_UNBOUNDED, _UNBOUNDED
            low, high = low + factor * ends[not is_rising], high + factor * ends[is_rising]
        return low, high


ZERO = Index()
Coordinates = tuple[Index, ...]


def of(atom: Atom) -> Index:
    return ZERO if isinstance(atom, Axis) and atom.extent == 1 else Index(0, ((atom, 1),))


def _order(term: tuple[Atom, int]) -> tuple[int, str]:
    return (term[0].number, "") if isinstance(term[0], Axis) else (_UNBOUNDED, repr(term[0]))


def combine(parts: Iterable[tuple[Index, int]], constant: int = 0) -> Index:
    """Return the linear combination `constant + sum(index * multiple)`."""
    factors: dict[Atom, int] = {}
    for index, multiple in parts:
        constant += index.constant * multiple
        for atom, factor in index.terms:
            factors[atom] = factors.get(atom, 0) + factor * multiple
    return Index(constant, tuple(sorted([term for term in factors.items() if term[1]], key=_order)))


def _multiple(factor: Extent, divisor: Extent) -> Extent:
    """Return `factor / divisor` rounded towards zero. For symbolic sizes, it is 0 unless the division is exact."""
    if isinstance(factor, Size) or isinstance(divisor, Size):
        return exact_quotient(factor, divisor) or 0
    return abs(factor) // divisor * (1 if factor > 0 else -1)


def divide(index: Index, divisor: Extent) -> tuple[Index, Index]:
    """Return `divmod(index, divisor)`, simplified so that no division remains where the bounds make it needless.

    The remaining dividend has only factors below the divisor, so that nested dividends do not overflow 64 bits.
    """
    multiples = ((atom, _multiple(factor, divisor)) for atom, factor in index.terms)
    constant = _multiple(index.constant, divisor) if isinstance(divisor, Size) else index.constant // divisor
    whole = Index(constant, tuple(term for term in multiples if term[1]))
    rest = combine([(index, 1), (whole, -divisor)])
    low, high = (end // divisor for end in rest.bounds())
    carry = Index(low) if low == high else of(Quotient(rest, divisor))
    if carry == ZERO:
        return whole, rest
    return combine([(whole, 1), (carry, 1)]), combine([(rest, 1), (carry, -divisor)])


def flatten(coordinates: Sequence[Index], shape: Sequence[int]) -> Index:
    """Linearize coordinates to a position in a row-major array."""
    return combine(zip(coordinates, contiguous_strides(tuple(shape)), strict=True))


def unflatten(position: Index, shape: Sequence[int]) -> Coordinates:
    """Delinearize an in-bounds position in a row-major array to its coordinates."""
    coordinates = [ZERO] * len(shape)
    long = [axis for axis, size in enumerate(shape) if size not in (0, 1)]
    for axis in reversed(long[1:]):
        position, coordinates[axis] = divide(position, shape[axis])
    if long:
        coordinates[long[0]] = position
    return tuple(coordinates)


def reshape(coordinates: Coordinates, shape: Sequence[int], other: Sequence[int]) -> Coordinates:
    """Map coordinates in `shape` to the same element's in `other`. Only merged or split axes are recomputed."""
    result: list[Index] = []
    start = 0
    while len(result) < len(other):
        stop, end = start, len(result) + 1
        while (given := math.prod(shape[start:stop])) != (wanted := math.prod(other[len(result) : end])):
            if stop < len(shape) and (end == len(other) or magnitude(given) < magnitude(wanted)):
                stop += 1
            elif end < len(other):
                end += 1
            else:  # Only a guard says that the two are equal.
                break
        result += unflatten(flatten(coordinates[start:stop], shape[start:stop]), other[len(result) : end])
        start = stop
    return tuple(result)


def substitute(index: Index, replacements: Mapping[Atom, Index]) -> Index:
    parts = []
    for atom, factor in index.terms:
        if isinstance(atom, Quotient):
            parts.append((of(Quotient(substitute(atom.dividend, replacements), atom.divisor)), factor))
        else:
            parts.append((replacements[atom] if atom in replacements else of(atom), factor))
    return combine(parts, index.constant)
