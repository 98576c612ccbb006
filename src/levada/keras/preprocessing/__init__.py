"""Keras 2's tools for images, text and sequences."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.preprocessing import image as image, sequence as sequence, text as text
    from levada.keras.utils.directories import (
        image_dataset_from_directory as image_dataset_from_directory,
        text_dataset_from_directory as text_dataset_from_directory,
    )
    from levada.keras.utils.sequences import timeseries_dataset_from_array as timeseries_dataset_from_array

lazy.attach(__name__)
