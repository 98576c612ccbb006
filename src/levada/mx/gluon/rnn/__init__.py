"""Recurrent layers, which run a whole sequence as one compiled loop, and cells, which take one step."""

from levada.mx.gluon.rnn._cells import GRUCell, HybridRecurrentCell, LSTMCell, RecurrentCell, RNNCell
from levada.mx.gluon.rnn._layers import GRU, LSTM, RNN
from levada.mx.gluon.rnn._wrappers import (
    BidirectionalCell,
    DropoutCell,
    HybridSequentialRNNCell,
    ModifierCell,
    ResidualCell,
    SequentialRNNCell,
    ZoneoutCell,
)
