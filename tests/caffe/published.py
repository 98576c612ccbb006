"""Other people's nets and weights. They are no part of the repository, and lie beside it with Caffe's answers."""

from pathlib import Path

import pytest

PUBLISHED = Path(__file__).parents[3] / "shared" / "caffe"
needs_published = pytest.mark.skipif(
    not PUBLISHED.is_dir(), reason="the published nets in ../shared/caffe are absent"
)


def rows(name):
    return (PUBLISHED / name).read_text().splitlines()[1:] if PUBLISHED.is_dir() else []


TRAINED = {Path(row.split()[0]).stem: [PUBLISHED / x for x in row.split()] for row in rows("trained/index.tsv")}
"""For each trained model, the paths of Caffe's answers, of its net and of its weights."""
