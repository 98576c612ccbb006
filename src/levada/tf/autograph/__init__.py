"""Levada rewrites no Python source, so AutoGraph's switches have nothing to change."""

from levada.core import lazy
from levada.tf.autograph import experimental as experimental

lazy.attach(__name__)


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """There is no conversion to log."""
