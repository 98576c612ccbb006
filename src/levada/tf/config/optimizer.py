"""TensorFlow's optional compiler. Levada's is always on."""

from levada.core import lazy

lazy.attach(__name__)


def set_jit(enabled: bool | str) -> None:
    """Functions are compiled either way, with the same results."""
