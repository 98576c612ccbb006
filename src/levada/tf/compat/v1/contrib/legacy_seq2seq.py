"""Decoding and losses, on lists of time steps."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib import _sequences
    from levada.tf.compat.v1.contrib._sequences import (
        rnn_decoder as rnn_decoder,
        sequence_loss_by_example as sequence_loss_by_example,
    )

    sequence_loss = _sequences.listed_loss

lazy.attach(__name__, "tf.contrib.legacy_seq2seq")
