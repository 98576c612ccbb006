"""Differences in layers and masks."""

from levada.keras.dialects.difference import Defaults

LAYER_DEFAULTS: Defaults = {}
