"""Recurrent layers, which run a whole sequence as one compiled loop, and cells, which take one step."""

from levada.mx.gluon.rnn._cells import (
    GRUCell as GRUCell,
    HybridRecurrentCell as HybridRecurrentCell,
    LSTMCell as LSTMCell,
    RecurrentCell as RecurrentCell,
    RNNCell as RNNCell,
)
from levada.mx.gluon.rnn._layers import GRU as GRU, LSTM as LSTM, RNN as RNN
from levada.mx.gluon.rnn._wrappers import (
    BidirectionalCell as BidirectionalCell,
    DropoutCell as DropoutCell,
    HybridSequentialRNNCell as HybridSequentialRNNCell,
    ModifierCell as ModifierCell,
    ResidualCell as ResidualCell,
    SequentialRNNCell as SequentialRNNCell,
    ZoneoutCell as ZoneoutCell,
)
