"""Where Keras 2 kept these."""

from levada.keras.utils import Sequence
from levada.keras.utils.downloads import get_file
from levada.keras.utils.enqueuers import GeneratorEnqueuer, OrderedEnqueuer, SequenceEnqueuer
from levada.keras.utils.sequences import pad_sequences

__all__ = ["GeneratorEnqueuer", "OrderedEnqueuer", "Sequence", "SequenceEnqueuer", "get_file", "pad_sequences"]
