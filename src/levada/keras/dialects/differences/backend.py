"""Differences in activations, initializers, regularizers, constraints and `keras.backend`."""

from levada.keras.dialects.difference import Defaults

BACKEND_DEFAULTS: Defaults = {}
