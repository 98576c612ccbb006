"""Levada: a deep learning framework that compiles the whole training step to machine code.

Import a front end to use it: `from levada import tf` or `from levada import keras`.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
