"""TensorFlow's optional compiler. Levada's is always on."""

from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def set_jit(enabled: bool | str) -> None:
    """Functions are compiled either way, with the same results."""
