"""Settings of the whole process."""

import warnings

from levada import ops


def set_mode_cpu() -> None:
    """Nets always run on the CPU."""


def set_mode_gpu() -> None:
    warnings.warn("Levada has no GPU back end, so this runs on the CPU.", RuntimeWarning, stacklevel=2)


def set_device(device_id: int) -> None:
    """It chooses among GPUs, and so changes nothing."""


def set_random_seed(seed: int) -> None:
    """Fillers, dropout, shuffles and crops then repeat exactly, though with other numbers than Caffe's."""
    ops.random.set_seed(seed)
