"""Levada: a deep learning framework that compiles the whole training step to machine code.

Import a front end to use it: `from levada import tf` or `from levada import keras`.
"""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from levada.runtime.profiling import Profile

__version__ = "0.1.0"
__all__ = ["__version__", "profile"]


def profile() -> AbstractContextManager[Profile]:
    """Time every kernel and host op in a `with` block. Print what it gives, or call its `save_trace(path)`."""
    from levada.runtime import profiling

    return profiling.profile()
