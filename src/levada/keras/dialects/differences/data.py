"""Differences in preprocessing, datasets and `keras.utils`."""

from levada.keras.dialects.difference import Defaults

DATA_DEFAULTS: Defaults = {}
