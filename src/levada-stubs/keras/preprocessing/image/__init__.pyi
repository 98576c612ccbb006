# Written by `make stubs`. Do not edit.
"""Loading and augmenting images as NumPy arrays."""
from levada.keras.preprocessing.image._generator import ImageDataGenerator as ImageDataGenerator
from levada.keras.preprocessing.image._iterators import DataFrameIterator as DataFrameIterator
from levada.keras.preprocessing.image._iterators import DirectoryIterator as DirectoryIterator
from levada.keras.preprocessing.image._iterators import Iterator as Iterator
from levada.keras.preprocessing.image._iterators import NumpyArrayIterator as NumpyArrayIterator
from levada.keras.preprocessing.image._transforms import apply_brightness_shift as apply_brightness_shift
from levada.keras.preprocessing.image._transforms import apply_channel_shift as apply_channel_shift
from levada.keras.preprocessing.image._transforms import smart_resize as smart_resize
from levada.keras.utils import load_img as load_img
from levada.keras.utils.images import array_to_img as array_to_img
from levada.keras.utils.images import img_to_array as img_to_array
from levada.keras.utils.images import save_img as save_img
from numpy import ndarray as _ndarray
from typing import Any as _Any
def apply_affine_transform(x, theta=0, tx=0, ty=0, shear=0, zx=1, zy=1, row_axis=1, col_axis=2, channel_axis=0, fill_mode='nearest', cval=0.0, order=1) -> _ndarray:
    """Rotate, shift, shear and zoom. The angles are in degrees."""
