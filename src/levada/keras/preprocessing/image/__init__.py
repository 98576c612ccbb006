"""Loading and augmenting images as NumPy arrays."""

from levada.keras.preprocessing.image._generator import ImageDataGenerator
from levada.keras.preprocessing.image._iterators import (
    DataFrameIterator,
    DirectoryIterator,
    Iterator,
    NumpyArrayIterator,
)
from levada.keras.preprocessing.image._transforms import (
    apply_affine_transform,
    apply_brightness_shift,
    apply_channel_shift,
    smart_resize,
)
from levada.keras.utils.images import array_to_img, img_to_array, load_img, save_img
