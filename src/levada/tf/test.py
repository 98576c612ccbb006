"""What this installation can do."""

from importlib.util import find_spec

from levada.core import lazy
from levada.runtime import devices
from levada.tf._conventions import refuse

lazy.attach(__name__)


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None) -> bool:
    """Every card that Levada can use has the capability 7.5 at least."""
    is_more = bool(gpu_device_name()) and tuple(min_cuda_compute_capability or ()) > (7, 5)
    refuse("test.is_gpu_available", min_cuda_compute_capability=is_more)
    return bool(gpu_device_name())


def gpu_device_name() -> str:
    return next(map(str, devices.listed("GPU")), "")


def is_built_with_gpu_support() -> bool:
    return find_spec("cupy") is not None


def is_built_with_rocm() -> bool:
    return False


is_built_with_cuda, is_built_with_xla = is_built_with_gpu_support, is_built_with_rocm
