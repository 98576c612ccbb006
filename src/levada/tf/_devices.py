"""Where ops run, and where TensorFlow's messages go."""

import functools
import logging
import warnings
from contextlib import AbstractContextManager, nullcontext


def device(device_name: str | None) -> AbstractContextManager[None]:
    """As with TensorFlow's soft placement, a device that does not exist means the CPU."""
    if not isinstance(device_name, str | None):
        raise ValueError(f"A device's name is a string, such as '/CPU:0', not {device_name!r}.")
    if device_name and "cpu" not in device_name.lower():
        warnings.warn(f"There is no device {device_name!r}, so the ops run on the CPU.", stacklevel=2)
    return nullcontext()


@functools.cache
def get_logger() -> logging.Logger:
    """It writes to the standard error, unless the program has set up logging itself."""
    logger = logging.getLogger("tensorflow")
    if not logger.hasHandlers():
        logger.addHandler(handler := logging.StreamHandler())
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    return logger
