"""The share of real programs' uses of TensorFlow 1 that the cases prove. Run this module to print it."""

import ast
from pathlib import Path

import pytest

from tests.api.cases.reading import uses
from tests.api.shares import share


def proven():
    """What the cases use. `test_answers.py` holds every one of them to TensorFlow 1.14's answer."""
    files = Path(__file__).with_name("cases").glob("*.py")
    return {use for file in files for use in uses(ast.parse(file.read_text(encoding="utf-8")))}


@pytest.mark.parametrize("table", ["usage", "methods"])
def test_nearly_all_uses_work(table):
    assert (found := share(table, "tf1", proven())).fraction >= 0.98, str(found)


if __name__ == "__main__":
    print(*(share(table, "tf1", proven()) for table in ("usage", "methods")), sep="\n")
