"""TensorFlow's thread pools. Levada has one, whose size is LEVADA_NUM_THREADS and changes no result."""

import warnings

from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    if num_threads:
        warnings.warn(
            "Levada takes its number of threads from LEVADA_NUM_THREADS, not `num_threads`.", stacklevel=2
        )


def get_intra_op_parallelism_threads() -> int:
    """0, which means that the system chooses."""
    return 0


set_inter_op_parallelism_threads = set_intra_op_parallelism_threads
get_inter_op_parallelism_threads = get_intra_op_parallelism_threads
