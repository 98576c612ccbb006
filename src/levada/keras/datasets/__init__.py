"""The standard datasets, from Keras's cache folder."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

__getattr__ = _lazy_names(__name__, {})
