"""Symbolic sizes against Python's own integers."""

import operator
import random

import pytest

from levada.core import sizes
from levada.core.formulas import Formulas
from levada.core.sizes import RELATIONS, Family, FreeSizeError
from levada.ops.slicing import Range

ARITHMETIC = [operator.add, operator.sub, operator.mul, sizes.maximum, sizes.minimum]
DIVISIONS = [operator.floordiv, operator.mod]
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne]


def program(seed, *symbols):
    """Random arithmetic that branches on its own results."""
    choose, values = random.Random(seed), [*symbols, 1, 2, 3, 8, -5]
    for _ in range(12):
        a, b = choose.choice(values), choose.choice(values)
        function = choose.choice(ARITHMETIC + DIVISIONS * 2 + COMPARISONS[seed % 4 :][:1])
        if function not in DIVISIONS or b:
            values.append(int(result) if isinstance(result := function(a, b), bool) else result)
    return values


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_wherever_the_guards_pass_a_size_has_the_value_that_ints_give(first):
    for seed in range(first, first + 100):
        family, choose = Family(), random.Random(seed)
        examples = [choose.randint(2, 12) for _ in "nm"]
        symbolic = program(seed, *map(family.symbol, examples))
        for values in [examples, *([choose.randint(2, 30) for _ in "nm"] for _ in range(10))]:
            if all(RELATIONS[relation](Formulas.of([x])(values)[0], 0) for x, relation in family.guards):
                expected = program(seed, *values)
                assert Formulas.of(symbolic)(values) == expected
                assert all(
                    low <= x <= high for x, (low, high) in zip(expected, map(sizes.bounds, symbolic), strict=True)
                )


@pytest.mark.parametrize("step", [None, 2, -1, -3])
def test_a_slice_of_a_free_axis_keeps_what_python_s_would(step):
    for start in None, 0, 3, -2, -9:
        for stop in None, 1, 7, -1, -4:
            family = Family()
            kept = Formulas.of(Range.of(family.symbol(5), (start, stop, step)))
            assert not family.guards
            for length in range(2, 14):
                first, count, stride = kept([length])
                assert [first + n * stride for n in range(count)] == list(range(length))[start:stop:step]


def test_equal_expressions_are_one_object():
    family = Family()
    n, m = family.symbol(6), family.symbol(9)
    assert (n + 1) * m - m is n * m
    assert (n * m * 4) // (2 * m) is n + n
    assert ((n + 1) // 2 + 1) // 2 is (n + 3) // 4
    assert n * n - n > 0 and n % 4 < 4
    assert not family.guards


def test_an_int_pins_a_size_and_a_closed_family_refuses_that():
    family = Family()
    n, m = family.symbol(6), family.symbol(9)
    assert len(range(n + 1)) == 7 and family.pinned[0] is n and len(family.pinned) == 1
    family.is_open = False
    assert int(n) == 6
    with pytest.raises(FreeSizeError, match="s1"):
        int(m)
