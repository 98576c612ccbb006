"""What this build can do."""

from levada.tf._conventions import lacking

__getattr__ = lacking(__name__)


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: tuple[int, int] | None = None) -> bool:
    return False


def gpu_device_name() -> str:
    return ""


def is_built_with_gpu_support() -> bool:
    return False


is_built_with_cuda = is_built_with_rocm = is_built_with_xla = is_built_with_gpu_support
