"""Decoders, and the loss of a sequence."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib._decoding import (
        BasicDecoder as BasicDecoder,
        BasicDecoderOutput as BasicDecoderOutput,
        GreedyEmbeddingHelper as GreedyEmbeddingHelper,
        Helper as Helper,
        TrainingHelper as TrainingHelper,
        dynamic_decode as dynamic_decode,
    )
    from levada.tf.compat.v1.contrib._sequences import sequence_loss as sequence_loss

lazy.attach(__name__, "tf.contrib.seq2seq")
