"""Keras 3's home for the global settings."""

# ruff: noqa: F401

from levada.keras.backend._state import (
    backend as backend,
    epsilon as epsilon,
    floatx as floatx,
    image_data_format as image_data_format,
    set_epsilon as set_epsilon,
    set_floatx as set_floatx,
    set_image_data_format as set_image_data_format,
)
from levada.keras.engine.messages import (
    disable_interactive_logging as disable_interactive_logging,
    enable_interactive_logging as enable_interactive_logging,
    is_interactive_logging_enabled as is_interactive_logging_enabled,
)
from levada.keras.engine.policy import global_policy as dtype_policy, set_global_policy as set_dtype_policy
from levada.keras.engine.settings import settings as _settings


def set_backend(backend: str) -> None:
    if backend != "tensorflow":
        raise NotImplementedError(f"Levada stands in for Keras on TensorFlow, and not on {backend!r}.")


def enable_unsafe_deserialization() -> None:
    """Load every model as with `safe_mode=False`. Code in a file is still never run."""
    _settings.trusts_files = True


def enable_flash_attention() -> None:
    """Keras chooses a kernel by this setting. Levada only keeps it, since it changes no result."""
    _settings.flash_attention = None


def disable_flash_attention() -> None:
    _settings.flash_attention = False


def is_flash_attention_enabled() -> bool | None:
    return _settings.flash_attention


def enable_traceback_filtering() -> None:
    """Levada only keeps this setting: its tracebacks are always whole, and name the user's line."""
    _settings.filters_tracebacks = True


def disable_traceback_filtering() -> None:
    _settings.filters_tracebacks = False


def is_traceback_filtering_enabled() -> bool:
    return _settings.filters_tracebacks
