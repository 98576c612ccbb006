"""Multivariate polynomials with integer coefficients. A variable is identified by its number."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

Monomial = tuple[int, ...]
"""A product of variables, highest first. The empty one is 1."""

Polynomial = tuple[tuple[Monomial, int], ...]
"""Monomials with their coefficients, none of which is 0, in descending order."""


def collected(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
    totals: dict[Monomial, int] = defaultdict(int)
    for monomial, coefficient in terms:
        totals[monomial] += coefficient
    return tuple(sorted([term for term in totals.items() if term[1]], reverse=True))


def constant(number: int) -> Polynomial:
    return (((), number),) if number else ()


def product(p: Polynomial, q: Polynomial) -> Polynomial:
    return collected((tuple(sorted(m + n, reverse=True)), a * b) for m, a in p for n, b in q)


def quotient(p: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """Divide exactly, or return None if there would be a remainder."""
    (lead, leading), found = divisor[0], []
    while p:
        factors, (coefficient, left_over) = list(p[0][0]), divmod(p[0][1], leading)
        if left_over or any(factors.count(variable) < lead.count(variable) for variable in lead):
            return None
        for variable in lead:
            factors.remove(variable)
        found.append((tuple(factors), coefficient))
        p = collected(p + product(((tuple(factors), -coefficient),), divisor))
    return tuple(found)


def content(p: Polynomial) -> int:
    """The greatest common divisor of the coefficients."""
    return math.gcd(*(coefficient for _, coefficient in p))


def normalized(p: Polynomial) -> tuple[Polynomial, int, int]:
    """Write a non-constant `p` as `base * scale + offset`. All that differ only in those two get the same base."""
    varying, offset = (p[:-1], p[-1][1]) if not p[-1][0] else (p, 0)
    scale = content(varying) * (1 if p[0][1] > 0 else -1)
    return tuple([(monomial, coefficient // scale) for monomial, coefficient in varying]), scale, offset


def bounds(p: Polynomial, lows: Sequence[int], highs: Sequence[int]) -> tuple[int, int]:
    """Return inclusive lower and upper bounds of `p`, given those of its variables (interval arithmetic).

    Each variable is first shifted by its lower bound, which proves, for example, that `n * n - n` is not negative.
    """
    terms = []
    for monomial, coefficient in p:
        for kept in itertools.product((False, True), repeat=len(monomial)):
            fixed = (lows[variable] for variable, is_kept in zip(monomial, kept, strict=True) if not is_kept)
            terms.append((tuple(itertools.compress(monomial, kept)), coefficient * math.prod(fixed)))
    low = high = 0
    for monomial, coefficient in collected(terms):
        most = coefficient * math.prod(highs[variable] - lows[variable] for variable in monomial)
        low, high = (low + min(most, 0), high + max(most, 0)) if monomial else (low + most, high + most)
    return low, high
