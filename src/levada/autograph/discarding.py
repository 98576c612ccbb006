"""Branches that a constant rules out."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from levada.core.dispatch import tracing


@contextmanager
def discarded() -> Iterator[None]:
    """Trace such a branch for its Python side effects alone, as TensorFlow traces every branch.

    Constants fold here and not in TensorFlow, so the branch may fail only here. Its errors go with its graph.
    """
    with suppress(Exception), tracing():
        yield
