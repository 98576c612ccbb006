"""Keras 2's tools for images, text and sequences."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

__getattr__ = _lazy_names(
    __name__,
    {
        "utils.directories": "image_dataset_from_directory text_dataset_from_directory",
        "utils.sequences": "timeseries_dataset_from_array",
    },
)
