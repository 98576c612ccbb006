"""`tf.logging`: the logger that `tf.get_logger` gives."""

import collections
import logging
import sys
from typing import Any

from levada import tf
from levada.core import lazy

lazy.attach(__name__, "tf.logging")

DEBUG, INFO, WARN, ERROR, FATAL = logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL

_logger = tf.get_logger()
debug, info, error, fatal, log = _logger.debug, _logger.info, _logger.error, _logger.critical, _logger.log
warn = warning = _logger.warning
vlog, set_verbosity, get_verbosity = log, _logger.setLevel, _logger.getEffectiveLevel
_calls: collections.Counter[tuple[str, int]] = collections.Counter()


def _earlier_calls() -> int:
    """From the line that called the caller."""
    frame = sys._getframe(2)
    _calls[line := (frame.f_code.co_filename, frame.f_lineno)] += 1
    return _calls[line] - 1


def log_if(level: int, msg: Any, condition: Any, *args: Any) -> None:
    if condition:
        log(level, msg, *args)


def log_every_n(level: int, msg: Any, n: int, *args: Any) -> None:
    log_if(level, msg, _earlier_calls() % n == 0, *args)


def log_first_n(level: int, msg: Any, n: int, *args: Any) -> None:
    log_if(level, msg, _earlier_calls() < n, *args)
