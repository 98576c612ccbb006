"""`mx.rnn`: recurrent cells that build symbols, and batches of sentences in buckets."""

from levada.core import lazy
from levada.mx.rnn._checkpoints import (
    do_rnn_checkpoint as do_rnn_checkpoint,
    load_rnn_checkpoint as load_rnn_checkpoint,
    save_rnn_checkpoint as save_rnn_checkpoint,
)
from levada.mx.rnn._fused import FusedRNNCell as FusedRNNCell
from levada.mx.rnn._wrappers import (
    BidirectionalCell as BidirectionalCell,
    DropoutCell as DropoutCell,
    ModifierCell as ModifierCell,
    ResidualCell as ResidualCell,
    SequentialRNNCell as SequentialRNNCell,
    ZoneoutCell as ZoneoutCell,
)
from levada.mx.rnn.io import BucketSentenceIter as BucketSentenceIter, encode_sentences as encode_sentences
from levada.mx.rnn.rnn_cell import (
    BaseRNNCell as BaseRNNCell,
    GRUCell as GRUCell,
    LSTMCell as LSTMCell,
    RNNCell as RNNCell,
    RNNParams as RNNParams,
)

lazy.attach(__name__)
