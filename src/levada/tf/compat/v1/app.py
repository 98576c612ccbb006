"""`tf.app`."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from absl import app

from levada.core import lazy
from levada.tf.compat.v1 import flags as flags

lazy.attach(__name__, "tf.app")


def _parsed(argv: Sequence[str]) -> list[str]:
    try:
        return flags.FLAGS(argv, known_only=True)
    except flags.Error as error:
        sys.exit(f"FATAL Flags parsing error: {error}\nPass --helpshort or --helpfull to see help on flags.")


def run(main: Callable[..., Any] | None = None, argv: Sequence[str] | None = None) -> None:
    """Call `main` with the arguments that are no flags, and exit."""
    app.run(main or sys.modules["__main__"].main, None if argv is None else list(argv), flags_parser=_parsed)
