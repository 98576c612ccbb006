"""Where ops run, and where TensorFlow's messages go."""

import functools
import logging
from contextlib import AbstractContextManager
from typing import Any


def device(device_name: Any) -> AbstractContextManager[None]:
    """It takes a name, or a LogicalDevice."""
    from levada.tf.compat.v1 import _placing

    return _placing.device(getattr(device_name, "name", device_name))


@functools.cache
def get_logger() -> logging.Logger:
    """It writes to the standard error, unless the program has set up logging itself."""
    logger = logging.getLogger("tensorflow")
    if not logger.hasHandlers():
        logger.addHandler(handler := logging.StreamHandler())
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    return logger
