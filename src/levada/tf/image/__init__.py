"""Decoding, resizing and changing images of shape (height, width, channels), or batches of them."""

from levada.core import lazy
from levada.tf.image._boxes import (
    crop_and_resize as crop_and_resize,
    sample_distorted_bounding_box as sample_distorted_bounding_box,
)
from levada.tf.image._geometry import ResizeMethod as ResizeMethod, resize as resize
from levada.tf.image._shared_names import *

lazy.attach(__name__)
