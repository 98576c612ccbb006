"""Where Keras 2 kept these."""

from levada.keras.utils import Sequence
from levada.keras.utils.downloads import get_file
from levada.keras.utils.sequences import pad_sequences

__all__ = ["Sequence", "get_file", "pad_sequences"]
