"""TensorFlow's thread pools. Their sizes change no result."""

from levada.core import lazy
from levada.runtime import devices

lazy.attach(__name__)

_asked = {"inter_op": 0}


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """The threads of all CPU devices together. 0 means the default."""
    devices.configure(threads=num_threads)


def get_intra_op_parallelism_threads() -> int:
    return devices.threads or 0


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Independent ops run side by side on those same threads, so this is only remembered."""
    _asked["inter_op"] = num_threads


def get_inter_op_parallelism_threads() -> int:
    return _asked["inter_op"]
