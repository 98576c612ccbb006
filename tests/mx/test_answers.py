"""Ops, layers, losses, optimizers and the rest give the answers recorded from MXNet, gradients included."""

import pytest

from tests.api.shares import share
from tests.mx.verdicts import judge, proven, report


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    return judge(tmp_path_factory.mktemp("cases"), "--by-reference")


def test_every_case(verdicts):
    assert not report(verdicts)


def test_a_sample_of_the_cases_compiled(tmp_path):
    found = judge(tmp_path, "--compiled")
    assert len(found) >= 5 and not report(found)


@pytest.mark.parametrize("table", ["usage", "methods"])
def test_97_percent_of_uses_work(verdicts, table):
    found = share(table, "gluon", proven(verdicts))
    assert found.fraction >= 0.97, str(found)
