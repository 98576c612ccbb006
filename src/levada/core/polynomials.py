"""Polynomials with integer coefficients, in variables that are numbers."""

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


def scaled(p: Polynomial, factor: int) -> Polynomial:
    return tuple([(monomial, coefficient * factor) for monomial, coefficient in p]) if factor else ()


def product(p: Polynomial, q: Polynomial) -> Polynomial:
    return collected((tuple(sorted(m + n, reverse=True)), a * b) for m, a in p for n, b in q)


def quotient(p: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """None unless the division leaves nothing."""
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
    """The greatest integer that divides it."""
    return math.gcd(*(coefficient for _, coefficient in p))


def normalized(p: Polynomial) -> tuple[Polynomial, int, int]:
    """It as `base * scale + offset`, with one base for all that differ only in those two. It is no constant."""
    varying, offset = (p[:-1], p[-1][1]) if not p[-1][0] else (p, 0)
    scale = content(varying) * (1 if p[0][1] > 0 else -1)
    return tuple([(monomial, coefficient // scale) for monomial, coefficient in varying]), scale, offset


def bounds(p: Polynomial, lows: Sequence[int], highs: Sequence[int]) -> tuple[int, int]:
    """No value lies outside these two, while each variable is between its own.

    Each variable is first counted from its least value, which shows, for one, that `n * n - n` is not negative.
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
