"""The names, members and keywords that real programs use give the originals' answers."""

import pytest

from tests.api.cases.reading import CASES
from tests.api.shares import share
from tests.api.verdicts import FAMILIES, TABLE_NAMES, judge


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    return judge(tmp_path_factory.mktemp("cases"))


def test_every_case_gives_the_originals_answer(verdicts):
    faults = [(CASES[key], fault) for key, fault in verdicts.faults.items() if CASES[key].file != "lacking.txt"]
    assert not faults, "\n".join(f"{case.file}:{case.node.lineno}: {fault}" for case, fault in faults)


def test_no_call_swallows_an_unknown_keyword(verdicts):
    assert not verdicts.swallowing
    assert {"tf.reduce_mean", "keras.layers.Dense", "model.fit", "layer.__call__"} <= verdicts.refusing


@pytest.mark.parametrize("table", TABLE_NAMES)
@pytest.mark.parametrize("family", FAMILIES)
def test_98_percent_of_uses_work(verdicts, family, table):
    found = share(table, family, verdicts.proven())
    assert found.fraction >= 0.98, str(found)


def test_a_row_counts_only_with_all_its_keywords():
    proven = {("tf.cast", "get", None)}
    assert share("usage", "tf2", proven).working == 0
    assert share("usage", "tf2", proven | {("tf.cast", "call", "dtype")}).working > 0
