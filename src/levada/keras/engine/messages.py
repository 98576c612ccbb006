"""Where Keras's progress and summaries go: to the screen, or to the log."""

import logging

from levada.keras.engine.settings import settings


def enable_interactive_logging() -> None:
    settings.is_interactive = True


def disable_interactive_logging() -> None:
    """Send messages to the logger named `absl`, as Keras does."""
    settings.is_interactive = False


def is_interactive_logging_enabled() -> bool:
    return settings.is_interactive


def print_msg(message: object, line_break: bool = True) -> None:
    if settings.is_interactive:
        print(message, end="\n" if line_break else "", flush=True)
    else:
        logging.getLogger("absl").info(message)
