"""Differences in losses, metrics, optimizers, callbacks and the training loop."""

from levada.keras.dialects.difference import Defaults

TRAINING_DEFAULTS: Defaults = {}
